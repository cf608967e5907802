/** Reading the product's CSV with a parser that is not the product's. */
import assert from "node:assert/strict";
import { csvParse, csvParseRows } from "d3-dsv";

const withoutMark = (text) => String(text).replace(/^\uFEFF/, "");

/** One object of strings per row, keyed by the header. */
export const parseCsv = (text) => [...csvParse(withoutMark(text))];

/** One array of strings per line, the header included. */
export const parseCsvRows = (text) => csvParseRows(withoutMark(text));

/** The only row that has all of `fields`: `findRow(rows, { scope: "macro", metric: "auroc" })`. */
export function findRow(rows, fields) {
  const found = rows.filter((row) => Object.entries(fields).every(([column, value]) => row[column] === value));
  assert.equal(found.length, 1, `${found.length} rows have ${JSON.stringify(fields)}`);
  return found[0];
}

/** Compares a number, or a cell that holds one. An empty cell is not 0. */
export function assertClose(actual, expected, tolerance, what = "value") {
  const distance = Math.abs(Number.parseFloat(actual) - Number.parseFloat(expected));
  assert.ok(distance <= tolerance, `${what} is ${actual}, not within ${tolerance} of ${expected}`);
}
