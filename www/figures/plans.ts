/** The charts that the document asks for, which the page and the report both draw. */
import type { Evaluation, FigurePlan, Metric, MetricInfo } from "../generated/score/score.js";
import type { Chart } from "./chart";
import { classCharts } from "./class-charts";
import { flowChart } from "./flow";
import { classForest, modelForests, subgroupForest } from "./forests";
import { longTailChart } from "./long-tail";
import { rankCharts } from "./ranks";

export function chartsOf(plan: FigurePlan, evaluation: Evaluation, metrics: ReadonlyMap<Metric, MetricInfo>): Chart[] {
  const info = metrics.get("metric" in plan ? plan.metric : (evaluation.leaderboard?.metric ?? "auroc"));
  const present = (chart: Chart | null): Chart[] => (chart ? [chart] : []);
  if (!info) return [];
  switch (plan.kind) {
    case "flow":
      return [flowChart(evaluation)];
    case "models":
    case "differences":
      return modelForests(evaluation, info).filter(({ name }) => name === plan.kind);
    case "ranks":
      return rankCharts(evaluation);
    case "class_forest":
      return present(classForest(evaluation, plan.model, info));
    case "long_tail":
      return present(longTailChart(evaluation, plan.model));
    case "subgroups":
      return present(subgroupForest(evaluation, plan.column, plan, info));
    case "classes":
      return evaluation.cohort.classes.flatMap((_, index) => classCharts(evaluation, { ...plan, class: index }));
    case "key_curves": {
      const wanted = ["roc", evaluation.models.length === 1 ? "calibration" : "precision-recall"];
      return classCharts(evaluation, { ...plan, class: 0 }).filter(({ name }) => wanted.includes(name));
    }
  }
}
