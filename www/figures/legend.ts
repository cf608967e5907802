import { colour, type Pen } from "./palette";
import { element, label, symbol, textWidth, wrapped } from "./svg";

/** One line of a legend. */
export interface LegendEntry {
  name: string;
  /** Follows the name, and is kept on one line. */
  detail?: string;
  pen: Pen;
  swatch: "line" | "symbol" | "line_and_symbol" | "block" | "tick";
}

const ROW = 18;
const SWATCH = 28;
const GAP = 16;

function swatch({ pen, swatch }: LegendEntry, x: number, y: number): SVGElement[] {
  const middle = x + SWATCH / 2;
  const stroke = { stroke: pen.colour, "stroke-width": 1.75, "stroke-dasharray": pen.dash };
  const line = element("line", { x1: x, x2: x + SWATCH, y1: y, y2: y, ...stroke });
  switch (swatch) {
    case "line":
      return [line];
    case "symbol":
      return [symbol(pen, middle, y)];
    case "line_and_symbol":
      return [line, symbol(pen, middle, y)];
    case "block":
      return [element("rect", { x: x + 8, y: y - 5, width: SWATCH - 8, height: 10, fill: pen.colour })];
    case "tick":
      return [element("line", { x1: middle, x2: middle, y1: y - 5, y2: y + 5, ...stroke })];
  }
}

/** Lays `entries` out in as many equal columns as fit in `width`, from `top` down. */
export function legend(entries: LegendEntry[], width: number, top: number): { node: SVGGElement; height: number } {
  const room = width - SWATCH - 8;
  const detailWidth = ({ detail }: LegendEntry): number => (detail ? textWidth(detail) + 8 : 0);
  const widest = Math.min(room, Math.max(0, ...entries.map((entry) => textWidth(entry.name) + detailWidth(entry))));
  const pitch = SWATCH + 6 + widest + GAP;
  const columns = Math.max(1, Math.floor((width + GAP) / pitch));
  const node = element("g", {});
  let row = 0;
  entries.forEach((entry, index) => {
    // A name too long for a line has the one column to itself, and goes on below.
    const lines = textWidth(entry.name) + detailWidth(entry) > room ? wrapped(entry.name, room) : [entry.name];
    if (entry.detail && textWidth(lines.at(-1) ?? "") + detailWidth(entry) > room) lines.push("");
    const x = 1 + (index % columns) * pitch;
    const y = (line: number): number => top + (row + line + 0.5) * ROW;
    const texts = lines.map((text, line) => label(x + SWATCH + 6, y(line), text));
    if (entry.detail) texts.at(-1)?.append(element("tspan", { dx: 4, fill: colour("muted") }, ` ${entry.detail}`));
    node.append(...swatch(entry, x, y(0)), ...texts);
    if ((index + 1) % columns === 0 || index + 1 === entries.length) row += lines.length;
  });
  return { node, height: row * ROW };
}
