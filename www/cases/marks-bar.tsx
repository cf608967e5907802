import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { CaseQuery } from "../generated/score/score.js";
import { Button, download, Icon, Notice, plural } from "../ui";
import { openMarks, writeMarks } from "../work/marks";
import { messageOf } from "../work/errors";
import { useWorkspace } from "../workspace/context";
import { marksCsv } from "./marks-csv";

/** Counts, saves and opens marks. `children` stand before its buttons. */
export function MarksBar({ query, children }: { query: CaseQuery; children: ComponentChildren }): JSX.Element {
  const workspace = useWorkspace();
  const saveTable = (): void =>
    void marksCsv(workspace, query).then(
      (text) => download("marks-with-identifiers.csv", text),
      (error: unknown) => setOutcome({ tone: "error", text: messageOf(error) }),
    );
  const { change, noteSaved, unsaved, work } = workspace;
  const [outcome, setOutcome] = useState<{ tone: "info" | "error"; text: string }>();
  const { marks } = work.value;
  const loadMarks = async (file: File): Promise<string> => {
    const { edit, said } = await openMarks({ name: file.name, file }, marks);
    change(`adding ${file.name}`, edit);
    return said;
  };
  const saveMarks = (): void => {
    download("marks-with-identifiers.json", writeMarks(marks.values()));
    noteSaved("marks");
  };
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
          {plural(marks.size, "mark")}
          {unsaved.value.has("marks") && ", not saved"}.
        </strong>{" "}
        <span class="muted">Marks never change the result. Both files hold case identifiers.</span>
      </p>
      {children}
      <label class="button">
        Open marks
        <input type="file" class="visually-hidden" accept=".json" onChange={(event) => open(event.currentTarget)} />
      </label>
      <Button disabled={marks.size === 0} onClick={saveTable}>
        <Icon name="download" />
        Marks (CSV)
      </Button>
      <Button disabled={marks.size === 0} onClick={saveMarks}>
        <Icon name="download" />
        Save marks
      </Button>
    </div>
  );
}
