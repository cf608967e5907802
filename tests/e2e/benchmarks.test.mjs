// The three benchmarks on real files, unedited, against their authors' figures and scikit-learn's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pageTest } from "../support/browser.mjs";
import { assertClose, data, findRow, needsData, parseCsv, scratch } from "../support/index.mjs";
import { csv, drawn, press, restart, results } from "./steps.mjs";

const table = (...path) => parseCsv(readFileSync(data(...path), "utf8"));

function assertAuthorsAurocs(rows) {
  const published = table("chexnet", "aucs.csv");
  assert.equal(published.length, 14);
  for (const { label, auc } of published) {
    assertClose(findRow(rows, { scope: "class", class: label, metric: "auroc" }).estimate, Number(auc), 1e-12, label);
  }
}

pageTest("benchmarks", needsData, async (app, t) => {
  await t.test("CheXNet under cxr-lt-2026 needs no click", async () => {
    await app.select("Protocol", "cxr-lt-2026");
    await app.addFiles([data("chexnet", "preds.csv"), data("chexnet", "truth.csv")]);
    const rows = await results(app);
    assertAuthorsAurocs(rows);
    const mean = (metric) => findRow(rows, { scope: "macro", metric });
    assertClose(mean("average_precision").estimate, 0.25934579460565327, 1e-12);
    assertClose(mean("f1").estimate, 0.17247244145345814, 1e-12);
    assertClose(mean("ece").estimate, 0.009215567278261219, 1e-12);
    assert.ok(mean("average_precision").lower, "the download waited for the intervals");
    await drawn(app);
    assert.match(await app.text(".headline"), /^mAP\s+0\.259/);
  });

  await t.test("the whole NIH table joins to the same predictions", async () => {
    await restart(app);
    await app.addFiles([data("nih", "Data_Entry_2017_v2020.csv.gz"), data("chexnet", "preds.csv")]);
    assertAuthorsAurocs(await results(app));
    await press(app, /List the rows left out/);
    await app.waitForText("1 to 25 of 89,687");
    assert.equal(parseCsv((await app.download("Left-out rows (CSV)")).text).length, 89687);
  });

  await t.test("COVIDx is joined by order only on request, and meets both constraints", async () => {
    await restart(app, "covid-net-cxr-2");
    await app.addFiles([
      data("covidx", "test_COVIDx8B.txt"),
      data("covidx", "predictions", "covid-tl-pred-DenseNet169-avg-1.csv"),
    ]);
    await app.waitForText("One question before scoring");
    assert.equal(await app.isEnabled("Results (CSV)"), false);
    await press(app, /order/);
    const rows = await results(app);
    const counts = ["tn", "fp", "fn", "tp"].map((metric) => Number(findRow(rows, { scope: "class", metric }).estimate));
    assert.deepEqual(counts, [198, 2, 6, 194]);
    await drawn(app);
    const summary = await app.text("#summary");
    assert.match(summary, /Sensitivity at least 95%\s+97\.0%[^\n]*?\tMet/);
    assert.match(summary, /PPV at least 95%\s+99\.0%[^\n]*?\tMet/);
  });

  await t.test("the pilot's seeds average to the authors' figures", async (t) => {
    await restart(app, "covid-xray-pilot");
    const cases = table("pilot", "covid_control_val_probabilities.csv");
    const published = table("pilot", "covid_control_sanity_summary.csv");
    for (const method of ["Student-only", "Plain cross-modal KD", "Full JDCNet"]) {
      const own = cases.filter((row) => row.display_name === method);
      const seeds = [...new Set(own.map((row) => row.seed))];
      assert.equal(seeds.length, 4);
      const runs = [];
      for (const seed of seeds) {
        const cut = (column) =>
          csv([
            ["image_path", column],
            ...own.filter((row) => row.seed === seed).map((row) => [row.image_path, row[column]]),
          ]);
        const folder = scratch(t, { "truth.csv": cut("label"), "scores.csv": cut("positive_probability") });
        await app.addFiles([join(folder, "truth.csv"), join(folder, "scores.csv")]);
        runs.push(await results(app));
        await app.click("Start again");
      }
      const theirs = findRow(published, { display_name: method });
      for (const [metric, column] of [
        ["accuracy", "accuracy_mean"],
        ["binary_macro_f1", "macro_f1_mean"],
        ["balanced_accuracy", "balanced_accuracy_mean"],
      ]) {
        const sum = runs.reduce((total, rows) => total + Number(findRow(rows, { scope: "class", metric }).estimate), 0);
        assertClose(sum / 4, Number(theirs[column]), 1e-12, `${method}: ${metric}`);
      }
    }
  });
});
