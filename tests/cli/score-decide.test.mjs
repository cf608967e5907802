/** Choosing, locking and confirming a threshold, against SciPy, statsmodels and scikit-learn. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Random } from "../../scripts/examples/random.mjs";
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

const findings = (rows) =>
  table(
    "id,Edema,Mass",
    rows.map((own, at) => [`c${at}`, ...own]),
  );

/** An overconfident model on independent cases, with the oracle's answers on demand. */
function cohort(t, seed, count = 600) {
  const random = new Random(seed);
  const labels = Array.from({ length: count }, () => [0.3, 0.2].map((share) => Number(random.chance(share))));
  const scoreOf = (label) => (1 / (1 + Math.exp(2 - 2.4 * label - random.normal(1.8)))).toPrecision(8);
  const folder = scratch(t, {
    "truth.csv": findings(labels),
    "model.csv": findings(labels.map((own) => own.map(scoreOf))),
  });
  const at = (name) => join(folder, name);
  const files = [at("truth.csv"), at("model.csv")];
  return { at, files, oracle: () => JSON.parse(python(["tests/oracle/decisions.py", ...files])) };
}

const value = (rows, metric, name = "Edema") => Number(findRow(rows, { scope: "class", class: name, metric }).estimate);
const AIM = ["--choose-threshold", "Edema:sensitivity>=0.9"];

test("the threshold is the order statistic that keeps the promise, and two make three zones", (t) => {
  const { files, oracle } = cohort(t, "first");
  const expected = oracle();
  const { rows, stderr } = score(...files, [...AIM, "--choose-threshold", "Edema:specificity>=0.95"]);
  assert.equal(value(rows, "threshold"), expected.rule_out);
  assert.equal(value(rows, "threshold", "Mass"), 0.5);
  assert.equal(value(score(...files, [...AIM, "--confidence", "0.8"]).rows, "threshold"), expected.at_80);
  assertClose(value(rows, "sensitivity"), expected.sensitivity, 1e-12);
  assertClose(value(rows, "flagged_share"), expected.flagged, 1e-12);
  assertClose(value(rows, "sensitivity_cross_validated"), expected.sensitivity, 0.03);
  assert.match(findRow(rows, { class: "Edema", metric: "specificity" }).note, /optimistic/);
  assert.match(stderr, /warning: .*chosen on the same cases are optimistic/);

  const above = value(rows, "rule_in_threshold") - expected.highest_cleared;
  assert.ok(above > 0 && above < 1e-15);
  ["ruled_out", "undecided", "ruled_in"].forEach((zone, at) => {
    assert.equal(value(rows, zone), expected.zones[at][0]);
    assertClose(value(rows, `${zone}_error_rate`), expected.zones[at][1], 1e-12, zone);
  });
});

test("with too few positives no threshold exists, and the number needed is given", (t) => {
  const { status, stderr } = tryCli(scoreArgs(...cohort(t, "few", 50).files, AIM));
  assert.deepEqual([status, /needs 29 positive patients, and there are \d+/.test(stderr)], [1, true]);
  assert.equal(tryCli(scoreArgs(...cohort(t, "few", 50).files, ["--choose-threshold", "ppv>=0.9"])).status, 2);
});

test("a combined class ranks by the largest margin, moves its members, and enters no mean", (t) => {
  const { files, oracle } = cohort(t, "first");
  const expected = oracle();
  const flags = ["--threshold", "Edema=0.3", "--any", "Either=Edema,Mass"];
  const { rows } = score(...files, flags);
  assertClose(value(rows, "auroc", "Either"), expected.any_auroc, 1e-12);
  assertClose(value(rows, "sensitivity", "Either"), expected.any_sensitivity, 1e-12);
  assert.equal(findRow(rows, { class: "Either", metric: "brier" }).estimate, "");
  const means = (own) => own.filter(({ scope }) => scope !== "class");
  assert.deepEqual(means(rows), means(score(...files, flags.slice(0, 2)).rows));

  const chosen = score(...files, [...flags, "--choose-threshold", "Either:sensitivity>=0.9"]).rows;
  assertClose(value(chosen, "threshold", "Either"), expected.margin, 1e-12);
  ["Edema", "Mass"].forEach((name, at) =>
    assertClose(value(chosen, "threshold", name), expected.moved[at], 1e-12, name),
  );
  assertClose(value(chosen, "flagged_share", "Either"), expected.any_flagged, 1e-12);
});

test("a blank member leaves a case out only if no other member is positive", (t) => {
  const labels = [
    [1, ""],
    [0, ""],
    [0, 0],
    [0, 1],
  ];
  const folder = scratch(t, {
    "truth.csv": findings(labels),
    "model.csv": findings(labels.map((_, at) => [0.2, 0.3 + at / 10])),
  });
  const { rows } = score(join(folder, "truth.csv"), join(folder, "model.csv"), [
    "--blank",
    "leave-out",
    "--any",
    "Either=Edema,Mass",
  ]);
  const { n, estimate } = findRow(rows, { class: "Either", metric: "prevalence" });
  assert.deepEqual([n, Number(estimate)], ["3", 2 / 3]);
});

test("a locked protocol gives the same counts again, and is a confirmation only on other cases", (t) => {
  const [first, second] = [cohort(t, "first"), cohort(t, "second")];
  const locked = ["--protocol", first.at("locked.json")];
  const flags = [
    "--any",
    "Either=Edema,Mass",
    "--choose-threshold",
    "sensitivity>=0.9",
    "--choose-threshold",
    "specificity>=0.95",
  ];
  const { rows } = score(...first.files, [...flags, "--save-protocol", locked[1]]);
  const saved = JSON.parse(readFileSync(locked[1], "utf8"));
  assert.deepEqual(
    [saved.decisions.class_thresholds.Either, saved.decide.choose],
    [value(rows, "threshold", "Either"), []],
  );
  const counts = (own) =>
    own.filter(({ metric }) => /^(tp|fp|threshold|undecided)$/.test(metric)).map(({ estimate }) => estimate);
  assert.deepEqual(counts(score(...first.files, locked).rows), counts(rows));

  const report = (files, ...more) => cli(scoreArgs(...files, [...locked, ...more, "--format", "markdown"])).stdout;
  const savedAgain = scratch(
    t,
    Object.fromEntries(
      first.files.map((file, at) => [`${at}.csv`, readFileSync(file, "utf8").replaceAll("\n", "\r\n")]),
    ),
  );
  assert.match(report(second.files), /This is a confirmation[^]*The locked threshold on these cases/);
  for (const other of [
    report(first.files),
    report([0, 1].map((at) => join(savedAgain, `${at}.csv`))),
    report(second.files, "--threshold", "Either=0"),
  ]) {
    assert.doesNotMatch(other, /confirmation/i);
  }
});

test("recalibration equals statsmodels, is cross-validated, and is applied to later cases", (t) => {
  const { at, files, oracle } = cohort(t, "first");
  const expected = oracle();
  assertClose(
    value(score(...files, ["--recalibrate", "intercept"]).rows, "recalibration_intercept"),
    expected.level,
    1e-8,
  );
  const { rows } = score(...files, ["--recalibrate", "logistic", "--save-protocol", at("locked.json")]);
  assertClose(value(rows, "recalibration_intercept"), expected.line[0], 1e-8);
  assertClose(value(rows, "recalibration_slope"), expected.line[1], 1e-8);
  assert.ok(value(rows, "brier") > expected.brier_refitted && value(rows, "brier") < expected.brier);
  assert.equal(value(rows, "auroc"), value(score(...files).rows, "auroc"));
  assertClose(value(score(...files, ["--protocol", at("locked.json")]).rows, "brier"), expected.brier_refitted, 1e-9);
});

test("each row of the table of thresholds counts the cases from there up", (t) => {
  const { at, files } = cohort(t, "first", 80);
  cli(scoreArgs(...files, ["--thresholds", at("thresholds.csv")]));
  const [truth, scores, rows] = [...files, at("thresholds.csv")].map((file) => parseCsv(readFileSync(file, "utf8")));
  assert.equal(rows.length, 160);
  for (const row of rows) {
    const called = (label) =>
      truth.filter(
        (own, index) => own[row.class] === label && Number(scores[index][row.class]) >= Number(row.threshold),
      ).length;
    assert.deepEqual([row.tp, row.fp].map(Number), [called("1"), called("0")]);
  }
});

test("non-inferiority follows pROC's paired interval", needsData, () => {
  const file = data("asah", "aSAH.csv");
  const flags = [
    "--truth-column",
    "outcome",
    "--positive",
    "Poor",
    "--score-column",
    "wfns",
    "--score-column",
    "s100b",
  ];
  // From pROC's AUROCs and Z: -0.0923 - 1.96 * 0.0923 / 2.209 = -0.1742.
  const shown = (margin) =>
    findRow(score(file, file, [...flags, "--margin", margin]).rows, { metric: "auroc_non_inferior" }).estimate;
  assert.deepEqual(["0.173", "0.175"].map(shown), ["0", "1"]);
});

test("CheXNet's summary leads with its findings, and says that 0.5 suits none", needsData, () => {
  const { stdout, stderr } = cli(scoreArgs(data("chexnet", "truth.csv"), data("chexnet", "preds.csv")));
  const opening = stdout.slice(0, stdout.indexOf("Other metrics"));
  assert.match(opening, /0\.5 suits none of the findings.*choose a threshold[^]*Atelectasis[^]*Pneumothorax/);
  assert.doesNotMatch(opening, /Mean (sensitivity|PPV|net benefit|over)|>99\.9|<0\.001/);
  assert.doesNotMatch(stderr, /uneven/);
});

test("a protocol that was saved with its threshold and lines locked opens whole", () => {
  const saved = fixture("saved", "decided-v1", "protocol.json");
  const [before, now] = [readFileSync(saved, "utf8"), cli(["protocol", saved]).stdout].map((text) => JSON.parse(text));
  assert.ok(before.decide.lock && Object.keys(before.decide.lines).length > 0);
  assert.deepEqual([now.decide, now.decisions], [before.decide, before.decisions]);
});
