import type { JSX } from "preact";
import type { ModelInput } from "../../generated/run/run.js";
import { Button, formatBytes, Notice, plural } from "../../ui";
import type { NamedFile } from "../calls";
import { images } from "../images";
import { embeddings, model, partial, recipeChoice, reference, removeModel, weights } from "../inputs";

/** What was added for this route, each with a way to take it out again. */
export function FileList(): JSX.Element {
  const [loaded, weightFiles] = [model.value, weights.value];
  const weightBytes = weightFiles.reduce((total, { file }) => total + file.size, 0);
  return (
    <>
      <ul class="plain-list run-files">
        {images.value.length > 0 && (
          <Item what="Images" name={plural(images.value.length, "file")} onRemove={() => (images.value = [])} />
        )}
        {loaded && (
          <Item
            what="Model"
            name={loaded.name}
            detail={`${formatBytes(loaded.file.size)}, ${describeInput(loaded.info.input)}`}
            onRemove={removeModel}
          />
        )}
        {weightFiles[0] && (
          <Item
            what="Weights"
            name={weightFiles.length === 1 ? weightFiles[0].name : plural(weightFiles.length, "file")}
            detail={formatBytes(weightBytes)}
            onRemove={() => (weights.value = [])}
          />
        )}
        {(
          [
            ["Class embeddings", embeddings],
            ["Author's scores", reference],
            ["Partial run", partial],
          ] as const
        ).map(
          ([what, held]) =>
            held.value && (
              <Item
                key={what}
                what={what}
                name={held.value.name}
                detail={formatBytes(held.value.file.size)}
                onRemove={() => (held.value = null)}
              />
            ),
        )}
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
  onRemove,
}: {
  what: string;
  name: string;
  detail?: string;
  onRemove: () => void;
}): JSX.Element {
  return (
    <li>
      <span class="muted">{what}</span>
      <span class="wrap">
        <strong>{name}</strong> <span class="muted small">{detail}</span>
      </span>
      <Button kind="quiet" small aria-label={`Remove ${what.toLowerCase()}`} onClick={onRemove}>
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
export function TablePicker({ label, onPick }: { label: string; onPick: (table: NamedFile) => void }): JSX.Element {
  const pick = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const file = input.files?.[0];
    if (file) onPick({ name: file.name, file });
    input.value = "";
  };
  return (
    <label class="button">
      {label}
      <input type="file" class="visually-hidden" onChange={pick} />
    </label>
  );
}
