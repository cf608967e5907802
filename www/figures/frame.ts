import * as Plot from "@observablehq/plot";
import { legend, type LegendEntry } from "./legend";
import { colour } from "./palette";
import { canvas, element, FONT_SIZE, label } from "./svg";

/** One axis of a plot. */
export interface Axis {
  /** The title, and a shorter one for a miniature. */
  title: string | readonly [full: string, short: string];
  domain: readonly [number, number];
  format(value: number): string;
  type?: "log";
  /** By default, as many round values as there is room for. */
  ticks?: number[];
}

/** What a plot consists of. Without `y`, the vertical scale is in pixels and has no axis. */
export interface PlotPlan {
  description: string;
  width: number;
  /** Of the area inside the axes. By default it is square. */
  height?: number;
  margins?: { left?: number; right?: number; top?: number };
  x: Axis;
  y?: Axis;
  marks: Plot.Markish[];
  legend: LegendEntry[];
}

/** A drawn plot, and its scales for placing hints and markers. */
export interface Frame {
  svg: SVGSVGElement;
  x(value: number): number;
  y(value: number): number;
}

/** Narrower than this, a plot is a miniature: small type, few ticks, and no legend of its own. */
export const MINIATURE_BELOW = 200;

const FULL = { left: 54, right: 18, top: 10, bottom: 42, font: FONT_SIZE, tickSpacing: 60 };
const MINIATURE = { left: 31, right: 13, top: 20, bottom: 30, font: 9.5, tickSpacing: 30 };

/** Draws a plot with its legend under it, in one SVG. */
export function frame(plan: PlotPlan): Frame {
  const { width, x, y } = plan;
  const miniature = width < MINIATURE_BELOW;
  const { left, right, top, bottom, font, tickSpacing } = { ...(miniature ? MINIATURE : FULL), ...plan.margins };
  const innerWidth = width - left - right;
  const innerHeight = plan.height ?? innerWidth;
  const height = top + innerHeight + bottom;
  const ticks = (axis: Axis, length: number) =>
    axis.ticks ?? Math.max(2, Math.min(6, Math.round(length / tickSpacing)));
  const grid = { stroke: colour("grid"), strokeOpacity: 1 };
  const tickLabels = {
    tickSize: 0,
    tickPadding: miniature ? 4 : 6,
    label: null,
    fill: colour("muted"),
    fontVariant: "normal",
  };

  const plot = Plot.plot({
    width,
    height,
    marginLeft: left,
    marginRight: right,
    marginTop: top,
    marginBottom: bottom,
    x: { type: x.type ?? "linear", domain: x.domain },
    y: { type: "linear", domain: y?.domain ?? [top + innerHeight, top], axis: null },
    r: { type: "identity" },
    marks: [
      Plot.gridX({ ...grid, ticks: ticks(x, innerWidth) }),
      Plot.axisX({ ...tickLabels, ticks: ticks(x, innerWidth), tickFormat: x.format }),
      y && Plot.gridY({ ...grid, ticks: ticks(y, innerHeight) }),
      y && Plot.axisY({ ...tickLabels, ticks: ticks(y, innerHeight), tickFormat: y.format }),
      Plot.frame({ anchor: "bottom", stroke: colour("guide") }),
      y && Plot.frame({ anchor: "left", stroke: colour("guide") }),
      ...plan.marks,
    ],
  });
  // Plot labels its groups without giving them roles, which screen readers cannot use.
  for (const group of plot.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");

  const title = ({ title }: Axis): string => (typeof title === "string" ? title : title[miniature ? 1 : 0]);
  const body = element(
    "g",
    { "font-size": font, "text-anchor": "middle" },
    ...plot.querySelectorAll(":scope > :not(style)"),
  );
  body.append(label(left + innerWidth / 2, height - font + 2, title(x)));
  if (y && miniature) body.append(label(0, 5, `↑ ${title(y)}`, { "text-anchor": "start" }));
  else if (y)
    body.append(
      label(0, 0, title(y), { transform: `translate(${font / 2 + 1},${top + innerHeight / 2}) rotate(-90)` }),
    );

  const key = legend(miniature ? [] : plan.legend, width, height + 4);
  const scale = (name: "x" | "y") => {
    const found = plot.scale(name);
    return (value: number): number => Math.round(100 * Number(found?.apply(value))) / 100;
  };
  return {
    svg: canvas(width, height + (key.height && key.height + 6), plan.description, body, key.node),
    x: scale("x"),
    y: scale("y"),
  };
}
