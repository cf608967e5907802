import type { JSX } from "preact";
import type { Worklist } from "../generated/run/run.js";
import { Button, download, Notice, plural } from "../ui";
import type { CaseFilms } from "./case-films";
import { nameOf } from "./words";

const REASONS = {
  missing: "no added image has the name",
  doubtful: "a file has the name, but it is one of several, lies in another folder, or fits another case too",
};

/** Counts the cases that cannot be shown. Their ids may tell the answer, so those go only into a file. */
export function Lacking({ worklist, films }: { worklist: Worklist; films: CaseFilms[] }): JSX.Element | null {
  const groups = Object.entries(REASONS)
    .map(([lack, reason]) => ({ reason, cases: worklist.cases.filter((_, at) => films[at]?.lack === lack) }))
    .filter(({ cases }) => cases.length > 0);
  if (groups.length === 0) return null;
  const list = (): string =>
    groups
      .map(({ reason, cases }) => `Not shown, as ${reason}:\n${cases.map(({ id }) => `${id}\n`).join("")}`)
      .join("\n");
  const isNone = films.every(({ lack }) => lack);
  return (
    <Notice
      tone={isNone ? "error" : "warning"}
      title={isNone ? "These images do not fit this worklist" : "Some cases cannot be shown, and stay unread"}
      actions={
        <Button small onClick={() => download(nameOf(["not-shown", worklist.title], "txt"), list())}>
          Save the list for the coordinator
        </Button>
      }
    >
      {groups.map(({ reason, cases }) => `For ${plural(cases.length, "case")}, ${reason}. `)}
      Add the folder that the coordinator meant.
    </Notice>
  );
}
