/** Scoring with a column of weights, and partial verification, against scikit-learn, NumPy and published answers. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Random } from "../../scripts/examples/random.mjs";
import { assertClose, cli, data, findRow, needsData, parseCsv, python, scratch, tryCli } from "../support/index.mjs";
import { evaluate, score, scoreArgs, table } from "./score.fixtures.mjs";

const WEIGHTS = ["--weight-column", "weight", "--stratum-column", "stratum"];
const HEADER = "id,label,score,old,weight,stratum,site";

/** Three strata, from a light one that is mostly positive to a heavy one that seldom is. Scores tie. */
function cases() {
  const random = new Random("weights");
  const strata = [
    ["likely", 150, 2.5, 0.8],
    ["possible", 100, 9, 0.3],
    ["unlikely", 200, 31.25, 0.02],
  ];
  const scoreOf = (label) => (0.01 + 0.98 / (1 + Math.exp(1.5 - 3 * label - random.normal(1.4)))).toFixed(2);
  return strata.flatMap(([name, count, weight, share]) =>
    Array.from({ length: count }, (_, at) => {
      const label = Number(random.chance(share));
      return [`${name}${at}`, label, scoreOf(label), scoreOf(label), weight, name, at % 2 ? "East" : "West"];
    }),
  );
}

function study(t, rows = cases()) {
  const folder = scratch(t, { "cases.csv": table(HEADER, rows) });
  const [file, at] = [join(folder, "cases.csv"), (name) => join(folder, name)];
  return { file, at, args: (flags) => [file, file, ["--score-column", "score", ...WEIGHTS, ...flags]] };
}

const rowOf = (rows, metric, subgroup = "") => findRow(rows, { subgroup, metric });

test("weights reach every estimate, interval, subgroup, comparison and decision", async (t) => {
  const { file, at, args } = study(t);
  const expected = JSON.parse(python(["tests/oracle/weights.py", file]));
  const { rows } = score(...args(["--by", "site", "--thresholds", at("thresholds.csv")]));

  await t.test("estimates are scikit-learn's, and counts are of the cases read", () => {
    for (const [metric, value] of Object.entries(expected.all)) {
      assertClose(rowOf(rows, metric).estimate, value, 1e-8, metric);
    }
    const found = cases().filter(([, label, value]) => label && value >= 0.5).length;
    assert.deepEqual([rowOf(rows, "tp").estimate, rowOf(rows, "auroc").n], [String(found), "450"]);
    assert.equal(rowOf(rows, "population").estimate, "7525");
  });

  await t.test("a share's interval is that of draws from the posterior", () => {
    for (const [metric, [lower, upper]] of Object.entries(expected.intervals)) {
      const row = rowOf(rows, metric);
      assert.equal(row.method, "posterior");
      assertClose(row.lower, lower, 0.05 * (upper - lower), `${metric}'s lower end`);
      assertClose(row.upper, upper, 0.05 * (upper - lower), `${metric}'s upper end`);
    }
  });

  await t.test("AUROC's error is no less than the stratified jackknife's", () => {
    const { se } = evaluate(...args([])).models[0].estimates.classes[0].auroc;
    assert.ok(se > 0.95 * expected.auroc_error && se < 1.6 * expected.auroc_error, `${se}, ${expected.auroc_error}`);
  });

  await t.test("subgroups and their gaps", () => {
    const { East: east, West: west } = expected.sites;
    for (const metric of ["sensitivity", "ppv", "auroc", "brier"]) {
      assertClose(rowOf(rows, metric, "site=East").estimate, east[metric], 1e-9, metric);
      assertClose(rowOf(rows, `${metric}_minus_rest`, "site=East").estimate, east[metric] - west[metric], 1e-9);
    }
    const positives = cases().filter((row) => row[1] && row[6] === "East").length;
    assert.match(cli(scoreArgs(...args(["--by", "site"]))).stdout, new RegExp(`East +${positives} / 225`));
  });

  await t.test("models are compared by resampling, not by tests that count cases", () => {
    score(...args(["--score-column", "old", "--comparisons", at("comparisons.csv")]));
    const compared = parseCsv(readFileSync(at("comparisons.csv"), "utf8"));
    for (const metric of ["sensitivity", "auroc"]) {
      const row = findRow(compared, { metric });
      assertClose(row.difference, expected.old[metric] - expected.all[metric], 1e-9, metric);
      assert.match(row.method, /^bootstrap/);
    }
  });

  await t.test("the table of thresholds, zones and recalibration", () => {
    const row = parseCsv(readFileSync(at("thresholds.csv"), "utf8")).find((own) => own.threshold >= 0.5);
    for (const key of ["sensitivity", "ppv", "flagged_share"]) assertClose(row[key], expected.all[key], 1e-9, key);
    assert.equal(row.tp, rowOf(rows, "tp").estimate);
    const zones = score(...args(["--rule-out", "0.2", "--rule-in", "0.8"])).rows;
    ["ruled_out", "ruled_out_share", "ruled_out_error_rate"].forEach((key, place) => {
      assertClose(rowOf(zones, key).estimate, expected.ruled_out[place], 1e-9, key);
    });
    const fitted = score(...args(["--recalibrate", "logistic"])).rows;
    assertClose(rowOf(fitted, "recalibration_slope").estimate, expected.all.calibration_slope, 1e-7);
  });
});

test("a chosen threshold allows for misses in the heavy stratum, or is refused", (t) => {
  const { args } = study(t);
  const { rows } = score(...args(["--choose-threshold", "sensitivity>=0.7", "--level", "0.9"]));
  const { estimate, lower } = rowOf(rows, "sensitivity");
  assert.ok(lower >= 0.7 && estimate < 0.95, `${estimate}, from ${lower}`);
  const refused = tryCli(scoreArgs(...args(["--choose-threshold", "sensitivity>=0.95"])));
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /too few cases were read in the heavily weighted strata/);
});

test("the failure rate is weighted, and its count is not", (t) => {
  const rows = cases().map((row, at) => (at < 30 ? row.with(2, "") : row));
  const found = score(...study(t, rows).args([])).rows;
  assertClose(rowOf(found, "failure_rate").estimate, (30 * 2.5) / 7525, 1e-12);
  assert.equal(rowOf(found, "failed").estimate, "30");
});

test("one weight for all changes no number, and the order of rows changes none either", (t) => {
  const even = cases().map((row) => row.with(4, 12));
  const { file } = study(t, even);
  const plain = score(file, file, ["--score-column", "score"]).csv;
  assert.ok(score(file, file, ["--score-column", "score", "--weight-column", "weight"]).csv.startsWith(plain));
  assert.equal(score(...study(t, cases().reverse()).args([])).csv, score(...study(t).args([])).csv);
});

test("a bad weight or stratum is refused with its place", (t) => {
  for (const [column, cell, words] of [
    [4, "0", /line 4, column "weight": "0" is no weight/],
    [4, "-2", /"-2" is no weight/],
    [4, "heavy", /"heavy" is no weight/],
    [4, "inf", /"inf" is no weight/],
    [4, "", /line 4, column "weight": This case has no weight/],
    [5, "", /line 4, column "stratum": The case "likely2" has no stratum/],
  ]) {
    const rows = cases().map((row, at) => (at === 2 ? row.with(column, cell) : row));
    const { status, stderr } = tryCli(scoreArgs(...study(t, rows).args([])));
    assert.equal(status, 1, cell);
    assert.match(stderr, words);
  }
  const { file } = study(t);
  assert.match(
    tryCli(scoreArgs(file, file, ["--score-column", "score", "--weight-column", "w"])).stderr,
    /no column "w"/,
  );
  assert.equal(tryCli(scoreArgs(file, file, ["--stratum-column", "stratum"])).status, 2);
});

test("partial verification gives Begg and Greenes' estimates, and the two-phase errors", needsData, () => {
  for (const [name, answers, tolerance] of [
    ["spect.csv", { sensitivity: [0.81886289945, 0.063890529], specificity: [0.59187536063, 0.0193923585] }, 0.001],
    // These errors are by Begg and Greenes' own formula, which has no n - 1.
    ["hepatic.csv", { sensitivity: [0.83646671544, 0.0244980313], specificity: [0.73839801817, 0.0388626799] }, 0.005],
  ]) {
    const file = data("verification", name);
    const found = evaluate(file, file, ["--score-column", "test", "--partial-verification"]).models[0].estimates
      .classes[0];
    for (const [metric, [value, error]] of Object.entries(answers)) {
      assertClose(found[metric].value, value, 1e-10, `${name}, ${metric}`);
      assertClose(found[metric].se, error, tolerance * error, `${name}, ${metric}'s error`);
    }
  }
});

test("verification may depend on a column too, and the truth may list only the verified", (t) => {
  // For each site and call: the diseased, the healthy and the unverified.
  const cells = [
    ["East", 1, 8, 2, 10],
    ["East", 0, 1, 4, 45],
    ["West", 1, 6, 6, 0],
    ["West", 0, 2, 8, 10],
  ];
  const all = cells.flatMap(([site, call, ...counts], cell) =>
    counts.flatMap((count, kind) =>
      Array.from({ length: count }, (_, at) => [`c${cell}-${kind}-${at}`, call, site, kind]),
    ),
  );
  const files = (rows) => {
    const verified = rows.filter((row) => row[3] < 2).map(([id, , , kind]) => [id, 1 - kind]);
    const calls = rows.map((row) => row.slice(0, 3));
    const folder = scratch(t, {
      "truth.csv": table("id,label", verified),
      "model.csv": table("id,prediction,site", calls),
    });
    return [
      join(folder, "truth.csv"),
      join(folder, "model.csv"),
      ["--partial-verification", "--stratum-column", "site"],
    ];
  };
  const { rows, stderr } = score(...files(all));
  assertClose(rowOf(rows, "sensitivity").estimate, (16 + 6) / (16 + 6 + 10 + 4), 1e-12);
  assert.doesNotMatch(stderr, /flatter|warning: .*truth/);
  const unseen = all.map((row) => (row[0].startsWith("c1") ? row.with(3, 2) : row));
  assert.match(tryCli(scoreArgs(...files(unseen))).stderr, /No case has a truth in the stratum "not flagged, East"/);
});

test("a stratified survey's proportion and error are those of R's survey package", needsData, () => {
  const file = data("verification", "apistrat.csv");
  const flags = ["--truth-column", "met_target", "--score-column", "api00", "--scores", "score", ...WEIGHTS];
  const { value, se } = evaluate(file, file, flags).models[0].estimates.classes[0].prevalence;
  assertClose(value, 0.8279480114, 1e-9);
  // That is without a finite-population correction. Ours adds the doubt about the strata's own shares.
  assertClose(se, 0.0247568029, 0.005 * se);
});
