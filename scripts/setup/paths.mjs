/** Where the project, its outputs and its downloaded tools live. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = resolve(fileURLToPath(new URL("../..", import.meta.url)));
export const dist = join(root, "dist");
export const builtPage = join(dist, "cxr-eval.html");
export const release = join(root, "release");
export const generated = join(root, "www", "generated");

/** Tools and compiled dependencies are kept outside the checkout, so that a new clone starts warm. */
export const cache = resolve(
  process.env.CXR_EVAL_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cxr-eval"),
);
export const condaPrefix = join(cache, "conda");
export const cargoTools = join(cache, "cargo-tools");
export const oraclePrefix = join(cache, "oracle");
export const cargoTarget = resolve(process.env.CARGO_TARGET_DIR || join(cache, "target"));
export const cargoHome = resolve(process.env.CARGO_HOME || join(homedir(), ".cargo"));

/** The command line as `cargo build --workspace` leaves it. */
export const devBinary = join(cargoTarget, "debug", "cxr-eval");

/** Public data sets that tests and benchmarks read, and that the project may not redistribute. */
export const realData = resolve(root, process.env.CXR_EVAL_DATA || "../shared/data");
