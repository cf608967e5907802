/** The three benchmarks on real predictions, against their authors' figures. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, data, findRow, needsData, parseCsv, scratch, tryCli } from "../support/index.mjs";
import { evaluate, score, scoreArgs, table } from "./score.fixtures.mjs";

const read = (...parts) => parseCsv(readFileSync(data(...parts), "utf8"));
const covidx = data("covidx", "test_COVIDx8B.txt");
const denseNet = (run) => data("covidx", "predictions", `covid-tl-pred-DenseNet169-avg-${run}.csv`);
const COVID_NET = ["--protocol", "covid-net-cxr-2", "--join-by-order"];
const PILOT_METRICS = { accuracy: "accuracy", binary_macro_f1: "macro_f1", balanced_accuracy: "balanced_accuracy" };
const baseName = (path) => path.split(/[\\/]/).at(-1);

test("CheXNet under cxr-lt-2026 gives the author's AUROCs and scikit-learn's means", needsData, () => {
  const { rows } = score(data("chexnet", "truth.csv"), data("chexnet", "preds.csv"), ["--protocol", "cxr-lt-2026"]);
  const published = read("chexnet", "aucs.csv");
  assert.equal(published.length, 14);
  for (const { label, auc } of published) {
    assertClose(findRow(rows, { scope: "class", class: label, metric: "auroc" }).estimate, Number(auc), 1e-12, label);
  }
  for (const [scope, metric, expected] of [
    ["macro", "auroc", 0.8382671331804827],
    ["macro", "average_precision", 0.25934579460565327],
    ["macro", "f1", 0.17247244145345814],
    ["macro", "ece", 0.009215567278261219],
    ["micro", "ece", 0.007944552102058886],
  ]) {
    assertClose(findRow(rows, { scope, metric }).estimate, expected, 1e-12, `${scope} ${metric}`);
  }
  assert.equal(findRow(rows, { scope: "macro", metric: "average_precision" }).method, "percentile");
  assert.equal(findRow(rows, { metric: "average_precision_recommended" }).method, "percentile_jackknife");
  assert.deepEqual([...new Set(rows.filter((row) => row.scope === "group").map((row) => row.class))].slice(0, 3), [
    "head",
    "medium",
    "tail",
  ]);
  assert.deepEqual(
    rows.filter((row) => row.estimate === "" && row.note === ""),
    [],
  );
});

test("DenseNet169 meets both of COVID-Net's constraints, and the source column is noticed", needsData, () => {
  const { rows, stderr } = score(covidx, denseNet(1), [...COVID_NET, "--check"]);
  for (const [metric, expected] of Object.entries({
    tn: 198,
    fp: 2,
    fn: 6,
    tp: 194,
    sensitivity: 0.97,
    ppv: 194 / 196,
  })) {
    assertClose(findRow(rows, { metric }).estimate, expected, 1e-12, metric);
  }
  for (const metric of ["sensitivity", "ppv"]) assert.match(findRow(rows, { metric }).note, /: met on the estimate/);
  assert.match(stderr, /warning: .*source/);
});

test("rows are joined by order only on request", needsData, () => {
  const { status, stdout, stderr } = tryCli(scoreArgs(covidx, denseNet(1), ["--protocol", "covid-net-cxr-2"]));
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /--join-by-order/);
});

test("five runs give the published means and ensemble", needsData, () => {
  const { rows } = score(covidx, [1, 2, 3, 4, 5].map(denseNet), [...COVID_NET, "--runs", "--ensemble"]);
  const [runs, ensemble, ...others] = new Set(rows.map((row) => row.model));
  assert.deepEqual(others, []);
  for (const [model, metric, published] of [
    [runs, "accuracy", 98.15],
    [runs, "f1", 98.12],
    [ensemble, "accuracy", 99.25],
    [ensemble, "f1", 99.24],
  ]) {
    assertClose(findRow(rows, { model, metric }).estimate, published / 100, 0.5e-4, `${model} ${metric}`);
  }
  assert.ok(Number(findRow(rows, { model: runs, metric: "accuracy" }).sd) > 0);
});

test("the COVIDx lists share no patient, and a planted one is found", needsData, (t) => {
  const train = data("covidx", "train_COVIDx8B.txt");
  const flags = (list) => [...COVID_NET, "--resamples", "0", "--train", list];
  const clean = evaluate(covidx, denseNet(1), flags(train)).leakage;
  assert.deepEqual([clean.shared_patients, clean.shared_files], [0, 0]);

  const [patient] = readFileSync(covidx, "utf8").split(" ");
  const planted = `${readFileSync(train, "utf8").trimEnd()}\n${patient} planted.png positive ricord\n`;
  const list = join(scratch(t, { "train.txt": planted }), "train.txt");
  assert.equal(evaluate(covidx, denseNet(1), flags(list)).leakage.shared_patients, 1);
  assert.ok(score(covidx, denseNet(1), flags(list)).stderr.includes(patient));
});

test("the pilot's probabilities, a pair of files for each method and seed, give the authors' means", needsData, (t) => {
  const all = read("pilot", "covid_control_val_probabilities.csv");
  for (const summary of read("pilot", "covid_control_sanity_summary.csv")) {
    const own = all.filter((row) => row.display_name === summary.display_name);
    const seeds = [...new Set(own.map((row) => row.seed))].map((seed) => {
      const rows = own.filter((row) => row.seed === seed);
      const folder = scratch(t, {
        "truth.csv": table(
          "image_path,label",
          rows.map((row) => [row.image_path, row.label]),
        ),
        "scores.csv": table(
          "image_path,positive_probability",
          rows.map((row) => [row.image_path, row.positive_probability]),
        ),
      });
      return score(join(folder, "truth.csv"), join(folder, "scores.csv"), ["--protocol", "covid-xray-pilot"]).rows;
    });
    assert.equal(seeds.length, 4);
    for (const [metric, column] of Object.entries(PILOT_METRICS)) {
      const mean = seeds.reduce((sum, rows) => sum + Number(findRow(rows, { metric }).estimate), 0) / 4;
      assertClose(mean, Number(summary[`${column}_mean`]), 1e-12, `${summary.display_name} ${metric}`);
    }
  }
});

test("the pilot's one file gives the authors' means and SDs, and no ranking", needsData, (t) => {
  const file = data("pilot", "covid_control_val_probabilities.csv");
  const comparisons = join(scratch(t), "comparisons.csv");
  const flags = ["--protocol", "covid-xray-pilot", "--model-column", "display_name", "--run-column", "seed"];
  const { rows } = score(file, file, [...flags, "--comparisons", comparisons]);
  for (const summary of read("pilot", "covid_control_sanity_summary.csv")) {
    const model = summary.display_name;
    for (const [metric, column] of Object.entries({ ...PILOT_METRICS, auroc: "roc_auc" })) {
      const row = findRow(rows, { model, metric });
      assertClose(row.estimate, Number(summary[`${column}_mean`]), 1e-12, `${model} ${metric}`);
      assertClose(row.sd, Number(summary[`${column}_std`]), 1e-12, `${model} SD of ${metric}`);
    }
    const rank = findRow(rows, { model, metric: "rank" });
    assert.equal(rank.estimate, "");
    assert.match(rank.note, /no ranking is claimed/);
  }
  const differences = parseCsv(readFileSync(comparisons, "utf8"));
  assert.ok(differences.length > 0 && differences.every((row) => row.p === "" && row.lower === ""));
});

test("split gives the pilot paper's split, and score uses its validation part", needsData, (t) => {
  const metadata = data("cohen", "metadata.csv");
  const manifest = read("pilot", "covid_xray_all_manifest.csv");
  const validation = manifest.filter((row) => row.split === "val");
  const scores = validation.map((row, at) => [`"${baseName(row.image_path)}"`, (at % 10) / 10]);
  const folder = scratch(t, { "scores.csv": table("id,probability", scores) });

  cli(["split", "--truth", metadata, "--protocol", "covid-xray-pilot", "--out", join(folder, "split.csv")]);
  const ours = parseCsv(readFileSync(join(folder, "split.csv"), "utf8"));
  assert.deepEqual([ours.length, validation.length], [783, 155]);
  assert.deepEqual(
    ours.map((row) => [row.id, row.patient, row.label, row.split]).sort(),
    manifest.map((row) => [baseName(row.image_path), row.patient_id, row.label, row.split]).sort(),
  );

  const { cohort, ledger } = evaluate(metadata, join(folder, "scores.csv"), ["--protocol", "covid-xray-pilot"]);
  assert.deepEqual([cohort.cases, cohort.classes[0].positives], [155, 94]);
  assert.equal(ledger.tables[0].left_out.find(({ reason }) => reason === "other_split").count, 628);
});
