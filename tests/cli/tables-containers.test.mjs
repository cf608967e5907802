/** Workbooks read as their user sees them, and Parquet. The files come from tests/oracle/table_containers.py. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { cli, findRow, fixture, parseCsv, tryCli } from "../support/index.mjs";

const file = (name) => fixture("tables", "containers", name);
const score = (truth, scores) => ["score", "--truth", file(truth), "--predictions", file(scores), "--format", "csv"];

/** With resamples, so that the patients matter, and without the model's name, which comes from the file's. */
const results = (truth, scores, ...flags) =>
  parseCsv(cli([...score(truth, scores), "--resamples", 50, ...flags]).stdout).map((row) => ({ ...row, model: "" }));

for (const name of ["truth.xlsx", "truth.xls", "truth.ods"]) {
  test(`${name} has merged cells, hidden rows and a hidden column`, () => {
    assert.match(tryCli(score(name, "scores.csv")).stderr, /line 13: The sheet has 2 of its 12 rows hidden/);
    assert.deepEqual(
      results(name, "scores.csv", "--file", `${name}:hidden_rows=leave`),
      results("visible.csv", "scores.csv"),
    );
    const all = results(name, "scores.csv", "--file", `${name}:hidden_rows=take`);
    assert.equal(Number(findRow(all, { scope: "class", metric: "prevalence" }).estimate), 4 / 12);
  });
}

test("Parquet gives the results of CSV", () => {
  for (const name of ["scores.parquet", "lists.parquet"]) {
    assert.deepEqual(results("visible.csv", name), results("visible.csv", "scores.csv"), name);
  }
  assert.match(tryCli(score("visible.csv", "zstd.parquet")).stderr, /a compression that is not read/);
});
