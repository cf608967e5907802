import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { classForest, longTailChart } from "../figures";
import type { Metric } from "../generated/score/score.js";
import { Disclosure } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Figures, goTo, Heading, MetricSelect, Tables, tablesOn, usePlottable, type SectionProps } from "./section";

export function Classes(props: SectionProps): JSX.Element {
  const { wantedClass } = useWorkspace();
  const { evaluation, model } = props;
  const [wanted, setWanted] = useState<Metric>();
  const [among, info] = usePlottable(props, evaluation.models[model]?.estimates.classes[0] ?? {}, wanted);
  const inspect = (name: string): void => {
    wantedClass.value = name;
    goTo("threshold");
  };
  const classButton = (name: string): JSX.Element | string =>
    evaluation.cohort.classes.some((known) => known.name === name) ? (
      <button type="button" class="link" onClick={() => inspect(name)}>
        {name}
      </button>
    ) : (
      name
    );
  return (
    <>
      <Heading title="Class by class" about="Choose a class to see its 2 × 2 table and curves." />
      <Tables untitled tables={tablesOn("classes", props)} rowHead={classButton} />
      <Tables tables={tablesOn("groups", props)} />
      <Disclosure summary="Counts for every class">
        <Tables untitled tables={tablesOn("counts", props)} />
      </Disclosure>
      {info && (
        <div class="inline-fields">
          <MetricSelect label="Plot by class" value={info.metric} among={among} onChange={setWanted} />
        </div>
      )}
      <Figures
        build={() => [info ? classForest(evaluation, model, info) : null, longTailChart(evaluation, model)]}
        from={[evaluation, model, info]}
      />
    </>
  );
}

const OVER_CLASSES =
  "A mean counts every class equally; a pooled value counts every pair of case and class. The results CSV has each class’s own.";

export function MoreMetrics(props: SectionProps): JSX.Element {
  const { metrics } = useWorkspace();
  const explained = (label: string): JSX.Element => {
    const name = label
      .replace(/^mAP$/, "average precision")
      .replace(/^(Mean|Pooled) | \(exploratory\)$/g, "")
      .toLowerCase();
    const info = [...metrics.value.values()].find((known) => known.label.toLowerCase() === name);
    return (
      <>
        {label}
        {info && <span class="explanation">{info.explanation}</span>}
      </>
    );
  };
  return (
    <>
      <Heading title="More metrics" about={props.evaluation.cohort.classes.length > 1 ? OVER_CLASSES : ""} />
      <Tables untitled tables={tablesOn("other_metrics", props)} rowHead={explained} />
    </>
  );
}
