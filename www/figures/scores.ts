import * as Plot from "@observablehq/plot";
import { formatCount, formatPercent, plural } from "../ui/format";
import type { Chart } from "./chart";
import { frame, type Axis } from "./frame";
import { percentTick, short } from "./numbers";
import { colour } from "./palette";
import { GUIDE, runsCaveat, thresholdOf, type Subject } from "./subject";
import { thresholdEntries, thresholdLine } from "./threshold-line";

/** The focused model's scores: positive cases above the axis, negative cases below it. */
export function scoresChart({ truth, focused }: Subject): Chart | null {
  const bins = focused.detail.histogram;
  const [first, last] = [bins[0], bins.at(-1)];
  if (!first || !last) return null;
  // Each side is scaled to its own total, or a rare finding would vanish beside the negatives.
  const side = (count: "positives" | "negatives", word: string, sign: number, fill: string) => {
    const total = bins.reduce((sum, bin) => sum + bin[count], 0);
    const bars = bins
      .filter((bin) => bin[count] > 0)
      .map((bin) => ({ ...bin, cases: bin[count], height: (sign * bin[count]) / total }));
    return { word, total, bars, fill };
  };
  const sides = [
    side("positives", "Positive", 1, colour("vermilion")),
    side("negatives", "Negative", -1, colour("blue")),
  ];
  const tallest = 1.04 * Math.max(0.01, ...sides.flatMap(({ bars }) => bars.map(({ height }) => Math.abs(height))));
  const probability = focused.model.kind !== "score";
  const threshold = thresholdOf(focused);
  const x: Axis = {
    title: probability ? ["Stated probability", "Probability"] : "Score",
    domain: [first.from, last.to],
    format: (value) => short(value),
  };
  const y: Axis = {
    title: ["Share of each group", "Share"],
    domain: [-tallest, tallest],
    format: (value) => percentTick(Math.abs(value)),
  };
  return {
    name: "scores",
    title: "Score distributions",
    caption: `Scores of positive cases (up) and negative cases (down). The less the two overlap, the better a threshold can part them.${runsCaveat([focused])}`,
    wide: false,
    draw(width) {
      const drawn = frame({
        description: `Scores of ${focused.model.name} for ${truth.name}: ${sides.map(({ word, total }) => plural(total, `${word.toLowerCase()} case`)).join(" and ")}.`,
        width,
        x,
        y,
        marks: [
          sides.map(({ bars, fill }) =>
            Plot.rect(bars, { x1: "from", x2: "to", y1: 0, y2: "height", fill, insetLeft: 0.25, insetRight: 0.25 }),
          ),
          Plot.ruleY([0], { stroke: colour("guide") }),
        ],
        legend: [
          ...sides.map(({ word, total, fill }) => ({
            name: word,
            detail: plural(total, "case"),
            pen: { ...GUIDE, colour: fill },
            swatch: "block" as const,
          })),
          ...thresholdEntries(threshold),
        ],
      });
      const hints = sides.flatMap(({ word, bars }) =>
        bars.map(({ from, to, cases, height }) => ({
          x: drawn.x((from + to) / 2),
          y: drawn.y(height),
          lines: () => [
            `${word} cases`,
            `Scores ${short(from)} to ${short(to)}`,
            `${formatCount(cases)} (${formatPercent(Math.abs(height))})`,
          ],
        })),
      );
      return { svg: drawn.svg, hints, move: thresholdLine(drawn, x, y, threshold) };
    },
  };
}
