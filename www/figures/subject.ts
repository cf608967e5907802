import type { ClassDetail, ClassSummary, Estimate, Evaluation, Metric, ModelResult } from "../generated/score/score.js";
import { colour, pen, type Pen } from "./palette";

/** The model and the class that a figure is about, as indices into the evaluation. */
export interface Focus {
  model: number;
  class: number;
}

/** One model's results for one class. */
export interface Series {
  model: ModelResult;
  detail: ClassDetail;
  estimates: Partial<Record<Metric, Estimate>>;
  pen: Pen;
}

/** One class under every model. */
export interface Subject {
  evaluation: Evaluation;
  truth: ClassSummary;
  /** In the evaluation's order. */
  all: Series[];
  focused: Series;
}

/** The pen of lines that are there for comparison: chance, perfect calibration, acting on everyone. */
export const GUIDE: Pen = { colour: colour("guide"), dash: "4 3", symbol: "circle" };

/** Gathers what the figures of one class need, or null if `focus` points at nothing. */
export function subjectOf(evaluation: Evaluation, focus: Focus): Subject | null {
  const all = evaluation.models.flatMap((model, index) => {
    const detail = model.classes[focus.class];
    return detail ? [{ model, detail, estimates: model.estimates.classes[focus.class] ?? {}, pen: pen(index) }] : [];
  });
  const truth = evaluation.cohort.classes[focus.class];
  const focused = all[focus.model];
  return truth && focused ? { evaluation, truth, all, focused } : null;
}

/** `series` in the order to draw them: the focused one last, on top. */
export function focusedLast(series: Series[], { focused }: Subject): Series[] {
  return series.toSorted((a, b) => Number(a === focused) - Number(b === focused));
}

/** The stroke of a series' curve. Among several, the focused one is heavier. */
export function strokeOf(
  series: Series,
  { focused }: Subject,
): { stroke: string; strokeDasharray: string; strokeWidth: number } {
  return { stroke: series.pen.colour, strokeDasharray: series.pen.dash, strokeWidth: series === focused ? 2 : 1.25 };
}

/** The threshold in force, unless decisions were made some other way. */
export function thresholdOf({ detail: { rule } }: Series): number | null {
  return rule.kind === "threshold" ? rule.value : null;
}

/** What a caption must add when a curve stands for several runs. */
export function runsCaveat(series: Series[]): string {
  return series.some(({ model }) => model.runs > 1)
    ? " Of a model with several runs, the first run is drawn; stated values are means over its runs."
    : "";
}
