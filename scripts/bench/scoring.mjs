/** Scoring with 1,000 resamples: against Python, and against itself on more rows, more threads and many subgroups. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { root } from "../setup/paths.mjs";
import { browserTitle } from "./harness/bench.mjs";
import { timeProcess } from "./harness/process.mjs";
import { duration, times } from "./harness/timing.mjs";
import { addUnseen, residentMegabytes, settle, untilEnabled } from "./harness/watching.mjs";

/** @typedef {import("./harness/bench.mjs").Bench} Bench */
/** @typedef {import("../setup/browsers.mjs").BrowserName} BrowserName */

/** @param {Bench} bench */
export async function measure(bench) {
  for (const browser of bench.browsers) {
    for (const part of [againstPython, largeInPage]) {
      await part(bench, browser);
      await bench.closeAll();
    }
  }
  await largeOnCommandLine(bench);
  for (const classes of [1, 14]) await subgroups(bench, classes);
}

const [CASES, CLASSES] = [145_000, 36];
const RANKING_METRICS = ["average_precision", "auroc"];

/**
 * The paths of a synthetic cohort's truth and predictions, which are written once.
 * @param {Bench} bench
 * @param {string} name
 * @param {number} cases
 */
function cohort(bench, name, cases, classes = CLASSES) {
  const folder = bench.folder("scoring");
  const files = ["truth", "predictions"].map((role) => join(folder, `${name}-${role}.csv`));
  if (!existsSync(files[1])) python(bench, "long_tail.py", folder, name, String(cases), String(classes));
  return files;
}

/**
 * A mean over classes and the ends of its interval, from the results CSV.
 * @param {string} csv
 * @param {string} metric
 */
function macro(csv, metric) {
  return csv.split(`,macro,,${metric},`)[1].split(",", 3).map(Number);
}

/**
 * @param {Bench} bench
 * @param {string} script
 * @param {string[]} values
 */
function python(bench, script, ...values) {
  const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
  return execFileSync(bench.python(), [join(root, "scripts/bench/scoring", script), ...values], {
    encoding: "utf8",
    env,
  });
}

/**
 * @param {import("puppeteer-core").Page} page
 * @param {string[]} addresses
 * @returns {Promise<any>}
 */
function evaluateIn(page, addresses) {
  return page.evaluate(
    `import("/bench/scoring/evaluate.mjs").then(({ evaluate }) => evaluate(${JSON.stringify(addresses)}))`,
  );
}

/**
 * @param {number[]} actual
 * @param {number[]} expected
 */
function assertEqual(actual, expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach((value, index) =>
    assert.ok(Math.abs(value - expected[index]) < 1e-12, `${value} is not ${expected[index]}`),
  );
}

/**
 * @param {Bench} bench
 * @param {BrowserName} browser
 */
async function againstPython(bench, browser) {
  const work = `CheXNet, 22,433 × 14, 1,000 patient resamples, bytes to Evaluation, ${browserTitle(browser)}`;
  if (!bench.wants(work)) return;
  const [folder, page] = [bench.data("chexnet"), await bench.blankPage(browser)];
  const evaluate = () => evaluateIn(page, ["/data/chexnet/truth.csv", "/data/chexnet/preds.csv"]);
  const first = await evaluate();
  const peer = (/** @type {string} */ name) => () =>
    JSON.parse(python(bench, "peers.py", name, folder, bench.folder("scoring"), String(first.result.seed)));
  const { ours, loop, numpy } = await bench.interleave(
    { ours: evaluate, loop: peer("loop"), numpy: peer("numpy") },
    { warmups: 0 },
  );

  assertEqual(loop.result.means.flat(), numpy.result.means.slice(0, loop.result.means.length).flat());
  RANKING_METRICS.forEach((metric, column) => {
    assertEqual(
      macro(ours.result.csv, metric),
      [numpy.result.means[0], ...numpy.result.ends].map((values) => values[column]),
    );
  });
  Object.assign(bench.versions, loop.result.versions);
  console.error(`Reading, joining, evaluating: ${ours.result.steps.map(duration).join(", ")}`);

  const row = (/** @type {string} */ name, /** @type {number} */ ms) => ({
    work,
    ours: `${duration(ours.ms)} (first run ${duration(first.ms)})`,
    peer: `${name} ${duration(ms)}`,
    ratio: times(ms / ours.ms),
  });
  bench.report({ ...row("scikit-learn loop", loop.ms), target: "≥ 500×", met: loop.ms / ours.ms >= 500 });
  bench.report(row("NumPy, sorting once", numpy.ms));
}

/**
 * @param {Bench} bench
 * @param {BrowserName} browser
 */
async function largeInPage(bench, browser) {
  const work = `145,000 × 36, 1,000 resamples, in the page, ${browserTitle(browser)}`;
  if (!bench.wants(work)) return;
  const files = cohort(bench, "whole", CASES);
  const { ours, loop } = await bench.interleave(
    {
      ours: () => scoreInPage(bench, browser, files),
      loop: () => JSON.parse(python(bench, "peers.py", "large", ...files)),
    },
    { rounds: 3, warmups: 0 },
  );
  assertEqual(
    RANKING_METRICS.map((metric) => macro(ours.result.csv, metric)[0]),
    loop.result.means[0],
  );
  for (const [what, ms, target] of /** @type {const} */ ([
    [work, ours.ms, 500],
    [`${work}: point estimates`, ours.result.pointsMs, 1200],
  ])) {
    const [peer, ratio] = [`scikit-learn loop ${duration(loop.ms)}`, loop.ms / ms];
    bench.report({
      work: what,
      ours: duration(ms),
      peer,
      ratio: times(ratio),
      target: `≥ ${target}×`,
      met: ratio >= target,
    });
  }

  const page = await bench.blankPage(browser, { "/tables/": bench.folder("scoring") });
  const { result } = await evaluateIn(page, ["/tables/whole-truth.csv", "/tables/whole-predictions.csv"]);
  const [grown, module] = [ours.result.grownMegabytes, Math.round(result.bytes / 1e6)];
  console.error(`Reading, joining, evaluating: ${result.steps.map(duration).join(", ")}`);
  bench.report({
    work: `${work}: memory`,
    ours: `${grown} MB more than the idle page (scoring module ${module} MB)`,
    target: "< 300 MB",
    met: Math.max(grown, module) < 300,
  });
}

/**
 * @param {Bench} bench
 * @param {string[]} files
 * @param {string[]} flags
 */
function scoring(bench, [truth, predictions], ...flags) {
  const command = [
    bench.binary(),
    "score",
    "--truth",
    truth,
    "--predictions",
    predictions,
    "--format",
    "csv",
    ...flags,
  ];
  return () => timeProcess(bench.python(), command);
}

/** @param {Bench} bench */
async function largeOnCommandLine(bench) {
  const work = "145,000 × 36, 1,000 resamples, command line";
  if (!bench.wants(work)) return;
  const [files, protocol] = [cohort(bench, "whole", CASES), ["--protocol", "cxr-lt-2026"]];
  const { all, one, tenfold } = await bench.interleave(
    {
      all: scoring(bench, files, ...protocol),
      one: scoring(bench, files, ...protocol, "--workers", "1"),
      tenfold: scoring(bench, cohort(bench, "tenfold", 10 * CASES), ...protocol),
    },
    { rounds: 3, warmups: 0 },
  );
  assert.equal(all.result.printed, one.result.printed);
  bench.report({
    work,
    ours: `${duration(all.ms)}, with ${all.result.cores.toFixed(1)} cores busy on average`,
    peer: `one thread ${duration(one.ms)}`,
    ratio: times(one.ms / all.ms),
    target: "all cores used",
    met: all.result.cores > availableParallelism() / 2,
  });
  const [ratio, memory] = [tenfold.ms / all.ms, tenfold.result.megabytes / all.result.megabytes];
  bench.report({
    work: "The same with ten times the rows",
    ours: `${duration(tenfold.ms)}, ${tenfold.result.megabytes} MB`,
    peer: `145,000 rows ${duration(all.ms)}, ${all.result.megabytes} MB`,
    ratio: `${times(ratio)}, memory ${times(memory)}`,
    target: "≤ 12×, memory ≤ 10×",
    met: ratio <= 12 && memory <= 10,
  });
}

/**
 * @param {Bench} bench
 * @param {number} classes
 */
async function subgroups(bench, classes) {
  const work = `100 subgroups of 10,000 × ${classes}, 1,000 resamples, command line`;
  if (!bench.wants(work)) return;
  const files = cohort(bench, `sites-${classes}`, 10_000, classes);
  const { many, none } = await bench.interleave(
    { many: scoring(bench, files, "--by", "site"), none: scoring(bench, files) },
    { rounds: 3 },
  );
  const rows = new Set(many.result.printed.split("\n"));
  assert.ok(
    none.result.printed.split("\n").every((/** @type {string} */ row) => rows.has(row)),
    "Subgroups changed the whole cohort's results",
  );
  const ratio = many.ms / none.ms;
  bench.report({
    work,
    ours: duration(many.ms),
    peer: `none ${duration(none.ms)}`,
    ratio: times(ratio),
    target: "≤ 3×",
    met: ratio <= 3,
  });
}

/**
 * From adding the files to the first results, and to the final ones, in a new browser.
 * @param {Bench} bench
 * @param {BrowserName} browser
 * @param {string[]} files
 */
async function scoreInPage(bench, browser, files) {
  const app = await bench.productPage(browser);
  await app.page.waitForSelector("option[value=cxr-lt-2026]");
  await app.page.select("select:has(option[value=cxr-lt-2026])", "cxr-lt-2026");
  await settle();
  const memory = () => residentMegabytes(app.browser.process().pid);
  const idle = memory();
  let peak = idle;
  const watch = setInterval(() => (peak = Math.max(peak, memory())), 250);
  const start = performance.now();
  await addUnseen(app, files);
  await app.page.waitForSelector("#summary:not([hidden])");
  const pointsMs = performance.now() - start;
  await untilEnabled(app, "Results (CSV)", 25);
  const ms = performance.now() - start;
  clearInterval(watch);
  const { text: csv } = await app.download("Results (CSV)");
  await bench.closeAll();
  return { ms, result: { csv, pointsMs, grownMegabytes: peak - idle } };
}
