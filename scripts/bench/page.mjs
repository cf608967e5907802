/** The page itself: its size, how soon it is usable, and whether it stays responsive. */
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { packedModule } from "../build/wasm.mjs";
import { builtPage } from "../setup/paths.mjs";
import { browserTitle } from "./harness/bench.mjs";
import { duration, median } from "./harness/timing.mjs";
import { addUnseen, settle, untilEnabled } from "./harness/watching.mjs";

/** @typedef {import("./harness/bench.mjs").Bench} Bench */
/** @typedef {import("../setup/browsers.mjs").BrowserName} BrowserName */

const page = process.env.CXR_EVAL_PAGE || builtPage;

/** @param {Bench} bench */
export async function measure(bench) {
  reportSize(bench, "Size of the page", page, 10);
  reportSize(bench, "Size of the scoring module, gzipped", packedModule("score"), 1);
  for (const browser of bench.browsers) {
    for (const part of [opening, scoring, running]) {
      await part(bench, browser);
      await bench.closeAll();
    }
    for (const part of browser === "firefox" ? [scoring, running] : []) {
      await part(bench, browser, true);
      await bench.closeAll();
    }
  }
}

/**
 * @param {BrowserName} browser
 * @param {boolean} screenReader
 */
function title(browser, screenReader) {
  return browserTitle(browser) + (screenReader ? " with the accessibility tree" : "");
}

/**
 * @param {Bench} bench
 * @param {string} work
 * @param {string} file
 * @param {number} mostMegabytes
 */
function reportSize(bench, work, file, mostMegabytes) {
  if (!bench.wants(work)) return;
  const megabytes = statSync(file).size / 1e6;
  bench.report({
    work,
    ours: `${megabytes.toFixed(2)} MB`,
    target: `≤ ${mostMegabytes} MB`,
    met: megabytes <= mostMegabytes,
  });
}

/**
 * From navigation, in a new browser each time, to the frame that lists the protocols, which the scoring module supplies.
 * @param {Bench} bench
 * @param {BrowserName} browser
 */
async function opening(bench, browser) {
  const work = `Opening the page until it can score, ${browserTitle(browser)}`;
  if (!bench.wants(work)) return;
  const { open } = await bench.interleave({
    async open() {
      const tab = await bench.blankPage(browser);
      await settle();
      await tab.evaluateOnNewDocument(() => {
        const usable = new Promise((resolve) => {
          const check = () =>
            document.querySelector("option[value=cxr-lt-2026]")
              ? resolve(performance.now())
              : requestAnimationFrame(check);
          check();
        });
        Object.assign(globalThis, { usable });
      });
      await tab.goto(pathToFileURL(page).href);
      const ms = Number(await tab.evaluate("usable"));
      await bench.closeAll();
      return { ms };
    },
  });
  bench.report({ work, ours: duration(open.ms), target: "≤ 500 ms", met: open.ms <= 500 });
}

/**
 * @param {Bench} bench
 * @param {BrowserName} browser
 */
async function scoring(bench, browser, screenReader = false) {
  const [blocking, slider] = [
    "Longest main-thread task while scoring CheXNet",
    "Threshold slider on CheXNet, per frame",
  ].map((work) => `${work}, ${title(browser, screenReader)}`);
  if (!bench.wants(blocking) && !bench.wants(slider)) return;
  const app = await bench.productPage(browser, { screenReader });
  await settle();
  await reportLongestTask(bench, blocking, app, async () => {
    await addUnseen(app, [bench.data("chexnet/truth.csv"), bench.data("chexnet/preds.csv")]);
    await untilEnabled(app, "Results (CSV)");
  });

  await settle();
  const frames = /** @type {number[]} */ (await app.page.$eval(".slider > input", dragSlider));
  const slow = frames.toSorted((a, b) => a - b)[Math.floor(0.95 * frames.length)];
  const ours = `${duration(median(frames))} (95th percentile ${duration(slow)})`;
  bench.report({ work: slider, ours, target: "≤ 16 ms", met: slow <= 16 });
}

/**
 * @param {Bench} bench
 * @param {BrowserName} browser
 */
async function running(bench, browser, screenReader = false) {
  const work = `Longest main-thread task while running a model on 103 radiographs, ${title(browser, screenReader)}`;
  if (!bench.wants(work)) return;
  const app = await bench.productPage(browser, { screenReader });
  await settle();
  await reportLongestTask(bench, work, app, async () => {
    await addUnseen(app, [bench.data("covid3-cnn/model.onnx"), bench.data("cohen/images")]);
    await (await app.page.waitForSelector("select:has(option[value=imagenet])")).select("covid-xray-pilot");
    await (await untilEnabled(app, "Run model")).click();
    await untilEnabled(app, "Predictions (CSV)");
  });
}

/**
 * Chromium reports tasks of over 50 ms itself. Firefox does not, so there the longest gap between timers stands in,
 * which can span several tasks.
 * @param {Bench} bench
 * @param {string} work
 * @param {any} app
 * @param {() => Promise<void>} act
 */
async function reportLongestTask(bench, work, app, act) {
  const watch = await app.page.evaluateHandle(() => {
    const seen = { longest: 0, exact: PerformanceObserver.supportedEntryTypes.includes("longtask") };
    const note = (/** @type {number} */ ms) => (seen.longest = Math.max(seen.longest, ms));
    if (seen.exact) {
      new PerformanceObserver((tasks) => tasks.getEntries().forEach((task) => note(task.duration))).observe({
        type: "longtask",
      });
    } else {
      let last = performance.now();
      setInterval(() => {
        note(performance.now() - last);
        last = performance.now();
      }, 4);
    }
    return seen;
  });
  await act();
  await settle();
  const { longest, exact } = await watch.jsonValue();
  const ours = exact ? (longest ? duration(longest) : "none over 50 ms") : `at most ${duration(longest)}`;
  bench.report({ work, ours, target: "≤ 50 ms", met: longest <= 50 });
}

/**
 * Runs in the page. Each time is from an input event to the new counts, plus the rendering of the frame that shows
 * them. The idle wait for the display's next refresh is left out.
 * @param {HTMLInputElement} slider
 */
async function dragSlider(slider) {
  const counts = /** @type {Element} */ (document.querySelector(".two-by-two"));
  const { port1, port2 } = new MessageChannel();
  const nextTask = () => new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
  slider.scrollIntoView();
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const times = [];
  for (let step = 1; step <= 100; step++) {
    const start = performance.now();
    await new Promise((changed) => {
      const observer = new MutationObserver(() => changed(observer.disconnect()));
      observer.observe(counts, { subtree: true, characterData: true, childList: true });
      slider.value = String(0.003 * step);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    });
    const answered = performance.now();
    await new Promise(requestAnimationFrame);
    const frame = performance.now();
    await nextTask();
    times.push(answered - start + performance.now() - frame);
  }
  return times;
}
