/** What the tests of figures, report and cases share. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch } from "../support/index.mjs";
import { csv } from "./steps.mjs";

/** One entry for each of `count` cases. */
export const cases = (count, row) => Array.from({ length: count }, (_, index) => row(index));

/** Writes tables, given as rows by file name, and returns their paths. */
export function tables(t, byName) {
  const folder = scratch(t, Object.fromEntries(Object.entries(byName).map(([name, rows]) => [name, csv(rows)])));
  return Object.keys(byName).map((name) => join(folder, name));
}

/** Writes one file and returns its path. */
export function saved(t, name, contents) {
  const path = join(scratch(t), name);
  writeFileSync(path, contents);
  return path;
}

/** Leaves the page for a report that it saved, and returns the report's visible text. */
export async function openReport(app, t, html) {
  await app.assertQuiet();
  await app.goto(pathToFileURL(saved(t, "report.html", html)).href);
  return app.text();
}

/** The cells of the open report's table whose title matches, row by row. */
export function reportTable(app, title) {
  return app.page.evaluate((source) => {
    const table = [...document.querySelectorAll("table")].find(({ caption }) =>
      new RegExp(source).test(caption?.textContent),
    );
    return [...table.tBodies[0].rows].map((row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, " ")));
  }, title.source);
}
