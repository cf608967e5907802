/** Rust to `www/generated/<name>/`: the module, its compressed form, its JavaScript glue and its types. */
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { installer, outputOf, run } from "../setup/commands.mjs";
import { providePackages } from "../setup/packages.mjs";
import { cargoHome, cargoTarget, generated } from "../setup/paths.mjs";
import { WASM_TARGET, claimTarget, provideRust, provideWasmBindgen } from "../setup/rust.mjs";

export const MODULES = ["score", "study", "run"];

/** @type {(level: string, ...crates: string[]) => string[]} */
const optimised = (level, ...crates) => crates.map((crate) => `package.${crate}.opt-level=${level}`);
const SELDOM_BUSY = ["cfb", "npyz", "py_literal", "pest", "serde_path_to_error", "cxr-saved"];

/** The scoring module delays the page's start, so it is compiled for size, except where its time goes. */
const SMALL = [
  'opt-level="s"',
  "lto=true",
  "codegen-units=1",
  ...optimised('"z"', "cxr-evaluation", "cxr-bindings", ...SELDOM_BUSY),
  ...optimised("3", "cxr-stats", "csv-core", "libm", "sha2"),
];

/**
 * The study module shares the scoring module's compiled crates. The runner is compiled for speed, except for its reader
 * of tables, which are small there.
 * @type {Record<string, string[]>}
 */
const PROFILES = {
  score: SMALL,
  study: SMALL,
  run: optimised('"z"', "cxr-cohort", "cxr-table", "cxr-run-wasm", "calamine", "quick-xml", ...SELDOM_BUSY),
};

/**
 * The compressed module that the last build left.
 * @param {string} name
 */
export function packedModule(name) {
  return join(generated, name, `${name}.packed`);
}

/**
 * @param {string} name One of `MODULES`.
 * @param {{ keepNames?: boolean }} [options] Function names make the module larger and a profile readable.
 */
export async function buildModule(name, { keepNames = false } = {}) {
  provideRust();
  provideWasmBindgen();
  providePackages();
  if (name === "score") await buildModule("study", { keepNames });
  const compiled = compile(name);

  const flags = ["--target", "web", "--omit-default-module-path", "--remove-producers-section", "--out-name", name];
  if (!keepNames) flags.push("--remove-name-section");
  const types = name === "score" ? readFileSync(join(generated, "study", "study.d.ts")) : "";
  const source = createHash("sha256")
    .update(readFileSync(compiled))
    .update(flags.join(" "))
    .update(types)
    .digest("hex");
  const folder = join(generated, name);
  const stamp = join(folder, "source.sha256");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === source) return;

  // A step that fails must leave the last good module in place.
  const draft = join(generated, `.${name}`);
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  run("wasm-bindgen", [...flags, "--out-dir", draft, compiled]);
  appendFileSync(join(draft, `${name}.d.ts`), `\n${await declarations(name, draft)}\n`);
  await pack(name, draft);
  writeFileSync(join(draft, "source.sha256"), source);
  rmSync(folder, { recursive: true, force: true });
  renameSync(draft, folder);
}

/**
 * Browsers undo gzip at once, so the page starts with that. The modules that can wait are 40% smaller in xz, whose long
 * memory finds the repeats of generic code.
 * @param {string} name
 * @param {string} folder
 */
async function pack(name, folder) {
  const [from, to] = [join(folder, `${name}_bg.wasm`), join(folder, `${name}.packed`)];
  if (name === "score") {
    const { gzipAsync } = await import("@gfx/zopfli");
    return writeFileSync(to, await gzipAsync(readFileSync(from), { numiterations: 1 }));
  }
  const packer = ["--manifest-path", "scripts/build/xz/Cargo.toml", "--example", "xz"];
  run("cargo", ["run", "--quiet", "--locked", "--release", ...packer, "--", from, to], installer);
}

/**
 * The types of a module's values. The scoring module is spared the code that writes them, and takes the study module's.
 * @param {string} name
 * @param {string} folder
 * @returns {Promise<string>}
 */
async function declarations(name, folder) {
  if (name === "score") return declarations("study", join(generated, "study"));
  const glue = await import(pathToFileURL(join(folder, `${name}.js`)).href);
  glue.initSync({ module: readFileSync(join(folder, `${name}_bg.wasm`)) });
  return glue.declarations().replace(/^type /gm, "export type ");
}

/**
 * Runs cargo, and returns the path of its output.
 * @param {string} name
 */
function compile(name) {
  // Panic locations name source files, which must not name this machine. Cargo adds these flags to those of
  // .cargo/config.toml, while flags from the environment would replace both, and with them SIMD.
  const remaps = [`${cargoHome}=cargo`, `${cargoTarget}=target`, `${outputOf("rustc", ["--print", "sysroot"])}=rust`];
  const flags = JSON.stringify(remaps.map((remap) => `--remap-path-prefix=${remap}`));
  const env = { ...process.env, RUSTFLAGS: undefined, CARGO_ENCODED_RUSTFLAGS: undefined };
  const profile = join(WASM_TARGET, "release");
  claimTarget(profile);
  const args = ["build", "--release", "--target", WASM_TARGET, "-p", `cxr-${name}-wasm`];
  const settings = [`target.${WASM_TARGET}.rustflags=${flags}`];
  settings.push(...PROFILES[name].map((setting) => `profile.release.${setting}`));
  run("cargo", [...args, ...settings.flatMap((setting) => ["--config", setting])], { ...installer, env });
  return join(cargoTarget, profile, `cxr_${name}_wasm.wasm`);
}
