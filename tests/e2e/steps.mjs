/** Steps that several page tests take. */
import { parseCsv } from "../support/index.mjs";
import { clickOn } from "../support/pointer.mjs";

/** The results CSV, once it is final. */
export const results = async (app) => parseCsv((await app.download("Results (CSV)")).text);

/** Opens the page afresh in the same browser, with a protocol chosen. */
export async function restart(app, protocol = "clinical") {
  await app.assertQuiet();
  await app.page.reload();
  await app.select("Protocol", protocol);
}

/** Waits until the results are final and every section and figure is drawn. */
export async function drawn(app) {
  await app.until("final results", () => app.isEnabled("Results (CSV)"));
  await app.page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
}

/** Runs axe on the present state, in light and dark. It is slow, and only Chromium's driver can ask for dark. */
export async function assertAccessible(app) {
  if (app.browserName !== "chromium") return;
  for (const value of ["dark", "light"]) {
    await app.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    await app.assertAccessible();
  }
}

/** Opens one page of the settings, lets `change` work on it, and closes them. */
export async function inSettings(app, page, change) {
  await app.click("Settings", "button");
  await app.clickFirst(`dialog ::-p-aria([name="${page}"][role="button"])`);
  await change();
  await app.click("Done");
}

/** Clicks the first button or summary whose text matches. */
export async function press(app, pattern) {
  const found = await app.until(`a button like ${pattern}`, async () => {
    for (const button of await app.page.$$("button:enabled, summary")) {
      if (pattern.test(await button.evaluate((element) => element.textContent))) return button;
    }
  });
  await clickOn(found);
}

// By hand: at 0.5, a and b are found, c is missed and d is a false alarm. Of the 12 pairs, c loses to d and g.
export const CASES = [
  ["a", 1, 0.9, "north"],
  ["b", 1, 0.8, "south"],
  ["c", 1, 0.3, "north"],
  ["d", 0, 0.7, "south"],
  ["e", 0, 0.2, "north"],
  ["f", 0, 0.1, "south"],
  ["g", 0, 0.4, "north"],
];

/** Rows as CSV text. No cell may need quotes. */
export const csv = (rows) => rows.map((row) => row.join(",")).join("\n") + "\n";
