/** Fitting tables to the paper. A browser would shrink the whole report to fit its widest table, or cut that table off. */
import { textWidth } from "../figures";
import type { TextTable } from "../generated/score/score.js";

type Cells = Pick<TextTable, "header" | "rows">;

/** In pixels: what A4, the narrower paper, leaves between its margins. report.css says the same. */
export const WIDTH = 664;

/** The type sizes of cells and of stacked intervals, against that of `textWidth`. */
const CELL_SIZE = 11 / 12;
const INTERVAL_SIZE = 9.5 / 12;
const PADDING = 10;
const ROW_HEADING = 105;

/** Figures, and the few words that stand in for them. */
const NUMERIC = /^(?:[^\p{L}]|to|points|undefined|none|exploratory|n\/a|\[[a-z]+\])*$/u;

export function isNumeric({ rows }: Cells, column: number): boolean {
  return column > 0 && rows.every((row) => NUMERIC.test(row[column] ?? ""));
}

/** The pieces of a cell such as "95.5% (91.7 to 97.6%) [a]". */
export function partsOf(cell: string): Record<"estimate" | "interval" | "mark", string> {
  const [, estimate = "", interval = "", mark = ""] =
    /^(.*?)(?: (\([^()]* to [^()]*\)))?(?: \[([a-z]+)\])?$/s.exec(cell) ?? [];
  return { estimate, interval, mark };
}

/** Whether so many columns have intervals that each must go under its estimate. */
export function isCrowded(table: Cells): boolean {
  const withIntervals = table.header.filter((_, column) =>
    table.rows.some((row) => partsOf(row[column] ?? "").interval),
  );
  return withIntervals.length > 1 && table.header.length > 4;
}

function longestWord(text: string): number {
  return CELL_SIZE * Math.max(...text.split(" ").map(textWidth));
}

function narrowest(table: Cells, column: number): number {
  const numeric = isNumeric(table, column);
  const cells = table.rows.map((row) => {
    const cell = row[column] ?? "";
    if (!numeric) return longestWord(cell);
    const { estimate, interval, mark } = partsOf(cell);
    return Math.max(
      CELL_SIZE * textWidth(mark ? `${estimate} [${mark}]` : estimate),
      INTERVAL_SIZE * textWidth(interval),
    );
  });
  // Headings are bold.
  return PADDING + Math.max(1.06 * longestWord(table.header[column] ?? ""), ...cells);
}

/** The table in as few parts as fit the paper. Each repeats the first column, and keeps the footnotes that it uses. */
export function fitted(table: TextTable): TextTable[] {
  const widths = table.header.map((_, column) => (column === 0 ? 0 : narrowest(table, column)));
  const room = WIDTH - ROW_HEADING;
  const total = widths.reduce((sum, width) => sum + width, 0);
  if (total <= room) return [table];
  const even = total / Math.ceil(total / room);
  const parts: number[][] = [];
  let used = Infinity;
  widths.forEach((width, column) => {
    if (column === 0) return;
    if (used >= even || used + width > room) {
      parts.push([0]);
      used = 0;
    }
    parts.at(-1)?.push(column);
    used += width;
  });
  return parts.map((columns, index) => {
    const pick = (cells: string[]): string[] => columns.map((column) => cells[column] ?? "");
    const rows = table.rows.map(pick);
    const notes = table.notes.filter((note) => {
      const [mark] = /^\[[a-z]+\]/.exec(note) ?? [];
      return mark ? rows.flat().some((cell) => cell.endsWith(mark)) : index === 0;
    });
    return { ...table, header: pick(table.header), rows, notes };
  });
}
