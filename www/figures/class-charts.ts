import type { Evaluation } from "../generated/score/score.js";
import { calibrationChart } from "./calibration";
import type { Chart } from "./chart";
import { decisionChart } from "./decision";
import { precisionRecallChart, rocChart } from "./ranking-curves";
import { scoresChart } from "./scores";
import { subjectOf, type Focus } from "./subject";

/** ROC, precision-recall, calibration, scores and decision curve for one class: those that its data support. */
export function classCharts(evaluation: Evaluation, focus: Focus): Chart[] {
  const subject = subjectOf(evaluation, focus);
  if (!subject) return [];
  const className = evaluation.cohort.classes.length > 1 ? subject.truth.name : undefined;
  return [rocChart, precisionRecallChart, calibrationChart, scoresChart, decisionChart]
    .flatMap((chart) => chart(subject) ?? [])
    .map((chart) => ({ ...chart, className }));
}
