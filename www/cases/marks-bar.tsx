import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../state";
import { Button, Icon, Notice, plural } from "../ui";
import { hasUnsavedMarks, loadMarks, marks, saveMarks } from "./marks";

/** Counts, saves and opens marks. */
export function MarksBar(): JSX.Element {
  const [outcome, setOutcome] = useState<{ tone: "info" | "error"; text: string }>();
  const open = (input: HTMLInputElement): void => {
    const [file] = input.files ?? [];
    if (!file) return;
    void loadMarks(file)
      .then(
        (text) => setOutcome({ tone: "info", text }),
        (error: unknown) => setOutcome({ tone: "error", text: messageOf(error) }),
      )
      .finally(() => (input.value = ""));
  };
  return (
    <div class="marks-bar">
      <div class="marks-outcome" role="status">
        {outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
      </div>
      <p class="small">
        <strong>
          {plural(marks.value.size, "mark")}
          {hasUnsavedMarks.value && ", not saved"}.
        </strong>{" "}
        <span class="muted">Marks never change the result. The saved file holds case identifiers.</span>
      </p>
      <label class="button">
        Open marks
        <input type="file" class="visually-hidden" accept=".json" onChange={(event) => open(event.currentTarget)} />
      </label>
      <Button disabled={marks.value.size === 0} onClick={saveMarks}>
        <Icon name="download" />
        Save marks
      </Button>
    </div>
  );
}
