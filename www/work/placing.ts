/** The edits that put a file in its place in a study. */
import { fileName } from "./images";
import { PLACES, stepOf, type Place, type Placed, type StudyFile } from "./places";
import { isForOneFile, sameValue, type Owner, type Setting } from "./settings";
import { byName, freeName } from "./sources";
import { edited, type Edit, type TableSource, type Work } from "./work";

/** Several edits as one. */
export const inTurn =
  (edits: readonly Edit[]): Edit =>
  (work) =>
    edits.reduce(edited, work);

/** What was said about `from`, said of its copy in another step. */
function carriedOver({ settings }: Work, from: Owner, owner: Owner, place: Place | null): Setting[] {
  const step = place && stepOf(place) !== "score" ? stepOf(place) : undefined;
  // An answer for all files must not reach the truth by way of a reader's file.
  const parts = place === "score/readings" ? ["readers"] : ["reading", "readers"];
  const copies = settings
    .filter(
      (setting) =>
        setting.owner === from && (isForOneFile(setting) || (setting.answer && parts.includes(setting.path[0] ?? ""))),
    )
    .map((setting) => {
      const path = isForOneFile(setting) ? setting.path.with(2, fileName(owner.name)) : setting.path;
      return { ...setting, path, owner, step };
    });
  // Where a field has one value for all of a step's files, what was said there first stands.
  const isOpen = (copy: Setting): boolean =>
    isForOneFile(copy) ||
    !settings.some(
      (other) => other.step === step && sameValue(other.path, copy.path) && !sameValue(other.value, copy.value),
    );
  return [...settings, ...copies.filter(isOpen)];
}

export const without =
  (...gone: Owner[]): Edit =>
  ({ placed, tables }) => ({
    placed: placed.filter(({ source }) => !gone.includes(source)),
    ...(tables.some(({ source }) => gone.includes(source)) && {
      tables: tables.filter(({ source }) => !gone.includes(source)),
    }),
  });

/** Puts a copy of a file in a place, with the answers about it. */
export const withFile =
  (place: Place | null, given: StudyFile, about?: object): Edit =>
  (work) => {
    const stays = (one: Placed): boolean => one.place !== place || !place || Boolean(PLACES[place].takesMany);
    const others = work.placed.filter(stays);
    const name = freeName(
      given.name,
      others.filter((one) => one.place === place),
    );
    const source = { name, file: given.file, made: given.made, isUnsaved: given.isUnsaved };
    return {
      placed: [...others, { place, source, about }].sort(byName),
      settings: carriedOver(work, given, source, place),
    };
  };

/** A copy of a file, named so that it can stand among the tables that are scored. */
export const asTable = ({ name, file, made }: StudyFile, { tables }: Work): TableSource => ({
  name: freeName(name, tables),
  file,
  made,
});

/** Puts a table among those that are scored, with the answers about the file that it is a copy of. */
export const withTable =
  (source: TableSource, chosen: "truth" | "predictions" | null, from: Owner): Edit =>
  (work) => ({
    tables: [...work.tables, { source, chosen }].sort(byName),
    settings: carriedOver(work, from, source, null),
    opened: null,
  });
