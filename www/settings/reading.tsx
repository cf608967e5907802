/** The settings for how the tables are read and joined. */
import type { JSX } from "preact";
import type { Filter, Label, Unmatched } from "../generated/score/score.js";
import { SCORE_KINDS } from "../intake/words";
import { Checkbox, choicesOf, Select, TextField } from "../ui";
import { useWorkspace } from "../workspace/context";
import { ticked, useFields } from "./binding";
import { Entries, Lines, Name, Names, Optional, Rows, Topic, type PageProps } from "./editors";

const FILTER_TESTS = { is: "is", is_not: "is not", at_least: "is at least", at_most: "is at most" };
const POLICIES = { leave_out: "Left out for that class", negative: "Negative", positive: "Positive" };
const UNMATCHED = { skip: "is not scored", absent: "was looked for and never found" };

/** A filter that starts from a value of its column, where those are few enough to list. */
function filterOn(column: string, [value]: string[]): Filter {
  return value === undefined ? { column, test: "is_not", value: "" } : { column, test: "is", value };
}

export function Cases({ plan }: PageProps): JSX.Element {
  const { known } = useWorkspace();
  const reading = useFields(plan, (protocol) => protocol.reading);
  const column = known.spareColumns.value.find((name) => known.values(name).length > 1) ?? known.columns.value[0];
  return (
    <>
      <Topic
        title="Keep only some rows"
        about="A row must meet every filter. Several “is” filters on one column are alternatives. The ledger lists what is left out."
      >
        <Rows
          noun="filter"
          fresh={column === undefined ? undefined : filterOn(column, known.values(column))}
          {...reading("filters")}
        >
          {(filter, replace) => (
            <>
              <Name
                label="Column"
                among={known.columns.value}
                value={filter.column}
                onChange={(name) => replace(filterOn(name, known.values(name)))}
              />
              <Select
                label="Test"
                options={choicesOf(FILTER_TESTS)}
                value={filter.test}
                onChange={(test) => replace({ ...filter, test })}
              />
              <Name
                label="Value"
                among={filter.test.startsWith("is") ? known.values(filter.column) : []}
                value={filter.value}
                onChange={(value) => replace({ ...filter, value })}
              />
            </>
          )}
        </Rows>
        <div class="columns">
          <Optional
            label="Part of the split to score"
            hint="By the benchmark’s split, or a column named split."
            unset="As the protocol says"
            options={{ val: "Validation", train: "Training", all: "All cases" }}
            {...reading("split")}
          />
        </div>
      </Topic>
      <Topic title="Matching predictions to the truth">
        <Checkbox
          label="Leave out cases that have no prediction"
          hint="Otherwise they are refused, as a model could be judged on its easier cases alone."
          {...ticked(reading("allow_missing"))}
        />
        <Checkbox
          label="Match by row order"
          hint="Only for files without ids. Nothing can check that the order is right."
          {...ticked(reading("join_by_order"))}
        />
        <Checkbox label="Leave out ids that could match several rows" {...ticked(reading("skip_ambiguous_ids"))} />
        <div class="columns">
          <Optional
            label="Ids 007 and 7 are"
            unset="Ask if it matters"
            options={{ ignore: "The same case", keep: "Different cases" }}
            {...reading("leading_zeros")}
          />
          <Optional
            label="Several images of one case count by"
            unset="Ask if it matters"
            options={{ max: "Their highest score", mean: "Their mean score" }}
            {...reading("reduce")}
          />
          <Optional
            label="Several truth rows are positive if"
            unset="Detect"
            options={{ any: "Any is", majority: "Most are", all: "All are" }}
            {...reading("collapse")}
          />
        </div>
      </Topic>
    </>
  );
}

export function Labels({ plan }: PageProps): JSX.Element {
  const { known } = useWorkspace();
  const reading = useFields(plan, (protocol) => protocol.reading);
  const [positive, negative] = [reading("positive"), reading("negative")];
  return (
    <>
      <Topic title="What the truth’s words mean">
        <div class="columns">
          <Select label="An uncertain label (−1) is" options={choicesOf(POLICIES)} {...reading("uncertain")} />
          <Optional
            label="A blank label is"
            hint="Negative in a labeller’s output. Elsewhere left out, and asked about above 5%."
            unset="Detect"
            options={POLICIES}
            {...reading("blank")}
          />
          <TextField
            label="The one positive label"
            hint="All other labels are then negative."
            placeholder="detect"
            value={positive.value ?? ""}
            onChange={(word) => positive.onChange(word.trim() || null)}
          />
          <TextField
            label="The one negative label"
            hint="All other labels are then positive."
            placeholder="detect"
            value={negative.value ?? ""}
            onChange={(word) => negative.onChange(word.trim() || null)}
          />
        </div>
        <Entries<Label>
          noun="word"
          keyLabel="Word in the truth"
          keys={[]}
          fresh={() => "uncertain"}
          {...reading("labels")}
        >
          {(value, onChange) => (
            <Select<Label>
              label="Means"
              options={["positive", "negative", "uncertain", "blank"]}
              value={value}
              onChange={onChange}
            />
          )}
        </Entries>
      </Topic>
      <Topic
        title="Classes with other names"
        about="Classes match by name, ignoring case, separators and prefixes such as prob_. Classes mapped to one output become one class, positive when any of them is."
      >
        <Entries
          noun="mapping"
          keyLabel="Class in the truth"
          keys={known.truthClasses.value}
          fresh={(name) => known.outputs.value.find((output) => !known.classes.value.includes(output)) ?? name}
          {...reading("class_map")}
        >
          {(value, onChange) => (
            <Name label="Is the model’s" among={known.outputs.value} value={value} onChange={onChange} />
          )}
        </Entries>
        <Entries<Unmatched>
          noun="rule for an output without truth"
          keyLabel="Output"
          keys={known.outputs.value}
          fresh={() => "skip"}
          {...reading("unmatched")}
        >
          {(value, onChange) => (
            <Select label="Rule" options={choicesOf(UNMATCHED)} value={value} onChange={onChange} />
          )}
        </Entries>
        <div class="columns">
          <Lines
            label="Score only this finding"
            hint="The names that it goes by, one to a line. All else is then negative."
            {...reading("target")}
          />
        </div>
      </Topic>
    </>
  );
}

export function Columns({ plan }: PageProps): JSX.Element {
  const { known } = useWorkspace();
  const reading = useFields(plan, (protocol) => protocol.reading);
  const exclusive = reading("exclusive");
  const columns = known.columns.value;
  return (
    <Topic
      title="Columns of every file"
      about="These hold for all files. To change just one, choose its name in the list of files."
    >
      <div class="columns">
        <Optional label="Case id" unset="Detect" options={columns} {...reading("id_column")} />
        <Optional label="Patient id" unset="Detect" options={columns} {...reading("patient_column")} />
        <Optional label="The scores are" unset="Detect" options={SCORE_KINDS} {...reading("scores")} />
        <Optional
          label="Exactly one output is right"
          unset="Detect"
          options={{ true: "Yes, as with softmax", false: "No, each stands alone" }}
          value={exclusive.value === null ? null : (`${exclusive.value}` as const)}
          onChange={(answer) => exclusive.onChange(answer && answer === "true")}
        />
        <Optional label="Sheet" unset="Detect" options={known.sheets.value} {...reading("sheet")} />
        <Optional
          label="Sheet of the predictions"
          unset="The same"
          options={known.sheets.value}
          {...reading("prediction_sheet")}
        />
        <Lines label="Names for unnamed columns" hint="In order, one to a line." {...reading("classes")} />
      </div>
      <Names label="Truth columns (none ticked: detect)" among={columns} {...reading("truth_columns")} />
      <Names
        label="Score columns (none ticked: detect). With one class, each is a model."
        among={columns}
        {...reading("score_columns")}
      />
    </Topic>
  );
}
