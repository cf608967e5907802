import type {
  Evaluation,
  EvaluationView,
  Metric,
  MetricInfo,
  TableTopic,
  TextTable,
} from "../generated/score/score.js";

/** All that a report is made from. The view must be the scorer's `report()`, which holds no file name. */
export interface Content extends EvaluationView {
  /** The evaluation's protocol as saved JSON. */
  protocol: string;
  metrics: ReadonlyMap<Metric, MetricInfo>;
}

export function titleOf({ protocol }: Evaluation): string {
  return protocol.report.title || "Evaluation of a chest X-ray classifier";
}

/** The tables on these topics, in the order of the topics. */
export function tablesOn({ presentation }: Content, ...topics: TableTopic[]): TextTable[] {
  return topics.flatMap((wanted) => presentation.tables.filter(({ topic }) => topic === wanted));
}

/** The model that a figure with room for only one shows: the first on the leaderboard that gives scores. */
export function leadingModel({ leaderboard, models }: Evaluation): number {
  return leaderboard?.standings.find(({ model }) => models[model]?.kind !== "decision")?.model ?? 0;
}

/** The first of the protocol's leading metrics that the leading model has a value for. */
export function leadingMetric({ evaluation, metrics }: Content): MetricInfo | undefined {
  const classes = evaluation.models[leadingModel(evaluation)]?.estimates.classes ?? [];
  const defined = evaluation.protocol.headlines.find(({ metric }) =>
    classes.some((estimates) => estimates[metric]?.value != null),
  );
  return metrics.get(defined?.metric ?? "auroc");
}

/** Names the leading model in a figure's title, if there are others. */
export function aboutLeader(evaluation: Evaluation): string | undefined {
  return evaluation.models.length > 1 ? evaluation.models[leadingModel(evaluation)]?.name : undefined;
}
