/** Failed studies, missing classes, subgroups by finding and changed calls. Expected values are scikit-learn's or counts. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertClose,
  cli,
  data,
  findRow,
  fixture,
  needsData,
  parseCsv,
  python,
  scratch,
  tryCli,
} from "../support/index.mjs";
import { score, scoreArgs, table } from "./score.fixtures.mjs";

const fault = (name, ...files) =>
  ["truth", ...(files.length ? files : ["pred"])].map((file) => fixture("faults", name, `${file}.csv`));
const is = (rows, fields, expected) =>
  assertClose(findRow(rows, { subgroup: "", ...fields }).estimate, expected, 1e-12, JSON.stringify(fields));
const written = (t, files) => {
  const folder = scratch(t, files);
  return Object.keys(files).map((name) => join(folder, name));
};
const rowsOf = (count, row) => Array.from({ length: count }, (_, at) => row(at));

test("failed studies are counted, and the figures for all cases stand beside the others", () => {
  const files = fault("failed-studies");
  const { rows, stderr } = score(...files, ["--criterion", "sensitivity>=0.6"]);
  const expected = {
    sensitivity: 19 / 27,
    sensitivity_all_cases: 19 / 36,
    failure_rate: 0.1,
    failure_rate_blank: 0.1,
    failure_rate_positives: 9 / 36,
    failure_rate_negatives: 3 / 84,
  };
  for (const [metric, value] of Object.entries(expected)) is(rows, { metric }, value);
  // statsmodels: proportion_confint(12, 120, method="wilson")
  assertClose(findRow(rows, { metric: "failure_rate" }).lower, 0.058133592026010775, 1e-12);
  assert.match(findRow(rows, { metric: "sensitivity" }).note, /met on the estimate.*; not met on all cases/);
  assert.match(stderr, /warning: 1 criterion turns on[^]*warning: 12 of 120 cases/);

  for (const [policy, found] of [
    ["negative", 19],
    ["positive", 28],
  ]) {
    const counted = score(...files, ["--failed", policy]).rows;
    is(counted, { metric: "sensitivity" }, found / 36);
    is(counted, { metric: "sensitivity_processed" }, 19 / 27);
  }
  is(score(...files, ["--failed", "positive"]).rows, { metric: "sensitivity_all_cases" }, 19 / 36);
  assert.equal(tryCli(scoreArgs(...files, ["--criterion", "failure_rate<=0.05", "--check"])).status, 3);
});

test("a code is a failure, a blank concerns one finding, and a vendor's call gives the 2 x 2 table", () => {
  const coded = score(...fault("failure-codes"), ["--threshold", "50"]).rows;
  is(coded, { metric: "auroc" }, 0.9818181818181818);
  is(coded, { metric: "failure_rate_code" }, 0.1);

  const blank = score(...fault("one-blank-score"));
  is(blank.rows, { class: "Effusion", metric: "auroc" }, 0.8819444444444444);
  is(blank.rows, { class: "Nodule", metric: "failure_rate" }, 0.4);
  assert.match(blank.stderr, /warning: .*Nodule \(40 cases\)/);

  const flagged = score(...fault("score-and-flag")).rows;
  is(flagged, { metric: "sensitivity" }, 0.96875);
  is(flagged, { metric: "auroc" }, 0.8430606617647058);
  assert.match(
    score(...fault("score-and-flag"), ["--threshold", "80"]).stderr,
    /takes the place of the file's own calls/,
  );
});

test("a vendor's call may be written Normal or Abnormal", (t) => {
  // The odd cases are ill and score their number, so 6 of the 20 lie at or above the vendor's 28.
  const files = written(t, {
    "truth.csv": table(
      "id,TB",
      rowsOf(40, (at) => [`c${at}`, at % 2]),
    ),
    "vendor.csv": table(
      "id,TB,AI result",
      rowsOf(40, (at) => [`c${at}`, at / 40, at >= 28 ? "Abnormal" : "Normal"]),
    ),
  });
  const { rows, stderr } = score(...files);
  is(rows, { metric: "sensitivity" }, 6 / 20);
  assert.match(stderr, /own calls are in "?AI result/);
});

test("a status, an export of flagged findings, zeros and filters are all accounted for", (t) => {
  const [truth, status, flagged, zeros] = written(t, {
    "truth.csv": table(
      "id,site,Edema,Mass",
      rowsOf(40, (at) => [`c${at}`, at < 8 ? "ward" : "clinic", at % 2, Number(at % 4 === 0)]),
    ),
    "status.csv": table(
      "id,status,Edema,Mass",
      rowsOf(40, (at) => [`c${at}`, at < 6 ? "error" : "ok", 0.2 + 0.6 * (at % 2), 0.3]),
    ),
    "flagged.csv": table(
      "id,Edema,Mass",
      rowsOf(10, (at) => [`c${2 * at + 1}`, 0.9, at ? "" : 0.7]),
    ),
    "zeros.csv": table(
      "id,Edema,Mass",
      rowsOf(40, (at) => (at < 3 ? [`c${at}`, 0, 0] : [`c${at}`, at / 50, 0.3])),
    ),
  });
  const failing = score(truth, status, ["--failed-when", "status=error", "--by", "site"]);
  is(failing.rows, { scope: "macro", metric: "failure_rate_status" }, 6 / 40);
  is(failing.rows, { subgroup: "site=ward", class: "Edema", metric: "failure_rate" }, 6 / 8);
  assert.match(failing.stderr, /warning: Failure rate for Edema is 75\.0%.*ward/);

  const listed = score(truth, flagged, ["--unlisted", "negative"]).rows;
  for (const [metric, value] of Object.entries({ sensitivity: 0.5, specificity: 1, auroc: 0.75, failure_rate: 0 }))
    is(listed, { class: "Edema", metric }, value);
  assert.match(score(truth, zeros).stderr, /warning: 3 cases score exactly 0 for every finding/);
  assert.match(cli(scoreArgs(truth, zeros, ["--where", "site=clinic"])).stdout, /"site"\) +8 +6 +Edema 4, Mass 2/);
});

test("a finding missed in one group is named, and fails a criterion in each", () => {
  const files = fault("missed-in-one-group");
  const { rows, stderr } = score(...files, ["--by", "site"]);
  assert.match(stderr, /warning: Sensitivity for Pneumothorax is 0\.0% \(n = 24\) where site = Ward/);
  // SciPy's one-sided fisher_exact of 0 of 24 against 75 of 86, the smallest of 18 tests.
  assertClose(
    findRow(rows, { subgroup: "site=Ward", class: "Pneumothorax", metric: "sensitivity_gap_p" }).estimate /
      (18 * 3.948759053153945e-16),
    1,
    1e-9,
  );
  const flags = ["--criterion", "Pneumothorax:sensitivity>=0.55", "--check"];
  assert.deepEqual(
    [flags, [...flags, "--in-each", "site"]].map((own) => tryCli(scoreArgs(...files, own)).status),
    [0, 3],
  );
});

test("columns cross, small groups are named, and a gap in a mean is over shared classes", (t) => {
  const label = (at) => [at % 2, Number(at >= 20 && at % 3 === 0)];
  const files = written(t, {
    "truth.csv": table(
      "id,site,sex,Edema,Mass",
      rowsOf(80, (at) => [`c${at}`, at < 20 ? "ward" : "clinic", at % 4 < 2 ? "F" : "M", ...label(at)]),
    ),
    "model.csv": table(
      "id,Edema,Mass",
      rowsOf(80, (at) => [`c${at}`, at % 2 && at % 5 ? 0.9 : 0.1, 0.2]),
    ),
  });
  const { rows } = score(...files, ["--by", "site", "--by", "site+sex"]);
  assert.equal(findRow(rows, { subgroup: "site+sex=ward+F", class: "Edema", metric: "accuracy" }).n, "10");
  // Edema's sensitivity is 0.8 on both sides; Mass, never found, has positives only in the clinic.
  is(rows, { subgroup: "site=ward", scope: "macro", metric: "sensitivity_minus_rest" }, 0);
  assert.match(cli(scoreArgs(...files, ["--by", "site"])).stdout, /Too small to tell.*site = ward \(Mass\)/);
});

test("each model has its threshold, each class its prevalence, and changed calls are counted", (t) => {
  const [truth, ...models] = written(t, {
    "truth.csv": table(
      "id,Edema",
      rowsOf(40, (at) => [`c${at}`, Number(at < 20)]),
    ),
    "old.csv": table(
      "id,Edema",
      rowsOf(40, (at) => [`c${at}`, at < 14 || at > 37 ? 0.45 : 0.1]),
    ),
    "new.csv": table(
      "id,Edema",
      rowsOf(40, (at) => [`c${at}`, at >= 6 && at < 23 ? 70.5 : 20.5]),
    ),
  });
  const { rows } = score(truth, models, [
    "--threshold",
    "old::0.4",
    "--threshold",
    "new::Edema=60",
    "--prevalence",
    "edema=0.02",
  ]);
  for (const model of ["old", "new"]) is(rows, { model, metric: "sensitivity" }, 0.7);
  for (const [metric, count] of Object.entries({ newly_missed: 6, newly_found: 6, newly_flagged: 3, newly_cleared: 2 }))
    is(rows, { model: "new", metric }, count);
  is(rows, { model: "old", metric: "ppv_at_prevalence" }, (0.02 * 0.7) / (0.02 * 0.7 + 0.98 * 0.1));
  assert.match(score(truth, models, ["--threshold", "0.4"]).stderr, /different scales/);
  assert.match(tryCli(scoreArgs(truth, models, ["--threshold", "other::0.4"])).stderr, /no model "other"/);
});

test("under a benchmark, a run with rows missing is refused", () => {
  const [truth, ...runs] = fault("runs-with-rows-missing", "run1", "run2");
  const flags = ["--protocol", "covid-net-cxr-2", "--runs"];
  const { status, stderr } = tryCli(scoreArgs(truth, runs, flags));
  assert.deepEqual([status, /run2/.test(stderr)], [1, true]);
  assert.match(score(truth, runs, [...flags, "--allow-missing"]).stderr, /warning: 11 of 80 cases/);
});

test("a model with fewer classes is named, not ranked, and cuts no other", () => {
  const [truth, a, b] = fault("classes-left-out", "a", "b");
  const flags = ["--protocol", "cxr-lt-2026"];
  assert.match(score(truth, b, flags).stderr, /warning: .*2 of the truth's 4 classes: Hernia and Nodule/);
  assert.match(cli(scoreArgs(truth, b, flags)).stdout, /Beside mAP\. .*Hernia and Nodule/);
  const { rows } = score(truth, [b, a], flags);
  is(rows, { model: "a", scope: "macro", metric: "average_precision" }, 0.5715493502768102);
  assert.deepEqual(
    ["a", "b"].map((model) => findRow(rows, { model, metric: "rank" }).estimate),
    ["1", ""],
  );
});

test("where the truth holds a whole task, a part of it is refused", (t) => {
  const { seen, unseen } = JSON.parse(cli(["protocol", "cxr-lt-2026"]).stdout).class_groups;
  const file = (classes, cell) =>
    table(
      ["ImageID", ...classes].join(),
      rowsOf(30, (at) => [`c${at}`, ...classes.map((_, k) => cell(at, k))]),
    );
  const scores = (at, k) => (1 + ((at * 7 + k * k) % 97)) / 100;
  const [truth, whole, part] = written(t, {
    "truth.csv": file([...seen, ...unseen], (at, k) => Number((at + k) % 3 === 0)),
    "whole.csv": file(seen, scores),
    "part.csv": file(seen.slice(0, 12), scores),
  });
  const run = (files, ...more) =>
    tryCli(scoreArgs(truth, files, ["--protocol", "cxr-lt-2026", "--resamples", "0", ...more]));
  assert.match(
    run([whole, part]).stderr,
    /error: .*part\.csv: It lacks 18 of the task's 30 classes[^]*--allow-missing/,
  );
  assert.deepEqual(
    [run(whole), run(part), run(part, "--allow-missing")].map(({ status }) => status),
    [0, 1, 0],
  );
});

test("a benchmark's mean counts a class that is never called", () => {
  const { rows } = score(...fault("never-called"), ["--protocol", "cxr-lt-2026"]);
  is(rows, { scope: "macro", metric: "ppv" }, 0.309375);
  is(rows, { scope: "macro", metric: "ppv_defined" }, 0.61875);
  is(score(...fault("never-called")).rows, { scope: "macro", metric: "ppv" }, 0.61875);
});

test("the pilot's Student-only has the recipe's MCC", needsData, () => {
  const file = data("pilot", "covid_control_val_probabilities.csv");
  const { rows } = score(file, file, [
    "--protocol",
    "covid-xray-pilot",
    "--model-column",
    "display_name",
    "--run-column",
    "seed",
  ]);
  const model = parseCsv(readFileSync(file, "utf8")).find((row) =>
    row.display_name.startsWith("Student-only"),
  ).display_name;
  is(rows, { model, metric: "mcc" }, 0.25);
  is(rows, { model, metric: "mcc_defined" }, 1);
});

test("means over degenerate runs and classes equal scikit-learn's under every benchmark", (t) => {
  const sets = JSON.parse(python(["tests/oracle/benchmark_recipes.py"]));
  const names = sets.map((_, at) => `Finding ${"abcdefghijkl"[at].repeat(3)}`);
  const wide = (key) =>
    table(
      ["id", ...names].join(),
      rowsOf(6, (at) => [`c${at}`, ...sets.map((set) => set[key][at])]),
    );
  const [runs, truth, scores] = written(t, {
    "runs.csv": table(
      "id,seed,label,probability",
      sets.flatMap((set, run) => set.truth.map((label, at) => [`r${run}c${at}`, run, label, set.scores[at]])),
    ),
    "truth.csv": wide("truth"),
    "scores.csv": wide("scores"),
  });
  for (const [scope, rows] of [
    ...["covid-xray-pilot", "covid-net-cxr-2"].map((name) => [
      "class",
      score(runs, runs, ["--protocol", name, "--run-column", "seed"]).rows,
    ]),
    ["macro", score(truth, scores, ["--protocol", "cxr-lt-2026", "--exclusive=false"]).rows],
  ]) {
    for (const metric of Object.keys(sets[0].values)) {
      const values = sets.map((set) => set.values[metric]).filter((value) => value !== null);
      is(rows, { scope, metric }, values.reduce((a, b) => a + b) / values.length);
    }
  }
});

test("no column puts an identifier into anything that is shared", (t) => {
  const forms = (files, flags) =>
    ["json", "csv", "markdown", "latex", "text"].map((format) =>
      tryCli(scoreArgs(...files, [...flags, "--resamples", "0", "--format", format])),
    );
  for (const column of ["surname", "dob", "nhs_no", "hospital_number", "label+surname"]) {
    for (const { status, stdout, stderr } of forms(fault("subgroup-ids", "preds"), ["--by", column]))
      assert.deepEqual([status, stdout, /identifies/.test(stderr)], [1, "", true], column);
  }
  const columns = ["cz", "fr", "de", "short", "serial", "iso"].flatMap((column) => ["--by", column]);
  for (const { stdout } of forms(fault("report-dates", "preds"), columns)) {
    assert.match(stdout, /\(group 1\)/);
    assert.doesNotMatch(stdout, /14\. 5\. 2020|14 mai|14\. Oktober|\b200514|\b43965|2020-05-14/);
  }
  const files = written(t, {
    "truth.csv": table(
      "id,label,note,release,weight",
      rowsOf(60, (at) => [
        `c${at}`,
        at % 2,
        at === 7 ? "QQMARK" : "routine",
        at < 30 ? "v5.7.2" : "v6.0.1",
        at === 9 ? "QQMARK" : (50.37 + at).toFixed(2),
      ]),
    ),
    "model.csv": table(
      "id,score",
      rowsOf(60, (at) => [`c${at}`, (1 + at) / 70]),
    ),
  });
  for (const { stdout } of forms(files, ["--by", "note", "--by", "release", "--by", "weight"])) {
    assert.doesNotMatch(stdout, /QQMARK|\d\d\.37 (to|or)/);
    assert.match(stdout, /routine[^]*v5\.7\.2[^]*\(no band\)/);
  }
});
