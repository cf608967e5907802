// The steps of a study in the page, against the command line on the same synthetic files.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeExamples } from "../../scripts/examples/index.mjs";
import { pageTest } from "../support/browser.mjs";
import { cli, parseCsv, scratch } from "../support/index.mjs";
import { clickOn } from "../support/pointer.mjs";
import { openReport, saved } from "./report-steps.mjs";
import { assertAccessible, csv, drawn, inSettings, press, restart, results } from "./steps.mjs";

/** Gives the paths of the examples' files, and of others beside them. */
function examples(t) {
  const folder = scratch(t);
  writeExamples(folder);
  return (name) => join(folder, name);
}

const rowsOf = (...args) => parseCsv(cli([...args, "--format", "csv"]).stdout);

const offeredForReading = async (app) => (await app.find("Cases to read", "combobox")).evaluate(({ value }) => value);

async function goToStep(app, name) {
  await app.clickFirst(`.step-bar ::-p-aria([name="${name}"][role="button"])`);
}

pageTest("a sample is drawn, read, agreed on and scored with its weights, with no download between", async (app, t) => {
  const file = examples(t);
  const [model, labels, sample] = ["model-a.csv", "study/report-labels.csv", "sample.csv"].map(file);
  assert.deepEqual(await app.findAll("Sample", "button"), []);
  await app.click("Make one");
  await app.addFiles([model, labels]);
  await app.waitForText("Enter how many films can be read.");
  await assertAccessible(app);
  await app.fill("Films that can be read", 250);
  const drawnRows = rowsOf("sample", "--predictions", model, "--truth", labels, "--size", 250, "--out", sample);
  assert.deepEqual(await results(app), drawnRows);
  assert.equal((await app.download("Sample (CSV)")).text, readFileSync(sample, "utf8"));
  assert.match(await app.text("#step-next"), /It holds case ids/);
  await assertAccessible(app);
  await app.click("Read these cases");
  assert.equal(await offeredForReading(app), "The sample (sample.csv)");

  const ids = new Set(["id", ...parseCsv(readFileSync(sample)).map(({ id }) => id)]);
  const readings = [1, 2].map((number) => {
    const [header, ...lines] = readFileSync(file(`study/reader-${number}.csv`), "utf8").split("\n");
    return saved(
      t,
      `reader-${number}.csv`,
      [header, ...lines.filter((line) => ids.has(line.split(",")[0]))].join("\n"),
    );
  });
  await goToStep(app, "Agree");
  await app.addFiles(readings);
  assert.deepEqual(await results(app), rowsOf("agree", "--readings", ...readings));
  await assertAccessible(app);
  await app.click("Adjudicate the disputed cases");
  assert.equal(await offeredForReading(app), "The disputed cases (disputed.csv)");
  await app.click("Undo");
  await app.click("Score against this truth");
  await drawn(app);

  await goToStep(app, "Agree");
  await app.select("How readings become the truth", "any");
  await app.waitForText("Agree has changed since it handed on truth.csv");
  assert.match(await app.text(".in-force"), /How readings become the truth: Yes if any reader says yes/);
  await app.click("Use the new truth");
  await goToStep(app, "Score");
  const [truth, agreement] = ["agreed.csv", "agreement.json"].map(file);
  cli([
    "agree",
    "--readings",
    ...readings,
    "--rule",
    "any",
    "--truth-out",
    truth,
    "--format",
    "json",
    "--out",
    agreement,
  ]);
  const weighted = rowsOf(
    "score",
    "--truth",
    truth,
    "--predictions",
    model,
    "--sample",
    sample,
    "--agreement",
    agreement,
  );
  assert.deepEqual(await results(app), weighted);
  await drawn(app);
  await assertAccessible(app);

  await app.click("Remove sample.csv");
  await app.waitForText("These results are not weighted");
  await app.click("Weight them by the sample");
  const workspace = saved(t, "workspace.json", (await app.download("Save workspace")).bytes);
  await restart(app);
  await app.addFiles([workspace]);
  assert.deepEqual(await results(app), weighted);
  const report = await openReport(app, t, (await app.download("Report (HTML)")).text);
  for (const title of ["Sample and weights", "How the truth was made"]) assert.ok(report.includes(title), title);
  assert.doesNotMatch(report, /reader-1|model-a/);
});

pageTest("the model is set against readers, and readers against themselves", async (app, t) => {
  const file = examples(t);
  const [truth, model] = ["truth.csv", "model-a.csv"].map(file);
  const readings = [1, 2, 3, 4].map((number) => file(`study/reader-${number}.csv`));
  await app.addFiles([truth, model]);
  await app.click("Study steps");
  await press(app, /^Weights, readers/);
  await app.addFiles(readings, "Add readings");
  await app.waitForText("Against readers");
  assert.deepEqual(
    await results(app),
    rowsOf("score", "--truth", truth, "--predictions", model, "--readings", ...readings),
  );

  const rows = readings.flatMap((path, at) =>
    parseCsv(readFileSync(path)).map((row) => [
      Object.values(row)[0],
      `R${at % 2}`,
      at < 2 ? "assisted" : "unaided",
      row.Effusion,
    ]),
  );
  const arms = saved(t, "arms.csv", csv([["id", "reader", "arm", "Effusion"], ...rows]));
  await goToStep(app, "Readers");
  await app.addFiles([arms]);
  await app.click("Use truth.csv from Score");
  assert.deepEqual(await results(app), rowsOf("readers", "--truth", truth, "--readings", arms));
  await assertAccessible(app);
});

pageTest("monthly exports are monitored without truth, and a doubtful date is asked about", async (app, t) => {
  const exports = examples(t)("study/exports");
  await app.addFiles([exports]);
  await app.click("Monitor the model without one");
  assert.deepEqual(await results(app), rowsOf("monitor", "--predictions", exports));
  await app.waitForText(/^Alarm$[^]*Room C/m);
  await assertAccessible(app);
  await app.select("Period", "quarter");
  assert.deepEqual(await results(app), rowsOf("monitor", "--predictions", exports, "--period", "quarter"));
  await app.click("Undo");

  for (const path of readdirSync(exports).map((name) => join(exports, name))) {
    const dayFirst = (_, year, month, day) => `,${1 + (day % 12)}/${month}/${year},`;
    writeFileSync(path, readFileSync(path, "utf8").replace(/,(\d{4})-(\d\d)-(\d\d),/g, dayFirst));
  }
  await app.click("Remove all 18");
  await app.addFiles([exports]);
  await app.waitForText("One question first");
  await assertAccessible(app);
  await app.click("It is 2 January 2025");
  assert.deepEqual(await results(app), rowsOf("monitor", "--predictions", exports, "--date-order", "day-first"));
  assert.match(await openReport(app, t, (await app.download("Report (HTML)")).text), /Room C[^]*Control charts/);
});

pageTest("a site summary is shown whole before it is saved, and dropped summaries are pooled", async (app, t) => {
  const file = examples(t);
  const tables = ["--truth", file("truth.csv"), "--predictions", file("model-a.csv")];
  const [north, south] = ["North", "South"].map((site) => {
    cli(["score", ...tables, "--where", `site=${site}`, "--site", site, "--site-summary", file(`${site}.json`)]);
    return file(`${site}.json`);
  });
  await app.addFiles([tables[1], tables[3]]);
  await app.click("Study steps");
  await goToStep(app, "Pool");
  await app.click("Make a site summary");
  await app.fill("Name of your hospital", "Everyone");
  await app.waitForText(/"Everyone"/);
  const shown = await app.page.$eval("dialog pre", (listing) => listing.textContent);
  cli(["score", ...tables, "--site", "Everyone", "--site-summary", file("all.json")]);
  assert.equal((await app.download("Save site summary")).text, shown);
  assert.equal(shown, readFileSync(file("all.json"), "utf8"));
  await assertAccessible(app);

  await restart(app);
  await app.addFiles([north, south]);
  const pooled = rowsOf("pool", north, south);
  assert.deepEqual(await results(app), pooled);
  await app.page.waitForSelector("#step-pooled svg[role=img], #step-pooled-sites svg[role=img]");
  await assertAccessible(app);
  await app.addFiles([saved(t, "cut.json", readFileSync(south, "utf8").slice(0, 400))]);
  await app.waitForText(/No result yet\s+cut\.json/);
  await app.click("Remove cut.json");
  assert.deepEqual(await results(app), pooled);
});

pageTest("Undo is at hand in a dialog, for what was done there", async (app) => {
  await app.click("Try an example with predictions");
  const before = await results(app);
  await inSettings(app, "Intervals", async () => {
    assert.doesNotMatch(await app.text("dialog .dialog-head"), /Undo/);
    await app.fill("Seed", 7);
    const undo = await app.page.waitForSelector("dialog .dialog-head button[title^=Undo]");
    await clickOn(undo);
    await app.until("Undo to be spent", () => undo.evaluate((button) => button.disabled));
    assert.match(await app.text("dialog .dialog-head"), /Undid the change of a setting/);
  });
  assert.deepEqual(await results(app), before);
});
