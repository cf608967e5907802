/** A Rust that can build WebAssembly, and the wasm-bindgen that matches Cargo.lock. */
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StepError, installer, outputOf, prependPath, run, which } from "./commands.mjs";
import { condaInstall } from "./conda.mjs";
import { cargoHome, cargoTarget, cargoTools, condaPrefix, root } from "./paths.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
const RUST_VERSION = "1.96.0";
/** rustup hangs, rather than fails, where it cannot reach its server. */
const RUSTUP_SECONDS = Number(process.env.CXR_EVAL_RUSTUP_SECONDS || 300);

/** Puts a wasm-capable Rust on PATH: the user's own, else conda-forge's, else one from rustup. */
export function provideRust() {
  process.env.CARGO_TARGET_DIR = cargoTarget;
  if (rustBuildsWasm() || rustFromConda() || rustFromRustup()) return;
  throw new StepError(
    `Building needs Rust ${oldestRust()} or later with the ${WASM_TARGET} target. Do one of these, then try again:\n` +
      `  - install rustup (https://rustup.rs) and run: rustup toolchain install ${RUST_VERSION} --target ${WASM_TARGET}\n` +
      "  - install micromamba (https://mamba.readthedocs.io), and Rust is then fetched from conda-forge",
  );
}

/** Puts the wasm-bindgen of the version in Cargo.lock on PATH. */
export function provideWasmBindgen() {
  const version = /name = "wasm-bindgen"\nversion = "(.+)"/.exec(readFileSync(join(root, "Cargo.lock"), "utf8"))?.[1];
  prependPath(join(cargoTools, "bin"));
  if (outputOf("wasm-bindgen", ["--version"])?.split(" ")[1] !== version) cargoInstall(`wasm-bindgen-cli@${version}`);
}

/**
 * Builds a tool from its crate. Unoptimised, as that takes a fraction of the time and these tools do little work.
 * @param {string} crate
 */
export function cargoInstall(crate) {
  console.error(`Installing ${crate}`);
  run("cargo", ["install", "--debug", "--force", "--root", cargoTools, crate], installer);
}

/**
 * Makes cargo rebuild the workspace's own crates if another checkout last built them in this profile's folder.
 * Cargo judges them by modification time alone, and would take the other checkout's newer output for ours.
 * @param {string} profile A folder below the target directory, such as `debug`.
 */
export function claimTarget(profile) {
  const owner = join(cargoTarget, profile, "checkout");
  const fingerprints = join(cargoTarget, profile, ".fingerprint");
  mkdirSync(fingerprints, { recursive: true });
  if (existsSync(owner) && readFileSync(owner, "utf8") !== root) {
    for (const name of readdirSync(fingerprints).filter((name) => name.startsWith("cxr-"))) {
      rmSync(join(fingerprints, name), { recursive: true });
    }
  }
  writeFileSync(owner, root);
}

function oldestRust() {
  return /rust-version = "(.+)"/.exec(readFileSync(join(root, "Cargo.toml"), "utf8"))?.[1] ?? RUST_VERSION;
}

function rustIsRecent() {
  const version = outputOf("rustc", ["--version"])?.split(" ")[1];
  return version !== undefined && version.localeCompare(oldestRust(), "en", { numeric: true }) >= 0;
}

function rustBuildsWasm() {
  const library = outputOf("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]);
  return library !== undefined && existsSync(library) && rustIsRecent();
}

function rustFromConda() {
  const installed = existsSync(join(condaPrefix, "lib", "rustlib", WASM_TARGET));
  if (!installed && !condaInstall(condaPrefix, [`rust=${RUST_VERSION}`, `rust-std-${WASM_TARGET}=${RUST_VERSION}`])) {
    return false;
  }
  prependPath(join(condaPrefix, "bin"));
  return rustBuildsWasm();
}

function rustFromRustup() {
  prependPath(join(cargoHome, "bin"));
  if (!which("rustup")) return false;
  if (!rustIsRecent()) process.env.RUSTUP_TOOLCHAIN = RUST_VERSION;
  if (rustBuildsWasm()) return true;
  const args = process.env.RUSTUP_TOOLCHAIN
    ? ["toolchain", "install", process.env.RUSTUP_TOOLCHAIN, "--no-self-update", "--target", WASM_TARGET]
    : ["target", "add", WASM_TARGET];
  try {
    run("rustup", args, { ...installer, timeout: RUSTUP_SECONDS * 1000, killSignal: "SIGKILL" });
  } catch {
    console.error(
      `"rustup ${args.join(" ")}" failed, or did not finish in ${RUSTUP_SECONDS} s (CXR_EVAL_RUSTUP_SECONDS).`,
    );
  }
  return rustBuildsWasm();
}
