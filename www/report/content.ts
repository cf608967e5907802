import type { Evaluation, EvaluationView, Metric, MetricInfo, TableTopic, TextTable } from "../generated/score/score.js";

/** All that a report is made from. The view must be the scorer's `report()`, which holds no file name. */
export interface Content extends EvaluationView {
  /** The evaluation's protocol as saved JSON. */
  protocol: string;
  metrics: ReadonlyMap<Metric, MetricInfo>;
}

export function titleOf({ protocol }: Evaluation): string {
  return protocol.report.title || "Evaluation of a chest X-ray classifier";
}

/** The tables on any of these topics, in the order they were written. */
export function tablesOn({ presentation }: Content, ...topics: TableTopic[]): TextTable[] {
  return presentation.tables.filter(({ topic }) => topics.includes(topic));
}

/** The model that a figure with room for only one shows: the first on the leaderboard that gives scores. */
export function leadingModel({ leaderboard, models }: Evaluation): number {
  return leaderboard?.standings.find(({ model }) => models[model]?.kind !== "decision")?.model ?? 0;
}
