import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { WorklistCase } from "../generated/run/run.js";
import type { CaseQuery } from "../generated/score/score.js";
import { useAsked } from "../room/use-asked";
import { WorklistForm } from "../room/worklist-form";
import { Checkbox, Dialog, Notice, plural } from "../ui";
import { useWorkspace } from "../workspace/context";
import type { Workspace } from "../workspace/workspace";

/** The misses and the false alarms together, each asked for the findings on which model and truth disagree. */
async function discordant({ scorer, evaluation }: Workspace, reviewed: CaseQuery, ofAllClasses: boolean) {
  const [cases, imageNames] = [new Map<string, WorklistCase>(), new Map<string, string[]>()];
  for (const [at, { name }] of (evaluation.peek()?.cohort.classes ?? []).entries()) {
    if (at !== reviewed.class && !ofAllClasses) continue;
    const query = at === reviewed.class ? reviewed : { ...reviewed, class: at, threshold: null };
    for (const cell of ["fn", "fp"] as const) {
      for (const { id, patient, images } of await scorer.ask("cases", query, cell)) {
        cases.set(id, { id, ...(patient !== null && { patient }), asked: [...(cases.get(id)?.asked ?? []), name] });
        imageNames.set(id, images);
      }
    }
  }
  return { cases: [...cases.values()], imageNames };
}

/** Makes a worklist of the errors under review. */
export function SecondLook({ query, onClose }: { query: CaseQuery; onClose: () => void }): JSX.Element {
  const workspace = useWorkspace();
  const [ofAllClasses, setOfAllClasses] = useState(false);
  const { value, problem } = useAsked(() => discordant(workspace, query, ofAllClasses), [query, ofAllClasses]);
  return (
    <Dialog title="A second look at the errors" onClose={onClose}>
      <Notice tone="warning" title="This flatters the model, and the report will say so">
        Only labels that disagree with the model get the chance to change, so its figures can only rise. To check the
        truth fairly, have a sample of all cases read.
      </Notice>
      {(workspace.evaluation.value?.cohort.classes.length ?? 0) > 1 && (
        <Checkbox label="The errors of every finding" checked={ofAllClasses} onChange={setOfAllClasses} />
      )}
      {problem && <Notice tone="error">{problem}</Notice>}
      <p>
        {value ? `The model and the truth disagree on ${plural(value.cases.length, "case")}.` : "Finding the cases…"}
      </p>
      <p class="hint">The answers go to Agree. There, add the first truth or the first readings to them.</p>
      <WorklistForm arm="second-look" cases={value?.cases} imageNames={value?.imageNames} />
    </Dialog>
  );
}
