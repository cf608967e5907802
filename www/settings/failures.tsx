/** The settings for studies that the model gave no usable score. */
import type { JSX } from "preact";
import type { Filter } from "../generated/score/score.js";
import { Checkbox } from "../ui";
import { useWorkspace } from "../workspace/context";
import { useFields } from "./binding";
import { Name, Optional, Rows, Topic, type PageProps } from "./editors";

const POLICIES = {
  leave_out: "Left out",
  negative: "Negative: it flags nothing",
  positive: "Positive: it flags everything",
};

export function FailedStudies({ plan }: PageProps): JSX.Element {
  const { known } = useWorkspace();
  const reading = useFields(plan, (protocol) => protocol.reading);
  const on = (column: string): Filter => ({ column, test: "is", value: known.values(column)[0] ?? "" });
  const column = known.spareColumns.value.findLast((name) => known.values(name).length > 1) ?? known.columns.value[0];
  return (
    <Topic
      title="Studies without a usable score"
      about="A blank, a word or a failure code in place of a score is a failed study. The figures for all cases always stand beside those for the processed ones."
    >
      <div class="columns">
        <Optional
          label="A failed study is"
          unset={plan.reading.allow_missing ? "Left out, with a warning" : "Refused"}
          options={POLICIES}
          {...reading("failed")}
        />
      </div>
      <Rows
        noun="status that means failed"
        fresh={column === undefined ? undefined : on(column)}
        {...reading("failed_when")}
      >
        {(status, replace) => (
          <>
            <Name
              label="Column"
              among={known.columns.value}
              value={status.column}
              onChange={(name) => replace(on(name))}
            />
            <Name
              label="Value"
              among={known.values(status.column)}
              value={status.value}
              onChange={(value) => replace({ ...status, value })}
            />
          </>
        )}
      </Rows>
      <Checkbox
        label="The predictions list only what they flagged"
        hint="A case or finding that is not listed is then negative, not failed."
        checked={plan.reading.unlisted !== null}
        onChange={(on) => reading("unlisted").onChange(on ? "negative" : null)}
      />
    </Topic>
  );
}
