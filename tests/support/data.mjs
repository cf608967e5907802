/** Where tests find their files: real public data, committed fixtures and scratch folders. */
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { realData, root } from "../../scripts/setup/paths.mjs";

export { root };

const absent = !existsSync(realData) && `no real data in ${realData}: set CXR_EVAL_DATA`;

/** Options for a test that reads real data: `test("name", needsData, ...)`. In CI it runs, and fails, without them. */
export const needsData = { skip: process.env.CI !== "true" && absent };

/** A path in the real data folder. */
export const data = (...parts) => join(realData, ...parts);

/** A path below tests/fixtures. */
export const fixture = (...parts) => join(root, "tests", "fixtures", ...parts);

/** A new folder holding `files` (path to contents), removed when test `t` ends. */
export function scratch(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "cxr-eval-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}
