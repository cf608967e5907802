import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Metric } from "../generated/score/score.js";
import { Button, Icon, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Figures } from "./figures";
import { Heading, MetricSelect, plansOf, plottable, tablesOn, type SectionProps } from "./section";
import { Tables } from "./tables";

export function Subgroups(props: SectionProps): JSX.Element {
  const { isLive } = useWorkspace();
  const { evaluation, model } = props;
  const classes = evaluation.cohort.classes.map(({ name }) => name);
  const [metric, setMetric] = useState<Metric>();
  const [className, setClassName] = useState("");
  const index = classes.indexOf(className);
  // The report's own figures, until another metric or class is asked for.
  const plans = plansOf(props, "subgroups")
    .filter((plan) => plan.kind === "subgroups")
    .filter((plan) => plan.model === model)
    .map((plan) => ({ ...plan, metric: metric ?? plan.metric, class: index < 0 ? plan.class : index }));
  const [first] = plans;
  return (
    <>
      <Heading
        title="Subgroups"
        about="Does it hold for everyone? Break the results down by any column, such as site, sex, view or age."
      />
      {isLive.value && <ColumnPicker />}
      <Tables tables={tablesOn("subgroups", props)} />
      {first && (
        <div class="inline-fields">
          <MetricSelect label="Plot by subgroup" value={first.metric} among={plottable(props)} onChange={setMetric} />
          {classes.length > 1 && (
            <Select label="for" value={classes[first.class] ?? ""} options={classes} onChange={setClassName} />
          )}
        </div>
      )}
      <Figures evaluation={evaluation} plans={plans} />
    </>
  );
}

/** A few columns are all offered at once; many go in a select. */
const MOST_BUTTONS = 12;

function ColumnPicker(): JSX.Element {
  const { changeProtocol, known, protocol } = useWorkspace();
  const chosen = protocol.value?.subgroups.map(({ column }) => column) ?? [];
  const offered = [...new Set([...known.spareColumns.value, ...chosen])];
  const toggle = (column: string): void =>
    changeProtocol((draft) => {
      draft.subgroups = chosen.includes(column)
        ? draft.subgroups.filter((plan) => plan.column !== column)
        : [...draft.subgroups, { column, bands: [] }];
    });
  if (offered.length === 0)
    return <p>The tables have no further column. Add one to the truth table and add that file again.</p>;
  const many = offered.length > MOST_BUTTONS;
  return (
    <div class="row" role="group" aria-label="Break down by">
      {(many ? chosen : offered).map((column) => (
        <Button key={column} aria-pressed={chosen.includes(column)} onClick={() => toggle(column)}>
          <Icon name={chosen.includes(column) ? "good" : "plus"} />
          {column}
        </Button>
      ))}
      {many && (
        <Select
          hideLabel
          label="Break down by"
          value=""
          options={[["", "Choose a column…"], ...offered.filter((name) => !chosen.includes(name))]}
          onChange={toggle}
        />
      )}
    </div>
  );
}
