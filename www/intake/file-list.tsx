import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { goTo } from "../results/section";
import type { Table } from "../state/tables";
import { Button, Dialog, Icon, plural } from "../ui";
import { PLACES, stepOf } from "../work/places";
import { useWorkspace } from "../workspace/context";
import { FilePickers } from "./drop-area";
import { FilePreview } from "./file-preview";
import "./intake.css";
import { SCORE_KINDS, TABLE_ROLES } from "./words";

const ROLE_ORDER = ["truth", "both", "predictions", "training", "image_index", "unknown"];

export function FileList({ onStartAgain }: { onStartAgain: () => void }): JSX.Element {
  const { change, intakeStatus, joined, removeFiles, run, tables, truthTable, work, inspected } = useWorkspace();
  const { images, model, placed, savedRun, step } = work.value;
  // Another step lists its own files, and shares only the images.
  const isScoring = step === "score";
  const opened = isScoring && work.value.opened;

  const table = tables.value.find(({ source }) => source === inspected.value);
  const sorted = (isScoring ? tables.value : []).toSorted(
    (a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role),
  );
  return (
    <section class="stack">
      <div class="row spread">
        <h2>Files</h2>
        <StartAgain onStart={onStartAgain} />
      </div>
      <ul class="files plain-list">
        {opened ? (
          <li>
            <Entry kind="Saved evaluation" name={opened.name} detail="Results only, without the cases" />
            <Remove name={opened.name} onClick={() => change("closing the evaluation", { opened: null })} />
          </li>
        ) : (
          <>
            {sorted.map((added, index) => (
              <TableEntry
                key={added.source.name}
                table={added}
                follows={added.role === sorted[index - 1]?.role && added.doubt === sorted[index - 1]?.doubt}
                onOpen={() => (inspected.value = added.source)}
              />
            ))}
            {placed.map(
              ({ place, source, about }) =>
                isScoring &&
                place &&
                stepOf(place) === "score" && (
                  <li key={`${place} ${source.name}`}>
                    <Entry
                      kind={PLACES[place].label}
                      name={source.name}
                      detail={
                        about && about !== truthTable.value?.source ? "Not used: it is about another truth" : undefined
                      }
                    />
                    <Remove name={source.name} onClick={() => removeFiles([source])} />
                  </li>
                ),
            )}
            {images.length > 0 && (
              <li>
                <Entry kind="Images" name={plural(images.length, "file")} />
              </li>
            )}
            {model && isScoring && (
              <li>
                <Entry kind="Model" name={model.name} />
              </li>
            )}
            {savedRun && isScoring && savedRun === run.finishedRun.value && (
              <li>
                <Entry
                  kind="Predictions"
                  name={savedRun.name}
                  detail={`A saved run on ${plural(savedRun.scored, "image")}`}
                />
                <Remove name={savedRun.name} onClick={() => change("removing the saved run", { savedRun: null })} />
              </li>
            )}
          </>
        )}
      </ul>
      <div class="stack tight">
        <FilePickers />
        <p class="hint" role="status">
          {intakeStatus.value || "Or drop them anywhere on the page."}
        </p>
        {joined.value && isScoring && (
          <button type="button" class="link small" onClick={() => goTo("readings")}>
            Check how the files were read
          </button>
        )}
      </div>
      {table && <FilePreview table={table} onClose={() => (inspected.value = null)} />}
    </section>
  );
}

/** It asks before dropping what was never saved and cannot be had by adding the files again. */
function StartAgain({ onStart }: { onStart: () => void }): JSX.Element {
  const { unsaved } = useWorkspace();
  const [asking, setAsking] = useState(false);
  const lost = [...unsaved.value.values()];
  const footer = (
    <>
      <Button onClick={() => setAsking(false)}>Keep working</Button>
      <Button kind="primary" onClick={onStart}>
        Discard and start again
      </Button>
    </>
  );
  return (
    <>
      <Button kind="quiet" small onClick={lost.length > 0 ? () => setAsking(true) : onStart}>
        Start again
      </Button>
      {asking && (
        <Dialog title="Start again?" onClose={() => setAsking(false)} footer={footer}>
          <p>This discards {new Intl.ListFormat("en-GB").format(lost)}, which you have not saved.</p>
        </Dialog>
      )}
    </>
  );
}

/** A table that `follows` one of the same role shares its heading. */
function TableEntry({ table, follows, onOpen }: { table: Table; follows: boolean; onOpen: () => void }): JSX.Element {
  const { previews, removeTable } = useWorkspace();
  const { source, role } = table;
  const preview = previews.value.get(source);
  const scores = preview?.scores && role !== "truth" ? `, ${SCORE_KINDS[preview.scores]}` : "";
  return (
    <li class={follows ? "follows" : undefined}>
      <Entry
        kind={table.doubt ? "In doubt" : TABLE_ROLES[role]}
        name={source.name}
        detail={preview && plural(preview.row_count, "row") + scores}
        onOpen={onOpen}
      />
      <Remove name={source.name} onClick={() => removeTable(source)} />
    </li>
  );
}

interface EntryProps {
  kind: string;
  name: string;
  detail?: string | undefined;
  onOpen?: () => void;
}

function Entry({ kind, name, detail, onOpen }: EntryProps): JSX.Element {
  return (
    <div class="file">
      <span class="file-kind">{kind}</span>
      {onOpen ? (
        <button type="button" class="link" aria-haspopup="dialog" onClick={onOpen}>
          {name}
        </button>
      ) : (
        <span>{name}</span>
      )}
      {detail && <span class="hint">{detail}</span>}
    </div>
  );
}

function Remove({ name, onClick }: { name: string; onClick: () => void }): JSX.Element {
  return (
    <Button kind="quiet" small aria-label={`Remove ${name}`} onClick={onClick}>
      <Icon name="close" />
    </Button>
  );
}
