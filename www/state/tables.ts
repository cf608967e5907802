/** The part that each table plays: as the user said, or as all the tables together suggest. */
import { computed, signal } from "@preact/signals";
import type { RoleDoubtKind, TableRole } from "../generated/score/score.js";
import { fileName, stem } from "../work/images";
import { latest } from "../work/latest";
import { isForOneFile } from "../work/settings";
import type { Store } from "../work/store";
import type { AddedTable, Source } from "../work/work";
import type { ProtocolState } from "./protocol";
import type { Scorer } from "./scorer";

export interface Table extends AddedTable {
  role: TableRole;
  /** What it could be beside predictions. It is not used until the user has said. */
  doubt?: "truth" | "reference" | undefined;
}

interface Guess {
  together: TableRole;
  doubt: RoleDoubtKind | undefined;
}

export type TableState = ReturnType<typeof createTables>;

export const NAMED_LIKE_TRUTH = /truth|label|gold|reference|annotat|correct|(^|[^a-z])gt([^a-z]|$)/i;
const VERSION = /([\W_]*(v?\d|new|old|final|copy|fixed|revised|updated)\)?)+$/i;

/** "cases" for "cases.csv", "cases (2).csv" and "cases_final_v3.xlsx". */
const withoutVersion = (name: string): string => stem(name).toLowerCase().replace(VERSION, "");

/** Whether a table would be the truth if there were no other. */
export const isLikeTruth = (guess: Guess | undefined): boolean =>
  guess?.together === "truth" || guess?.doubt === "second_truth" || guess?.doubt === "labeller";

export const holdsTruth = (role: TableRole | null | undefined): boolean => role === "truth" || role === "both";

/** Yes/no tables are taken for readers only when nothing else could be scored, and their names say nothing else. */
function withRoles(added: readonly AddedTable[], guesses: ReadonlyMap<Source, Guess>, hasModel: boolean): Table[] {
  const truth =
    added.find(({ chosen }) => holdsTruth(chosen)) ??
    added.find(({ source, chosen }) => !chosen && holdsTruth(guesses.get(source)?.together));
  const tables = added.flatMap((table): Table[] => {
    const guess = guesses.get(table.source)?.together;
    const role = table.chosen ?? (holdsTruth(guess) && table !== truth ? "predictions" : guess);
    return role ? [{ ...table, role }] : [];
  });
  const likeTruth = ({ source, role }: Table): boolean => role === "predictions" && isLikeTruth(guesses.get(source));
  const hasScores =
    hasModel || tables.some((table) => table.role === "both" || (table.role === "predictions" && !likeTruth(table)));
  return tables.map((table) => {
    const [name, doubt] = [fileName(table.source.name), guesses.get(table.source)?.doubt];
    if (table.chosen || table.role !== "predictions") return table;
    if (likeTruth(table)) {
      const isVersion = truth && withoutVersion(name) === withoutVersion(truth.source.name);
      return hasScores || isVersion || doubt === "labeller" || NAMED_LIKE_TRUTH.test(name)
        ? { ...table, role: "unknown", doubt: "truth" }
        : table;
    }
    return hasModel && doubt === "reference_scores" ? { ...table, role: "unknown", doubt: "reference" } : table;
  });
}

export function createTables(store: Store, scorer: Scorer, { protocol }: ProtocolState) {
  const [added, images, model, savedRun] = [
    store.part("tables"),
    store.part("images"),
    store.part("model"),
    store.part("savedRun"),
  ];
  /** Counts the user's requests to try again after a worker failed. */
  const retries = signal(0);

  function guessRoles(all: readonly AddedTable[]): Promise<Map<Source, Guess>> {
    return scorer.use(async (client) => {
      const sources = all.filter(({ chosen }) => !chosen || holdsTruth(chosen)).map(({ source }) => source);
      const handles = await Promise.all(sources.map((source) => client.handle(source)));
      const [roles, doubts] = await Promise.all([client.ask("roles", handles), client.ask("roleDoubts", handles)]);
      return new Map(
        sources.map((source, at) => [source, { together: roles[at] ?? "unknown", doubt: doubts[at]?.kind }]),
      );
    });
  }

  const guesses = latest(store, () => {
    const all = added.value;
    void retries.value;
    return all.length > 0 ? () => guessRoles(all) : null;
  });
  const guessed = computed(() => guesses.value.value);
  const tables = computed(() =>
    withRoles(added.value, guessed.value ?? new Map(), Boolean(model.value ?? savedRun.value)),
  );
  const truthTable = computed(() => tables.value.find(({ role }) => holdsTruth(role)));

  /** Whether the protocol names score columns, which a lone truth table must then hold. */
  const namesScores = computed(() => {
    const reading = protocol.value?.reading;
    const roles = Object.values(reading?.files ?? {}).flatMap((file) => Object.values(file?.roles ?? {}));
    return Boolean(reading?.score_columns.length) || roles.includes("score");
  });
  const predictionTables = computed(() => {
    const found = tables.value.filter(({ role }) => role === "predictions" || role === "both");
    const isAlone = found.length === 0 && images.value.length === 0 && !savedRun.value;
    return isAlone && truthTable.value && namesScores.value ? [truthTable.value] : found;
  });

  const without = (gone: Source): AddedTable[] => added.peek().filter(({ source }) => source !== gone);

  return {
    tables,
    truthTable,
    predictionTables,
    guesses,
    guessRoles,
    retries,

    /** There is one truth, so the table that was the truth takes the role that this one gives up. */
    setRole({ source: moved, role: givenUp }: Table, role: TableRole): void {
      const truth = holdsTruth(role) ? truthTable.peek() : undefined;
      const roles = new Map<unknown, TableRole>(
        truth ? [[truth.source, truth.role === "both" ? "predictions" : givenUp]] : [],
      ).set(moved, role);
      store.change(`the role of ${moved.name}`, (work) => ({
        tables: work.tables.map(({ source, chosen }) => ({ source, chosen: roles.get(source) ?? chosen })),
        settings: work.settings.filter((setting) => !roles.has(setting.owner) || isForOneFile(setting)),
      }));
    },

    /** Has a table's role guessed again. */
    forgetRole(source: Source): void {
      const tables = added.peek().map((table) => (table.source === source ? { source, chosen: null } : table));
      store.change(`the role of ${source.name}`, { tables });
    },

    removeTable(source: Source): void {
      store.change(`removing ${source.name}`, { tables: without(source) });
    },

    /** Gives a table to the parity check. */
    takeAsReference(source: Source): void {
      if ("file" in source) store.change(`the role of ${source.name}`, { tables: without(source), reference: source });
    },

    /** Takes the truth from images that are sorted into one folder for each class. */
    async takeFoldersAsTruth(): Promise<void> {
      const all = images.peek();
      const source = { name: "Names of the image folders", paths: all.map(({ id }) => id) };
      await scorer.use((client) => client.handle(source));
      if (images.peek() !== all || truthTable.peek()) return scorer.release(source);
      store.change("using the folder names", { tables: [{ source, chosen: "truth" }, ...added.peek()] });
    },
  };
}
