/** Where the assisted arm's calls come from: a model as it was scored, or a table of predictions and a threshold. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { OUTCOMES } from "../cases/review";
import { Checkbox, NumberField, plural, Select } from "../ui";
import type { NamedFile } from "../work/images";
import { useWorkspace } from "../workspace/context";
import type { Workspace } from "../workspace/workspace";
import { useAsked } from "./use-asked";

type Calls = (boolean | null)[][];

async function scoredCalls(workspace: Workspace, model: number, ids: string[], findings: string[]): Promise<Calls> {
  const classes = workspace.evaluation.peek()?.cohort.classes.map(({ name }) => name) ?? [];
  const byFinding: Map<string, boolean>[] = [];
  for (const finding of findings) {
    const query = { model, class: classes.indexOf(finding), threshold: null };
    if (query.class < 0) throw new Error(`“${finding}” was not scored. Name it as one of ${classes.join(", ")}.`);
    const calls = new Map<string, boolean>();
    for (const cell of OUTCOMES) {
      for (const { id, images } of await workspace.scorer.ask("cases", query, cell))
        for (const name of [id, ...images]) calls.set(name, cell === "tp" || cell === "fp");
    }
    // A case with an uncertain label is not scored, and a gap in the calls would give that away.
    const absent = ids.filter((id) => !calls.has(id));
    if (absent.length > 0) {
      throw new Error(
        `${plural(absent.length, "case")}, such as ${absent[0]}, had no scored call for ${finding}. Take the calls from the table of predictions.`,
      );
    }
    byFinding.push(calls);
  }
  return ids.map((id) => byFinding.map((calls) => calls.get(id) ?? null));
}

/** Gives the fields of the assisted arm, and once it is chosen a way to get its calls. */
export function useAssistance() {
  const workspace = useWorkspace();
  const { evaluation, isLive, tables, run } = workspace;
  const [isOn, setOn] = useState(false);
  const [chosen, choose] = useState("");
  const [threshold, setThreshold] = useState<number | null>(null);
  const [columns, setColumns] = useState<ReadonlyMap<string, string>>(new Map());

  const ran = run.finishedRun.value;
  const files = tables.value.flatMap(({ source, role }) =>
    "file" in source && (role === "predictions" || role === "both") ? [source] : [],
  );
  const sources: { label: string; model?: number; table?: NamedFile }[] = [
    ...((isLive.value && evaluation.value?.models) || []).map(({ name }, model) => ({
      label: `${name}, as it was scored`,
      model,
    })),
    ...[...files, ...(ran ? [{ name: ran.name, file: ran.predictions }] : [])].map((table) => ({
      label: `${table.name}, at a threshold`,
      table,
    })),
  ];
  const source = isOn ? (sources.find(({ label }) => label === chosen) ?? sources[0]) : undefined;
  const { table, model = 0 } = source ?? {};
  const { value: list } = useAsked(
    async () => table && run.clients.files.ask("caseList", [table.name, table.file, null]),
    [table?.file],
  );

  async function callsOf(ids: string[], findings: string[]): Promise<Calls> {
    if (!table) return scoredCalls(workspace, model, ids, findings);
    if (threshold === null) throw new Error("Enter the threshold at which the model calls a finding.");
    const named = findings.map((finding) => columns.get(finding) || finding);
    return run.clients.files.ask("callsInTable", [table.name, table.file, ids, named, threshold]);
  }

  const fields = (findings: string[]): JSX.Element => (
    <>
      <Checkbox
        label="Assisted arm: show the model’s call"
        hint={
          sources.length > 0
            ? "The answers are recorded as assisted. They are for comparing readers, and make no truth."
            : "It needs the model’s predictions."
        }
        disabled={sources.length === 0}
        checked={source !== undefined}
        onChange={setOn}
      />
      {source && (
        <div class="columns">
          <Select label="Calls of" value={source.label} options={sources.map(({ label }) => label)} onChange={choose} />
          {table && (
            <NumberField
              label="Threshold of the calls"
              hint="On the table’s own scale. A score at or above it is a call."
              value={threshold}
              onChange={setThreshold}
            />
          )}
          {list &&
            findings.map((finding) => (
              <Select
                key={finding}
                label={`Column for ${finding}`}
                value={columns.get(finding) ?? ""}
                options={[["", "The one of that name"], ...list.columns]}
                onChange={(column) => setColumns(new Map(columns).set(finding, column))}
              />
            ))}
        </div>
      )}
    </>
  );
  return { fields, callsOf: source && callsOf };
}
