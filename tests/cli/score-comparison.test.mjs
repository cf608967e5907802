/** Several models, subgroups and groups of classes. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, data, findRow, needsData, parseCsv, scratch } from "../support/index.mjs";
import { evaluate, score, scoreArgs } from "./score.fixtures.mjs";

const chexpert = (...parts) => data("chexpert", ...parts);
const entrant = (name) => chexpert("predictions", `${name}_predictions.csv`);

function compare(t, truth, predictions, flags = []) {
  const file = join(scratch(t), "comparisons.csv");
  const { rows } = score(truth, predictions, [...flags, "--comparisons", file]);
  return { rows, differences: parseCsv(readFileSync(file, "utf8")) };
}

test("aSAH gives pROC's interval and paired test", needsData, (t) => {
  const file = data("asah", "aSAH.csv");
  const columns = ["s100b", "wfns", "ndka"].flatMap((column) => ["--score-column", column]);
  const flags = ["--truth-column", "outcome", "--positive", "Poor", "--auroc-interval", "wald", ...columns];
  const { rows, differences } = compare(t, file, file, flags);
  assertClose(findRow(rows, { model: "wfns", metric: "auroc" }).estimate, 0.823678861788618, 1e-9);
  assertClose(findRow(rows, { model: "s100b", metric: "auroc" }).estimate, 0.731368563685637, 1e-9);
  assertClose(findRow(rows, { model: "ndka", metric: "auroc" }).lower, 0.501244999271703, 1e-9);
  assertClose(findRow(rows, { model: "ndka", metric: "auroc" }).upper, 0.722670989888189, 1e-9);

  const paired = findRow(differences, { model: "wfns", reference: "s100b", metric: "auroc" });
  assertClose(paired.p, 0.0271757822291882, 1e-9);
  assertClose(paired.p_holm, 2 * 0.0271757822291882, 1e-9, "the smaller of two p-values, by Holm");
  const withheld = findRow(rows, { model: "wfns", metric: "brier" });
  assert.equal(withheld.estimate, "");
  assert.match(withheld.note, /probabilit/);
});

test("jfaboy and drnet rank alike but decide differently", needsData, (t) => {
  const models = [entrant("jfaboy"), entrant("drnet")];
  const { rows, differences } = compare(t, chexpert("groundtruth.csv"), models);
  for (const [model, expected] of [
    ["jfaboy_predictions", 0.925552],
    ["drnet_predictions", 0.925528],
  ]) {
    assertClose(findRow(rows, { model, scope: "macro", metric: "auroc" }).estimate, expected, 1e-6, model);
  }
  for (const metric of ["auroc", "average_precision"]) {
    const { lower, upper, p } = findRow(differences, { scope: "macro", metric });
    assert.ok(Number(lower) < 0 && Number(upper) > 0 && Number(p) > 0.05, metric);
  }
  const decisions = differences.filter((row) => row.scope === "class" && row.metric === "accuracy");
  assert.deepEqual([decisions.length, decisions.filter((row) => Number(row.p) < 0.05).length], [5, 4]);

  const shares = rows.filter((row) => row.metric === "first_rank_share").map((row) => Number(row.estimate));
  assertClose(shares[0] + shares[1], 1, 1e-12);
  const text = cli(scoreArgs(chexpert("groundtruth.csv"), models)).stdout;
  assert.match(text, /No difference in mean AUROC .* was detected.*does not show that they are equivalent/);
});

test("a reader has decisions but no curve, and scores above 1 are not probabilities", needsData, () => {
  const files = [entrant("drnet"), entrant("desmond"), chexpert("readers", "bc4.csv")];
  const { models, leaderboard } = evaluate(chexpert("groundtruth.csv"), files, ["--resamples", "100"]);
  assert.deepEqual(
    models.map((model) => model.kind),
    ["probability", "score", "decision"],
  );
  const reader = models[2];
  assert.deepEqual([reader.estimates.mean.auroc.value, reader.classes[0].curves.roc], [null, []]);
  assert.ok(
    reader.estimates.classes.every(({ sensitivity, specificity }) => sensitivity.value > 0 && specificity.value > 0),
  );
  assert.equal(leaderboard.standings.find(({ model }) => model === 2).rank, null);
});

test("a subgroup equals the same cases scored alone, and differs from the rest by subtraction", needsData, () => {
  const files = [data("chexnet", "truth.csv"), data("chexnet", "preds.csv")];
  const quick = ["--resamples", "0"];
  const { rows } = score(...files, [...quick, "--by", "View Position", "--bands", "Patient Age=40,65"]);
  const alone = (view) => score(...files, [...quick, "--where", `View Position=${view}`]).rows;
  const [ap, pa] = [alone("AP"), alone("PA")];
  for (const metric of ["auroc", "sensitivity", "brier"]) {
    const where = { scope: "class", class: "Effusion", metric };
    const inGroup = findRow(rows, { ...where, subgroup: "View Position=AP" });
    assertClose(inGroup.estimate, Number(findRow(ap, where).estimate), 1e-12, metric);
    assert.equal(inGroup.n, findRow(ap, where).n);
    const fromRest = findRow(rows, { ...where, subgroup: "View Position=AP", metric: `${metric}_minus_rest` });
    assertClose(fromRest.estimate, findRow(ap, where).estimate - findRow(pa, where).estimate, 1e-12, metric);
  }

  const ages = parseCsv(readFileSync(files[0], "utf8")).map((row) => Number(row["Patient Age"]));
  for (const [band, from, to] of [
    ["under 40", 0, 40],
    ["40 to under 65", 40, 65],
    ["65 or more", 65, Infinity],
  ]) {
    const { n } = findRow(rows, { subgroup: `Patient Age=${band}`, class: "Mass", metric: "accuracy" });
    assert.equal(Number(n), ages.filter((age) => age >= from && age < to).length, band);
  }
});

test("a group of classes is the mean of the author's AUROCs, and trained unseen classes are flagged", needsData, () => {
  const published = Object.fromEntries(
    parseCsv(readFileSync(data("chexnet", "aucs.csv"), "utf8")).map((row) => [row.label, Number(row.auc)]),
  );
  const truth = data("chexnet", "truth.csv");
  const flags = ["--resamples", "0", "--group", "lesions=mass,nodule", "--unseen", "Hernia", "--train", truth];
  const { rows, stderr } = score(truth, data("chexnet", "preds.csv"), flags);
  const { estimate } = findRow(rows, { scope: "group", class: "lesions", metric: "auroc" });
  assertClose(estimate, (published.Mass + published.Nodule) / 2, 1e-12);
  assert.match(stderr, /unseen, but with positives in the training table: Hernia/);
});
