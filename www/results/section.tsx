/** What the sections of the results are made of. */
import type { ComponentChildren, JSX } from "preact";
import type { Block, EvaluationView, FigurePlan, Metric, Table, TableTopic } from "../generated/score/score.js";
import { Select } from "../ui";
import { useWorkspace } from "../workspace/context";

/** An evaluation, and the index of the model that is on show. */
export type SectionProps = EvaluationView & { model: number };

export function Heading({
  title,
  about,
  children,
}: {
  title: string;
  about?: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="section-head">
      <div class="stack tight">
        <h2>{title}</h2>
        {about && <p class="muted prose wrap">{about}</p>}
      </div>
      {children}
    </div>
  );
}

/** The blocks of one of the document's sections, or of all. */
export function blocksOf({ presentation }: SectionProps, id?: string): Block[] {
  return presentation.document.sections.flatMap((section) => ((id ?? section.id) === section.id ? section.blocks : []));
}

/** The tables on a topic that are about the model on show, or about no one model. */
export function tablesOn(topic: TableTopic, props: SectionProps, id?: string): Table[] {
  const tables = blocksOf(props, id).flatMap((block) => (block.kind === "table" ? [block.table] : []));
  return tables.filter((table) => table.topic === topic && (table.model ?? props.model) === props.model);
}

/** The figures of a section of the report. */
export function plansOf(props: SectionProps, id: string): FigurePlan[] {
  return blocksOf(props, id).flatMap((block) => (block.kind === "figures" ? block.figures : []));
}

/** Scrolls to a part of the results, and takes the keyboard there too. */
export function goTo(id: string): void {
  const target = document.getElementById(id);
  target?.scrollIntoView();
  target?.focus({ preventScroll: true });
}

interface MetricSelectProps {
  label: string;
  value: Metric;
  /** By default every metric. */
  among?: Metric[];
  hideLabel?: boolean;
  onChange: (metric: Metric) => void;
}

export function MetricSelect({ among, ...select }: MetricSelectProps): JSX.Element {
  const { metrics } = useWorkspace();
  const offered = [...metrics.value.values()].filter(({ metric }) => among?.includes(metric) ?? true);
  return <Select {...select} options={offered.map(({ metric, label }) => [metric, label] as const)} />;
}

/** The metrics that a forest plot can show. */
export function plottable({ evaluation, model }: SectionProps): Metric[] {
  const metrics = Object.keys(evaluation.models[model]?.estimates.classes[0] ?? {}) as Metric[];
  return metrics.filter((metric) => !["tp", "fp", "tn", "fn"].includes(metric));
}
