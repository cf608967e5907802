/**
 * npm run models [-- OPTION]
 *
 * Exports full-size classifiers with both PyTorch exporters and with tf2onnx, then checks that our
 * outputs are within 1e-4 of onnxruntime's.
 * --no-export   check the last exports
 * --fixtures    write the miniatures in tests/fixtures/models instead
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { main, run } from "./setup/commands.mjs";
import { exportModels, modelsFolder } from "./setup/models.mjs";
import { root } from "./setup/paths.mjs";
import { providePython } from "./setup/python.mjs";
import { claimTarget, provideRust } from "./setup/rust.mjs";

await main(() => {
  const { values } = parseArgs({ options: { "no-export": { type: "boolean" }, fixtures: { type: "boolean" } } });
  if (!values["no-export"]) {
    const args = values.fixtures ? [] : ["--full"];
    exportModels("torch", ...args);
    exportModels("keras", ...args);
    if (values.fixtures) run(providePython(), ["-B", join(root, "tests", "oracle", "models_variants.py")]);
  }
  provideRust();
  claimTarget("debug");
  const test = values.fixtures ? "miniatures" : "full_size_exports";
  run("cargo", ["test", "--workspace", "--test", "inference", "--", test, "--include-ignored", "--nocapture"], {
    env: { ...process.env, CXR_EVAL_MODELS: modelsFolder },
  });
});
