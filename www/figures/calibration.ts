import * as Plot from "@observablehq/plot";
import { formatCount, plural } from "../ui/format";
import type { Chart } from "./chart";
import { frame, MINIATURE_BELOW } from "./frame";
import { metricNotation, intervalName, PERCENT, percentTick, rateLine } from "./numbers";
import { colour } from "./palette";
import { GUIDE, runsCaveat, type Subject } from "./subject";

/** How often the finding was there against how often the focused model said it would be. */
export function calibrationChart({ evaluation, truth, focused }: Subject): Chart | null {
  const bins = focused.detail.curves.reliability;
  if (bins.length === 0) return null;
  const ece = `ECE ${metricNotation(evaluation, "ece").interval(focused.estimates.ece)}`;
  const fullest = Math.max(...bins.map(({ cases }) => cases));
  return {
    name: "calibration",
    title: "Calibration",
    caption:
      `Cases grouped by stated probability, each group with its ${intervalName(evaluation)}; larger dots hold more cases. ` +
      `Below the diagonal, the model overstates the risk.${runsCaveat([focused])}`,
    wide: false,
    draw(width) {
      const scale = width < MINIATURE_BELOW ? 0.6 : 1;
      const stroke = focused.pen.colour;
      const { svg, x, y } = frame({
        description: `Calibration of ${focused.model.name} for ${truth.name}, in ${plural(bins.length, "group")} of cases. ${ece}.`,
        width,
        x: { title: ["Stated probability", "Stated"], domain: [0, 1], format: percentTick },
        y: { title: ["Observed share of positives", "Observed"], domain: [0, 1], format: percentTick },
        marks: [
          Plot.line(
            [
              [0, 0],
              [1, 1],
            ],
            { stroke: GUIDE.colour, strokeDasharray: GUIDE.dash, strokeWidth: 1 },
          ),
          Plot.ruleX(bins, {
            x: "predicted",
            y1: "lower",
            y2: "upper",
            stroke,
            strokeOpacity: 0.55,
            strokeWidth: 1.25,
          }),
          Plot.dot(bins, {
            x: "predicted",
            y: "observed",
            r: ({ cases }) => scale * (2.75 + 4.5 * Math.sqrt(cases / fullest)),
            fill: stroke,
            stroke: colour("paper"),
            strokeWidth: scale,
          }),
        ],
        legend: [
          { name: focused.model.name, detail: ece, pen: { ...focused.pen, symbol: "circle" }, swatch: "symbol" },
          { name: "Perfect calibration", pen: GUIDE, swatch: "line" },
        ],
      });
      const hints = bins.map((bin) => ({
        x: x(bin.predicted),
        y: y(bin.observed),
        lines: () => [
          `${formatCount(bin.positives)} of ${plural(bin.cases, "case")} positive`,
          rateLine("Stated", bin.predicted),
          `Observed ${PERCENT.interval({ ...bin, value: bin.observed, note: null })}`,
        ],
      }));
      return { svg, hints };
    },
  };
}
