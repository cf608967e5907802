/** A folder of real radiographs to predictions: the page, the command line, and their peers. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { modelsFolder, provideModel } from "../setup/models.mjs";
import { root } from "../setup/paths.mjs";
import { browserTitle } from "./harness/bench.mjs";
import { times } from "./harness/timing.mjs";
import { residentMegabytes } from "./harness/watching.mjs";

/** @typedef {import("./harness/bench.mjs").Bench} Bench */
/** @typedef {import("../setup/browsers.mjs").BrowserName} BrowserName */
/** @typedef {Record<string, number[]>} Scores */

const MODEL = join(modelsFolder, "densenet121.onnx");
/** Grey, Pillow's bilinear to the model's size, divided by 255. */
const RECIPE = "covid-xray-pilot";
/** While a user looks at the preview, the other workers load the model. */
const LOOK_MS = 8000;
const LONG_RUN = 20_000;

/** @param {Bench} bench */
export async function measure(bench) {
  const folder = bench.folder("radiographs");
  for (const source of [bench.data("cohen", "images"), bench.data("nih", "images")]) {
    for (const name of readdirSync(source)) copyFileSync(join(source, name), join(folder, name));
  }
  provideModel("densenet121");
  /** @type {Scores | undefined} */
  let reference;

  if (bench.wants("folder, command line"))
    reference = await commandLine(bench, folder, { files: "radiographs", reader: "Pillow", target: 1 });
  for (const browser of bench.browsers) {
    if (bench.wants(`folder, page, ${browser}`))
      await page(bench, browser, folder, (reference ??= python(bench, folder).result.scores));
  }
  if (bench.browsers.includes("chromium") && bench.wants("long run")) await longRun(bench, folder);
}

/**
 * @param {Bench} bench
 * @param {string} folder
 */
function python(bench, folder) {
  const args = [join(root, "scripts/bench/folder/peer.py"), provideModel("densenet121"), folder];
  return { result: JSON.parse(execFileSync(bench.python(), args, { encoding: "utf8" })) };
}

/**
 * Whole processes, from start to exit.
 * @param {Bench} bench
 * @param {string} folder
 * @param {{ files: string, reader: string, target: number }} row
 * @returns {Promise<Scores>}
 */
export async function commandLine(bench, folder, { files, reader, target }) {
  const [binary, out] = [bench.binary(), join(bench.folder("predictions"), "out.csv")];
  const flags = [
    "run",
    "--model",
    provideModel("densenet121"),
    "--images",
    folder,
    "--recipe",
    RECIPE,
    "--out",
    out,
    "--restart",
  ];
  const { ours, peer } = await bench.interleave(
    { ours: () => void execFileSync(binary, flags, { stdio: "pipe" }), peer: () => python(bench, folder) },
    { rounds: 3 },
  );
  Object.assign(bench.versions, peer.result.versions);
  assertSame(readFileSync(out, "utf8"), peer.result.scores);
  const count = readdirSync(folder).length;
  bench.report({
    work: `Folder of ${count} ${files}, DenseNet-121, command line`,
    ours: pace(count, ours.ms),
    peer: `Python with ${reader} and onnxruntime: ${pace(count, peer.ms)}`,
    ratio: times(peer.ms / ours.ms),
    target: `${target}×`,
    met: target * ours.ms <= peer.ms,
  });
  return peer.result.scores;
}

/**
 * From the click to the predictions. Both sides start with the model loaded.
 * @param {Bench} bench
 * @param {BrowserName} browser
 * @param {string} folder
 * @param {Scores} reference
 */
async function page(bench, browser, folder, reference) {
  const names = readdirSync(folder);
  const app = await bench.productPage(browser);
  const blank = await bench.blankPage(browser, { "/models/": dirname(MODEL) });
  await (await blank.$("input"))?.uploadFile(...names.map((name) => join(folder, name)));

  /** @param {number} workers */
  const ours = (workers) => async () => {
    await app.page.bringToFront();
    await app.page.reload();
    await app.addFiles([MODEL, folder]);
    await app.select("Preprocessing", RECIPE);
    await app.waitForText("What the model gets");
    await (await app.page.waitForSelector("summary::-p-text(Long runs)")).click();
    await app.fill("Workers", workers);
    // Without the keyboard's focus, as after a download, headless Firefox sends no such event itself.
    await (
      await app.find("Workers")
    ).evaluate((/** @type {Element} */ field) => field.dispatchEvent(new Event("change", { bubbles: true })));
    await sleep(LOOK_MS);
    const [ms] = await Promise.all([timeRun(app), app.waitForText(`on ${workers} worker`)]);
    assertSame((await app.download("Predictions (CSV)")).text, reference);
    return { ms };
  };
  const cores = availableParallelism();
  const peer = async () => {
    await blank.bringToFront();
    return blank.evaluate(
      `import("/bench/folder/peer.mjs").then(({ run }) => run("/models/densenet121.onnx", ${cores}))`,
    );
  };
  /** @type {Record<string, any>} */
  const contenders = { all: ours(cores), one: ours(1), peer, ...(cores > 2 && { two: ours(2) }) };
  const found = await bench.interleave(contenders, { rounds: 3, warmups: 0 });
  bench.versions["onnxruntime-web"] = found.peer.result.version;
  const where = browserTitle(browser);
  const drift = largestDifference(found.peer.result.scores, reference);
  bench.report({
    work: `Folder of ${names.length} radiographs, DenseNet-121, ${cores} workers, ${where}`,
    ours: pace(names.length, found.all.ms),
    peer: `onnxruntime-web with ${cores} threads and a canvas: ${pace(names.length, found.peer.ms)}, up to ${drift.toPrecision(2)} from Python's probabilities`,
    ratio: times(found.peer.ms / found.all.ms),
    target: "1.3×",
    met: found.peer.ms / found.all.ms >= 1.3,
  });
  if (cores < 2) return;
  const two = found.two ?? found.all;
  bench.report({
    work: `The same on two workers, ${where}`,
    ours: pace(names.length, two.ms),
    peer: `one worker: ${pace(names.length, found.one.ms)}`,
    ratio: times(found.one.ms / two.ms),
    target: "1.7×",
    met: found.one.ms / two.ms >= 1.7,
  });
}

/**
 * Milliseconds from pressing "Run model" until the predictions can be downloaded.
 * @param {any} app
 * @returns {Promise<number>}
 */
async function timeRun(app) {
  await app.until("the model", () => app.isEnabled("Run model"));
  return app.page.evaluate(
    (/** @type {HTMLButtonElement} */ run, /** @type {HTMLButtonElement} */ save) =>
      new Promise((resolve) => {
        const start = performance.now();
        new MutationObserver(() => save.disabled || resolve(performance.now() - start)).observe(save, {
          attributes: true,
        });
        run.click();
      }),
    await app.find("Run model"),
    await app.find("Predictions (CSV)"),
  );
}

/**
 * The memory of all the browser's processes early and late in a run of copies of the smaller radiographs.
 * @param {Bench} bench
 * @param {string} radiographs
 */
async function longRun(bench, radiographs) {
  const folder = bench.folder("long-run");
  const small = readdirSync(radiographs)
    .map((name) => join(radiographs, name))
    .sort((a, b) => statSync(a).size - statSync(b).size)
    .slice(0, 20);
  for (let at = readdirSync(folder).length; at < LONG_RUN; at++)
    copyFileSync(small[at % small.length], join(folder, `${at}.jpg`));

  const app = await bench.productPage("chromium");
  await app.addFiles([bench.data("covid3-cnn", "model.onnx")]);
  await app.addFolder(folder, "Add a folder");
  await app.select("Preprocessing", RECIPE);
  await app.click("Run model");
  /** @param {number} share */
  const memoryAt = async (share) => {
    await app.page.waitForFunction(
      (/** @type {number} */ share) => Number(document.querySelector("progress")?.position) >= share,
      { polling: 200, timeout: 0 },
      share,
    );
    return residentMegabytes(app.browser.process().pid);
  };
  const [early, late] = [await memoryAt(0.1), await memoryAt(0.95)];
  await app.waitForText("20,000 of 20,000 files scored");
  bench.report({
    work: "Memory of the whole browser in a run of 20,000 images, Chromium",
    ours: `${late} MB at 95%`,
    peer: `at 10%: ${early} MB`,
    ratio: times(late / early),
    target: "flat (at most 1.15×)",
    met: late / early <= 1.15,
  });
}

/**
 * @param {number} count
 * @param {number} ms
 */
function pace(count, ms) {
  return `${((1000 * count) / ms).toPrecision(3)} images/s`;
}

/**
 * @param {Scores} scores
 * @param {Scores} reference
 */
function largestDifference(scores, reference) {
  return Math.max(
    ...Object.entries(reference).flatMap(([id, row]) => row.map((score, at) => Math.abs(score - scores[id][at]))),
  );
}

/**
 * @param {string} csv
 * @param {Scores} reference
 */
function assertSame(csv, reference) {
  const rows = csv
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  const difference = largestDifference(
    Object.fromEntries(rows.map(([id, ...cells]) => [id, cells.map(Number)])),
    reference,
  );
  assert.ok(difference <= 1e-4, `Our probabilities are up to ${difference} from Python's.`);
}
