/**
 * npm run bench [-- MODULE... OPTION...]
 *
 * Runs the modules of scripts/bench, all by default, and prints a Markdown table for each.
 * --only PATTERN   only the work whose name matches
 * --browser NAME   only chromium or firefox
 * --rounds N       timed rounds per contender
 * --no-build       measure the last build
 * --write          put the tables into docs/performance.md
 */
import { parseArgs } from "node:util";
import { Bench } from "./bench/harness/bench.mjs";
import { markdownTable, writeToManual } from "./bench/harness/table.mjs";
import { BROWSERS } from "./setup/browsers.mjs";
import { chosen, main, outputOf, runScript } from "./setup/commands.mjs";
import { provideRust } from "./setup/rust.mjs";

const MODULES = ["scoring", "inference", "folder", "dicom", "monitor", "page", "room"];

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: "string" },
      browser: { type: "string" },
      rounds: { type: "string" },
      "no-build": { type: "boolean" },
      write: { type: "boolean" },
    },
  });
  const modules = chosen(positionals, MODULES);
  const browsers = /** @type {typeof BROWSERS} */ (chosen(values.browser ? [values.browser] : [], BROWSERS));

  provideRust();
  if (!values["no-build"]) runScript("build");
  for (const name of modules) {
    const bench = new Bench({
      browsers,
      rounds: Number(values.rounds) || undefined,
      only: values.only ? new RegExp(values.only, "i") : undefined,
    });
    bench.versions.Rust = outputOf("rustc", ["--version"])?.split(" ")[1] ?? "unknown";
    const { measure } = await import(`./bench/${name}.mjs`);
    try {
      await measure(bench);
    } finally {
      await bench.closeAll();
    }
    if (bench.rows.length === 0) continue;
    const table = markdownTable(bench.rows, bench.versions);
    console.log(`\n${table}`);
    if (values.write) writeToManual(name, table);
  }
});
