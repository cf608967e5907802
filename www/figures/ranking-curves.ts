import * as Plot from "@observablehq/plot";
import type { Chart, Drawing, Hint, LivePoint } from "./chart";
import { frame, MINIATURE_BELOW, type Axis } from "./frame";
import type { LegendEntry } from "./legend";
import { metricNotation, PERCENT, percentTick, rateLine, thresholdLines } from "./numbers";
import { focusedLast, GUIDE, runsCaveat, strokeOf, thresholdOf, type Series, type Subject } from "./subject";
import { element, symbol } from "./svg";

/** The length to which crate/stats thins a curve. A shorter one has every corner. */
const THINNED_POINTS = 120;

/** A place on a curve, with the threshold that leads there. */
interface Place {
  x: number;
  y: number;
  threshold: number | null;
}

/** What tells the ROC curve from the precision-recall curve. */
interface CurveKind {
  name: string;
  title: string;
  caption: string;
  x: Axis["title"];
  y: Axis["title"];
  summary: { metric: "auroc" | "average_precision"; label: string };
  join(curve: Place[]): "linear" | "step-before";
  curve(series: Series): Place[];
  place(point: LivePoint): Place | null;
  rates(place: Place): string[];
  /** The heights at which a guessing model's line starts and ends. */
  chance: [number, number];
}

function operatingPoint(series: Series): LivePoint {
  const { sensitivity, specificity, ppv } = series.estimates;
  return {
    threshold: thresholdOf(series),
    sensitivity: sensitivity?.value ?? null,
    specificity: specificity?.value ?? null,
    ppv: ppv?.value ?? null,
  };
}

function draw(kind: CurveKind, subject: Subject, width: number): Drawing {
  const { evaluation, all, focused } = subject;
  const entries = all.flatMap((series): LegendEntry[] => {
    const { name } = series.model;
    const point = kind.place(operatingPoint(series));
    if (kind.curve(series).length === 0)
      return point ? [{ name, detail: "yes or no", pen: series.pen, swatch: "symbol" }] : [];
    const detail = `${kind.summary.label} ${metricNotation(evaluation, kind.summary.metric).interval(series.estimates[kind.summary.metric])}`;
    return [{ name, detail, pen: series.pen, swatch: point ? "line_and_symbol" : "line" }];
  });
  const { svg, x, y } = frame({
    description: `${kind.title} for ${subject.truth.name}. ${entries.map(({ name, detail }) => `${name}: ${detail}.`).join(" ")}`,
    width,
    x: { title: kind.x, domain: [0, 1], format: percentTick },
    y: { title: kind.y, domain: [0, 1], format: percentTick },
    marks: [
      Plot.line(
        kind.chance.map((height, end) => [end, height]),
        { stroke: GUIDE.colour, strokeDasharray: GUIDE.dash, strokeWidth: 1 },
      ),
      focusedLast(all, subject).map((series) => {
        const curve = kind.curve(series);
        return Plot.line(curve, { x: "x", y: "y", curve: kind.join(curve), ...strokeOf(series, subject) });
      }),
    ],
    legend: [...entries, { name: "Guessing", pen: GUIDE, swatch: "line" }],
  });

  const hint = (series: Series, place: Place, heading = series.model.name): Hint => ({
    x: x(place.x),
    y: y(place.y),
    lines: () => [heading, ...thresholdLines(place.threshold), ...kind.rates(place)],
  });
  const marker = (series: Series, place: Place | null): SVGElement[] =>
    place ? [symbol(series.pen, x(place.x), y(place.y), width < MINIATURE_BELOW ? 0.9 : 1.25)] : [];
  const live = element("g", { class: "operating-point" });
  const move = (point: LivePoint | null): void =>
    live.replaceChildren(...marker(focused, kind.place(point ?? operatingPoint(focused))));
  move(null);
  svg.append(
    ...all.flatMap((series) => (series === focused ? [] : marker(series, kind.place(operatingPoint(series))))),
    live,
  );

  const hints = all.flatMap((series) => {
    const point = kind.place(operatingPoint(series));
    const own = point ? [hint(series, point, `${series.model.name}, operating point`)] : [];
    return [...own, ...kind.curve(series).map((place) => hint(series, place))];
  });
  return { svg, hints, move };
}

function chart(kind: CurveKind, subject: Subject): Chart | null {
  const drawable = (series: Series): boolean =>
    kind.curve(series).length > 0 || kind.place(operatingPoint(series)) !== null;
  if (!subject.all.some(drawable)) return null;
  return {
    name: kind.name,
    title: kind.title,
    caption: kind.caption + runsCaveat(subject.all),
    wide: false,
    draw: (width) => draw(kind, subject, width),
  };
}

/** Sensitivity against false alarms, for every model. A yes/no file is a point. */
export function rocChart(subject: Subject): Chart | null {
  return chart(
    {
      name: "roc",
      title: "ROC curve",
      caption:
        "Every threshold's trade between finding positives and raising false alarms; nearer the top left is better. A symbol marks the decisions in force.",
      x: ["False alarms (1 − specificity)", "1 − specificity"],
      y: "Sensitivity",
      summary: { metric: "auroc", label: "AUROC" },
      join: () => "linear",
      curve: ({ detail }) =>
        detail.curves.roc.map(({ specificity, sensitivity, threshold }) => ({
          x: 1 - specificity,
          y: sensitivity,
          threshold,
        })),
      place: ({ specificity, sensitivity, threshold }) =>
        specificity === null || sensitivity === null ? null : { x: 1 - specificity, y: sensitivity, threshold },
      rates: ({ x, y }) => [rateLine("Sensitivity", y), rateLine("Specificity", 1 - x)],
      chance: [0, 1],
    },
    subject,
  );
}

/** PPV against sensitivity, for every model. */
export function precisionRecallChart(subject: Subject): Chart | null {
  const prevalence = subject.focused.estimates.prevalence?.value;
  if (prevalence == null) return null;
  return chart(
    {
      name: "precision-recall",
      title: "Precision-recall curve",
      caption: `How often a positive call is right as more positives are found; higher is better. Guessing scores the prevalence, here ${PERCENT.value(prevalence)}.`,
      x: ["Sensitivity (recall)", "Sensitivity"],
      y: ["PPV (precision)", "PPV"],
      summary: { metric: "average_precision", label: "AP" },
      // Thinning keeps the points that straight lines should join; steps between those would lie too low.
      join: (curve) => (curve.length < THINNED_POINTS ? "step-before" : "linear"),
      curve: ({ detail }) =>
        detail.curves.precision_recall.map(({ recall, precision, threshold }) => ({
          x: recall,
          y: precision,
          threshold,
        })),
      place: ({ sensitivity, ppv, threshold }) =>
        sensitivity === null || ppv === null ? null : { x: sensitivity, y: ppv, threshold },
      rates: ({ x, y }) => [rateLine("Sensitivity", x), rateLine("PPV", y)],
      chance: [prevalence, prevalence],
    },
    subject,
  );
}
