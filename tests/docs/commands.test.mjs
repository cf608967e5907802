/**
 * Runs each `sh` block of the manual, a page's blocks in order in one folder that holds the synthetic examples and,
 * as `data/`, the real data. Blocks marked `sh skip` are not run. Nor are the commands that build and test the
 * project, which are running this test: they are checked to exist.
 */
import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { writeExamples } from "../../scripts/examples/index.mjs";
import { providePython } from "../../scripts/setup/python.mjs";
import { PAGES, fences } from "../support/fences.mjs";
import { binary, data, needsData, program, root, scratch } from "../support/index.mjs";

const PROJECT_COMMAND = /^(\w+=\S+ )*(npm|cargo|wasm-pack|eval "\$\(npm) (.*\\\n)*.*$/gm;
const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

for (const page of PAGES) {
  const blocks = fences(page).filter(({ info }) => /^(sh|bash|shell|console)\b/.test(info));
  if (blocks.length === 0) continue;

  test(`the commands of ${page} work`, async (t) => {
    const cwd = scratch(t);
    writeExamples(cwd);
    symlinkSync(data(), join(cwd, "data"));
    const env = { ...process.env, PATH: [dirname(binary), dirname(providePython()), process.env.PATH].join(delimiter) };

    for (const { info, code, line } of blocks) {
      await t.test(`line ${line}`, code.includes("data/") ? needsData : {}, () => {
        assert.match(info, /^sh( skip)?$/, "shell blocks are marked `sh` or `sh skip`");
        assertNamesExist(code);
        if (info === "sh")
          program("bash", ["--norc", "-euo", "pipefail", "-c", code.replace(PROJECT_COMMAND, "")], { cwd, env });
      });
    }
  });
}

function assertNamesExist(code) {
  for (const [, name] of code.matchAll(/\bnpm run (?:--?\w+ )*([\w:-]+)/g)) {
    assert.ok(name in scripts, `package.json has no script "${name}"`);
  }
  for (const [path] of code.matchAll(/(?<= )(scripts|tests|\.ci)\/[\w./-]+/g)) {
    assert.ok(existsSync(join(root, path)), `${path} does not exist`);
  }
}
