/** Running `cxr-eval score` for its CSV or its JSON. */
import { cli, parseCsv } from "../support/index.mjs";

export const scoreArgs = (truth, predictions, flags = []) => [
  "score",
  "--truth",
  truth,
  "--predictions",
  ...[predictions].flat(),
  ...flags,
];

export function score(truth, predictions, flags = []) {
  const { stdout, stderr } = cli(scoreArgs(truth, predictions, [...flags, "--format", "csv"]));
  return { rows: parseCsv(stdout), csv: stdout, stderr };
}

export const evaluate = (truth, predictions, flags = []) =>
  JSON.parse(cli(scoreArgs(truth, predictions, [...flags, "--format", "json"])).stdout);

export const table = (header, rows) => [header, ...rows.map((row) => row.join(","))].join("\n") + "\n";

/** COVID-Net's published counts, TP 191, FN 9, FP 6, TN 194, as one table with no patients. */
export function covidNetCounts() {
  const cells = [
    [191, 1, 0.9],
    [9, 1, 0.2],
    [6, 0, 0.8],
    [194, 0, 0.1],
  ];
  const rows = cells.flatMap(([count, label, value]) => Array.from({ length: count }, () => [label, value]));
  return {
    "truth.csv": table(
      "id,label",
      rows.map(([label], at) => [`c${at}`, label]),
    ),
    "model.csv": table(
      "id,probability",
      rows.map(([, value], at) => [`c${at}`, value]),
    ),
  };
}
