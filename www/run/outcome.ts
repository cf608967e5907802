/** What a run ends in. New output names or another activation remake the tables without running again. */
import { computed, effect, untracked } from "@preact/signals";
import type { OutputKind } from "../generated/run/run.js";
import { modelClient, Trapped } from "./client";
import { images, stem } from "./images";
import { hasPredictionFiles } from "./inputs";
import { latest } from "./latest";
import { completed, indexImages, plainIndex, progress } from "./progress";
import { loading, parity, untilAborted } from "./setup";

/** A completed run, to be scored like a prediction file. */
export interface FinishedRun {
  /** The model file's stem. */
  name: string;
  /** CSV of `id` and one column per class, before any activation so that large logits do not tie. */
  csv: Blob;
  /** What the numbers in `csv` are. */
  scores: OutputKind;
  /** Whether the classes are mutually exclusive (softmax). */
  exclusive: boolean;
  modelSha256: string;
  /** The recipe as saved JSON. */
  recipe: string;
  /** The steps from file to score, in sentences that hold no file name. */
  description: string[];
  /** Warnings that should travel with the result. They hold no file name. */
  warnings: string[];
}

const CHANGED = "The model or its preprocessing has changed since the run. Run again, or change it back.";

/** The tables of the completed run, for as long as the model and recipe are its own. */
export const outcome = latest(() => {
  const [run, { value: ready, pending }] = [completed.value, loading.value];
  if (!run || !ready) return null;
  return async (stale) => {
    if (pending) await untilAborted(stale);
    try {
      return { ready, ...(await modelClient.ask("tables", [ready.job, run, ready.fingerprint], { signal: stale })) };
    } catch (error) {
      throw error instanceof Trapped ? error : new Error(CHANGED, { cause: error });
    }
  };
});

const tables = computed(() => outcome.value.value);
const parityCheck = computed(() => parity.value.value);

export const finishedRun = computed<FinishedRun | null>(() => {
  if (!tables.value || tables.value.scored === 0) return null;
  const { ready, raw, raw_kind, exclusive, warnings } = tables.value;
  const check = parityCheck.value;
  const checked = check ? [`Parity check: ${check.summary}`] : [];
  return {
    name: stem(ready.job.files.model.name),
    csv: raw,
    scores: raw_kind,
    exclusive,
    modelSha256: ready.fingerprint.model,
    recipe: ready.savedRecipe,
    description: [...ready.plan.description, ...(check?.verdict === "same" ? checked : [])],
    warnings: [...(check?.verdict === "same" ? [] : checked), ...ready.plan.warnings, ...warnings],
  };
});

/** The image index CSV. It comes with `finishedRun`, or alone beside prediction files. */
export const imageIndex = computed<Blob | null>(() => (finishedRun.value && tables.value?.index) ?? plainIndex.value);

/** Whether images are being run or indexed, or a run's tables are being made. */
export const busy = computed(
  () => progress.value !== null || outcome.value.pending || (completed.value !== null && parity.value.pending),
);

effect(() => {
  if (hasPredictionFiles.value && images.value.length > 0 && !busy.value && !imageIndex.value) untracked(indexImages);
});
