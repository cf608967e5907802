/** The command line under test, and the Python that checks it. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { devBinary, root } from "../../scripts/setup/paths.mjs";
import { providePython } from "../../scripts/setup/python.mjs";

export const binary = process.env.CXR_EVAL_BIN || devBinary;

/** Runs any program to its end: `{ status, signal, stdout, stderr }`. Options are those of `spawnSync`. */
export function tryProgram(program, args, options = {}) {
  const result = spawnSync(program, args.map(String), { cwd: root, encoding: "utf8", maxBuffer: 1 << 30, ...options });
  if (result.error) throw result.error;
  return result;
}

/** As `tryProgram`, but the test fails unless the status is 0. */
export function program(name, args, options) {
  const result = tryProgram(name, args, options);
  assert.equal(
    result.status,
    0,
    `${[name, ...args].join(" ")} failed:\n${result.stderr}\n${result.stdout.slice(-2000)}`,
  );
  return result;
}

/** Runs `cxr-eval`, which must succeed. */
export const cli = (args, options) => program(binary, args, options);

/** Runs `cxr-eval`, whatever its status. */
export const tryCli = (args, options) => tryProgram(binary, args, options);

/** What the oracle Python prints: `python(["tests/oracle/script.py", argument])`. */
export const python = (args, options) => program(providePython(), args, options).stdout;
