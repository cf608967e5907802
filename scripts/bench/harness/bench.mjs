/** What a benchmark module's `measure(bench)` is given. */
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { serve } from "../../serve.mjs";
import { launchBrowser } from "../../setup/browsers.mjs";
import { StepError, run } from "../../setup/commands.mjs";
import { cache, cargoTarget, generated, realData, root } from "../../setup/paths.mjs";
import { providePython } from "../../setup/python.mjs";
import { claimTarget, provideRust } from "../../setup/rust.mjs";
import { interleave } from "./timing.mjs";

/**
 * One line of the table.
 * @typedef {object} Row
 * @property {string} work
 * @property {string} ours Our figure, with its unit.
 * @property {string} [peer] The peer's name and figure.
 * @property {string} [ratio]
 * @property {string} [target]
 * @property {boolean} [met]
 */

/** Cross-origin isolation gives onnxruntime-web its threads, and everyone a fine clock. */
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export class Bench {
  /** @type {Row[]} */
  rows = [];
  /** Name to version, of each browser and peer that ran. @type {Record<string, string>} */
  versions = {};
  /** @type {(() => unknown)[]} */
  #open = [];

  /** @param {{ browsers: import("../../setup/browsers.mjs").BrowserName[], rounds?: number, only?: RegExp }} options */
  constructor({ browsers, rounds, only }) {
    this.browsers = browsers;
    this.rounds = rounds;
    this.only = only;
  }

  /**
   * Whether `--only` lets this piece of work run.
   * @param {string} work
   */
  wants(work) {
    return this.only?.test(work) ?? true;
  }

  /**
   * @template {string} Name
   * @param {Record<Name, import("./timing.mjs").Contender>} contenders
   * @param {{ rounds?: number, warmups?: number }} [options] `--rounds` overrides the former.
   */
  interleave(contenders, { rounds = 5, warmups = 1 } = {}) {
    return interleave(contenders, { rounds: this.rounds ?? rounds, warmups });
  }

  /** @param {Row} row */
  report(row) {
    this.rows.push(row);
    console.error(Object.values(row).join(" | "));
  }

  /**
   * Opens an empty, cross-origin isolated page with one file input. It can fetch from `/generated/` (our modules),
   * `/ort/` (onnxruntime-web), `/bench/` (scripts/bench), `/data/` (the real data) and any further `mounts`.
   * @param {import("../../setup/browsers.mjs").BrowserName} name
   * @param {Record<string, string>} [mounts]
   */
  async blankPage(name, mounts = {}) {
    const server = await serve(
      {
        "/": join(root, "scripts/bench/harness/blank.html"),
        "/generated/": generated,
        "/ort/": join(root, "node_modules/onnxruntime-web/dist"),
        "/bench/": join(root, "scripts/bench"),
        "/data/": realData,
        ...mounts,
      },
      { headers: ISOLATION },
    );
    this.#open.push(server.close);
    const browser = await launchBrowser(name);
    await this.#keep(name, browser, () => browser.close());
    const page = await browser.newPage();
    page.on("pageerror", (error) => console.error(error));
    await page.goto(server.url);
    return page;
  }

  /**
   * Opens the built page from its file, as the end-to-end tests do.
   * @param {import("../../setup/browsers.mjs").BrowserName} name
   * @param {{ screenReader?: boolean }} [options] With a screen reader, Firefox keeps its accessibility tree.
   * @returns {Promise<any>} The `App` of tests/support/browser.mjs.
   */
  async productPage(name, { screenReader = false } = {}) {
    const { openPage } = await import(new URL("../../../tests/support/browser.mjs", import.meta.url).href);
    const app = await openPage(name, {
      launch: screenReader ? { extraPrefsFirefox: { "accessibility.force_disabled": -1 } } : {},
    });
    await this.#keep(name, app.browser, () => app.close());
    // One look by name builds the tree. Each look walks all of it in one task, so none is made while timing.
    if (screenReader) await app.page.$("::-p-aria(Protocol)");
    return app;
  }

  /**
   * A path in the real data folder.
   * @param {string[]} parts
   */
  data(...parts) {
    const path = resolve(realData, ...parts);
    if (!existsSync(path)) throw new StepError(`This benchmark reads ${path}. Set CXR_EVAL_DATA to the data folder.`);
    return path;
  }

  /**
   * A folder for generated inputs that is kept between runs.
   * @param {string} name
   */
  folder(name) {
    mkdirSync(join(cache, "bench", name), { recursive: true });
    return join(cache, "bench", name);
  }

  /** The path of a Python with the peers' libraries. */
  python() {
    return providePython();
  }

  /** The path of the optimised command line, built if need be. CXR_EVAL_BIN names another. */
  binary() {
    if (process.env.CXR_EVAL_BIN) return process.env.CXR_EVAL_BIN;
    provideRust();
    claimTarget("release");
    run("cargo", ["build", "--release", "-p", "cxr-eval"]);
    return join(cargoTarget, "release", "cxr-eval");
  }

  /** Closes every browser and server opened so far. It is called after each module. */
  async closeAll() {
    for (const close of this.#open.splice(0).reverse()) await close();
  }

  /**
   * @param {string} name
   * @param {import("puppeteer-core").Browser} browser
   * @param {() => Promise<void>} close
   */
  async #keep(name, browser, close) {
    this.#open.push(close);
    this.versions[browserTitle(name)] = (await browser.version()).replace(/.*\//, "");
  }
}

/**
 * "Chromium" for "chromium".
 * @param {string} name
 */
export function browserTitle(name) {
  return name[0].toUpperCase() + name.slice(1);
}
