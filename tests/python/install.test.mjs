/** The Python package in new environments outside the checkout: from a built wheel, and from a git URL. */
import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { providePython } from "../../scripts/setup/python.mjs";
import { wheelEnvironment } from "../../scripts/setup/wheel.mjs";
import { exampleFolder } from "../install/main-job.mjs";
import { snapshotUrl } from "../rebuild/snapshot.mjs";
import { fences } from "../support/fences.mjs";
import { binary, program, root } from "../support/index.mjs";

const env = { ...wheelEnvironment(), CXR_EVAL_BIN: binary };
const here = join(root, "tests", "python");

/** A folder with the examples, the package's tests and an empty environment, and a way to run its Python there. */
function newEnvironment(t) {
  const cwd = exampleFolder(t);
  cpSync(join(here, "test_package.py"), join(cwd, "test_package.py"));
  program(providePython(), ["-m", "venv", "environment"], { cwd });
  return { cwd, python: (...args) => program(join(cwd, "environment", "bin", "python"), args, { cwd, env }) };
}

test("the built wheel", async (t) => {
  const { cwd, python } = newEnvironment(t);
  python("-m", "pip", "wheel", "--no-deps", root);
  const wheel = readdirSync(cwd).find((name) => name.endsWith(".whl"));
  assert.match(wheel, /^cxr_eval-.*-abi3-/);
  python("-m", "pip", "install", "--no-compile", wheel, "-r", join(here, "requirements.txt"));
  const examples = fences("docs/python.md").filter(({ info }) => info === "python");
  writeFileSync(join(cwd, "manual.py"), examples.map(({ code }) => code).join("\n"));

  await t.test("does what the command line does", () => {
    assert.match(python("-m", "unittest", "test_package").stderr, /^OK$/m);
  });
  await t.test("runs the manual's examples", () => {
    assert.match(python("manual.py").stdout, /Pneumothorax/);
  });
  await t.test("has types that a checker accepts, and that fit the compiled module", () => {
    // Under --strict, an "ignore" that silences nothing is an error.
    writeFileSync(join(cwd, "wrong.py"), 'import cxr_eval\n\ncxr_eval.score("a", "b").export("pdf")  # type: ignore\n');
    python("-m", "mypy", "--strict", "manual.py", "wrong.py");
    python("-m", "mypy", "--strict", "-p", "cxr_eval");
    python("-m", "mypy.stubtest", "cxr_eval._native");
  });
});

test("pip install from a git URL, beside the oldest pandas and NumPy that it allows", (t) => {
  const { python } = newEnvironment(t);
  python("-m", "pip", "install", "--no-compile", `git+${snapshotUrl(t)}`, "pandas==2.1.*", "numpy==1.26.*");
  // The dependencies serve the next run. Our own crates never will, as each snapshot has a new address.
  const outputs = join(env.CARGO_TARGET_DIR, "debug", "deps");
  for (const name of readdirSync(outputs).filter((name) => /^(lib)?cxr_/.test(name))) rmSync(join(outputs, name));
  assert.match(python("-m", "unittest", "test_package.Numbers", "test_package.Frames").stderr, /^OK$/m);
});

test("the wheel is locked to the program's versions of its crates, and has no tract", () => {
  const crates = (folder) =>
    [...readFileSync(join(root, folder, "Cargo.lock"), "utf8").matchAll(/^name = "(.+)"\nversion = "(.+)"/gm)].map(
      ([, name, version]) => `${name} ${version}`,
    );
  const [program, wheel] = [crates("."), crates("python")];
  const version = program.find((own) => own.startsWith("cxr-eval ")).split(" ")[1];
  const others = wheel.filter((own) => !program.includes(own) && !/^(pyo3|target-lexicon)/.test(own));
  assert.deepEqual(others, [`cxr-python ${version}`]);
  assert.ok(!wheel.some((own) => own.startsWith("tract")));
});
