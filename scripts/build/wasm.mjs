/** Rust to `www/generated/<name>/`: the module, its gzipped form, its JavaScript glue and its types. */
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { installer, outputOf, run } from "../setup/commands.mjs";
import { providePackages } from "../setup/packages.mjs";
import { cargoHome, cargoTarget, generated } from "../setup/paths.mjs";
import { WASM_TARGET, claimTarget, provideRust, provideWasmBindgen } from "../setup/rust.mjs";

export const MODULES = ["score", "run"];

/** @type {(level: string, ...crates: string[]) => string[]} */
const optimised = (level, ...crates) => crates.map((crate) => `package.${crate}.opt-level=${level}`);
const SELDOM_BUSY = ["cfb", "npyz", "py_literal", "pest", "serde_path_to_error", "cxr-saved"];

/**
 * The scoring module delays the page's start, so it is compiled for size, except where its time goes. The other is
 * compiled for speed, except for its reader of tables, which are small there.
 * @type {Record<string, string[]>}
 */
const PROFILES = {
  score: [
    'opt-level="s"',
    "lto=true",
    "codegen-units=1",
    ...optimised('"z"', "cxr-evaluation", "cxr-score-wasm", ...SELDOM_BUSY),
    ...optimised("3", "cxr-stats", "csv-core", "libm", "sha2"),
  ],
  run: optimised('"z"', "cxr-cohort", "cxr-table", "cxr-run-wasm", "calamine", "quick-xml", ...SELDOM_BUSY),
};

/**
 * The gzipped module that the last build left.
 * @param {string} name
 */
export function packedModule(name) {
  return join(generated, name, `${name}.wasm.gz`);
}

/**
 * @param {string} name One of `MODULES`.
 * @param {{ keepNames?: boolean }} [options] Function names make the module larger and a profile readable.
 */
export async function buildModule(name, { keepNames = false } = {}) {
  provideRust();
  provideWasmBindgen();
  providePackages();
  const compiled = compile(name);

  const flags = ["--target", "web", "--omit-default-module-path", "--remove-producers-section", "--out-name", name];
  if (!keepNames) flags.push("--remove-name-section");
  const source = createHash("sha256").update(readFileSync(compiled)).update(flags.join(" ")).digest("hex");
  const folder = join(generated, name);
  const stamp = join(folder, "source.sha256");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === source) return;

  // A step that fails must leave the last good module in place.
  const draft = join(generated, `.${name}`);
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  run("wasm-bindgen", [...flags, "--out-dir", draft, compiled]);
  const bytes = readFileSync(join(draft, `${name}_bg.wasm`));
  const glue = await import(pathToFileURL(join(draft, `${name}.js`)).href);
  glue.initSync({ module: bytes });
  appendFileSync(join(draft, `${name}.d.ts`), `\n${glue.declarations().replace(/^type /gm, "export type ")}\n`);
  writeFileSync(join(draft, `${name}.wasm.gz`), await gzipped(name, bytes));
  writeFileSync(join(draft, "source.sha256"), source);
  rmSync(folder, { recursive: true, force: true });
  renameSync(draft, folder);
}

/**
 * Zopfli's gzip is 4% smaller than zlib's and much slower, which only the small module can afford.
 * @param {string} name
 * @param {Buffer} bytes
 */
async function gzipped(name, bytes) {
  if (name !== "score") return gzipSync(bytes, { level: 9 });
  const { gzipAsync } = await import("@gfx/zopfli");
  return gzipAsync(bytes, { numiterations: 1 });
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
