/** Synthetic sites for `cxr-eval pool`. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, findRow, parseCsv } from "../support/index.mjs";
import { scoreArgs, table } from "./score.fixtures.mjs";

/** Gives a function from a key, and any other fields, to the pooled row or a site's. */
export function pool(args, options) {
  const rows = parseCsv(cli(["pool", ...args, "--format", "csv"], options).stdout);
  return (metric, fields) => findRow(rows, { metric, subgroup: "", ...fields });
}

/** Writes truth.csv and model.csv with these counts at 0.5. Each patient has `each` identical cases. */
export function writeCases(cwd, [tp, fn, fp, tn], { finding = "Effusion", each = 1 } = {}) {
  const cells = [
    [tp, 1, 0.55],
    [fn, 1, 0.05],
    [fp, 0, 0.5],
    [tn, 0, 0],
  ];
  const patients = cells.flatMap(([count, label, floor]) =>
    Array.from({ length: count }, (_, at) => [label, (floor + (0.44 * (at + 0.5)) / count).toFixed(4)]),
  );
  const cases = patients.flatMap((patient, at) =>
    Array.from({ length: each }, (_, film) => [`MARKER-${at}-${film}`, `MARKER${at}`, ...patient]),
  );
  const [truth, scores] = [cases.map((row) => row.slice(0, 3)), cases.map((row) => [row[0], row[3]])];
  writeFileSync(join(cwd, "truth.csv"), table(`id,patient,${finding}`, truth));
  writeFileSync(join(cwd, "model.csv"), table(`id,${finding}`, scores));
}

/** Scores such cases, and writes their summary to NAME.json. */
export function summarise(cwd, name, counts, { flags = [], ...cases } = {}) {
  writeCases(cwd, counts, cases);
  const own = ["--resamples", "0", "--site", name, "--site-summary", `${name}.json`];
  return cli(scoreArgs("truth.csv", "model.csv", [...own, ...flags]), { cwd });
}
