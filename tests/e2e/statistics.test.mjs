// Comparisons, runs, splits and leakage, each set up through the page's own controls.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pageTest } from "../support/browser.mjs";
import { assertClose, data, findRow, needsData, parseCsv, scratch } from "../support/index.mjs";
import { clickOn } from "../support/pointer.mjs";
import { csv, drawn, inSettings, press, restart, results } from "./steps.mjs";

const table = (...path) => parseCsv(readFileSync(data(...path), "utf8"));
const comparisons = async (app) => parseCsv((await app.download("Comparisons (CSV)")).text);
const denseNet = (run) => data("covidx", "predictions", `covid-tl-pred-DenseNet169-avg-${run}.csv`);
const fileName = (path) => path.split("\\").at(-1);

pageTest("statistics", { ...needsData, browsers: ["chromium"] }, async (app, t) => {
  await t.test("one file as truth and three markers gives pROC's interval and test", async () => {
    await app.addFiles([data("asah", "aSAH.csv")]);
    await inSettings(app, "Columns", async () => {
      const tick = async (list, name) =>
        clickOn(await app.until(name, async () => (await app.findAll(name, "checkbox"))[list]));
      await tick(0, "outcome");
      for (const marker of ["s100b", "wfns", "ndka"]) await tick(1, marker);
    });
    await inSettings(app, "Labels", () => app.fill("The one positive label", "Poor"));
    await inSettings(app, "Intervals", () => app.select("AUROC interval", "wald"));
    await app.select("Compare with", "s100b");
    const ndka = findRow(await results(app), { model: "ndka", scope: "class", metric: "auroc" });
    assertClose(ndka.lower, 0.501244999271703, 1e-9);
    assertClose(ndka.upper, 0.722670989888189, 1e-9);
    assertClose(
      findRow(await comparisons(app), { model: "wfns", reference: "s100b", metric: "auroc" }).p,
      0.0271757822291882,
      1e-9,
    );
  });

  await t.test("five files as runs give the published mean and ensemble", async () => {
    await restart(app, "covid-net-cxr-2");
    await app.addFiles([data("covidx", "test_COVIDx8B.txt"), ...[1, 2, 3, 4, 5].map(denseNet)]);
    await press(app, /order/);
    await inSettings(app, "Models and runs", async () => {
      await app.click("The prediction files are runs of one model");
      await app.click("Also score the ensemble");
    });
    const rows = await results(app);
    const percents = (metric) =>
      rows
        .filter((row) => row.scope === "class" && row.metric === metric)
        .map((row) => (100 * row.estimate).toFixed(2));
    assert.deepEqual(percents("accuracy"), ["98.15", "99.25"]);
    assert.deepEqual(percents("f1"), ["98.12", "99.24"]);
  });

  await t.test("the pilot's one file gives the authors' means and SDs, and no ranking", async () => {
    await restart(app, "covid-xray-pilot");
    await app.addFiles([data("pilot", "covid_control_val_probabilities.csv")]);
    await app.click("covid_control_val_probabilities.csv", "button");
    await app.select("Role of display_name", "model");
    await app.until(
      "the first role",
      async () => (await (await app.find("Role of display_name")).evaluate((select) => select.value)) === "model",
    );
    await app.select("Role of seed", "run");
    await app.click("Done");
    const rows = await results(app);
    const columns = {
      accuracy: "accuracy",
      binary_macro_f1: "macro_f1",
      balanced_accuracy: "balanced_accuracy",
      auroc: "roc_auc",
    };
    const published = table("pilot", "covid_control_sanity_summary.csv");
    assert.equal(published.length, 6);
    for (const theirs of published) {
      for (const [metric, column] of Object.entries(columns)) {
        const ours = findRow(rows, { model: theirs.display_name, scope: "class", metric });
        assertClose(ours.estimate, Number(theirs[`${column}_mean`]), 1e-12, `${theirs.display_name}: ${metric}`);
        assertClose(ours.sd, Number(theirs[`${column}_std`]), 1e-12, `${theirs.display_name}: SD of ${metric}`);
      }
    }
    await drawn(app);
    assert.match(await app.text("#models"), /no ranking/i);
  });

  await t.test("the split is the paper's, and its validation part is what is scored", async (t) => {
    await restart(app, "covid-xray-pilot");
    await app.addFiles([data("cohen", "metadata.csv")]);
    await app.click("Make a split");
    const ours = parseCsv((await app.download("Split (CSV)")).text);
    const theirs = table("pilot", "covid_xray_all_manifest.csv");
    assert.deepEqual(
      ours.map((row) => [row.id, row.patient, row.label, row.split].join()).sort(),
      theirs.map((row) => [fileName(row.image_path), row.patient_id, row.label, row.split].join()).sort(),
    );
    await app.click("Close");
    const scores = theirs.filter((row) => row.split === "val").map((row) => [`"${fileName(row.image_path)}"`, 0.75]);
    await app.addFiles([join(scratch(t, { "scores.csv": csv([["id", "probability"], ...scores]) }), "scores.csv")]);
    const rows = await results(app);
    assert.deepEqual(
      ["tp", "fp"].map((metric) => Number(findRow(rows, { scope: "class", metric }).estimate)),
      [94, 61],
    );
  });

  await t.test("a planted patient is found in a training list, and the source column is noticed", async (t) => {
    await restart(app, "covid-net-cxr-2");
    await app.addFiles([data("covidx", "test_COVIDx8B.txt"), denseNet(1)]);
    await press(app, /order/);
    await app.addFiles([data("covidx", "train_COVIDx8B.txt")]);
    await app.waitForText(/training list\s+train_COVIDx8B/i);
    await drawn(app);
    assert.match(await app.text("#summary .notice.error"), /"source"/);
    assert.doesNotMatch(await app.text("#ledger"), /also in the training list/);

    const patient = readFileSync(data("covidx", "test_COVIDx8B.txt"), "utf8")
      .split("\n")[0]
      .split(" ")
      .slice(0, -3)
      .join(" ");
    const planted = `${readFileSync(data("covidx", "train_COVIDx8B.txt"), "utf8").trimEnd()}\n${patient} planted.png positive cohen\n`;
    await app.click("Remove train_COVIDx8B.txt");
    await app.addFiles([join(scratch(t, { "train.txt": planted }), "train.txt")]);
    await press(app, /^1 patient also in the training list/);
    await app.waitForText(patient);
  });

  await t.test("two CheXpert models rank alike but decide differently", async () => {
    await restart(app);
    await app.addFiles([
      data("chexpert", "groundtruth.csv"),
      ...["drnet", "jfaboy"].map((name) => data("chexpert", "predictions", `${name}_predictions.csv`)),
    ]);
    const rows = await comparisons(app);
    for (const metric of ["auroc", "average_precision"]) {
      const { lower, upper } = findRow(rows, { scope: "macro", metric });
      assert.ok(lower < 0 && upper > 0, `${metric}: ${lower} to ${upper}`);
    }
    const decisions = rows.filter((row) => row.scope === "class" && row.metric === "accuracy");
    assert.deepEqual([decisions.length, decisions.filter((row) => row.p < 0.05).length], [5, 4]);
  });
});
