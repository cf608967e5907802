// From two files to a locked threshold and its confirmation, through the page's own controls.
import assert from "node:assert/strict";
import { pageTest } from "../support/browser.mjs";
import { cli, findRow, parseCsv } from "../support/index.mjs";
import { cases, openReport, saved, tables } from "./report-steps.mjs";
import { assertAccessible, drawn, press, restart, results } from "./steps.mjs";

function cohort(t, prefix) {
  const labels = (at) => [Number(at % 3 === 0), Number(at % 7 === 0)];
  const scores = (at) =>
    labels(at).map((label, k) => (1 + 120 * label + ((at * (37 + 16 * k) + prefix.length * 91) % 211)) / 1000);
  return tables(t, {
    "truth.csv": [["id", "Edema", "Mass"], ...cases(300, (at) => [prefix + at, ...labels(at)])],
    "model.csv": [["id", "Edema", "Mass"], ...cases(300, (at) => [prefix + at, ...scores(at)])],
  });
}

pageTest("a threshold is chosen for any finding, locked, and confirmed on other patients", async (app, t) => {
  const [truth, model] = cohort(t, "a");
  await app.addFiles([truth, model]);
  await drawn(app);
  assert.match(await app.text("#summary"), /0\.5 suits none of the findings/);
  assert.doesNotMatch(await app.text("#summary"), /Mean /);

  await press(app, /^Choose a threshold that holds/);
  await app.click("Choose the threshold");
  await app.waitForText("Chosen thresholds");
  const flags = [
    "--any",
    "Any finding=Edema,Mass",
    "--choose-threshold",
    "Any finding:sensitivity>=0.9",
    "--format",
    "csv",
  ];
  const chosen = await results(app);
  assert.deepEqual(chosen, parseCsv(cli(["score", "--truth", truth, "--predictions", model, ...flags]).stdout));
  await drawn(app);
  await assertAccessible(app);
  assert.ok(parseCsv((await app.download("Thresholds (CSV)")).text).some((row) => row.class === "Any finding"));
  const locked = saved(t, "locked.json", (await app.download("Lock in a protocol")).text);

  await app.click("Stop choosing");
  await app.waitForText("suits none of the findings");
  await restart(app);
  await app.addFiles([locked, ...cohort(t, "later")]);
  await app.waitForText("This is a confirmation");
  const where = { class: "Edema", metric: "threshold" };
  assert.ok(Math.abs(findRow(await results(app), where).estimate - findRow(chosen, where).estimate) < 1e-12);
  assert.match(
    await openReport(app, t, (await app.download("Report (HTML)")).text),
    /This is a confirmation[^]*Locked for/,
  );
});
