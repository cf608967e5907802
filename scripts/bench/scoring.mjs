/** Scoring with 1,000 resamples: against Python on real predictions, and against itself on ten times the rows. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "../setup/paths.mjs";
import { browserTitle } from "./harness/bench.mjs";
import { duration, times } from "./harness/timing.mjs";
import { residentMegabytes, settle, untilEnabled } from "./harness/watching.mjs";

/** @typedef {import("./harness/bench.mjs").Bench} Bench */
/** @typedef {import("../setup/browsers.mjs").BrowserName} BrowserName */

/** @param {Bench} bench */
export async function measure(bench) {
  for (const browser of bench.browsers) {
    for (const part of [againstPython, tenTimesTheRows]) {
      await part(bench, browser);
      await bench.closeAll();
    }
  }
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
  ["average_precision", "auroc"].forEach((metric, column) => {
    const row = ours.result.csv.split(`,macro,,${metric},`)[1].split(",", 3).map(Number);
    assertEqual(
      row,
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
  bench.report({ ...row("scikit-learn loop", loop.ms), target: "≥ 200×", met: loop.ms / ours.ms >= 200 });
  bench.report(row("NumPy, sorting once", numpy.ms));
}

/**
 * @param {Bench} bench
 * @param {BrowserName} browser
 */
async function tenTimesTheRows(bench, browser) {
  const work = `145,000 × 36, 1,000 resamples, in the page, ${browserTitle(browser)}`;
  if (!bench.wants(work)) return;
  const folder = bench.folder("scoring");
  if (!existsSync(join(folder, "whole-predictions.csv"))) python(bench, "long_tail.py", folder);
  const contender = (/** @type {string} */ size) => () =>
    scoreInPage(bench, browser, [join(folder, `${size}-truth.csv`), join(folder, `${size}-predictions.csv`)]);
  const { whole, tenth } = await bench.interleave(
    { whole: contender("whole"), tenth: contender("tenth") },
    { rounds: 3, warmups: 0 },
  );
  const ratio = whole.ms / tenth.ms;
  bench.report({
    work,
    ours: `${duration(whole.ms)} (point estimates after ${duration(whole.result.pointsMs)})`,
    peer: `a tenth of the rows ${duration(tenth.ms)}`,
    ratio: times(ratio),
    target: "≤ 12×, points first",
    met: ratio <= 12 && whole.result.pointsMs < whole.ms,
  });

  const page = await bench.blankPage(browser, { "/tables/": folder });
  const { result } = await evaluateIn(page, ["/tables/whole-truth.csv", "/tables/whole-predictions.csv"]);
  const [grown, module] = [whole.result.grownMegabytes, Math.round(result.bytes / 1e6)];
  console.error(`Reading, joining, evaluating: ${result.steps.map(duration).join(", ")}`);
  bench.report({
    work: `${work}: memory`,
    ours: `${grown} MB more than the idle page (scoring module ${module} MB)`,
    target: "< 400 MB",
    met: Math.max(grown, module) < 400,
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
  await app.select("Protocol", "cxr-lt-2026");
  await settle();
  const memory = () => residentMegabytes(app.browser.process().pid);
  const idle = memory();
  let peak = idle;
  const watch = setInterval(() => (peak = Math.max(peak, memory())), 250);
  const start = performance.now();
  await app.addFiles(files);
  await app.page.waitForSelector("#summary:not([hidden])");
  const pointsMs = performance.now() - start;
  await untilEnabled(app, "Results (CSV)", 25);
  const ms = performance.now() - start;
  clearInterval(watch);
  await bench.closeAll();
  return { ms, result: { pointsMs, grownMegabytes: peak - idle } };
}
