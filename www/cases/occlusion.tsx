import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { OcclusionMap } from "../run/pictures";
import { Button, formatPercent, Notice, Select } from "../ui";
import type { ImageFile } from "../work/images";
import { messageOf } from "../work/errors";
import { useWorkspace } from "../workspace/context";
import { Bitmap } from "./bitmap";

/** The occlusion map of the image on show: not asked for, being drawn, drawn, or failed. */
export interface Occlusion {
  /** The model output that is explained. */
  output: string;
  chooseOutput(output: string): void;
  asked: boolean;
  ask(asked: boolean): void;
  progress?: number;
  map?: OcclusionMap;
  problem?: string;
}

/** Draws a map on request, and gives it up when the image or the output changes. */
export function useOcclusion(image: ImageFile | undefined, className: string): Occlusion {
  const { joined } = useWorkspace();
  const { occlusionClasses, occlusionMap } = useWorkspace().run;
  const outputs = occlusionClasses.value;
  const [chosen, chooseOutput] = useState<string>();
  // The run's own table comes last. With none, the map is of the output that a prediction file was scored by.
  const scoredBy = joined.value?.previews.map(({ scored_outputs }) => scored_outputs[className]).reverse() ?? [];
  const scored =
    outputs.length === 1 ? outputs[0] : scoredBy.find((name) => name !== undefined && outputs.includes(name));
  const output = outputs.find((name) => name === chosen) ?? scored ?? "";
  const subject = JSON.stringify([image?.id, output]);
  const [state, setState] = useState<{ subject: string } & Pick<Occlusion, "progress" | "map" | "problem">>();
  const asked = state?.subject === subject;

  useEffect(() => {
    if (!asked || !image) return setState(undefined);
    const request = new AbortController();
    const update = (news: Pick<Occlusion, "progress" | "map" | "problem">): void => {
      if (!request.signal.aborted) setState({ subject, ...news });
    };
    occlusionMap(image, output, (progress) => update({ progress }), request.signal).then(
      (map) => update({ map }),
      (error: unknown) => update({ problem: messageOf(error) }),
    );
    return () => request.abort();
  }, [asked, subject]);

  return {
    ...(asked && state),
    output,
    chooseOutput,
    asked,
    ask: (wanted) => setState(wanted ? { subject, progress: 0 } : undefined),
  };
}

function largestEffect({ effects }: OcclusionMap): number {
  return Math.max(...effects.map(Math.abs));
}

/** What the model saw, with each cell tinted by its effect and a line around all but the border. */
export function OcclusionPicture({ map }: { map: OcclusionMap }): JSX.Element {
  const { image, columns, rows, effects } = map;
  const [width, height] = [image.width / columns, image.height / rows];
  const largest = largestEffect(map) || 1;
  return (
    <div class="viewer-image">
      <Bitmap image={image} label="The image as the model saw it" />
      <svg
        class="occlusion-cells"
        viewBox={`0 0 ${image.width} ${image.height}`}
        role="img"
        aria-label={`Occlusion map of ${columns} by ${rows} cells`}
      >
        {effects.map((effect, index) => (
          <rect
            key={index}
            class={effect > 0 ? "supports" : "opposes"}
            x={(index % columns) * width}
            y={Math.floor(index / columns) * height}
            width={width}
            height={height}
            fill-opacity={(0.55 * Math.abs(effect)) / largest}
          />
        ))}
        {["under", "over"].map((layer) => (
          <rect
            key={layer}
            class={`inner ${layer}`}
            x={width}
            y={height}
            width={image.width - 2 * width}
            height={image.height - 2 * height}
          />
        ))}
      </svg>
    </div>
  );
}

function Meaning({ map, output }: { map: OcclusionMap; output: string }): JSX.Element {
  if (map.border_share === null) return <p>Hiding parts of this image did not change the score.</p>;
  return (
    <>
      <p>
        <strong>{formatPercent(map.border_share, 0)} of the effect lies at the border</strong>, outside the dashed line,
        which is {formatPercent(map.border_area, 0)} of the area. Markers and text are usually there.
      </p>
      <ul class="plain-list hint wrap">
        <li>
          <span class="occlusion-swatch supports" /> Speaks for {output}
        </li>
        <li>
          <span class="occlusion-swatch opposes" /> Speaks against it
        </li>
        <li>The strongest tint is a change of {Number(largestEffect(map).toPrecision(2))} in log-odds.</li>
      </ul>
    </>
  );
}

/** Asks for the map and says how to read it. */
export function OcclusionPanel({ occlusion }: { occlusion: Occlusion }): JSX.Element {
  const { evaluation } = useWorkspace();
  const { occlusionClasses } = useWorkspace().run;
  const { output, asked, progress, map, problem } = occlusion;
  const outputs = occlusionClasses.value;
  return (
    <section class="stack small" aria-label="Where the model looks">
      <h3>Where the model looks</h3>
      <p class="hint">
        Hides each part of the image in turn. A prompt for review, not proof of how the model reasons.
        {!evaluation.value?.run && " The map is of the loaded model, which may not have made these predictions."}
      </p>
      {outputs.length > 1 && (
        <Select
          label="Model output"
          value={output}
          options={output ? outputs : [["", "Choose…"], ...outputs]}
          onChange={occlusion.chooseOutput}
        />
      )}
      <Button disabled={!output} onClick={() => occlusion.ask(!asked)}>
        {!asked ? "Draw occlusion map" : progress === undefined ? "Back to the image" : "Cancel the map"}
      </Button>
      {progress !== undefined && <progress value={progress} aria-label="Drawing the occlusion map" />}
      {problem && <Notice tone="error">{problem}</Notice>}
      <div class="stack tight" role="status">
        {map && <Meaning map={map} output={output} />}
      </div>
    </section>
  );
}
