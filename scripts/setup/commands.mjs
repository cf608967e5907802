/** Finding and running other programs. */
import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root } from "./paths.mjs";

/** A failure whose message says all that the user needs: it is printed without a stack. */
export class StepError extends Error {}

/**
 * Runs a program at the project's root, showing its output.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  const { status, signal, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (status !== 0) {
    throw new StepError(
      `"${[program, ...args].join(" ")}" failed (${error?.message ?? signal ?? `status ${status}`}).`,
    );
  }
}

/**
 * What a program prints, or nothing if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @returns {string | undefined}
 */
export function outputOf(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
  return status === 0 ? stdout.trim() : undefined;
}

/** @param {string} path */
export function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The first program of that name on PATH.
 * @param {string} name
 */
export function which(name) {
  return pathFolders()
    .map((folder) => join(folder, name))
    .find(isProgram);
}

/**
 * Puts a folder first on the PATH of this process and of those that it starts.
 * @param {string} folder
 */
export function prependPath(folder) {
  process.env.PATH = [folder, ...pathFolders().filter((other) => other !== folder)].join(delimiter);
}

function pathFolders() {
  return (process.env.PATH ?? "").split(delimiter).filter(Boolean);
}

/**
 * Runs a script's work, ending with status 1 and a plain message if a step fails.
 * @param {() => void | Promise<void>} work
 */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

/** Options of `run` for an installer: its output is progress, so it goes to standard error. */
export const installer = /** @type {import("node:child_process").SpawnSyncOptions} */ ({ stdio: ["ignore", 2, 2] });

/**
 * Runs another script of this folder.
 * @param {string} name
 * @param {string[]} args
 */
export function runScript(name, ...args) {
  run(process.execPath, [join(root, "scripts", `${name}.mjs`), ...args], installer);
}

/**
 * The names given on the command line, or all that are `known` if none is.
 * @param {string[]} given
 * @param {string[]} known
 */
export function chosen(given, known) {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown) throw new StepError(`"${unknown}" is not one of: ${known.join(", ")}.`);
  return given.length > 0 ? given : known;
}
