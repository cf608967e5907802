/** Running `cxr-eval agree` and `cxr-eval readers`, and writing files as the reading room does. */
import assert from "node:assert/strict";
import { assertClose, cli, findRow, parseCsv, tryCli } from "../support/index.mjs";

const words = (command) => (typeof command === "string" ? command.split(" ") : command);

/** Runs a command for its CSV. `row` finds the only row of a key, by default one with no subgroup. */
export function results(command, cwd) {
  const { stdout, stderr } = cli([...words(command), "--format", "csv"], { cwd });
  const rows = parseCsv(stdout);
  const row = (metric, fields) => findRow(rows, { metric, subgroup: "", ...fields });
  /** Compares each key's estimate, or its estimate and both ends. */
  const expect = (expected, tolerance, fields) => {
    for (const [metric, numbers] of Object.entries(expected)) {
      const { estimate, lower, upper } = row(metric, fields);
      [numbers].flat().forEach((number, at) => assertClose([estimate, lower, upper][at], number, tolerance, metric));
    }
  };
  return { csv: stdout, stderr, rows, row, expect };
}

/** Checks that a command is refused with a message, and gives the flags that it offers. */
export function refused(command, cwd, message) {
  const { status, stderr } = tryCli(words(command), { cwd });
  assert.equal(status, 1, stderr);
  assert.match(stderr, message);
  return [...stderr.matchAll(/: (--.*)$/gm)].map(([, flags]) => flags);
}

/** One reader's file. Each of `answers` is a case's cells, such as "yes,no". */
export function room(reader, answers, { arm = "unaided", worklist = "w1", findings = "Effusion" } = {}) {
  const rows = answers.map(
    (own, at) => `c${at + 1},p${at + 1},${reader},${arm},${worklist},${own ? 4.5 : ""},${own}\n`,
  );
  return `\uFEFFid,patient,reader,arm,worklist,seconds,${findings}\n${rows.join("")}`;
}
