/** Workers, and ways not to lose a run. */
import type { JSX } from "preact";
import { Button, Checkbox, Notice, NumberField } from "../../ui";
import { useWorkspace } from "../../workspace/context";
import { withRecipe } from "../inputs";

export function LongRuns(): JSX.Element {
  const { chosenWorkers, isRunning, keepRun, kept } = useWorkspace().run;
  return (
    <>
      <Checkbox
        label="Keep the run in this browser, so that a closed tab does not lose it"
        hint="This stores file names, DICOM keys and scores on this computer until you erase them, encrypted so that only the same images and model open them."
        checked={kept.keeping.value}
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

/** Shown wherever the user is for as long as the browser's storage holds a run, with the button that erases it. */
export function KeptRunNotice(): JSX.Element | null {
  const { attempt, change } = useWorkspace();
  const { clients, finishedRun, inUse, isRunning, kept, modelSet } = useWorkspace().run;
  const [stored, problem, files] = [kept.stored.value, kept.problem.value, modelSet.value];
  if (stored === "nothing") return problem ? <Notice tone="warning">{problem}</Notice> : null;
  const takeRecipe = async (): Promise<void> => {
    const [sealed] = files ? await kept.runsOf((await clients.model.ask("fingerprint", [files])).model) : [];
    const text = sealed ? new Blob([sealed.heading]) : await kept.plainRun();
    if (!text) throw new Error("The kept run opens only with the model that made it. Add that model first.");
    const recipe = await clients.files.ask("partialRunRecipe", ["The run kept in this browser", text]);
    change(
      "using the kept run’s settings",
      withRecipe({ recipe, notes: ["The preprocessing is that of the kept run."] }),
    );
  };
  const isEarlier = !kept.keeping.value && !isRunning.value && !finishedRun.value;
  const actions = (
    <>
      {isEarlier && inUse.value && (
        <Button small onClick={() => attempt(takeRecipe)}>
          Use its settings
        </Button>
      )}
      <Button small onClick={kept.erase}>
        Erase the kept run
      </Button>
    </>
  );
  const how =
    stored === "plain"
      ? "An earlier version stored them unencrypted, where other pages opened from files may read them."
      : "They are encrypted.";
  return (
    <Notice tone={problem || stored === "plain" ? "warning" : "info"} actions={actions}>
      {problem ?? `This browser keeps a run, with file names, DICOM keys and scores. ${how}`}
      {isEarlier && !problem && " To continue it, add the same images and model and run again."}
    </Notice>
  );
}
