/** The measured rows as Markdown, with the machine and the versions that they came from. */
import { arch, availableParallelism, cpus, totalmem, type } from "node:os";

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
