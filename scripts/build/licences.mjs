/** The licences of the code by others that the page and the npm package contain. */
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { StepError, outputOf } from "../setup/commands.mjs";
import { WASM_TARGET } from "../setup/rust.mjs";
import { MODULES } from "./wasm.mjs";

/** @typedef {{ name: string, version: string, license: string, authors?: string[], folder: string }} Component */

const RULE = `\n\n${"=".repeat(100)}\n`;

/**
 * A list of the components, then each distinct licence text under the names of those that ship it.
 * @param {string[]} sources The files that the bundler put into the page.
 */
export function thirdPartyLicences(sources) {
  const components = [...crates(), ...npmPackages(sources)];
  /** @type {Map<string, string[]>} */
  const users = new Map();
  const list = components.map(({ name, version, license, authors, folder }) => {
    const texts = licenceTexts(folder);
    if (!license && texts.length === 0)
      throw new StepError(`${name} ${version} states no licence, so it cannot be shipped.`);
    for (const text of texts) users.set(text, [...(users.get(text) ?? []), `${name} ${version}`]);
    const credit = texts.length > 0 ? "" : ` (ships no licence text; by ${authors?.join(", ") || "its contributors"})`;
    return `${name} ${version}: ${license ?? "see below"}${credit}`;
  });
  const opening = "cxr-eval contains the Rust standard library (MIT OR Apache-2.0) and code from these projects.";
  const texts = [...users].map(([text, names]) => `${names.join(", ")}\n\n${text}`);
  return `${[`${opening}\n\n${list.join("\n")}`, ...texts].join(RULE)}\n`;
}

/** @returns {Component[]} */
function crates() {
  const modules = MODULES.flatMap((name) => ["-p", `cxr-${name}-wasm`]);
  const tree = cargo(
    "tree",
    ...modules,
    "--target",
    WASM_TARGET,
    "--edges",
    "normal,no-proc-macro",
    "--prefix",
    "none",
  );
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  /** @type {{ packages: (Component & { source: string | null, manifest_path: string })[] }} */
  const { packages } = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", WASM_TARGET));
  return packages
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** @param {string[]} args */
function cargo(...args) {
  const output = outputOf("cargo", [...args, "--locked"]);
  if (output === undefined) throw new StepError(`"cargo ${args.join(" ")} --locked" failed.`);
  return output;
}

/**
 * @param {string[]} sources
 * @returns {Component[]}
 */
function npmPackages(sources) {
  const folders = new Set(sources.flatMap((source) => /^\/.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(source) ?? []));
  return [...folders]
    .sort()
    .map((folder) => ({ ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")), folder }));
}

/** @param {string} folder */
function licenceTexts(folder) {
  // A typeface has a licence of its own.
  return [folder, join(folder, "fonts")]
    .flatMap((place) => (existsSync(place) ? readdirSync(place, { withFileTypes: true }) : []))
    .filter((entry) => entry.isFile() && /^(licen[cs]e|unlicense|copying|copyright|notice)/i.test(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name))
    .sort()
    .map((path) => readFileSync(path, "utf8").replaceAll("\r", "").trimEnd());
}
