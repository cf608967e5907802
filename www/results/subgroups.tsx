import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { subgroupForest } from "../figures";
import type { Metric } from "../generated/score/score.js";
import { Button, Icon, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Figures, Heading, MetricSelect, Tables, tablesOn, usePlottable, type SectionProps } from "./section";

export function Subgroups(props: SectionProps): JSX.Element {
  const { isLive } = useWorkspace();
  const { evaluation, model } = props;
  const { classes } = evaluation.cohort;
  const [wanted, setWanted] = useState<Metric>();
  const [className, setClassName] = useState("");
  const index = classes.length === 1 ? 0 : classes.findIndex(({ name }) => name === className);
  const estimates = evaluation.subgroups[0]?.levels[0]?.models[model]?.estimates;
  const [among, info] = usePlottable(props, (index < 0 ? estimates?.mean : estimates?.classes[index]) ?? {}, wanted);
  const focus = { model, class: index < 0 ? null : index };
  return (
    <>
      <Heading
        title="Subgroups"
        about="Does it hold for everyone? Break the results down by any column, such as site, sex, view or age."
      />
      {isLive.value && <ColumnPicker />}
      <Tables tables={tablesOn("subgroups", props)} />
      {info && (
        <div class="inline-fields">
          <MetricSelect label="Plot by subgroup" value={info.metric} among={among} onChange={setWanted} />
          {classes.length > 1 && (
            <Select
              label="for"
              value={index < 0 ? "" : className}
              options={[["", "the mean over classes"], ...classes.map(({ name }) => name)]}
              onChange={setClassName}
            />
          )}
        </div>
      )}
      <Figures
        build={() =>
          info ? evaluation.subgroups.map((_, column) => subgroupForest(evaluation, column, focus, info)) : []
        }
        from={[evaluation, model, index, info]}
      />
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
