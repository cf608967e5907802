/** Which tables are scored together: those that were added, and those that a model run made. */
import { computed, effect } from "@preact/signals";
import type { TableSelection } from "../generated/score/score.js";
import { finishedRun, imageIndex, type FinishedRun } from "../run";
import type { ScoringClient, Source } from "../scoring/client";
import { release } from "./scorer";
import { predictionTables, tables, truthTable } from "./tables";

export interface Selection {
  truth: Source;
  predictions: Source[];
  run: { source: Source; record: FinishedRun } | undefined;
  training: Source | undefined;
  index: Source | undefined;
}

const runSource = computed(
  () => finishedRun.value && { name: `${finishedRun.value.name}.csv`, file: finishedRun.value.csv },
);
const indexSource = computed(() => imageIndex.value && { name: "The images", file: imageIndex.value });

for (const made of [runSource, indexSource]) {
  effect(() => {
    const source = made.value;
    return source ? () => release(source) : undefined;
  });
}

/** Null until there are both truth and predictions. */
export const selection = computed((): Selection | null => {
  const truth = truthTable.value?.source;
  const predictions = predictionTables.value.map(({ source }) => source);
  const run = runSource.value && finishedRun.value ? { source: runSource.value, record: finishedRun.value } : undefined;
  if (!truth || (predictions.length === 0 && !run)) return null;
  const withRole = (role: string): Source | undefined => tables.value.find((table) => table.role === role)?.source;
  return {
    truth,
    predictions,
    run,
    training: withRole("training"),
    index: indexSource.value ?? withRole("image_index"),
  };
});

/** The size of the files that a worker must read to score a selection. */
export function selectedBytes({ truth, predictions, run, training, index }: Selection): number {
  const sources = new Set([truth, ...predictions, run?.source, training, index]);
  return [...sources].reduce((sum, source) => sum + (source && "file" in source ? source.file.size : 0), 0);
}

/** A selection in the handles of one worker, which reads whatever it lacks. */
export async function inHandles(client: ScoringClient, chosen: Selection): Promise<TableSelection> {
  const { run, training, index } = chosen;
  const truth = await client.handle(chosen.truth);
  const predictions: TableSelection["predictions"] = [];
  for (const source of chosen.predictions) predictions.push({ table: await client.handle(source), stated: null });
  if (run) {
    predictions.push({
      table: await client.handle(run.source),
      stated: { kind: run.record.scores, exclusive: run.record.exclusive },
    });
  }
  return {
    truth,
    predictions,
    training: training ? await client.handle(training) : null,
    image_index: index ? await client.handle(index) : null,
    run: run
      ? {
          model_sha256: run.record.modelSha256,
          recipe: run.record.recipe,
          description: run.record.description,
          warnings: run.record.warnings,
        }
      : null,
  };
}
