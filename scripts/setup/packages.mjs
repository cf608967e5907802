/** The npm packages of package-lock.json. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installer, run } from "./commands.mjs";
import { root } from "./paths.mjs";

/** Runs `npm ci` unless every locked package is there. Import packages only after this. */
export function providePackages() {
  const installed = lockedPackages(join(root, "node_modules", ".package-lock.json"));
  const complete = Object.entries(lockedPackages(join(root, "package-lock.json"))).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
  if (!complete) run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], installer);
}

/**
 * Runs a program from one of those packages.
 * @param {string} name
 * @param {string[]} args
 */
export function runPackage(name, ...args) {
  providePackages();
  run(join(root, "node_modules", ".bin", name), args, installer);
}

/**
 * @param {string} lockfile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function lockedPackages(lockfile) {
  return existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, "utf8")).packages : {};
}
