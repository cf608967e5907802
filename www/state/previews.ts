/** What was made of each table: as the join used it or, without a join, as the table looks on its own. */
import { computed, signal } from "@preact/signals";
import type { Preview } from "../generated/score/score.js";
import type { Store } from "../work/store";
import type { Source } from "../work/work";
import type { Analysis } from "./analysis";
import type { ProtocolState } from "./protocol";
import type { Scorer } from "./scorer";
import type { TableState } from "./tables";

const distinct = (names: string[]): string[] => [...new Set(names)];

export function createPreviews(store: Store, scorer: Scorer, state: ProtocolState & TableState & Analysis) {
  const { protocol, tables, truthTable, predictionTables, joined, phase, isLive } = state;
  const previews = signal<ReadonlyMap<Source, Preview>>(new Map());
  const reading = computed(() => JSON.stringify(protocol.value?.reading));
  const settled = computed(() => phase.value !== "scoring" && isLive.value);

  store.watch(() => {
    const [added, used, plan] = [tables.value, joined.value?.previews ?? [], reading.value && protocol.peek()];
    if (!plan || !settled.value) return;
    const scored = predictionTables.value;
    let wanted = true;
    const client = scorer.serving();
    const found = added.map(async ({ source, role }): Promise<[Source, Preview]> => {
      const part = role === "truth" && scored.some((table) => table.source === source) ? "both" : role;
      const asUsed = used.filter(({ file }) => file === source.name);
      return [
        source,
        asUsed.length === 1 && asUsed[0]
          ? asUsed[0]
          : await client.ask("preview", await client.handle(source), part, plan),
      ];
    });
    // A table that cannot be previewed cannot be scored either, and scoring says why.
    void Promise.allSettled(found).then((results) => {
      if (wanted)
        previews.value = new Map(results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])));
    });
    return () => {
      wanted = false;
    };
  });

  const everyPreview = computed(() => [...previews.value.values()]);

  /** Names to offer in the settings. They are known even while the tables cannot be joined. */
  const known = {
    columns: computed(() =>
      distinct([
        ...everyPreview.value.flatMap(({ columns }) => columns.map(({ name }) => name)),
        ...(joined.value?.columns ?? []),
      ]),
    ),
    /** The columns that are neither scored nor joined on. */
    spareColumns: computed((): string[] => {
      const spare = everyPreview.value.flatMap(({ columns }) =>
        columns.filter(({ role }) => role === "other").map(({ name }) => name),
      );
      return joined.value?.columns ?? distinct(spare);
    }),
    sheets: computed(() => distinct(everyPreview.value.flatMap(({ sheets }) => sheets))),
    truthClasses: computed(() => (truthTable.value && previews.value.get(truthTable.value.source)?.classes) ?? []),
    classes: computed((): string[] => joined.value?.classes ?? known.truthClasses.value),
    outputs: computed(() =>
      distinct(
        [
          ...(joined.value?.previews ?? []),
          ...predictionTables.value.map(({ source }) => previews.value.get(source)),
        ].flatMap((preview) => preview?.outputs ?? []),
      ),
    ),
    /** The different values of a column that has few. */
    values: (column: string): string[] =>
      distinct(everyPreview.value.flatMap(({ columns }) => columns.find(({ name }) => name === column)?.values ?? [])),
  };
  return { previews, known };
}
