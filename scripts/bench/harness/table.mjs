/** The measured rows as Markdown, with the machine and the versions that they came from. */
import { readFileSync, writeFileSync } from "node:fs";
import { arch, availableParallelism, cpus, totalmem, type } from "node:os";
import { join } from "node:path";
import { root } from "../../setup/paths.mjs";

/**
 * @param {import("./bench.mjs").Row[]} rows
 * @param {Record<string, string>} versions
 */
export function markdownTable(rows, versions) {
  const lines = rows.map(({ work, ours, peer, ratio, target, met }) => {
    const verdict = met === undefined ? "" : met ? "met" : "**not met**";
    return `| ${[work, ours, peer, ratio, target, verdict].map((cell) => cell ?? "").join(" | ")} |`;
  });
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const software = Object.entries({ "Node.js": process.versions.node, ...versions }).map((entry) => entry.join(" "));
  return [
    "| Work | cxr-eval | Against | Ratio | Target | Verdict |",
    "|---|---|---|---|---|---|",
    ...lines,
    "",
    `Hardware: ${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${memory}, ${type()} ${arch()}.`,
    `Versions: ${software.join(", ")}.`,
  ].join("\n");
}

/**
 * Replaces a module's table in docs/performance.md, which stands between two comments that name the module.
 * @param {string} module
 * @param {string} table
 */
export function writeToManual(module, table) {
  const page = join(root, "docs", "performance.md");
  const between = new RegExp(`(?<=<!-- ${module} -->)[^]*?(?=<!-- /${module} -->)`);
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(between, () => `\n${table}\n`),
  );
}
