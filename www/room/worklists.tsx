import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CaseColumns, CaseList, WorklistCase } from "../generated/run/run.js";
import { extension, isNamedAsImage } from "../run/kinds";
import { Notice, plural, Select } from "../ui";
import type { NamedFile } from "../work/images";
import { useWorkspace } from "../workspace/context";
import { useAssistance } from "./assistance";
import { useAsked } from "./use-asked";
import { WorklistForm } from "./worklist-form";

/** A table that an earlier step made. */
export interface MadeList extends NamedFile {
  kind: "sample" | "disputed";
}

interface WorklistsProps {
  /** The last is offered first. */
  lists: readonly MadeList[];
  /** The findings that the page knows of. */
  classes: readonly string[];
}

/** Without a table, the cases are the added images. */
interface Origin {
  label: string;
  table?: NamedFile;
  isDisputed?: boolean;
}

function Columns({ list, onChange }: { list: CaseList; onChange: (columns: CaseColumns) => void }): JSX.Element {
  const { columns, used } = list;
  return (
    <>
      <Select label="Column of ids" value={used.id} options={columns} onChange={(id) => onChange({ ...used, id })} />
      <Select
        label="Column of patients"
        value={used.patient ?? ""}
        options={[["", "None"], ...columns]}
        onChange={(patient) => onChange({ ...used, patient: patient || null })}
      />
    </>
  );
}

/** The coordinator's side of the reading room: makes a worklist of a sample, a table, the images or the disputes. */
export function Worklists({ lists, classes }: WorklistsProps): JSX.Element {
  const { run, tables } = useWorkspace();
  const images = run.images.value;
  const added = tables.value.flatMap(({ source }) => ("file" in source ? [source] : []));
  const origins: Origin[] = [
    ...lists
      .toReversed()
      .map((table) => ({
        label: `${table.kind === "sample" ? "The sample" : "The disputed cases"} (${table.name})`,
        table,
        isDisputed: table.kind === "disputed",
      })),
    ...added
      .filter(({ name }) => lists.every((list) => list.name !== name))
      .map((table) => ({ label: table.name, table })),
    ...(images.length > 0 ? [{ label: "All added images" }] : []),
  ];
  // A list that has just been handed on takes the place of an earlier choice.
  const newest = lists.at(-1)?.file;
  const [chosen, choose] = useState<{ newest: Blob | undefined; label: string; columns?: CaseColumns }>();
  const picked = chosen?.newest === newest ? origins.find(({ label }) => label === chosen?.label) : undefined;
  const origin = picked ?? origins[0];
  const columns = (picked && chosen?.columns) ?? null;
  const { table, isDisputed } = origin ?? {};

  const { value, problem } = useAsked(async (): Promise<{ cases: WorklistCase[]; list?: CaseList }> => {
    if (!table) {
      const films = images.filter(({ path }) => isNamedAsImage(path) || extension(path) === "");
      return { cases: films.map(({ id }) => ({ id })) };
    }
    if (isDisputed) return { cases: await run.clients.files.ask("disputedCases", [table.name, table.file]) };
    const list = await run.clients.files.ask("caseList", [table.name, table.file, columns]);
    return { cases: list.cases, list };
  }, [table?.file ?? images, isDisputed, columns]);
  const assistance = useAssistance();

  if (!origin) {
    return (
      <Notice title="Add the cases to be read">
        Add a folder of images or a table of ids, or draw a sample. If you are a reader, add the worklist that the
        coordinator gave you, and the folder of images.
      </Notice>
    );
  }
  const { cases, list } = value ?? {};
  const callsOf = isDisputed ? undefined : assistance.callsOf;
  const fault = problem ?? list?.problem;
  const merged = list && cases && list.rows > cases.length ? `, named in ${plural(list.rows, "row")}` : "";
  return (
    <div class="stack">
      <div class="columns">
        <Select
          label="Cases to read"
          hint={cases && !fault ? `${plural(cases.length, "case")}${merged}.` : undefined}
          value={origin.label}
          options={origins.map(({ label }) => label)}
          onChange={(label) => choose({ newest, label })}
        />
        {list && <Columns list={list} onChange={(columns) => choose({ newest, label: origin.label, columns })} />}
      </div>
      {fault && <Notice tone="error">{fault}</Notice>}
      <WorklistForm
        arm={isDisputed ? "adjudication" : callsOf ? "assisted" : "unaided"}
        cases={cases}
        classes={classes}
        callsOf={callsOf}
      >
        {(findings) => !isDisputed && assistance.fields(findings)}
      </WorklistForm>
    </div>
  );
}
