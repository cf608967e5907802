/** Synthetic files for the steps around scoring: fallible labels, readings, monthly exports and other hospitals. */
import { Random } from "./random.mjs";

/** @typedef {(string | number)[][]} Rows */

/** The columns of the synthetic truth that come before its findings. */
const ABOUT_A_CASE = 6;
const MONTHS = 18;
const STUDIES_A_MONTH = 300;
/** From this month on, counted from 0, a new scanner takes half of the studies and raises their scores. */
const NEW_SCANNER_FROM = 14;

/**
 * File stem to rows, the header first.
 * @param {Rows} truth
 * @returns {Record<string, Rows>}
 */
export function studyTables(truth) {
  const random = new Random("study");
  /** @type {(sensitivity: number, specificity: number) => Rows} */
  const labelled = (sensitivity, specificity) =>
    truth.map((row, line) => [
      ...row.slice(0, 2),
      ...row
        .slice(ABOUT_A_CASE)
        .map((cell) => (line === 0 ? cell : Number(random.chance(cell ? sensitivity : 1 - specificity)))),
    ]);
  return {
    "report-labels": labelled(0.85, 0.98),
    "reader-1": labelled(0.93, 0.98),
    "reader-2": labelled(0.9, 0.985),
    "reader-3": labelled(0.8, 0.96),
    "reader-4": labelled(0.7, 0.98),
    "other-hospitals": hospitals(random),
    ...Object.fromEntries(Array.from({ length: MONTHS }, (_, month) => monthlyExport(random, month))),
  };
}

/**
 * @param {Random} random
 * @param {number} month
 * @returns {[string, Rows]}
 */
function monthlyExport(random, month) {
  const name = new Date(Date.UTC(2025, month)).toISOString().slice(0, 7);
  const rows = Array.from({ length: STUDIES_A_MONTH }, (_, index) => {
    const isNew = month >= NEW_SCANNER_FROM && random.chance(0.5);
    const score = (/** @type {number} */ usual) =>
      (1 / (1 + Math.exp(-usual - random.normal(1.5) - (isNew ? 1.6 : 0)))).toPrecision(4);
    return [
      `synthetic-${name}-${index + 1}`,
      `${name}-${String(1 + (index % 28)).padStart(2, "0")}`,
      isNew ? "Room C" : random.chance(0.5) ? "Room A" : "Room B",
      score(-1.6),
      score(-3.2),
    ];
  });
  return [`exports/${name}`, [["id", "date", "scanner", "Effusion", "Pneumothorax"], ...rows]];
}

/**
 * @param {Random} random
 * @returns {Rows}
 */
function hospitals(random) {
  /** @type {(cases: number, logOdds: number) => number[]} */
  const rightAndWrong = (cases, logOdds) => {
    const right = Array.from({ length: cases }).filter(() => random.chance(1 / (1 + Math.exp(-logOdds)))).length;
    return [right, cases - right];
  };
  const rows = [..."ABCDEFGH"].map((letter, index) => {
    const leaning = random.normal(0.35);
    const [tp, fn] = rightAndWrong(80 + 25 * index, 1.3 + leaning);
    const [tn, fp] = rightAndWrong(400 + 90 * index, 2 - leaning + random.normal(0.2));
    return [`Synthetic ${letter}`, tp, fp, fn, tn];
  });
  return [["site", "tp", "fp", "fn", "tn"], ...rows];
}
