import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Metric } from "../generated/score/score.js";
import { Disclosure } from "../ui";
import { Figures } from "./figures";
import { Heading, MetricSelect, plansOf, plottable, tablesOn, type SectionProps } from "./section";
import { Tables } from "./tables";

export function Classes(props: SectionProps): JSX.Element {
  const { evaluation, model } = props;
  const [wanted, setWanted] = useState<Metric>();
  const isInSummary = props.presentation.models[model]?.by_finding;
  const metric = wanted ?? plansOf(props, "figures").find((plan) => plan.kind === "class_forest")?.metric ?? "auroc";
  return (
    <>
      <Heading title="Class by class" about="Choose a class to see its 2 × 2 table and curves." />
      <Tables
        untitled
        tables={[...tablesOn(isInSummary ? "more_by_class" : "classes", props), ...tablesOn("groups", props)]}
      />
      <Disclosure summary="Counts for every class">
        <Tables untitled tables={tablesOn("counts", props)} />
      </Disclosure>
      {!isInSummary && (
        <Disclosure summary="More metrics for every class">
          <Tables untitled tables={tablesOn("more_by_class", props)} />
        </Disclosure>
      )}
      <div class="inline-fields">
        <MetricSelect label="Plot by class" value={metric} among={plottable(props)} onChange={setWanted} />
      </div>
      <Figures
        evaluation={evaluation}
        plans={[
          { kind: "class_forest", model, metric },
          { kind: "long_tail", model },
        ]}
      />
    </>
  );
}

const OVER_CLASSES =
  "A mean counts every class equally; a pooled value counts every pair of case and class. The results CSV has each class’s own.";

export function MoreMetrics(props: SectionProps): JSX.Element {
  return (
    <>
      <Heading title="More metrics" about={props.evaluation.cohort.classes.length > 1 ? OVER_CLASSES : ""} />
      <Tables untitled tables={tablesOn("other_metrics", props)} />
    </>
  );
}
