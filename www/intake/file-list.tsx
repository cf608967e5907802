import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { hasUnsavedMarks } from "../cases";
import { goTo } from "../results/section";
import { busy, finishedRun, imageIds, model } from "../run";
import type { Source } from "../scoring/client";
import { closeEvaluation, joined, opened } from "../state/analysis";
import { previews } from "../state/previews";
import { removeTable, tables, type AddedTable } from "../state/tables";
import { Button, Dialog, Icon, plural } from "../ui";
import { clearFiles, intakeStatus, isExample } from "./add";
import { FilePickers } from "./drop-area";
import { FilePreview } from "./file-preview";
import "./intake.css";
import { SCORE_KINDS, TABLE_ROLES } from "./words";

const ROLE_ORDER = ["truth", "both", "predictions", "training", "image_index", "unknown"];

export function FileList(): JSX.Element {
  const [inspected, setInspected] = useState<Source>();
  const table = tables.value.find(({ source }) => source === inspected);
  const sorted = tables.value.toSorted((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
  return (
    <section class="stack">
      <div class="row spread">
        <h2>Files</h2>
        <StartAgain />
      </div>
      <ul class="files plain-list">
        {opened.value ? (
          <li>
            <Entry kind="Saved evaluation" name={opened.value.name} detail="Results only, without the cases" />
            <Remove name={opened.value.name} onClick={closeEvaluation} />
          </li>
        ) : (
          <>
            {sorted.map((added, index) => (
              <TableEntry
                key={added.source.name}
                table={added}
                follows={added.role === sorted[index - 1]?.role}
                onOpen={() => setInspected(added.source)}
              />
            ))}
            {imageIds.value.length > 0 && (
              <li>
                <Entry kind="Images" name={plural(imageIds.value.length, "file")} />
              </li>
            )}
            {model.value && (
              <li>
                <Entry kind="Model" name={model.value.name} />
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
        {joined.value && (
          <button type="button" class="link small" onClick={() => goTo("readings")}>
            Check how the files were read
          </button>
        )}
      </div>
      {table && <FilePreview table={table} onClose={() => setInspected(undefined)} />}
    </section>
  );
}

/** Tables are soon added again. A model run or marks are not, so it asks before dropping those. */
function StartAgain(): JSX.Element {
  const [asking, setAsking] = useState(false);
  const hasRun = !isExample.value && (busy.value || finishedRun.value !== null);
  const lost = [hasRun && "the model’s predictions", hasUnsavedMarks.value && "your marks on cases"].filter(Boolean);
  const footer = (
    <>
      <Button onClick={() => setAsking(false)}>Keep working</Button>
      <Button kind="primary" onClick={clearFiles}>
        Discard and start again
      </Button>
    </>
  );
  return (
    <>
      <Button kind="quiet" small onClick={lost.length > 0 ? () => setAsking(true) : clearFiles}>
        Start again
      </Button>
      {asking && (
        <Dialog title="Start again?" onClose={() => setAsking(false)} footer={footer}>
          <p>This discards {lost.join(" and ")}, unless you have downloaded them.</p>
        </Dialog>
      )}
    </>
  );
}

/** A table that `follows` one of the same role shares its heading. */
function TableEntry({
  table,
  follows,
  onOpen,
}: {
  table: AddedTable;
  follows: boolean;
  onOpen: () => void;
}): JSX.Element {
  const { source, role } = table;
  const preview = previews.value.get(source);
  const scores = preview?.scores && role !== "truth" ? `, ${SCORE_KINDS[preview.scores]}` : "";
  return (
    <li class={follows ? "follows" : undefined}>
      <Entry
        kind={TABLE_ROLES[role]}
        name={source.name}
        detail={preview && plural(preview.row_count, "row") + scores}
        onOpen={onOpen}
      />
      <Remove name={source.name} onClick={() => removeTable(table)} />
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
