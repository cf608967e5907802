import * as Plot from "@observablehq/plot";
import type { Chart } from "./chart";
import { frame, type Axis } from "./frame";
import { short } from "./numbers";
import { focusedLast, GUIDE, runsCaveat, strokeOf, thresholdOf, type Subject } from "./subject";
import { thresholdEntries, thresholdLine } from "./threshold-line";

type Point = [x: number, y: number];

const NOBODY = { ...GUIDE, dash: "none" };

/** Cuts a line where it passes below `floor`. Plot's own clipping numbers its ids, so no two drawings would be equal. */
function above(floor: number, line: Point[]): Point[] {
  return line.flatMap(([x, y], index): Point[] => {
    const [fromX, fromY] = line[index - 1] ?? [x, y];
    const crossing: Point[] =
      fromY < floor === y < floor ? [] : [[fromX + ((x - fromX) * (floor - fromY)) / (y - fromY), floor]];
    return [...crossing, [x, y < floor ? NaN : y]];
  });
}

/** Net benefit by threshold, for every model that gives probabilities. */
export function decisionChart(subject: Subject): Chart | null {
  const shown = subject.all.filter(({ detail }) => detail.curves.decision.length > 0);
  const points = shown.flatMap(({ detail }) => detail.curves.decision);
  const top = 1.08 * Math.max(0, ...points.map((point) => Math.max(point.model, point.treat_all)));
  if (!shown[0] || top === 0) return null;
  const everyone = shown[0].detail.curves.decision;
  const threshold = shown.includes(subject.focused) ? thresholdOf(subject.focused) : null;
  // For a rare finding, all benefit lies at low thresholds.
  const reach = Math.max(
    0.2,
    threshold ?? 0,
    ...points.filter((point) => point.model > top / 100).map((point) => point.threshold),
  );
  const x: Axis = {
    title: ["Threshold probability", "Threshold"],
    domain: [0, Math.min(1, Math.ceil(5 * reach + 0.01) / 5)],
    format: (value) => short(value),
  };
  const perThousand = top < 0.03;
  const y: Axis = {
    title: perThousand ? ["Net benefit per 1,000 cases", "Net benefit per 1,000"] : "Net benefit",
    domain: [-top / 6, top],
    format: (value) => short(perThousand ? 1000 * value : value),
  };
  const line = (curve: typeof everyone, height: "model" | "treat_all"): Point[] =>
    above(
      y.domain[0],
      curve.filter((point) => point.threshold <= x.domain[1]).map((point) => [point.threshold, point[height]]),
    );
  return {
    name: "decision",
    title: "Decision curve",
    caption: `Acting on the model is worthwhile at those thresholds where its line lies above both acting on everyone and acting on nobody.${runsCaveat(shown)}`,
    wide: false,
    draw(width) {
      const drawn = frame({
        description: `Net benefit for ${subject.truth.name} by threshold, of ${shown.map(({ model }) => model.name).join(", ")}, of acting on everyone and of acting on nobody.`,
        width,
        x,
        y,
        marks: [
          Plot.ruleY([0], { stroke: NOBODY.colour, strokeWidth: 1.25 }),
          Plot.line(line(everyone, "treat_all"), {
            stroke: GUIDE.colour,
            strokeDasharray: GUIDE.dash,
            strokeWidth: 1.25,
          }),
          focusedLast(shown, subject).map((series) =>
            Plot.line(line(series.detail.curves.decision, "model"), strokeOf(series, subject)),
          ),
        ],
        legend: [
          ...shown.map(({ model, pen }) => ({ name: model.name, pen, swatch: "line" as const })),
          { name: "Act on everyone", pen: GUIDE, swatch: "line" },
          { name: "Act on nobody", pen: NOBODY, swatch: "line" },
          ...thresholdEntries(threshold),
        ],
      });
      const hints = shown.flatMap(({ model, detail }) =>
        detail.curves.decision
          .filter((point) => point.threshold <= x.domain[1])
          .map((point) => ({
            x: drawn.x(point.threshold),
            y: drawn.y(Math.max(y.domain[0], point.model)),
            lines: () => [
              model.name,
              `Threshold ${short(point.threshold)}`,
              `Net benefit ${short(point.model)}`,
              `Acting on everyone ${short(point.treat_all)}`,
            ],
          })),
      );
      return { svg: drawn.svg, hints, move: thresholdLine(drawn, x, y, threshold) };
    },
  };
}
