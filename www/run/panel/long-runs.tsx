/** Workers, and ways not to lose a run. */
import type { JSX } from "preact";
import { attempt } from "../../state/problems";
import { Button, Checkbox, Notice, NumberField } from "../../ui";
import { fileClient } from "../client";
import { adoptRecipe, inUse } from "../inputs";
import { chosenWorkers, isRunning, journal, keepRun } from "../progress";
import { eraseKept, isKept, keeping, readKept, storageProblem } from "../storage";

export function LongRuns(): JSX.Element {
  return (
    <>
      <Checkbox
        label="Keep the run in this browser, so that a closed tab does not lose it"
        hint="This stores file names, DICOM keys and scores, but no images, on this computer until you erase them. Leave it off on a shared account."
        checked={keeping.value}
        onChange={keepRun}
      />
      <div class="columns">
        <NumberField
          label="Workers"
          hint="Images run at once. Fewer need less memory."
          value={chosenWorkers.value}
          min={1}
          max={64}
          integer
          placeholder="Automatic"
          disabled={isRunning.value}
          onChange={(count) => (chosenWorkers.value = count)}
        />
      </div>
    </>
  );
}

async function adoptKeptRecipe(): Promise<void> {
  const run = await readKept();
  if (!run) return;
  const recipe = await fileClient.ask("partialRunRecipe", ["The run kept in this browser", run]);
  adoptRecipe({ recipe, notes: ["The preprocessing is that of the kept run."] });
}

/** Shown wherever the user is for as long as the browser's storage holds a run, with the button that erases it. */
export function KeptRunNotice(): JSX.Element | null {
  if (storageProblem.value && !isKept.value) return <Notice tone="warning">{storageProblem.value}</Notice>;
  if (!isKept.value) return null;
  const isEarlier = journal.value === null;
  const actions = (
    <>
      {isEarlier && inUse.value && (
        <Button small onClick={() => attempt(adoptKeptRecipe)}>
          Use its settings
        </Button>
      )}
      <Button small onClick={eraseKept}>
        Erase the kept run
      </Button>
    </>
  );
  return (
    <Notice tone={storageProblem.value ? "warning" : "info"} actions={actions}>
      {storageProblem.value ?? "This browser keeps a run, with file names, DICOM keys and scores."}
      {isEarlier && " To continue it, add the same images and model and run again."}
    </Notice>
  );
}
