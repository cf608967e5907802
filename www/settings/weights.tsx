/** The settings for cases that are no fair share of their population. */
import type { JSX } from "preact";
import { Checkbox } from "../ui";
import { valueAt } from "../work/settings";
import { useWorkspace } from "../workspace/context";
import { Optional, Topic, type PageProps } from "./editors";

export function Weights({ plan }: PageProps): JSX.Element {
  const { choose, known } = useWorkspace();
  const column = (field: string, label: string, hint: string): JSX.Element => (
    <Optional
      label={label}
      hint={hint}
      unset="None"
      options={known.columns.value}
      value={(valueAt(plan, ["sample", field]) ?? null) as string | null}
      onChange={(name) => choose(["sample", field], name ?? undefined)}
    />
  );
  return (
    <Topic
      title="Cases that were sampled unevenly"
      about="Weights carry the result back to the population. With the file that the step Sample made, add that file and leave these empty."
    >
      <div class="columns">
        {column("weight_column", "Column of weights", "How many cases of the population each stands for.")}
        {column("stratum_column", "Column of strata", "The groups within which cases were drawn.")}
      </div>
      <Checkbox
        label="Only some cases were verified, depending on the model’s call"
        hint="The cases with truth then stand for all those with the same call (Begg and Greenes)."
        checked={valueAt(plan, ["sample", "partial_verification"]) === true}
        onChange={(on) => choose(["sample", "partial_verification"], on || undefined)}
      />
    </Topic>
  );
}
