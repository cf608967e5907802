/**
 * Synthetic tables in the layouts of public data sets and tools. Each folder's expect.txt gives commands, the
 * right result with its source, and checks. Where `unless told` allows a question, an answer must pass them.
 */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, fixture, parseCsv, tryProgram } from "../support/index.mjs";

/** A pattern that may start with flags, as in `(?is)error`. */
function pattern(text) {
  const [, flags, source] = text.match(/^(?:\(\?(\w+)\))?(.*)$/);
  return new RegExp(source, flags);
}

function passes(check, { status, stdout, stderr }) {
  const [, kind, rest] = check.match(/^(\w+) (.*)$/);
  if (kind === "exit") return status === Number(rest);
  if (kind !== "metric") return pattern(rest).test(kind === "says" ? stderr + stdout : stderr);
  const [, scope, name, metric, value] = rest.match(/^(\w+) \| (.*) \| (\w+) = (.*)$/);
  const fits = (row) => row.scope === scope && row.metric === metric && ["*", row.class].includes(name);
  return status === 0 && parseCsv(stdout).some((row) => fits(row) && Math.abs(row.estimate - value) < 1e-9);
}

for (const name of readdirSync(fixture("tables", "faults"))) {
  const cwd = fixture("tables", "faults", name);
  const run = (command) => tryProgram("sh", ["-c", command.replace("cxr-eval", '"$0"'), binary], { cwd });
  test(name, () => {
    for (const step of readFileSync(join(cwd, "expect.txt"), "utf8").split("\ncommand: ").slice(1)) {
      const lines = (start) => [...step.matchAll(new RegExp(`^${start}: (.*)$`, "gm"))].map((match) => match[1]);
      const isRight = (done) => lines("check").every((check) => passes(check, done));
      const leadsThere = (command, questions) => {
        const done = run(command);
        if (done.status === 0 || questions === 0) return isRight(done);
        const answers = done.stderr.slice(done.stderr.indexOf("error")).matchAll(/^ {2}.*?: (--.*)$/gm);
        return [...answers].some(([, flags]) => leadsThere(`${command} ${flags}`, questions - 1));
      };
      const command = step.split("\n")[0];
      const done = run(command);
      const mayAsk = lines("unless told").some((words) => pattern(words).test(done.stderr));
      assert.ok(isRight(done) || (mayAsk && leadsThere(command, 2)), `${command}\n${done.stderr}`);
    }
  });
}
