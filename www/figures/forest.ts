import * as Plot from "@observablehq/plot";
import type { Drawing } from "./chart";
import { frame } from "./frame";
import type { LegendEntry } from "./legend";
import type { Interval, Notation } from "./numbers";
import { colour, type Pen } from "./palette";
import { GUIDE } from "./subject";
import { label, shortened, symbol, textWidth } from "./svg";

/** One line of a forest plot. */
export interface ForestRow {
  name: string;
  /** A count, in its own column. */
  count?: string;
  estimate: Interval | undefined;
  pen: Pen;
  /** Sums up the rows above it, and is set in bold. */
  summary?: boolean;
  /** Other models' values, drawn as ticks. */
  others?: { name: string; value: number }[];
  /** Further lines for the hint. */
  remarks?: string[];
}

/** A forest plot: names, estimates with intervals, and the same in figures. */
export interface Forest {
  description: string;
  headings: { name: string; count?: string; estimate: string };
  axis: string;
  notation: Notation;
  rows: ForestRow[];
  /** An upright line to compare with. */
  reference?: { name: string; value: number } | undefined;
  legend?: LegendEntry[];
}

const ROW = 20;
const TOP = 24;
const GAP = 16;

/** The pen of the ticks for other models. */
export const OTHERS: Pen = { ...GUIDE, dash: "none" };

function domainOf({ rows, reference }: Forest): [number, number] {
  const values = rows
    .flatMap(({ estimate, others = [] }) => [
      estimate?.value,
      estimate?.lower,
      estimate?.upper,
      ...others.map(({ value }) => value),
    ])
    .concat(reference?.value)
    .filter((value) => value != null);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const pad = Math.max((high - low) / 20, 0.005);
  // The axis never suggests values that a proportion cannot take.
  return [low >= 0 ? Math.max(0, low - pad) : low - pad, high <= 1 ? Math.min(1, high + pad) : high + pad];
}

/** Draws a forest plot, of which at least one row must have a value. */
export function drawForest(forest: Forest, width: number): Drawing {
  const { headings, notation, reference } = forest;
  const rows = forest.rows.map((row, index) => ({
    ...row,
    y: TOP + (index + 0.5) * ROW,
    figures: notation.interval(row.estimate),
  }));
  const widest = (texts: (string | undefined)[]): number =>
    Math.ceil(1.06 * Math.max(...texts.map((text) => textWidth(text ?? ""))));
  const nameWidth = Math.min(Math.round(width * 0.3), widest([headings.name, ...rows.map(({ name }) => name)]));
  const countWidth = headings.count ? GAP + widest([headings.count, ...rows.map(({ count }) => count)]) : 0;
  const right = GAP + 4 + widest([headings.estimate, ...rows.map(({ figures }) => figures)]);
  const domain = domainOf(forest);
  const { svg, x } = frame({
    description: `${forest.description} ${rows.map(({ name, figures }) => `${name}: ${figures}.`).join(" ")}`,
    width,
    height: rows.length * ROW + 4,
    margins: { left: nameWidth + countWidth + GAP + 4, right, top: TOP },
    x: { title: forest.axis, domain, format: notation.tick },
    marks: [
      reference &&
        Plot.ruleX([reference.value], { stroke: GUIDE.colour, strokeDasharray: GUIDE.dash, strokeWidth: 1.25 }),
      Plot.ruleX(
        rows.flatMap(({ others = [], y }) => others.map(({ value }) => ({ value, y }))),
        { x: "value", y1: ({ y }) => y - 5, y2: ({ y }) => y + 5, stroke: OTHERS.colour },
      ),
      Plot.ruleY(rows, {
        y: "y",
        x1: ({ estimate }) => estimate?.lower,
        x2: ({ estimate }) => estimate?.upper,
        stroke: { value: ({ pen }) => pen.colour, scale: null },
        strokeWidth: 1.75,
      }),
    ],
    legend: [
      ...(forest.legend ?? []),
      ...(reference ? [{ name: reference.name, pen: GUIDE, swatch: "line" as const }] : []),
    ],
  });

  const columns = (y: number, [name, count, figures]: (string | undefined)[], style: Record<string, string>): void => {
    svg.append(
      label(0, y, shortened(name ?? "", nameWidth), style),
      label(width - right + GAP + 4, y, figures ?? "", style),
    );
    if (count) svg.append(label(nameWidth + countWidth, y, count, { ...style, "text-anchor": "end" }));
  };
  columns(TOP / 2 - 2, [headings.name, headings.count, headings.estimate], { fill: colour("muted") });
  for (const { name, count, figures, estimate, pen, summary, y } of rows) {
    columns(y, [name, count, figures], summary ? { "font-weight": "bold" } : {});
    if (estimate?.value != null)
      svg.append(symbol(summary ? { ...pen, symbol: "diamond" } : pen, x(estimate.value), y, summary ? 1.2 : 1));
  }

  const hints = rows.flatMap(({ name, figures, estimate, remarks = [], others = [], y }) => [
    {
      x: x(estimate?.value ?? domain[0]),
      y,
      lines: () => [name, figures, ...remarks, ...(estimate?.note ? [estimate.note] : [])],
    },
    ...others.map((other) => ({
      x: x(other.value),
      y,
      lines: () => [name, `${other.name} ${notation.value(other.value)}`],
    })),
  ]);
  return { svg, hints };
}
