// Planning a study from the opening screen.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pageTest } from "../support/browser.mjs";
import { findRow, parseCsv, root } from "../support/index.mjs";
import { assertAccessible } from "./steps.mjs";

pageTest("a study is planned before there is any file", async (app) => {
  await app.click("Plan a study", "button");
  await app.waitForText("synthetic example");
  await app.fill("Cases with the finding (%)", "20");
  await app.fill("Margin of error (± points)", "10");
  await app.waitForText("Plan for 185 cases");
  assert.doesNotMatch(await app.text("dialog"), /synthetic/);
  const rows = parseCsv((await app.download("Plan (CSV)")).text);
  assert.equal(
    findRow(rows, { subgroup: "goal=sensitivity_width", metric: "cases", method: "buderer" }).estimate,
    "173",
  );
  await assertAccessible(app);

  await app.fill("Sensitivity above (%)", "95");
  await app.waitForText("Sensitivity above (%): the expected sensitivity is not above this floor");
  assert.equal(await app.isEnabled("Plan (CSV)"), false);

  await app.fill("Sensitivity above (%)", "10");
  const picker = await app.page.$("dialog input[type=file]");
  await picker.uploadFile(join(root, "tests/fixtures/saved/v1/evaluation.json"));
  await app.waitForText("From the pilot");
});
