import type { Evaluation, Metric, MetricInfo, Scope } from "../generated/score/score.js";
import { formatCount } from "../ui/format";
import type { Chart } from "./chart";
import { drawForest, OTHERS, type Forest, type ForestRow } from "./forest";
import { differenceNotation, intervalName, metricNotation, short } from "./numbers";
import { pen } from "./palette";

type ByMetric<T> = Partial<Record<Metric, T>>;
interface ByScope<T> {
  classes: ByMetric<T>[];
  mean: ByMetric<T>;
  pooled: ByMetric<T>;
  groups: ByMetric<T>[];
}

function at<T>(values: ByScope<T> | undefined, scope: Scope, metric: Metric): T | undefined {
  switch (scope.kind) {
    case "class":
      return values?.classes[scope.index]?.[metric];
    case "group":
      return values?.groups[scope.index]?.[metric];
    case "macro":
      return values?.mean[metric];
    case "micro":
      return values?.pooled[metric];
  }
}

/** Such as " (mean over classes)". Nothing where there is only one class. */
function scopeRemark({ cohort, groups }: Evaluation, scope: Scope): string {
  if (cohort.classes.length === 1) return "";
  switch (scope.kind) {
    case "class":
      return ` (${cohort.classes[scope.index]?.name})`;
    case "group":
      return ` (mean over ${groups[scope.index]?.name} classes)`;
    case "macro":
      return " (mean over classes)";
    case "micro":
      return " (all classes pooled)";
  }
}

function forestChart(name: string, title: string, caption: string, forest: Omit<Forest, "description">): Chart | null {
  if (forest.rows.every(({ estimate }) => estimate?.value == null)) return null;
  return {
    name,
    title,
    caption,
    wide: true,
    draw: (width) => drawForest({ ...forest, description: `${title}.` }, width),
  };
}

/** One metric for each class and group of classes, with the other models as ticks. */
export function classForest(evaluation: Evaluation, model: number, info: MetricInfo): Chart | null {
  const { cohort, groups, models } = evaluation;
  const result = models[model];
  if (!result || cohort.classes.length < 2) return null;
  const row = (name: string, scope: Scope): ForestRow => ({
    name,
    estimate: at(result.estimates, scope, info.metric),
    pen: pen(model),
    summary: scope.kind !== "class",
    others: models.flatMap((other) => {
      const value = at(other.estimates, scope, info.metric)?.value;
      return other === result || value == null ? [] : [{ name: other.name, value }];
    }),
  });
  const classes = cohort.classes
    .map(({ name, positives }, index) => ({
      ...row(name, { kind: "class", index }),
      count: formatCount(positives),
      positives,
    }))
    .sort((a, b) => b.positives - a.positives);
  const summaries = [
    ...groups.map(({ name }, index) => row(`Mean, ${name}`, { kind: "group", index })),
    row("Mean, all classes", { kind: "macro" }),
  ];
  return forestChart(
    "classes",
    `${info.label} by class`,
    `Each class with its ${intervalName(evaluation)}, the commonest first.`,
    {
      headings: { name: "Class", count: "Positives", estimate: info.label },
      axis: info.label,
      notation: metricNotation(evaluation, info.metric),
      rows: [...classes, ...summaries.filter(({ estimate }) => estimate)],
      legend:
        models.length > 1
          ? [
              { name: result.name, pen: pen(model), swatch: "symbol" },
              { name: "Other models", pen: OTHERS, swatch: "tick" },
            ]
          : [],
    },
  );
}

/** One metric in each subgroup of one column, for one class or, with null, the mean over classes. */
export function subgroupForest(
  evaluation: Evaluation,
  column: number,
  focus: { model: number; class: number | null },
  info: MetricInfo,
): Chart | null {
  const breakdown = evaluation.subgroups[column];
  if (!breakdown) return null;
  const index = focus.class ?? (evaluation.cohort.classes.length === 1 ? 0 : null);
  const scope: Scope = index === null ? { kind: "macro" } : { kind: "class", index };
  const notation = metricNotation(evaluation, info.metric);
  const fromRest = differenceNotation(evaluation, info.metric);
  const overall = at(evaluation.models[focus.model]?.estimates, scope, info.metric)?.value;
  const rows = breakdown.levels.map(({ value, models }): ForestRow => {
    const estimate = at(models[focus.model]?.estimates, scope, info.metric);
    const difference = at(models[focus.model]?.from_rest, scope, info.metric);
    return {
      name: value,
      count: formatCount(estimate?.n ?? 0),
      estimate,
      pen: pen(focus.model),
      remarks: difference?.value == null ? [] : [`Against the rest: ${fromRest.interval(difference)}`],
    };
  });
  const caption = `Each subgroup with its ${intervalName(evaluation)}${scopeRemark(evaluation, scope)}. Among many subgroups, some differ by chance alone.`;
  return forestChart("subgroups", `${info.label} by ${breakdown.column}`, caption, {
    headings: { name: breakdown.column, count: "n", estimate: info.label },
    axis: info.label,
    notation,
    rows,
    reference: overall == null ? undefined : { name: "All cases", value: overall },
  });
}

/** The leaderboard's metric for each model, and each model's paired difference from the reference. */
export function modelForests(evaluation: Evaluation, info: MetricInfo): Chart[] {
  const { leaderboard, models } = evaluation;
  if (!leaderboard) return [];
  const { scope, standings, comparisons } = leaderboard;
  const notation = metricNotation(evaluation, info.metric);
  const difference = differenceNotation(evaluation, info.metric);
  const interval = intervalName(evaluation);
  const reference = models[leaderboard.reference]?.name ?? "";
  const named = (model: number) => ({ name: models[model]?.name ?? "", pen: pen(model) });
  // A difference without an interval would look surer than one with.
  const paired = standings.flatMap(({ model }) =>
    comparisons.filter(
      (pair) => pair.primary && pair.model === model && pair.metric === info.metric && pair.difference.lower !== null,
    ),
  );
  return [
    forestChart(
      "models",
      `${info.label} by model`,
      `Each model with its ${interval}${scopeRemark(evaluation, scope)}. Models whose intervals overlap may still differ: only a paired difference tells.`,
      {
        headings: { name: "Model", estimate: info.label },
        axis: info.label,
        notation,
        rows: standings.map(({ model }) => ({
          ...named(model),
          estimate: at(models[model]?.estimates, scope, info.metric),
        })),
      },
    ),
    forestChart(
      "differences",
      `Difference from ${reference}`,
      `Paired differences on the same cases, each with its ${interval}. One that crosses zero shows no difference detected, which is not equivalence.`,
      {
        headings: { name: "Model", estimate: "Difference" },
        axis: `Difference in ${info.label}${difference.unit}`,
        notation: difference,
        rows: paired.map((pair) => ({
          ...named(pair.model),
          estimate: pair.difference,
          remarks: pair.p_holm === null ? [] : [`Holm's p ${short(pair.p_holm, 2)}`],
        })),
        reference: { name: "No difference", value: 0 },
      },
    ),
  ].filter((chart) => chart !== null);
}
