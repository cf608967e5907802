/** The examples that the manual shows. */
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./data.mjs";

export const PAGES = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

/** A page's fenced blocks: `{ info, code, line }`, where `info` is what follows the opening backticks. */
export function fences(page) {
  const text = readFileSync(join(root, page), "utf8");
  return [...text.matchAll(/^( *)```(.*)\n([^]*?)^\1```$/gm)].map(({ 1: indent, 2: info, 3: code, index }) => ({
    info: info.trim(),
    code: code.replace(new RegExp(`^${indent}`, "gm"), ""),
    line: text.slice(0, index).split("\n").length,
  }));
}
