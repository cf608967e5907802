/** The files of tests/fixtures/runs, which tests/oracle/runs.py makes, for tests of the command line and the page. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { assertClose, data, fixture, parseCsv, parseCsvRows, scratch } from "../support/index.mjs";

export const runs = (...parts) => fixture("runs", ...parts);
export const expected = JSON.parse(readFileSync(runs("expected.json"), "utf8"));
export const image = (number) => readFileSync(runs("images", expected.ids[number % expected.ids.length]));

/** A folder of `count` images, repeated if need be. */
export function manyImages(t, count) {
  return scratch(
    t,
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`${String(at).padStart(4, "0")}.png`, image(at)])),
  );
}

/** Compares a predictions CSV of the fixture's images with the oracle's scores. */
export function assertScores(csv, classes, scores, prefix = "") {
  const [header, ...rows] = parseCsvRows(csv);
  assert.deepEqual(header, ["id", ...classes]);
  assert.deepEqual(
    rows.map(([id]) => id),
    expected.ids.map((id) => prefix + id),
  );
  rows.forEach(([id, ...cells], row) =>
    cells.forEach((cell, at) => assertClose(cell, scores[row][at], 1e-5, `${id}, ${classes[at]}`)),
  );
}

/** Compares logits of the real model on all 127 real images with those of Pillow and onnxruntime. */
export function assertRealLogits(rows) {
  const reference = parseCsv(readFileSync(data("covid3-cnn", "reference-logits.csv")));
  assert.equal(rows.length, 127);
  for (const { filename, ...logits } of reference) {
    const row = rows.find(({ id }) => id === filename);
    for (const [name, logit] of Object.entries(logits)) assertClose(row?.[name], logit, 1e-3, `${filename}, ${name}`);
  }
}

/** The 2 x 2 table in a results CSV of one class. */
export function counts(results) {
  const cells = parseCsv(results).filter(
    ({ scope, subgroup, metric }) => scope === "class" && !subgroup && /^[tf][pn]$/.test(metric),
  );
  return Object.fromEntries(cells.map(({ metric, estimate }) => [metric, Number(estimate)]));
}
