// Failed studies, subgroups by finding and changed calls, through the page's own controls.
import assert from "node:assert/strict";
import { pageTest } from "../support/browser.mjs";
import { assertClose, findRow, fixture } from "../support/index.mjs";
import { cases, openReport, tables } from "./report-steps.mjs";
import { assertAccessible, drawn, inSettings, press, results } from "./steps.mjs";

const fault = (name) => ["truth.csv", "pred.csv"].map((file) => fixture("faults", name, file));

pageTest("failed studies stand beside the result, and can lead it", async (app, t) => {
  await app.addFiles(fault("failed-studies"));
  await drawn(app);
  assert.match(await app.text("#summary"), /no usable score for 12 of 120 cases[^]*sensitivity is 52\.8%/);
  assert.match(await app.text("#failures"), /blank score\s+12[^]*9 \/ 36/);
  await assertAccessible(app);
  await inSettings(app, "Failed studies", () => app.select("A failed study is", "negative"));
  assertClose(findRow(await results(app), { metric: "sensitivity" }).estimate, 19 / 36, 1e-12);
  assert.match(
    await openReport(app, t, (await app.download("Report (HTML)")).text),
    /Failed studies[^]*the processed cases\s+27 \/ 108\s+70\.4%/,
  );
});

pageTest("a finding missed in one group leads the summary, on screen and on paper alike", async (app, t) => {
  await app.addFiles(fault("missed-in-one-group"));
  await drawn(app);
  await press(app, /^site$/);
  await app.waitForText("Results by site");
  await drawn(app);
  assert.match(await app.text("#summary .notice.error"), /Pneumothorax is 0\.0% \(n = 24\) where site = Ward/);
  const plotted = () =>
    app.page.$$eval("svg", (all) => all.map((svg) => svg.ariaLabel).find((label) => label?.includes("by site")));
  const onScreen = await plotted();
  assert.match(onScreen, /^Sensitivity by site\..*Ward: 0\.0% \(0\.0 to 13\.8%\)/);
  await openReport(app, t, (await app.download("Report (HTML)")).text);
  assert.equal(await plotted(), onScreen);
});

pageTest("changed calls open their cases, and the slider moves one model alone", async (app, t) => {
  const scores = (isCalled) => [["id", "Edema"], ...cases(40, (at) => [`c${at}`, isCalled(at) ? 0.7 : 0.2])];
  await app.addFiles(
    tables(t, {
      "truth.csv": [["id", "Edema"], ...cases(40, (at) => [`c${at}`, Number(at < 20)])],
      "v1.csv": scores((at) => at < 14),
      "v2.csv": scores((at) => at >= 2 && at < 16),
    }),
  );
  await drawn(app);
  await app.click("2 newly missed", "button");
  await app.waitForText("Case 1 of 2");
  assert.match(await app.text("dialog"), /c0[^]*c1\b/);
  await app.click("Close");
  await app.fill("Threshold", "0.1", "textbox");
  await app.waitForText("Exploratory threshold");
  const rows = await results(app);
  assert.deepEqual(
    ["v1", "v2"].map((model) => findRow(rows, { model, metric: "threshold" }).estimate),
    ["0.1", "0.5"],
  );
});
