/** The tables that the user added, and the part that each plays. */
import { batch, computed, effect, signal } from "@preact/signals";
import type { TableRole } from "../generated/score/score.js";
import { hasPredictionFiles, imageIds } from "../run";
import type { Source } from "../scoring/client";
import { baseProtocol, changeProtocol, protocol, resetProtocol } from "./protocol";
import { release, withScorer } from "./scorer";

export interface AddedTable {
  source: Source;
  role: TableRole;
  /** Whether the user set the role, which no later guess then changes. */
  chosen: boolean;
}

export const tables = signal<readonly AddedTable[]>([]);

const holdsTruth = ({ role }: Pick<AddedTable, "role">): boolean => role === "truth" || role === "both";

export const truthTable = computed(() => tables.value.find(holdsTruth));

/** Whether the protocol names score columns, which a lone truth table must then hold. */
const namesScores = computed(() => {
  const reading = protocol.value?.reading;
  const roles = Object.values(reading?.files ?? {}).flatMap((file) => Object.values(file?.roles ?? {}));
  return Boolean(reading?.score_columns.length) || roles.includes("score");
});

export const predictionTables = computed(() => {
  const found = tables.value.filter(({ role }) => role === "predictions" || role === "both");
  const truth = truthTable.value;
  return found.length === 0 && truth && imageIds.value.length === 0 && namesScores.value ? [truth] : found;
});

effect(() => {
  hasPredictionFiles.value = predictionTables.value.length > 0;
});

/** Adds tables that the scorer has already read, in place of those in `replaced`, and sorts them into roles. */
export async function addTables(sources: Source[], replaced: Source[] = []): Promise<void> {
  const all = [...tables.value.map(({ source }) => source).filter((source) => !replaced.includes(source)), ...sources];
  const guesses = await withScorer(async (client) =>
    client.ask("roles", await Promise.all(all.map((source) => client.handle(source)))),
  );
  const truthChosen = tables.value.some(
    (table) => table.chosen && holdsTruth(table) && !replaced.includes(table.source),
  );
  tables.value = all.flatMap((source, index) => {
    const known = tables.value.find((table) => table.source === source);
    if (known?.chosen) return [known];
    if (!known && !sources.includes(source)) return [];
    const guess = guesses[index] ?? "unknown";
    const role = truthChosen && holdsTruth({ role: guess }) ? (guess === "both" ? "predictions" : "unknown") : guess;
    return [{ source, role, chosen: false }];
  });
  replaced.forEach(release);
}

/** There is one truth, so the table that was the truth takes the role that this one gives up. */
export function setRole(table: AddedTable, role: TableRole): void {
  tables.value = tables.value.map((other) => {
    if (other.source === table.source) return { ...other, role, chosen: true };
    if (!holdsTruth({ role }) || !holdsTruth(other)) return other;
    return { ...other, role: other.role === "both" ? "predictions" : table.role, chosen: true };
  });
}

/** Answers given about a file go with it: the next file must not be joined by order, say, unless that is asked again. */
export function removeTable(table: AddedTable): void {
  batch(() => {
    tables.value = tables.value.filter(({ source }) => source !== table.source);
    if (holdsTruth(table)) resetProtocol("reading", "subgroups", "decisions");
    changeProtocol(({ reading }) => {
      const base = baseProtocol.value?.reading;
      if (!base?.files[table.source.name]) delete reading.files[table.source.name];
      if (base && predictionTables.value.length === 0) {
        const { join_by_order, scores, exclusive, classes, score_columns, model_column, run_column, runs } = base;
        Object.assign(reading, {
          join_by_order,
          scores,
          exclusive,
          classes,
          score_columns,
          model_column,
          run_column,
          runs,
        });
      }
    });
  });
  release(table.source);
}

/** Takes the truth from images that are sorted into one folder for each class. */
export async function takeFoldersAsTruth(): Promise<void> {
  const source = { name: "Names of the image folders", paths: [...imageIds.value] };
  await withScorer((client) => client.handle(source));
  tables.value = [...tables.value.filter((table) => !holdsTruth(table)), { source, role: "truth", chosen: true }];
}

// Such a truth describes the images that it was made from, and no others.
imageIds.subscribe(() => {
  const stale = tables.peek().find(({ source }) => "paths" in source);
  if (stale) removeTable(stale);
});
