/** What needs attention between the steps, on whichever is on show. */
import type { JSX } from "preact";
import { Button, Notice, plural } from "../ui";
import { filesAt, PLACES, placesOf, STEP_NAMES, type StudyFile } from "../work/places";
import { isOfOtherSteps } from "../work/settings";
import { FROM_FILE } from "../work/work";
import { useWorkspace } from "../workspace/context";

/** More files in doubt than this are a folder of one kind, and are asked about together. */
const MOST_ASKED_APART = 3;

export function StepNotices(): JSX.Element {
  const { handSample, handTruth, outdated, work } = useWorkspace();
  const doubtful = filesAt(work.value.placed, null);
  // A threshold that is chosen in Score changes what Sample would draw now, which is no reason to draw again.
  const changed = outdated.value.filter(
    ({ step }) => step !== "sample" || ["sample", "read"].includes(work.value.step),
  );
  const groups = doubtful.length > MOST_ASKED_APART ? [doubtful] : doubtful.map((file) => [file]);
  return (
    <>
      {groups.map((files) => (
        <PlaceQuestion key={files[0]?.name} files={files} />
      ))}
      {changed.map(({ step, name }) => (
        <Notice
          key={step}
          tone="warning"
          title={`${STEP_NAMES[step]} has changed since it handed on ${name}`}
          actions={
            <Button onClick={() => (step === "sample" ? handSample() : handTruth())}>
              Use the new {step === "sample" ? "sample" : "truth"}
            </Button>
          }
        >
          The later steps still use the earlier file.
          {step === "sample" && " Keep it if reading has begun: readings fit only the sample that they were made on."}
        </Notice>
      ))}
      <Unweighted />
      <Unlocked />
    </>
  );
}

function PlaceQuestion({ files }: { files: StudyFile[] }): JSX.Element {
  const { moveTo, removeFiles, shownStep } = useWorkspace();
  const [step, isOne] = [shownStep.value, files.length === 1];
  const places = placesOf(step).filter(
    (place) => !["read", "score"].includes(step) && (isOne || PLACES[place].takesMany),
  );
  const actions = (
    <>
      {places.map((place) => (
        <Button key={place} onClick={() => moveTo(place, files)}>
          Use as {PLACES[place].label.toLowerCase()}
        </Button>
      ))}
      <Button onClick={() => moveTo(undefined, files)}>Give to Score</Button>
      <Button onClick={() => removeFiles(files)}>Remove</Button>
    </>
  );
  const title = isOne
    ? `What is ${files[0]?.name}?`
    : `What are ${files[0]?.name} and ${plural(files.length - 1, "other file")}?`;
  return (
    <div role="alert">
      <Notice tone="warning" title={title} actions={actions}>
        Neither name nor columns settle it, so nothing is used until you say.
      </Notice>
    </div>
  );
}

/** A sample's cases are not a fair share of all, so a score of them without their weights is biased. */
function Unweighted(): JSX.Element | null {
  const { copyTo, evaluation, handSample, selection, shownStep, steps, work } = useWorkspace();
  const [chosen, read] = [selection.value, filesAt(work.value.placed, "read/sample")];
  const isAtRisk = read.length > 0 || (steps.sample.outcome.value && chosen?.agreement);
  if (shownStep.value !== "score" || !evaluation.value || !chosen || chosen.sample || !isAtRisk) return null;
  const weigh = (): void => (read.length > 0 ? copyTo("score/sample", read) : handSample());
  return (
    <Notice
      tone="warning"
      title="These results are not weighted"
      actions={<Button onClick={weigh}>Weight them by the sample</Button>}
    >
      A sample was drawn. If this truth is of its cases, the results hold for your patients only with its weights.
    </Notice>
  );
}

/** A threshold that Score chooses on its own cases is no setting, so monitoring knows nothing of it until it is locked. */
function Unlocked(): JSX.Element | null {
  const { attempt, change, evaluation, isFinal, isLive, scorer, shownStep } = useWorkspace();
  if (shownStep.value !== "monitor" || !isLive.value || evaluation.value?.origin !== "chosen_here") return null;
  const lock = async (): Promise<void> => {
    const protocol = await scorer.ask("lockedProtocol");
    change("locking the threshold", ({ settings }) => ({
      protocolChoice: FROM_FILE,
      protocolFile: { name: "Locked in Score", protocol },
      settings: settings.filter((setting) => isOfOtherSteps(setting) || setting.path[0] === "report"),
    }));
  };
  const action = (
    <Button disabled={!isFinal.value} onClick={() => attempt(lock)}>
      Lock it, and use it here
    </Button>
  );
  return (
    <Notice tone="warning" actions={action}>
      What Score chose on its cases, such as a threshold, is not used here until it is locked.
    </Notice>
  );
}
