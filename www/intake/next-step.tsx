/** What stands between the files and a result. */
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Run } from "../run/run";
import { Button, formatCount, Icon, Notice } from "../ui";
import { useWorkspace } from "../workspace/context";
import { FailureNotice, MissingThreshold, RoleQuestion, UnclearLabels } from "./questions";

const MOST_PROBLEMS = 6;

/** What went wrong or was done in passing. The page scrolls to it, as it may be far from the button that caused it. */
export function Problems(): JSX.Element | null {
  const { news, problems } = useWorkspace();
  const messages = problems.value;
  const element = useRef<HTMLElement>(null);
  useEffect(() => void element.current?.scrollIntoView({ block: "nearest" }), [messages, news.value]);
  if (messages.length === 0 && !news.value) return null;
  const dismiss = (): void => {
    problems.value = [];
    news.value = "";
  };
  return (
    <section ref={element} class="messages" aria-label="Messages">
      <div class="stack tight">
        {messages.slice(0, MOST_PROBLEMS).map((message) => (
          <Notice key={message} tone="error">
            {message}
          </Notice>
        ))}
        {messages.length > MOST_PROBLEMS && (
          <Notice tone="error">And {formatCount(messages.length - MOST_PROBLEMS)} more.</Notice>
        )}
        {news.value && (
          <div role="status">
            <Notice>{news.value}</Notice>
          </div>
        )}
      </div>
      <Button kind="quiet" aria-label="Dismiss" onClick={dismiss}>
        <Icon name="close" />
      </Button>
    </section>
  );
}

export function NextStep(): JSX.Element {
  const { failures, isLive, joined, phase, selection, tables, view } = useWorkspace();
  const isScoring = !view.value && phase.value === "scoring";
  const isStopped = failures.value.length > 0 && !joined.value;
  return (
    <>
      {isLive.value &&
        tables.value.map((table) => table.doubt && <RoleQuestion key={table.source.name} table={table} />)}
      {isStopped ? (
        <section class="card stack">
          <FailureNotice />
          <p class="muted">
            Choose a file’s name in the list to see how it is being read, and to change the role of the file or of any
            column.
          </p>
        </section>
      ) : (
        <FailureNotice />
      )}
      {joined.value?.refused.map((text) => (
        <Notice key={text} tone="warning" title="A submission was refused">
          {text}
        </Notice>
      ))}
      {!selection.value && isLive.value && !isStopped && !isScoring && !view.value && <Missing />}
      {isLive.value && (
        <>
          <UnclearLabels />
          <MissingThreshold />
        </>
      )}
      {isScoring && (
        <p class="card muted" role="status">
          Scoring…
        </p>
      )}
    </>
  );
}

function Missing(): JSX.Element {
  const { attempt, predictionTables, run, tables, takeFoldersAsTruth, truthTable } = useWorkspace();
  const inFolders = run.images.value[0]?.id.includes("/") ?? false;
  const hasScores = predictionTables.value.length > 0 || run.finishedRun.value !== null;
  return (
    <section class="card stack" aria-live="polite">
      <h2>Still needed</h2>
      <ul class="needs stack plain-list">
        {!truthTable.value && (
          <li>
            <strong>A truth table</strong>
            <p class="muted">
              A row for each case, with its id and its findings. With a patient column, the intervals allow for repeat
              images.
            </p>
            {inFolders && (
              <Button onClick={() => attempt(takeFoldersAsTruth)}>Use the folder names as the truth</Button>
            )}
            {(hasScores || run.images.value.length > 0) && <WithoutTruth />}
          </li>
        )}
        {!hasScores && (
          <li>
            <strong>Predictions</strong>
            <p class="muted">{wayToPredictions(run)}</p>
          </li>
        )}
      </ul>
      {tables.value.length > 0 && (
        <p class="hint">
          Is it in a file that you have added? Choose that file’s name in the list and say what it holds.
        </p>
      )}
    </section>
  );
}

/** The steps that need no truth. */
function WithoutTruth(): JSX.Element {
  const { copyTo, moveTo, offersFor, showStep, work } = useWorkspace();
  const scores = offersFor("monitor/predictions").flatMap(({ files }) => files);
  const isRead = work.value.placed.some(({ place }) => place === "score/sample") || scores.length === 0;
  const way = (label: string, onClick: () => void): JSX.Element => (
    <button type="button" class="link" onClick={onClick}>
      {label}
    </button>
  );
  return (
    <p class="row small">
      <span class="muted">None yet?</span>
      {isRead
        ? way("Have the films read", () => showStep("read"))
        : way("Draw a sample to read", () =>
            scores.length === 1 ? copyTo("sample/predictions", scores) : showStep("sample"),
          )}
      {scores.length > 0 && way("Monitor the model without one", () => moveTo("monitor/predictions", scores))}
    </p>
  );
}

function wayToPredictions({ inUse, busy, missing }: Run): string {
  if (!inUse.value) return "A file with the model’s scores for each case, or images and an ONNX model to run here.";
  if (busy.value) return "They will be scored as soon as the run below has finished.";
  if (missing.value.length === 0) return "Check the settings below, then run the model.";
  return `Add ${new Intl.ListFormat("en-GB").format(missing.value)}, or else a file with the model’s scores.`;
}
