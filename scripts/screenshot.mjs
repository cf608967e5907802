/** Makes docs/screenshot.png, the README's picture, from the built page and its synthetic example. */
import { join } from "node:path";
import { drawn } from "../tests/e2e/steps.mjs";
import { openPage } from "../tests/support/browser.mjs";
import { root } from "./setup/paths.mjs";

const app = await openPage("chromium", { width: 1360, height: 1400 });
try {
  await app.click("Try an example with predictions");
  // With one model, the 2 x 2 table and the curves follow the summary.
  for (const model of ["b", "c"]) await app.click(`Remove synthetic-model-${model}.csv`);
  await drawn(app);
  await app.select("Class", "Effusion");
  await app.waitForText("At the threshold: Effusion");
  await drawn(app);
  await app.screenshot(join(root, "docs", "screenshot.png"), {});
} finally {
  await app.close();
}
