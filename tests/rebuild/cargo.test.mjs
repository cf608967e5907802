import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cargoTarget } from "../../scripts/setup/paths.mjs";
import { program, tryProgram } from "../support/index.mjs";
import { assertMainJob, exampleFolder } from "../install/main-job.mjs";
import { snapshotUrl } from "./snapshot.mjs";

/** The PATH from before set-up added a Rust that builds wasm, unless that is the only Rust there is. */
function usersPath() {
  const PATH = process.env.CXR_EVAL_USER_PATH ?? process.env.PATH;
  return tryProgram("/bin/sh", ["-c", "cargo --version"], { env: { ...process.env, PATH } }).status === 0
    ? PATH
    : process.env.PATH;
}

test("cargo install --git gives a command line that does the main job", (t) => {
  const cwd = exampleFolder(t);
  const target = join(cargoTarget, "install-test");
  // Optimising would take several times as long, and show nothing more about installing.
  const env = { ...process.env, PATH: usersPath(), CARGO_TARGET_DIR: target, CARGO_PROFILE_RELEASE_OPT_LEVEL: "0" };
  t.diagnostic(program("cargo", ["--version"], { cwd, env }).stdout.trim());
  program("cargo", ["install", "--locked", "--git", snapshotUrl(t), "--root", cwd], { cwd, env });

  // The dependencies serve the next run. Our own crates never will, as each snapshot has a new address.
  const outputs = join(target, "release", "deps");
  for (const name of readdirSync(outputs).filter((name) => /^(lib)?cxr_/.test(name))) rmSync(join(outputs, name));

  const installed = (line) => program(join(cwd, "bin", "cxr-eval"), line.split(" "), { cwd }).stdout;
  installed("run --model model.onnx --images images --recipe recipe.json --out scores.csv");
  assertMainJob(installed("score --truth labels.csv --predictions scores.csv --format csv"), cwd);
});
