/** The reading room: how soon the next film is there, and whether memory grows with the films read. */
import { existsSync, linkSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { drawChest, IMAGE_SIDE } from "../examples/chest.mjs";
import { encodePng } from "../examples/png.mjs";
import { Random } from "../examples/random.mjs";
import { generated } from "../setup/paths.mjs";
import { browserTitle } from "./harness/bench.mjs";
import { duration, median } from "./harness/timing.mjs";
import { addUnseen, residentMegabytes, untilEnabled } from "./harness/watching.mjs";

/** @typedef {import("./harness/bench.mjs").Bench} Bench */
/** @typedef {import("../setup/browsers.mjs").BrowserName} BrowserName */

const SIDE = 3000;
const FILMS = 2000;
const TIMED = 40;
/** Far less than anyone needs to read a film. */
const LOOK_MS = 1000;

/** @type {Record<string, { ending: string, encode: (levels: Uint16Array) => Buffer }>} */
const FORMATS = {
  "12-bit DICOM": { ending: "dcm", encode: encodeDicom },
  PNG: {
    ending: "png",
    encode: (levels) =>
      encodePng(
        Uint8ClampedArray.from(levels, (level) => level >> 4),
        SIDE,
        "synthetic",
      ),
  },
};

/** @param {Bench} bench */
export async function measure(bench) {
  for (const browser of bench.browsers) {
    for (const format of Object.keys(FORMATS)) await movingOn(bench, browser, format);
    await memory(bench, browser);
  }
}

/**
 * @param {Bench} bench
 * @param {BrowserName} browser
 * @param {string} format
 */
async function movingOn(bench, browser, format) {
  const work = `From a key to the next 3,000 × 3,000 ${format} on screen, ${browserTitle(browser)}`;
  if (!bench.wants(work)) return;
  const app = await enter(bench, browser, format);
  const times = await read(app, TIMED, LOOK_MS);
  const [slowest, hurried] = [Math.max(...times), await read(app, TIMED, 0)];
  bench.report({
    work,
    ours: `${duration(median(times))}, slowest of ${TIMED} ${duration(slowest)}; ${duration(mean(hurried))} a film with no time to look`,
    target: "< 100 ms",
    met: slowest < 100,
  });
  await bench.closeAll();
}

/**
 * Memory is that of all the browser's processes. It rises and falls with the collector, so stretches are compared.
 * @param {Bench} bench
 * @param {BrowserName} browser
 */
async function memory(bench, browser) {
  const work = `Memory over 2,000 such DICOM films, ${browserTitle(browser)}`;
  if (!bench.wants(work)) return;
  const app = await enter(bench, browser, "12-bit DICOM");
  const samples = [];
  for (let done = 0; done < FILMS; done += 20) {
    await read(app, 20, 0);
    samples.push(residentMegabytes(app.browser.process().pid));
  }
  const [early, late] = [median(samples.slice(5, 25)), median(samples.slice(-20))].map(Math.round);
  bench.report({
    work,
    ours: `${early} MB over films 100 to 500, ${late} MB over the last 400, at most ${Math.max(...samples)} MB`,
    target: "≤ 10% more",
    met: late <= 1.1 * early,
  });
  await bench.closeAll();
}

/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/**
 * Answers films, and gives the time from each key to the end of the frame that shows the next.
 * @param {any} app
 * @param {number} count
 * @param {number} lookMs
 * @returns {Promise<number[]>}
 */
function read(app, count, lookMs) {
  const inPage = async (/** @type {number} */ count, /** @type {number} */ lookMs) => {
    const onShow = () => document.querySelector(".film canvas, .film h2")?.outerHTML;
    const pause = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));
    const times = [];
    while (times.length < count) {
      await pause(lookMs);
      const [before, start] = [onShow(), performance.now()];
      dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
      do await new Promise(requestAnimationFrame);
      while ((onShow() ?? before) === before);
      await pause(0);
      times.push(performance.now() - start);
    }
    return times;
  };
  return app.page.evaluate(inPage, count, lookMs);
}

/**
 * A reader at the first film, on a screen of 1,920 x 1,080.
 * @param {Bench} bench
 * @param {BrowserName} browser
 * @param {string} format
 */
async function enter(bench, browser, format) {
  const folder = await filmsOf(bench, format);
  const app = await bench.productPage(browser);
  await app.page.setViewport({ width: 1920, height: 1080 });
  await addUnseen(app, [folder]);
  await (await app.page.waitForSelector(".room-door input[type=text]")).type("Reader");
  await (await untilEnabled(app, "Start reading")).click();
  await app.page.waitForSelector(".film canvas");
  return app;
}

/**
 * A folder with a worklist and its films, which are links to four synthetic ones.
 * @param {Bench} bench
 * @param {string} format
 */
async function filmsOf(bench, format) {
  const { ending, encode } = FORMATS[format];
  const folder = join(bench.folder("room"), ending);
  if (existsSync(join(folder, "worklist.json"))) return folder;
  mkdirSync(folder, { recursive: true });
  const ids = Array.from({ length: FILMS }, (_, number) => `${number}.${ending}`);
  const random = new Random("room");
  for (const [number, id] of ids.entries()) {
    if (number < 4) writeFileSync(join(folder, id), encode(largeChest(random)));
    else if (!existsSync(join(folder, id))) linkSync(join(folder, ids[number % 4]), join(folder, id));
  }
  const run = await import(pathToFileURL(join(generated, "run", "run.js")).href);
  run.initSync({ module: readFileSync(join(generated, "run", "run_bg.wasm")) });
  const cases = ids.map((id) => ({ id }));
  const worklist = { title: "", arm: "unaided", findings: ["Opacity"], scale: "yes-no", instructions: "", cases };
  writeFileSync(join(folder, "worklist.json"), run.saveWorklist(worklist));
  return folder;
}

/**
 * Twelve bits, with noise so that it packs no better than a radiograph.
 * @param {Random} random
 */
function largeChest(random) {
  const small = drawChest(random, true);
  const near = (/** @type {number} */ at) => Math.floor((at * IMAGE_SIDE) / SIDE);
  return Uint16Array.from({ length: SIDE ** 2 }, (_, at) => {
    return 15 * small[near(Math.floor(at / SIDE)) * IMAGE_SIDE + near(at % SIDE)] + random.uniform(0, 128);
  });
}

/**
 * Uncompressed, in implicit little-endian.
 * @param {Uint16Array} levels
 */
function encodeDicom(levels) {
  const words = (/** @type {number[]} */ ...values) => Buffer.from(Uint16Array.from(values).buffer);
  /** @type {(group: number, element: number, value: Buffer) => Buffer[]} */
  const element = (group, element, value) => [words(group, element, value.length, value.length >> 16), value];
  const image = { 0x10: SIDE, 0x11: SIDE, 0x100: 16, 0x101: 12, 0x102: 11, 0x103: 0 };
  return Buffer.concat([
    ...element(0x8, 0x8, Buffer.from("DERIVED ")),
    ...element(0x8, 0x60, Buffer.from("DX")),
    ...element(0x28, 0x2, words(1)),
    ...element(0x28, 0x4, Buffer.from("MONOCHROME2 ")),
    ...Object.entries(image).flatMap(([tag, value]) => element(0x28, Number(tag), words(value))),
    ...element(0x7fe0, 0x10, Buffer.from(levels.buffer)),
  ]);
}
