// `cxr-eval plan`. The sizes are published ones, or those of tests/oracle/stats_plan.py.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, findRow, parseCsv, scratch, tryCli } from "../support/index.mjs";
import { covidNetCounts, scoreArgs, table } from "./score.fixtures.mjs";

const args = (flags) => ["plan", ...flags.split(" ")];

/** Gives a function from a key, and a goal and its method if any, to a number. */
function plan(flags, options) {
  const rows = parseCsv(cli(args(`${flags} --format csv`), options).stdout);
  return (metric, goal, method = "") =>
    Number(findRow(rows, { metric, subgroup: goal ? `goal=${goal}` : "", method }).estimate);
}

function pilot(t, files) {
  const cwd = scratch(t);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const flags = ["--resamples", "0", "--format", "json", "--out", "pilot.json"];
  cli(scoreArgs("truth.csv", "model.csv", flags), { cwd });
  return { cwd };
}

test("Buderer's example stands beside the size for Wilson's interval, which decides", () => {
  const size = plan("--prevalence 0.2 --sensitivity 0.9 --specificity 0.85 --half-width 0.1");
  assert.equal(size("cases", "sensitivity_width", "buderer"), 173);
  assert.equal(size("cases", "specificity_width", "buderer"), 62);
  assert.deepEqual([size("cases"), size("positives"), size("patients")], [185, 37, 185]);
});

test("a floor is cleared by the exact binomial, and repeated patients multiply the size", () => {
  const flags = "--prevalence 0.1 --sensitivity 0.9 --above 0.8";
  assert.equal(plan(flags)("positives", "sensitivity_above", "wilson"), 112);
  assert.equal(plan(flags)("cases"), 1130);
  assert.equal(plan(`${flags} --cases-per-patient 3`)("patients"), 1130);
  assert.equal(plan(`${flags} --cases-per-patient 3 --correlation 0.5`)("cases"), 2260);
});

test("Riley's criteria count only when they are asked for", () => {
  const size = plan("--prevalence 0.018 --auroc 0.8 --observed-expected-width 1 --log-odds -5 2.5");
  assert.equal(size("cases", "auroc_width", "riley"), 4252);
  assert.equal(size("cases", "calibration_intercept_width", "riley"), 906);
  assert.equal(size("cases"), 4554);
  const unasked = plan("--prevalence 0.018 --auroc 0.8");
  assert.equal(unasked("cases"), unasked("cases", "auroc_width", "newcombe_logit"));
  assert.ok(unasked("cases", "calibration_slope_width", "riley") > unasked("cases"));
});

test("every form gives the answer", () => {
  const written = (form) => cli(args(`--prevalence 0.1 --sensitivity 0.9 --above 0.8 --format ${form}`)).stdout;
  for (const form of ["text", "markdown"]) assert.match(written(form), /Plan for 1,130 cases/);
  const { format, version, cases } = JSON.parse(written("json"));
  assert.deepEqual([format, version, cases], ["cxr-eval-plan", 1, 1130]);
});

test("a pilot fills in what is not given", (t) => {
  const options = pilot(t, covidNetCounts());
  const { inputs } = JSON.parse(cli(args("--pilot pilot.json --prevalence 0.1 --format json"), options).stdout);
  assert.deepEqual([inputs.prevalence, inputs.sensitivity, inputs.specificity], [0.1, 191 / 200, 194 / 200]);
  assert.match(tryCli(args("--pilot pilot.json --class Hernia"), options).stderr, /--class: .*no "Hernia"/);
  assert.match(tryCli(args("--pilot truth.csv"), options).stderr, /truth\.csv: /);
  assert.match(tryCli(args("--pilot pilot.json --out pilot.json"), options).stderr, /overwrite/);
});

test("a pilot with each image three times has a design effect of 3", (t) => {
  const cases = Array.from({ length: 300 }, (_, at) => [`c${at}`, Math.floor(at / 3)]);
  const score = (patient) => ((patient % 2 === 1) === patient % 10 < 8 ? 0.9 : 0.1);
  const options = pilot(t, {
    "truth.csv": table(
      "id,patient,label",
      cases.map(([id, patient]) => [id, `p${patient}`, patient % 2]),
    ),
    "model.csv": table(
      "id,probability",
      cases.map(([id, patient]) => [id, score(patient)]),
    ),
  });
  assertClose(plan("--pilot pilot.json", options)("design_effect", "sensitivity_width", "wilson"), 3, 1e-9);
});

test("what cannot be planned is refused with its flag and a fix", () => {
  for (const [flags, message] of [
    ["--prevalence 10 --sensitivity 0.9", /--prevalence: .*0\.9 for 90%/],
    ["--prevalence 0.1 --sensitivity NaN", /--sensitivity: NaN is outside/],
    ["--prevalence 0.1", /nothing to plan for/],
    ["--prevalence 0.1 --sensitivity 0.9 --specificity 0.7 --above 0.8", /--above: the expected specificity/],
    ["--prevalence 0.1 --sensitivity 0.9 --auroc-above 0.8", /--auroc-above: .*expected AUROC/],
    ["--prevalence 0.1 --sensitivity 0.9 --above 0.8999", /millions of cases/],
    ["--prevalence 0.1 --sensitivity 0.9 --calibration", /--calibration: .*AUROC/],
  ]) {
    const { status, stderr } = tryCli(args(flags));
    assert.equal(status, 2, flags);
    assert.match(stderr, message);
  }
});
