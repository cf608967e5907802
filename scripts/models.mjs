/**
 * npm run models [-- OPTION]
 *
 * Exports full-size classifiers with both PyTorch exporters and with tf2onnx, then checks that our
 * outputs are within 1e-4 of onnxruntime's.
 * --no-export      check the last exports
 * --fixtures       write the miniatures in tests/fixtures/models instead
 * --graphs COUNT   compare that many random graphs with onnxruntime instead
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { StepError, main, run } from "./setup/commands.mjs";
import { exportModels, modelsFolder } from "./setup/models.mjs";
import { root } from "./setup/paths.mjs";
import { providePython } from "./setup/python.mjs";
import { claimTarget, provideRust } from "./setup/rust.mjs";

await main(() => {
  const { values } = parseArgs({
    options: { "no-export": { type: "boolean" }, fixtures: { type: "boolean" }, graphs: { type: "string" } },
  });
  if (values.graphs !== undefined) {
    if (!/^[1-9]\d*$/.test(values.graphs)) throw new StepError("--graphs takes a count, such as 20000.");
    return test("random_graphs", { CXR_EVAL_GRAPHS: values.graphs, CXR_EVAL_PYTHON: providePython() });
  }
  if (!values["no-export"]) {
    const args = values.fixtures ? [] : ["--full"];
    exportModels("torch", ...args);
    exportModels("keras", ...args);
    for (const script of ["models_quantised.py", ...(values.fixtures ? ["models_variants.py"] : [])]) {
      run(providePython(), ["-B", join(root, "tests", "oracle", script), ...args], {
        env: { ...process.env, CXR_EVAL_MODELS: modelsFolder },
      });
    }
  }
  test(values.fixtures ? "miniatures" : "full_size_exports", { CXR_EVAL_MODELS: modelsFolder });
});

/**
 * @param {string} name
 * @param {Record<string, string>} settings
 */
function test(name, settings) {
  provideRust();
  claimTarget("debug");
  run("cargo", ["test", "--workspace", "--test", "inference", "--", name, "--include-ignored", "--nocapture"], {
    env: { ...process.env, ...settings },
  });
}
