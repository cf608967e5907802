import type { Axis, Frame } from "./frame";
import type { LivePoint } from "./chart";
import type { LegendEntry } from "./legend";
import { colour } from "./palette";
import { element } from "./svg";

const PEN = { colour: colour("ink"), dash: "2 2", symbol: "circle" } as const;

/** The legend's entry for the line, if there is a threshold. */
export function thresholdEntries(threshold: number | null): LegendEntry[] {
  return threshold === null ? [] : [{ name: "Threshold", pen: PEN, swatch: "tick" }];
}

/** Adds an upright line at `threshold`, and returns the function that moves it. */
export function thresholdLine(
  frame: Frame,
  x: Axis,
  y: Axis,
  threshold: number | null,
): (point: LivePoint | null) => void {
  const live = element("g", {
    class: "operating-point",
    stroke: PEN.colour,
    "stroke-dasharray": PEN.dash,
    "stroke-width": 1.25,
  });
  const place = (at: number | null): void => {
    if (at === null || at < x.domain[0] || at > x.domain[1]) live.replaceChildren();
    else
      live.replaceChildren(
        element("line", { x1: frame.x(at), x2: frame.x(at), y1: frame.y(y.domain[0]), y2: frame.y(y.domain[1]) }),
      );
  };
  place(threshold);
  frame.svg.append(live);
  return (point) => place(point?.threshold ?? threshold);
}
