/** What stands between the files and a result. */
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { busy, finishedRun, imageIds, inUse, missing } from "../run";
import { attempt } from "../state";
import { analyse, failure, opened, phase, view } from "../state/analysis";
import { problems } from "../state/problems";
import { selection } from "../state/selection";
import { predictionTables, tables, takeFoldersAsTruth, truthTable } from "../state/tables";
import { Button, formatCount, Icon, Notice } from "../ui";
import { news } from "./add";
import { ChoiceButtons } from "./guesses";

const MOST_PROBLEMS = 6;

/** What went wrong or was done in passing. The page scrolls to it, as it may be far from the button that caused it. */
export function Problems(): JSX.Element | null {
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

/** Why scoring stopped: a question with its answers, or a refusal. */
export function FailureNotice(): JSX.Element | null {
  if (!failure.value) return null;
  const { message, choices, passing, undo } = failure.value;
  const back = undo && <Button onClick={undo}>Go back to the settings that worked</Button>;
  if (choices.length === 0) {
    return (
      <Notice
        tone="error"
        title="No result yet"
        actions={passing ? <Button onClick={analyse}>Try again</Button> : back}
      >
        {message}
      </Notice>
    );
  }
  return (
    <div role="alert">
      <Notice
        tone="warning"
        title="One question before scoring"
        actions={
          <>
            <ChoiceButtons choices={choices} />
            {back}
          </>
        }
      >
        {message}
      </Notice>
    </div>
  );
}

export function NextStep(): JSX.Element | null {
  if (failure.value) {
    return (
      <section class="card stack">
        <FailureNotice />
        <p class="muted">
          Choose a file’s name in the list to see how it is being read, and to change the role of the file or of any
          column.
        </p>
      </section>
    );
  }
  if (!selection.value && !opened.value) return <Missing />;
  return !view.value && phase.value === "scoring" ? (
    <p class="card muted" role="status">
      Scoring…
    </p>
  ) : null;
}

function Missing(): JSX.Element {
  const inFolders = imageIds.value[0]?.includes("/") ?? false;
  const hasScores = predictionTables.value.length > 0 || finishedRun.value !== null;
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
          </li>
        )}
        {!hasScores && (
          <li>
            <strong>Predictions</strong>
            <p class="muted">{wayToPredictions()}</p>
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

function wayToPredictions(): string {
  if (!inUse.value) return "A file with the model’s scores for each case, or images and an ONNX model to run here.";
  if (busy.value) return "They will be scored as soon as the run below has finished.";
  if (missing.value.length === 0) return "Check the settings below, then run the model.";
  return `Add ${new Intl.ListFormat("en-GB").format(missing.value)}, or else a file with the model’s scores.`;
}
