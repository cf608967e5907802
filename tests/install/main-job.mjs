/** The job that each way of installing must do: run the example model on the example images, and score it. */
import assert from "node:assert/strict";
import { writeExamples } from "../../scripts/examples/index.mjs";
import { assertClose, findRow, parseCsv, python, scratch } from "../support/index.mjs";

/** A folder outside the checkout, with the example files and any further `files`. */
export function exampleFolder(t, files) {
  const folder = scratch(t, files);
  writeExamples(folder);
  return folder;
}

/** Checks a results CSV against Pillow, onnxruntime and scikit-learn on the examples in `folder`. */
export function assertMainJob(results, folder) {
  const expected = JSON.parse(python(["tests/oracle/example.py", folder]));
  assert.ok(expected.auroc > 0.8 && expected.fp > 0 && expected.fn > 0, "the example model is good, but not perfect");
  for (const [metric, value] of Object.entries(expected)) {
    const row = findRow(parseCsv(results), { subgroup: "", scope: "class", class: "opacity", metric });
    assertClose(row.estimate, value, 1e-12, metric);
  }
}
