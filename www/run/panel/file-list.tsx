import type { JSX } from "preact";
import type { ModelInput } from "../../generated/run/run.js";
import { Button, formatBytes, Notice, plural } from "../../ui";
import type { Work } from "../../work/work";
import { NO_MODEL } from "../../work/work";
import { useWorkspace } from "../../workspace/context";

const TABLES = [
  ["Class embeddings", "embeddings"],
  ["Author's scores", "reference"],
  ["Partial run", "partial"],
] as const;

/** What was added for this route, each with a way to take it out again. */
export function FileList(): JSX.Element {
  const { work } = useWorkspace();
  const { recipeChoice } = useWorkspace().run;
  const { images, model: loaded, weights: weightFiles, savedLines } = work.value;
  const weightBytes = weightFiles.reduce((total, { file }) => total + file.size, 0);
  return (
    <>
      <ul class="plain-list run-files">
        {images.length > 0 && <Item what="Images" name={plural(images.length, "file")} without={{ images: [] }} />}
        {loaded && (
          <Item
            what="Model"
            name={loaded.name}
            detail={`${formatBytes(loaded.file.size)}, ${describeInput(loaded.info.input)}`}
            without={NO_MODEL}
          />
        )}
        {weightFiles[0] && (
          <Item
            what="Weights"
            name={weightFiles.length === 1 ? weightFiles[0].name : plural(weightFiles.length, "file")}
            detail={formatBytes(weightBytes)}
            without={{ weights: [] }}
          />
        )}
        {savedLines.length > 0 && (
          <Item
            what="Earlier runs"
            name={plural(savedLines.length, "run")}
            detail="Their images need not be run again."
            without={{ savedLines: [] }}
          />
        )}
        {TABLES.map(([what, part]) => {
          const held = work.value[part];
          return (
            held && (
              <Item
                key={what}
                what={what}
                name={held.name}
                detail={formatBytes(held.file.size)}
                without={{ [part]: null }}
              />
            )
          );
        })}
      </ul>
      {/* With a recipe chosen, loading the model says the same. */}
      {loaded && loaded.info.unsupported.length > 0 && !recipeChoice.value && (
        <Notice tone="error" title={`${loaded.name} uses operators that cannot be run here`}>
          <ul>
            {loaded.info.unsupported.map(({ operator, advice }) => (
              <li key={operator}>
                {operator}: {advice}
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}

function Item({
  what,
  name,
  detail,
  without,
}: {
  what: string;
  name: string;
  detail?: string;
  /** The parts of the work without it. */
  without: Partial<Work>;
}): JSX.Element {
  const { change } = useWorkspace();
  return (
    <li>
      <span class="muted">{what}</span>
      <span class="wrap">
        <strong>{name}</strong> <span class="muted small">{detail}</span>
      </span>
      <Button
        kind="quiet"
        small
        aria-label={`Remove ${what.toLowerCase()}`}
        onClick={() => change(`removing the ${what.toLowerCase()}`, without)}
      >
        Remove
      </Button>
    </li>
  );
}

function describeInput({ width, height, channels }: ModelInput): string {
  const size = width && height ? `${width} × ${height} pixels` : "any size";
  return `takes ${size}${channels ? ` in ${plural(channels, "channel")}` : ""}`;
}

/** A button that opens the file picker for one table. */
export function TablePicker({ label, part }: { label: string; part: "embeddings" | "reference" }): JSX.Element {
  const { change } = useWorkspace();
  const pick = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const file = input.files?.[0];
    if (file) change(`adding ${file.name}`, { [part]: { name: file.name, file } });
    input.value = "";
  };
  return (
    <label class="button">
      {label}
      <input type="file" class="visually-hidden" onChange={pick} />
    </label>
  );
}
