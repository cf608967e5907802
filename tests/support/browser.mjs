/** The built page, opened from a file in a real browser and used through its accessible names. */
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { BROWSERS, launchBrowser } from "../../scripts/setup/browsers.mjs";
import { builtPage } from "../../scripts/setup/paths.mjs";
import { clickOn } from "./pointer.mjs";

/** How long to wait for the page before giving up. It detects a hang; it does not measure speed. */
const PATIENCE_MS = 1000 * Number(process.env.CXR_EVAL_WAIT_SECONDS || 180);

/**
 * Declares a test per browser: `pageTest("name", [options,] async (app, t) => ...)`. Each also fails on any
 * network request, policy violation or uncaught error. Options: `browsers`, and those of `test` and `openPage`.
 */
export function pageTest(name, ...rest) {
  const body = rest.pop();
  const { browsers = BROWSERS, ...options } = rest[0] ?? {};
  for (const browser of browsers.filter((browser) => BROWSERS.includes(browser))) {
    test(`${name} (${browser})`, options, async (t) => {
      const app = await openPage(browser, options);
      try {
        await body(app, t);
        await app.assertQuiet();
      } finally {
        await app.close();
      }
    });
  }
}

/** Starts a browser on the page (`path`, else CXR_EVAL_PAGE, else the built one) or on `url`. Close it afterwards. */
export async function openPage(browserName = "chromium", { path, url, width = 1280, height = 900, launch } = {}) {
  const downloads = mkdtempSync(join(tmpdir(), "cxr-eval-downloads-"));
  const browser = await launchBrowser(browserName, downloads, launch);
  const app = new App(browserName, browser, await browser.newPage(), downloads);
  try {
    await app.page.setViewport({ width, height });
    await app.page.evaluateOnNewDocument(() => {
      globalThis.policyViolations = [];
      addEventListener("securitypolicyviolation", (event) =>
        globalThis.policyViolations.push(`${event.effectiveDirective}: ${event.blockedURI}`),
      );
    });
    await app.goto(url ?? pathToFileURL(resolve(path ?? (process.env.CXR_EVAL_PAGE || builtPage))).href);
  } catch (error) {
    await app.close();
    throw error;
  }
  return app;
}

class App {
  /** Addresses asked for, other than opened pages, `blob:` and `data:`. */
  requests = [];
  /** All console output, as text. */
  console = [];
  /** Uncaught errors. */
  errors = [];
  /** How often the browser asked before leaving the page. It is told to leave. */
  askedBeforeLeaving = 0;
  #opened = new Set();
  #downloads;

  constructor(browserName, browser, page, downloads) {
    Object.assign(this, { browserName, browser, page });
    this.#downloads = downloads;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("request", (request) => {
      const url = request.url();
      if (!this.#opened.has(url) && !/^(blob|data):/.test(url)) this.requests.push(url);
    });
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "beforeunload") return;
      this.askedBeforeLeaving += 1;
      dialog.accept().catch(() => undefined);
    });
    page.on("console", (message) => this.console.push(message.text()));
    page.on("pageerror", (error) => this.errors.push(error.stack ?? String(error)));
  }

  async goto(url) {
    this.#opened.add(url);
    await this.page.goto(url);
  }

  /** Polls until `probe` gives something truthy, and returns that. */
  async until(what, probe) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const found = await probe();
      if (found) return found;
      assert.deepEqual(this.errors, [], `the page threw while waiting for ${what}`);
      if (Date.now() > deadline) assert.fail(`Waited in vain for ${what}. The page says:\n${await this.text()}`);
      await sleep(100);
    }
  }

  /** Every element that now has this accessible name, and this role if one is given. */
  async findAll(name, role) {
    const quote = name.includes('"') ? "'" : '"';
    const found = await this.page.$$(`aria/[name=${quote}${name}${quote}]${role ? `[role="${role}"]` : ""}`);
    // A label has the name of its control, and is not what is meant. Chromium's tree has no handle on a file input.
    const labelled = await this.page.evaluateHandle(
      (name, role, ...found) => {
        const files = [...document.querySelectorAll("input[type=file]")].filter(
          (input) => !role && (input.ariaLabel ?? input.labels[0]?.textContent.trim()) === name,
        );
        return [...new Set([...files, ...found.filter((node) => node instanceof Element && !node.matches("label"))])];
      },
      name,
      role,
      ...found,
    );
    return [...(await labelled.getProperties()).values()].map((handle) => handle.asElement()).filter(Boolean);
  }

  /** Waits for the first element with this accessible name. */
  find(name, role) {
    return this.until(`"${name}"`, async () => (await this.findAll(name, role))[0]);
  }

  async isEnabled(name, role) {
    return (await this.find(name, role)).evaluate((element) => !element.matches(":disabled, [aria-disabled=true]"));
  }

  /** Waits until the control is enabled, then clicks it. */
  async click(name, role) {
    await this.until(`"${name}" to be enabled`, () => this.isEnabled(name, role));
    await clickOn(await this.find(name, role));
  }

  /** Waits for the first element that a selector finds, then clicks it. */
  async clickFirst(selector) {
    await clickOn(await this.page.waitForSelector(selector));
  }

  /** Chooses an option by its value. */
  async select(name, value) {
    assert.deepEqual(await (await this.find(name, "combobox")).select(value), [value], `"${name}" has no ${value}`);
  }

  /** Replaces a field's text, and leaves the field. */
  async fill(name, text, role) {
    const field = await this.find(name, role);
    await field.evaluate((input) => input.select());
    await field.press("Backspace");
    await field.type(String(text));
    await field.press("Tab");
  }

  /** Gives files to a file input, by its name or its handle. A folder stands for the files directly in it. */
  async addFiles(paths, input = "Add files") {
    const files = paths.flatMap((path) =>
      statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path],
    );
    await (typeof input === "string" ? await this.find(input) : input).uploadFile(...files);
  }

  /** Gives a whole folder to a folder input. Only Chromium lets a driver do that. */
  async addFolder(path, input) {
    await (await this.find(input)).uploadFile(path);
  }

  /** Drops files and folders on the page, as the operating system would. Only Chromium lets a driver do that. */
  async drop(files) {
    const session = await this.page.createCDPSession();
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", {
        type,
        x: 600,
        y: 400,
        data: { items: [], files, dragOperationsMask: 1 },
      });
    }
  }

  /** Clicks the named button (or calls a function), and returns the file that the browser saves. */
  async download(trigger) {
    await (typeof trigger === "string" ? this.click(trigger) : trigger());
    const name = await this.until("a download", () => {
      const names = readdirSync(this.#downloads);
      const unfinished = names.some((name) => /^\.|\.(crdownload|part)$/.test(name));
      // Firefox first makes an empty file under the final name.
      return (
        !unfinished && names.find((name) => statSync(join(this.#downloads, name), { throwIfNoEntry: false })?.size)
      );
    });
    const bytes = readFileSync(join(this.#downloads, name));
    rmSync(join(this.#downloads, name));
    await this.page.bringToFront();
    return { name, bytes, text: bytes.toString() };
  }

  /** The visible text of the page, or of one element. */
  text(selector = "body") {
    return this.page.$eval(selector, (element) => element.innerText);
  }

  /** Waits until the visible text holds a string or matches a pattern. */
  waitForText(wanted) {
    return this.until(`the text ${wanted}`, async () => {
      const text = await this.text();
      return (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text)) && text;
    });
  }

  /** Breaches of the content security policy: the document's events, and the console's word of those in workers. */
  async violations() {
    const logged = this.console.filter((line) => /Content.Security.Policy/i.test(line));
    return [...(await this.page.evaluate(() => globalThis.policyViolations)), ...logged];
  }

  async assertQuiet() {
    const seen = { requests: this.requests, violations: await this.violations(), errors: this.errors };
    assert.deepEqual(seen, { requests: [], violations: [], errors: [] });
  }

  /** Fails on any finding of axe-core in the present state. */
  async assertAccessible() {
    await this.page.evaluate(`globalThis.axe || (() => { ${axe.source} })(); undefined`);
    const findings = await this.page.evaluate(async () => {
      const { violations } = await globalThis.axe.run({ preload: false, rules: { "target-size": { enabled: true } } });
      return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`),
      );
    });
    assert.deepEqual(findings, []);
  }

  /** Saves a PNG of the whole page. Options are those of Puppeteer's `screenshot`. */
  async screenshot(path, options = { fullPage: true }) {
    mkdirSync(dirname(path), { recursive: true });
    await this.page.screenshot({ path, ...options });
  }

  async close() {
    await this.browser.close();
    rmSync(this.#downloads, { recursive: true, force: true });
  }
}
