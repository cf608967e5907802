/** The run's buttons, its progress and what it ended in. */
import type { JSX } from "preact";
import { Button, Disclosure, download, formatCount, Icon, Notice, plural, Table } from "../../ui";
import { stem } from "../../work/images";
import type { FinishedRun } from "../../work/work";
import { useWorkspace } from "../../workspace/context";

const PROBLEMS_SHOWN = 100;

export function RunControls(): JSX.Element {
  const { attempt, noteSaved, work } = useWorkspace();
  const { canRun, isRunning, journals, loading, missing, model, outcome, startRun } = useWorkspace().run;
  const { value: found, pending, problem } = outcome.value;
  const final = pending || isRunning.value ? undefined : found;
  const [journal] = journals.value;
  const unfinished = found || pending ? undefined : journal;
  const savePartial = (text: Blob): void => {
    download(`${stem(model.value?.name ?? "model")}-partial-run.jsonl`, text);
    noteSaved("partial");
  };
  // With nothing left to run, the button would only repeat what is on show.
  const isDone = pending || final?.problems.length === 0;
  return (
    <>
      <div class="row">
        <Button kind={final ? "plain" : "primary"} disabled={!canRun.value || isDone} onClick={() => attempt(startRun)}>
          Run model
        </Button>
        <RunDownloads run={final ?? (pending || isRunning.value ? null : work.value.savedRun)} />
        {unfinished && (
          <Button onClick={() => savePartial(unfinished.text())}>
            <Icon name="download" />
            Partial run
          </Button>
        )}
        <span class="muted" role="status">
          {missing.value.length > 0 && `Still needed: ${missing.value.join(", ")}. `}
          {loading.value.pending
            ? "Loading the model…"
            : final &&
              `${formatCount(final.scored)} of ${plural(final.scored + final.problems.length, "file")} scored.`}
        </span>
      </div>
      {(final ?? unfinished) && (
        <p class="hint">
          These files hold image names, and some hold DICOM identifiers. Keep them as you keep the images.
        </p>
      )}
      <RunProgress />
      {problem && <Notice tone="warning">{problem}</Notice>}
      {final?.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {final?.flagged.map(({ text, ids }) => (
        <Disclosure key={text} summary={`${plural(ids.length, "image")}: ${text}`}>
          <p class="small wrap">
            {ids.slice(0, PROBLEMS_SHOWN).join("; ")}
            {ids.length > PROBLEMS_SHOWN && `; and ${formatCount(ids.length - PROBLEMS_SHOWN)} more`}
          </p>
        </Disclosure>
      ))}
      {final?.scored === 0 && <Notice tone="error">None of the files could be scored.</Notice>}
      {final && final.problems.length > 0 && (
        <Disclosure summary={`${plural(final.problems.length, "file")} not scored`} open={final.scored === 0}>
          <Table label="Files that were not scored">
            <thead>
              <tr>
                <th scope="col">File</th>
                <th scope="col">Reason</th>
              </tr>
            </thead>
            <tbody>
              {final.problems.slice(0, PROBLEMS_SHOWN).map((file) => (
                <tr key={file.id}>
                  <td class="wrap">{file.id}</td>
                  <td>{file.problem}</td>
                </tr>
              ))}
            </tbody>
          </Table>
          {final.problems.length > PROBLEMS_SHOWN && (
            <p class="hint">These are the first {PROBLEMS_SHOWN}. The image index lists them all.</p>
          )}
        </Disclosure>
      )}
    </>
  );
}

export function RunDownloads({ run }: { run: FinishedRun | null }): JSX.Element {
  const { noteSaved, work } = useWorkspace();
  const button = (label: string, ending: string, file: Blob | undefined): JSX.Element => {
    const save = (): void => {
      download(`${run?.name}-${ending}.csv`, file ?? "");
      if (run !== work.peek().savedRun && (file !== run?.index || !run?.scored)) noteSaved("run");
    };
    return (
      <Button disabled={!file} onClick={save}>
        <Icon name="download" />
        {label}
      </Button>
    );
  };
  return (
    <>
      {button("Predictions (CSV)", "predictions", run?.scored ? run.predictions : undefined)}
      {run && button("Image index (CSV)", "image-index", run.index)}
      {run && run.scored > 0 && run.raw_kind === "logit" && button("Logits (CSV)", "logits", run.raw)}
    </>
  );
}

export function RunProgress(): JSX.Element {
  const { cancel, paused, progress, runNote } = useWorkspace().run;
  const [now, note] = [progress.value, runNote.value];
  const doing = now?.task === "index" ? "Reading headers and looking for duplicates" : "Running";
  return (
    <>
      {note && <Notice tone={note.tone}>{note.text}</Notice>}
      {now && (
        <div class="stack tight">
          <progress aria-label="Images done" max={now.total} value={now.done} />
          <div class="row spread">
            <span class="run-count">
              <strong>{paused.value ? "Paused" : doing}:</strong> {formatCount(now.done)} of {plural(now.total, "file")}
              {now.problems > 0 && `, ${formatCount(now.problems)} left out`}
              {!paused.value && now.workers > 0 && (
                <span class="muted">
                  {" "}
                  on {plural(now.workers, "worker")}
                  {now.secondsLeft !== null && `, ${timeLeft(now.secondsLeft)} left`}
                </span>
              )}
            </span>
            <span class="row">
              <Button onClick={() => (paused.value = !paused.value)}>{paused.value ? "Resume" : "Pause"}</Button>
              <Button onClick={cancel}>Cancel</Button>
            </span>
          </div>
        </div>
      )}
    </>
  );
}

function timeLeft(seconds: number): string {
  if (seconds < 55) return `about ${plural(5 * Math.ceil(Math.max(seconds, 1) / 5), "second")}`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `about ${plural(minutes, "minute")}` : `about ${(minutes / 60).toFixed(1)} hours`;
}
