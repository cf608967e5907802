/** The settings that put models, classes and cases into groups. */
import type { JSX } from "preact";
import type { Metric } from "../generated/score/score.js";
import { Checkbox, choicesOf, NumberField, Select, TextField } from "../ui";
import { useWorkspace } from "../workspace/context";
import { required, ticked, useFields } from "./binding";
import { Entries, Lines, Name, Names, Optional, Rows, Topic, type PageProps } from "./editors";

export function Comparison({ plan }: PageProps): JSX.Element {
  const { choose, evaluation, known, metrics } = useWorkspace();
  const reading = useFields(plan, (protocol) => protocol.reading);
  const comparison = useFields(plan, (protocol) => protocol.comparison);
  const ranking = [...metrics.value.values()].filter(({ higher_is_better }) => higher_is_better !== null);
  const labels = Object.fromEntries(ranking.map(({ metric, label }) => [metric, label])) as Record<Metric, string>;
  const tick = (field: "submissions" | "public_names") => ({
    checked: plan.comparison[field] ?? false,
    onChange: (on: boolean) => choose(["comparison", field], on || undefined),
  });
  return (
    <>
      <Topic
        title="Runs"
        about="Runs are repeats of one model: seeds, folds or resamples. They are summarised by their mean, SD and range."
      >
        <Checkbox label="The prediction files are runs of one model" {...ticked(reading("runs"))} />
        <Checkbox
          label="Also score the ensemble"
          hint="The mean of each model’s runs, or of all models if none has runs."
          {...ticked(comparison("ensemble"))}
        />
        <div class="columns">
          <Optional
            label="Column that names the model"
            unset="None"
            options={known.columns.value}
            {...reading("model_column")}
          />
          <Optional
            label="Column that names the run"
            unset="None"
            options={known.columns.value}
            {...reading("run_column")}
          />
        </div>
      </Topic>
      <Topic
        title="Comparison"
        about="Holm’s correction covers this metric against the reference model. All other comparisons are exploratory."
      >
        <div class="columns">
          <Optional label="Rank by" unset="The primary metric" options={labels} {...comparison("metric")} />
          <Optional
            label="Reference model"
            unset="The first"
            options={evaluation.value?.models.map(({ source_name }) => source_name) ?? []}
            {...comparison("reference")}
          />
        </div>
      </Topic>
      <Topic title="Leaderboards">
        <Checkbox
          label="List a refused file and score the others"
          hint="For submissions. The report then names each kind of fault, and no question is asked."
          {...tick("submissions")}
        />
        <Checkbox label="Let the report call models after their files and folders" {...tick("public_names")} />
        <Rows<Metric>
          noun="tie-break"
          value={plan.comparison.tie_breaks ?? []}
          fresh={ranking.map(({ metric }) => metric).find((metric) => !plan.comparison.tie_breaks?.includes(metric))}
          onChange={(list) => choose(["comparison", "tie_breaks"], list.length > 0 ? list : undefined)}
        >
          {(metric, replace) => (
            <Select label="Then by" options={choicesOf(labels)} value={metric} onChange={replace} />
          )}
        </Rows>
      </Topic>
    </>
  );
}

const readEdges = (text: string): number[] =>
  text
    .split(/[;,]?\s+|[;,]/)
    .filter(Boolean)
    .map(Number);
const checkEdges = (text: string): string | undefined =>
  readEdges(text).every((edge, index, edges) => Number.isFinite(edge) && edge > (edges[index - 1] ?? -Infinity))
    ? undefined
    : "Enter rising numbers, such as 40, 65.";

export function Groups({ plan }: PageProps): JSX.Element {
  const { known } = useWorkspace();
  const field = useFields(plan, (protocol) => protocol);
  const groups = useFields(plan, (protocol) => protocol.class_groups);
  const { value: bands, onChange: setBands } = groups("frequency");
  const column = known.spareColumns.value.find((name) => plan.subgroups.every((taken) => taken.column !== name));
  return (
    <>
      <Topic title="Subgroups of cases">
        <Rows
          noun="subgroup column"
          fresh={column === undefined ? undefined : { column, bands: [] }}
          {...field("subgroups")}
        >
          {(subgroup, replace) => (
            <>
              <Name
                label="Column"
                among={known.columns.value}
                value={subgroup.column}
                onChange={(name) => replace({ column: name, bands: [] })}
              />
              <Optional
                label="Crossed with"
                unset="Nothing"
                options={known.spareColumns.value.filter((name) => name !== subgroup.column)}
                value={null}
                onChange={(name) => name && replace({ column: `${subgroup.column}+${name}`, bands: [] })}
              />
              <TextField
                label="For numbers, start a new band at"
                placeholder="such as 40, 65"
                check={checkEdges}
                value={subgroup.bands.join(", ")}
                onChange={(text) => replace({ ...subgroup, bands: readEdges(text) })}
              />
            </>
          )}
        </Rows>
      </Topic>
      <Topic title="Groups of classes">
        <Checkbox
          label="Head, medium and tail"
          hint="By prevalence in a training list if you add one, else in these cases."
          checked={bands !== null}
          onChange={(on) => setBands(on ? { head_above: 0.1, tail_below: 0.01 } : null)}
        />
        {bands && (
          <div class="columns">
            <NumberField
              label="Head is above (%)"
              percent
              min={0}
              max={100}
              {...required({ value: bands.head_above, onChange: (head_above) => setBands({ ...bands, head_above }) })}
            />
            <NumberField
              label="Tail is below (%)"
              percent
              min={0}
              max={100}
              {...required({ value: bands.tail_below, onChange: (tail_below) => setBands({ ...bands, tail_below }) })}
            />
          </div>
        )}
        <div class="columns wide">
          <Lines label="Seen classes" hint="The model was trained on these. One to a line." {...groups("seen")} />
          <Lines label="Unseen classes" hint="It must find these without training examples." {...groups("unseen")} />
        </div>
        <Entries<string[]>
          noun="group of your own"
          keyLabel="Group name"
          keys={[]}
          fresh={() => []}
          {...groups("custom")}
        >
          {(value, onChange) => (
            <Names label="Its classes" among={known.classes.value} value={value} onChange={onChange} />
          )}
        </Entries>
      </Topic>
    </>
  );
}
