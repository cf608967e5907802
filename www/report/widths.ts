/** Fitting tables to the paper. A browser would shrink the whole report to fit its widest table, or cut that table off. */
import { textWidth } from "../figures";
import type { Table } from "../generated/score/score.js";

type Cells = Pick<Table, "header" | "rows">;

/** In pixels: what A4, the narrower paper, leaves between its margins. report.css says the same. */
export const WIDTH = 664;

/** The type sizes of cells and of stacked intervals, against that of `textWidth`. */
const CELL_SIZE = 11 / 12;
const INTERVAL_SIZE = 9.5 / 12;
const PADDING = 10;
const ROW_HEADING = 105;

/** Whether so many columns have intervals that each must go under its estimate. */
export function isCrowded(table: Cells): boolean {
  const withIntervals = table.header.filter((_, column) => table.rows.some((row) => row[column]?.interval));
  return withIntervals.length > 1 && table.header.length > 4;
}

function longestWord(text: string): number {
  return CELL_SIZE * Math.max(...text.split(" ").map(textWidth));
}

function narrowest(table: Cells, column: number): number {
  const cells = table.rows
    .flatMap((row) => row[column] ?? [])
    .map(({ text, numeric, interval, mark }) => {
      if (!numeric) return longestWord(text);
      return Math.max(
        CELL_SIZE * textWidth(mark ? `${text} [${mark}]` : text),
        INTERVAL_SIZE * textWidth(`(${interval ?? ""})`),
      );
    });
  // Headings are bold.
  return PADDING + Math.max(1.06 * longestWord(table.header[column] ?? ""), ...cells);
}

/** The table in as few parts as fit the paper. Each repeats what its rows are, and keeps the footnotes that it uses. */
export function fitted(table: Table): Table[] {
  // The columns of words on the left together say what a row is.
  const heads = Math.min(2, Math.max(1, table.rows[0]?.findIndex(({ numeric }) => numeric) ?? 1));
  const widths = table.header.map((_, column) => (column < heads ? 0 : narrowest(table, column)));
  const room = WIDTH - ROW_HEADING - (heads > 1 ? narrowest(table, 1) : 0);
  const total = widths.reduce((sum, width) => sum + width, 0);
  if (total <= room) return [table];
  const even = total / Math.ceil(total / room);
  const parts: number[][] = [];
  let used = Infinity;
  widths.forEach((width, column) => {
    if (column < heads) return;
    if (used >= even || used + width > room) {
      parts.push(heads > 1 ? [0, 1] : [0]);
      used = 0;
    }
    parts.at(-1)?.push(column);
    used += width;
  });
  return parts.map((columns, index) => {
    const pick = <T>(cells: T[]): T[] => cells.filter((_, column) => columns.includes(column));
    const rows = table.rows.map(pick);
    const notes = table.notes.filter(({ mark }) =>
      mark ? rows.flat().some((cell) => cell.mark === mark) : index === 0,
    );
    return { ...table, header: pick(table.header), rows, notes };
  });
}
