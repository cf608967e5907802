import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Pixels } from "../../generated/run/run.js";
import { Button, formatCount, Notice } from "../../ui";
import { useWorkspace } from "../../workspace/context";
import { imageData } from "../pictures";

const SCORES_SHOWN = 6;

/** One image beside the tensor that the model gets for it, with its scores. */
export function TensorPreview(): JSX.Element | null {
  const { images, loading, preview, previewAt } = useWorkspace().run;
  const [{ value: current, pending }, plan] = [preview.value, loading.value.value?.plan];
  if (!current || !plan) return null;
  const { at, id, shown, problem } = current;
  const count = images.value.length;
  const step = (by: number): void => void (previewAt.value = ((previewAt.value ?? at) + by + count) % count);
  const scores = (shown?.scores ?? []).map((score, place) => ({
    score,
    name: plan.recipe.output.classes[place] ?? "",
  }));
  if (scores.length > SCORES_SHOWN) scores.sort((one, other) => other.score - one.score);
  return (
    <div class="run-preview stack" aria-busy={pending}>
      <div class="run-stepper">
        <span class="wrap small">
          <strong>{id}</strong>{" "}
          <span class="muted">
            {formatCount(at + 1)} of {formatCount(count)}
          </span>
        </span>
        <Button small aria-label="Previous image" disabled={count < 2} onClick={() => step(-1)}>
          Previous
        </Button>
        <Button small aria-label="Next image" disabled={count < 2} onClick={() => step(1)}>
          Next
        </Button>
      </div>
      {problem && <Notice tone="warning">{problem}</Notice>}
      {shown && (
        <div class="run-pair">
          <Shown pixels={shown.original} title="The original" detail={`${shown.size[0]} × ${shown.size[1]} pixels`} />
          <Shown
            pixels={shown.tensor}
            title="What the model gets"
            detail={`${shown.shape.join(" × ")}, from ${shown.range.map((value) => Number(value.toPrecision(3))).join(" to ")}`}
            exact
          />
          <div class="stack tight small">
            <strong>{scores.length > SCORES_SHOWN ? "Its highest scores" : "Its scores"}</strong>
            <dl class="run-scores">
              {scores.slice(0, SCORES_SHOWN).map(({ name, score }) => (
                <div key={name}>
                  <dt class="wrap">{name}</dt>
                  <dd class="number">{score.toFixed(3)}</dd>
                </div>
              ))}
            </dl>
            {shown.warnings.map((warning) => (
              <p key={warning} class="hint">
                {warning}
              </p>
            ))}
          </div>
        </div>
      )}
      <p class="hint">{plan.description[0]}</p>
    </div>
  );
}

function Shown({
  pixels,
  title,
  detail,
  exact,
}: {
  pixels: Pixels;
  title: string;
  detail: string;
  exact?: boolean;
}): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => canvas.current?.getContext("2d")?.putImageData(imageData(pixels), 0, 0), [pixels]);
  return (
    <figure class="stack tight">
      <canvas
        ref={canvas}
        class={exact && pixels.width < 200 ? "exact" : undefined}
        width={pixels.width}
        height={pixels.height}
        role="img"
        aria-label={title}
      />
      <figcaption class="small">
        <strong>{title}</strong>
        <br />
        <span class="muted">{detail}</span>
      </figcaption>
    </figure>
  );
}
