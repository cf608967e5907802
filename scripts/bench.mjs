/**
 * npm run bench [-- MODULE... OPTION...]
 *
 * Runs the modules of scripts/bench, all by default, and prints a Markdown table.
 * --only PATTERN   only the work whose name matches
 * --browser NAME   only chromium or firefox
 * --rounds N       timed rounds per contender
 * --no-build       measure the last build
 */
import { parseArgs } from "node:util";
import { Bench } from "./bench/harness/bench.mjs";
import { markdownTable } from "./bench/harness/table.mjs";
import { BROWSERS } from "./setup/browsers.mjs";
import { StepError, installer, main, outputOf, run } from "./setup/commands.mjs";
import { provideRust } from "./setup/rust.mjs";

const MODULES = ["scoring", "inference", "folder", "page"];

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: "string" },
      browser: { type: "string" },
      rounds: { type: "string" },
      "no-build": { type: "boolean" },
    },
  });
  const unknown = positionals.find((name) => !MODULES.includes(name));
  if (unknown) throw new StepError(`"${unknown}" is not a benchmark. They are: ${MODULES.join(", ")}.`);
  const browsers = BROWSERS.filter((name) => name === (values.browser ?? name));
  if (browsers.length === 0) throw new StepError(`--browser takes one of: ${BROWSERS.join(", ")}.`);

  provideRust();
  if (!values["no-build"]) run(process.execPath, ["scripts/build.mjs"], installer);
  const bench = new Bench({
    browsers,
    rounds: Number(values.rounds) || undefined,
    only: values.only ? new RegExp(values.only, "i") : undefined,
  });
  bench.versions.Rust = outputOf("rustc", ["--version"])?.split(" ")[1] ?? "unknown";
  try {
    for (const name of positionals.length > 0 ? positionals : MODULES) {
      const { measure } = await import(`./bench/${name}.mjs`);
      await measure(bench);
      await bench.closeAll();
    }
  } finally {
    await bench.closeAll();
    console.log(markdownTable(bench.rows, bench.versions));
  }
});
