import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, Disclosure, Notice, Select, type Choice } from "../../ui";
import { CUSTOM } from "../../work/work";
import { useWorkspace } from "../../workspace/context";
import { FileList } from "./file-list";
import { KeptRunNotice, LongRuns } from "./long-runs";
import { OutputFields, ZeroShot } from "./outputs";
import { Parity, ParityVerdict } from "./parity";
import { RecipeEditor } from "./recipe-editor";
import { RunControls, RunDownloads, RunProgress } from "./run-controls";
import "./run.css";
import { TensorPreview } from "./tensor-preview";

const BUILT_IN: Choice<string>[] = [
  ["covid-xray-pilot", "COVID X-ray pilot: 128 pixels, 0 to 1"],
  ["covid-net-cxr-2", "COVID-Net CXR-2: top cut off, 480 pixels"],
  ["imagenet", "ImageNet: 224 pixels, its mean and SD"],
  ["torchxrayvision", "TorchXRayVision: −1024 to 1024"],
];

/** Images, model, preprocessing and the run itself. */
export function RunPanel(): JSX.Element {
  const { work } = useWorkspace();
  const { finishedRun, images, loading, progress, viewOnly } = useWorkspace().run;
  const [unfolded, setUnfolded] = useState(false);
  const { value: ready, problem } = loading.value;
  // Once there is a result, the steps that led to it make room, unless one of them needs the user.
  const foldable = finishedRun.value !== null && ready?.plan.unnamed === false;
  const folded = foldable && !unfolded;
  return (
    <section class="card stack run-panel" aria-labelledby="run-heading">
      <div class="row spread">
        <h2 id="run-heading" tabIndex={-1}>
          {viewOnly.value ? "Images" : "Images and model"}
        </h2>
        {foldable && (
          <Button kind="quiet" small aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? "Hide details" : "Show details"}
          </Button>
        )}
      </div>
      {!folded && <FileList />}
      {viewOnly.value ? (
        <>
          <RunProgress />
          {work.value.savedRun && (
            <div class="row">
              <RunDownloads run={work.value.savedRun} />
            </div>
          )}
          {!progress.value && images.value.length > 0 && (
            <p class="muted small">Each case is shown with its image. Add an ONNX model to run it on them too.</p>
          )}
        </>
      ) : (
        <>
          <div class="run-choices">
            <Preprocessing />
            <OutputFields />
          </div>
          {problem && <Notice tone="error">{problem}</Notice>}
          <RunControls />
          <KeptRunNotice />
          {!folded && <Guesses />}
          {!folded && <TensorPreview />}
          <ParityVerdict />
          {!folded && (
            <div class="stack tight">
              <Disclosure summary="Check against the author's scores">
                <Parity />
              </Disclosure>
              <Disclosure summary="Zero-shot scoring">
                <ZeroShot />
              </Disclosure>
              <Disclosure summary="Long runs">
                <LongRuns />
              </Disclosure>
            </div>
          )}
        </>
      )}
    </section>
  );
}

function Preprocessing(): JSX.Element {
  const { change, work } = useWorkspace();
  const { isRunning, recipe, recipeChoice } = useWorkspace().run;
  const [editing, setEditing] = useState(false);
  const custom = work.value.customRecipe?.recipe.name;
  const options: Choice<string>[] = [
    ...(recipeChoice.value ? [] : [["", "Choose…"] as const]),
    ...BUILT_IN,
    ...(custom === undefined
      ? []
      : [[CUSTOM, custom === CUSTOM ? "Your own steps" : `From a file: ${custom}`] as const]),
  ];
  const offered = recipeChoice.value !== "" && work.value.chosenRecipe === "";
  return (
    <div class="run-recipe">
      <Select
        label="Preprocessing"
        hint={
          offered
            ? "The benchmark's own. It must be what the model was trained with."
            : "It must be what the model was trained with."
        }
        value={recipeChoice.value}
        options={options}
        disabled={isRunning.value}
        onChange={(value) => change("the choice of preprocessing", { chosenRecipe: value })}
      />
      <Button disabled={!recipe.value || isRunning.value} onClick={() => setEditing(true)}>
        Edit steps
      </Button>
      {editing && recipe.value && <RecipeEditor recipe={recipe.value} onClose={() => setEditing(false)} />}
    </div>
  );
}

function Guesses(): JSX.Element {
  const { work } = useWorkspace();
  const { loading, recipeChoice } = useWorkspace().run;
  const plan = loading.value.value?.plan;
  const guesses = [
    ...((recipeChoice.value === CUSTOM && work.value.customRecipe?.notes) || []),
    ...(plan?.guesses ?? []),
  ];
  return (
    <>
      {plan?.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {guesses.length > 0 && (
        <Notice>
          <ul class="plain-list stack tight small">
            {guesses.map((guess) => (
              <li key={guess}>{guess}</li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
