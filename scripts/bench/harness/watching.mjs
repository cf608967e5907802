/** Watching a browser at work without getting in its way. */
import { execFileSync } from "node:child_process";

/**
 * Resident memory, summed over a process and all below it.
 * @param {number} top
 */
export function residentMegabytes(top) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  /** @type {(row: number[]) => number} */
  const total = ([pid, , kilobytes]) =>
    rows.filter(([, parent]) => parent === pid).reduce((sum, child) => sum + total(child), kilobytes);
  return Math.round((total(rows.find(([pid]) => pid === top) ?? [top, 0, 0]) * 1024) / 1e6);
}

/**
 * Waits for a button without asking for the accessibility tree, whose upkeep would count as the page's work.
 * @param {any} app
 * @param {string} name
 * @param {number} polling Milliseconds between looks.
 */
export function untilEnabled(app, name, polling = 200) {
  const find = (/** @type {string} */ name) =>
    [...document.querySelectorAll("button:enabled:not([aria-disabled=true])")].find(
      (button) => button.textContent?.trim() === name,
    );
  return app.page.waitForFunction(find, { polling }, name);
}

/**
 * Adds files, likewise without the accessibility tree.
 * @param {any} app
 * @param {string[]} paths Files or folders.
 */
export async function addUnseen(app, paths) {
  await app.addFiles(paths, await app.page.$("input[type=file]"));
}

/** Lets a browser finish starting or painting, which would otherwise compete for the cores. */
export function settle() {
  return new Promise((resolve) => setTimeout(resolve, 2500));
}
