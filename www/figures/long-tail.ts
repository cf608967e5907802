import * as Plot from "@observablehq/plot";
import type { Evaluation } from "../generated/score/score.js";
import { plural } from "../ui/format";
import type { Chart } from "./chart";
import { frame } from "./frame";
import { metricNotation, intervalName, percentTick, rateLine } from "./numbers";
import { pen } from "./palette";
import { GUIDE } from "./subject";
import { label, shortened, symbol, textWidth } from "./svg";

const BANDS = ["head", "medium", "tail"];
const NAME_SIZE = 11;

interface Box {
  left: number;
  right: number;
  y: number;
}

/** Names each dot at the first free place around it. A dot in a crowd goes unnamed, and keeps its hint. */
function names(dots: { name: string; x: number; y: number }[], left: number, right: number): SVGTextElement[] {
  const taken: Box[] = dots.map(({ x, y }) => ({ left: x - 4, right: x + 4, y }));
  const free = (box: Box): boolean =>
    box.left > left &&
    box.right < right &&
    taken.every((other) => other.right < box.left || other.left > box.right || Math.abs(other.y - box.y) >= NAME_SIZE);
  return dots.flatMap(({ name, x, y }) => {
    const text = shortened(name, 150);
    const width = (textWidth(text) * NAME_SIZE) / 12;
    const box = [0, -8, 8]
      .flatMap((lift) =>
        [x + 7, x - 7 - width].map((start) => ({ left: start, right: start + width, y: y + lift, after: start > x })),
      )
      .find(free);
    if (!box) return [];
    taken.push(box);
    return [
      label(box.after ? box.left : box.right, box.y, text, {
        "font-size": NAME_SIZE,
        "text-anchor": box.after ? "start" : "end",
      }),
    ];
  });
}

/** Average precision against prevalence, a dot for each class. */
export function longTailChart(evaluation: Evaluation, model: number): Chart | null {
  const result = evaluation.models[model];
  const bands = BANDS.flatMap((name, index) =>
    evaluation.groups
      .filter((group) => group.name === name && group.classes.length > 0)
      .map((group) => ({ ...group, pen: pen(index) })),
  );
  const dots = evaluation.cohort.classes.flatMap(({ name, positives }, index) => {
    const { prevalence, average_precision: precision } = result?.estimates.classes[index] ?? {};
    if (!prevalence?.value || precision?.value == null) return [];
    const band = bands.find(({ classes }) => classes.includes(index));
    return [
      {
        name,
        positives,
        prevalence: prevalence.value,
        precision,
        height: precision.value,
        pen: band?.pen ?? pen(model),
      },
    ];
  });
  if (!result || dots.length < 3) return null;
  dots.sort((a, b) => a.prevalence - b.prevalence);
  const absent = evaluation.cohort.classes.length - dots.length;
  const notation = metricNotation(evaluation, "average_precision");
  const low = Math.min(...dots.map((dot) => dot.prevalence)) / 1.5;
  const high = Math.min(1, 1.8 * Math.max(...dots.map((dot) => dot.prevalence)));
  const top = Math.min(1, 0.05 + Math.max(high, ...dots.map(({ precision, height }) => precision.upper ?? height)));
  const chance = Array.from({ length: 41 }, (_, step) => low * (high / low) ** (step / 40)).map((prevalence) => [
    prevalence,
    prevalence,
  ]);
  const multiples = high / low > 300 ? [1] : [1, 2, 5];
  const ticks = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1]
    .flatMap((power) => multiples.map((multiple) => multiple * power))
    .filter((tick) => tick >= low && tick <= high);
  return {
    name: "long-tail",
    title: "Average precision against prevalence",
    caption:
      `Each class with its ${intervalName(evaluation)}. Rare classes score lower even when ranked equally well, so judge each by its height above the guessing line.` +
      (dots.length > 10 ? " Dots in a crowd go unnamed." : "") +
      (absent > 0 ? ` Not shown: ${plural(absent, "class", "classes")} without positives or without a value.` : ""),
    wide: true,
    draw(width) {
      const { svg, x, y } = frame({
        description: `Average precision of ${result.name} against prevalence, for ${plural(dots.length, "class", "classes")}.`,
        width,
        height: dots.length > 20 ? 420 : 300,
        x: {
          title: "Prevalence among these cases (logarithmic)",
          type: "log",
          domain: [low, high],
          format: percentTick,
          ticks: ticks.length > 1 ? ticks : [low, high],
        },
        y: { title: "Average precision", domain: [0, top], format: notation.tick },
        marks: [
          Plot.line(chance, { stroke: GUIDE.colour, strokeDasharray: GUIDE.dash, strokeWidth: 1.25 }),
          Plot.ruleX(dots, {
            x: "prevalence",
            y1: (dot) => dot.precision.lower,
            y2: (dot) => dot.precision.upper,
            stroke: { value: (dot) => dot.pen.colour, scale: null },
            strokeOpacity: 0.45,
          }),
        ],
        legend: [
          ...(bands.length > 0
            ? bands.map((band) => ({ name: `${band.name} classes`, pen: band.pen }))
            : [{ name: result.name, pen: pen(model) }]
          ).map((entry) => ({ ...entry, swatch: "symbol" as const })),
          { name: "Guessing", pen: GUIDE, swatch: "line" },
        ],
      });
      const placed = dots.map((dot) => ({ ...dot, x: x(dot.prevalence), y: y(dot.height) }));
      svg.append(...placed.map((dot) => symbol(dot.pen, dot.x, dot.y)), ...names(placed, x(low), width));
      const hints = placed.map((dot) => ({
        x: dot.x,
        y: dot.y,
        lines: () => [
          dot.name,
          `AP ${notation.interval(dot.precision)}`,
          rateLine("Prevalence", dot.prevalence),
          plural(dot.positives, "positive case"),
        ],
      }));
      return { svg, hints };
    },
  };
}
