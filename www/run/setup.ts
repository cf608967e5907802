/** The loaded model's plan, its preview and its parity check. They follow the inputs by themselves. */
import { computed, signal } from "@preact/signals";
import type { ModelFingerprint, RunPlan } from "../generated/run/run.js";
import type { Job, ModelSet } from "./calls";
import { fileClient, modelClient, Trapped } from "./client";
import { findImage, imageIds, images } from "./images";
import { modelSet, recipe, reference } from "./inputs";
import { latest } from "./latest";

const PREVIEW_SIDE = 480;
/** A folder may open with files that are not images, such as a DICOMDIR. */
const MOST_SKIPPED = 10;

/** A model that has loaded and can follow its recipe. */
export interface Setup {
  job: Job;
  plan: RunPlan;
  fingerprint: ModelFingerprint;
  /** The recipe of the plan, as saved JSON. */
  savedRecipe: string;
}

const fingerprints = new WeakMap<ModelSet, ModelFingerprint>();

export const loading = latest<Setup>(() => {
  const [files, steps] = [modelSet.value, recipe.value];
  if (!files || !steps) return null;
  return async (stale) => {
    const job = { files, recipe: steps };
    try {
      const plan = await modelClient.ask("plan", [job], { signal: stale });
      const fingerprint = fingerprints.get(files) ?? (await modelClient.ask("fingerprint", [files], { signal: stale }));
      fingerprints.set(files, fingerprint);
      return {
        job,
        plan,
        fingerprint,
        savedRecipe: await modelClient.ask("saveRecipe", [plan.recipe], { signal: stale }),
      };
    } catch (error) {
      throw error instanceof Trapped ? new Error(`${files.model.name} could not be loaded. ${error.message}`) : error;
    }
  };
});

/** The setup for the inputs as they are now. */
export const setup = computed(() => (loading.value.pending ? null : loading.value.value));

/** The place in `images` of the one to preview. Until the user steps, it is the first that can be shown. */
export const previewAt = signal<number | null>(null);

export const preview = latest(() => {
  const [ready, all, wanted] = [loading.value, images.value, previewAt.value];
  if (!ready.value || all.length === 0) return null;
  const { job } = ready.value;
  return async (stale) => {
    if (ready.pending) await untilAborted(stale);
    for (let at = Math.min(wanted ?? 0, all.length - 1); ; at += 1) {
      const { id, content } = all[at] as (typeof all)[number];
      try {
        return {
          at,
          id,
          problem: null,
          shown: await modelClient.ask("preview", [job, content, PREVIEW_SIDE], { signal: stale }),
        };
      } catch (error) {
        stale.throwIfAborted();
        if (wanted !== null || at + 1 >= Math.min(all.length, MOST_SKIPPED))
          return { at, id, problem: (error as Error).message, shown: null };
      }
    }
  };
});

/** Keeps an answer pending until its question changes. */
export function untilAborted(stale: AbortSignal): Promise<never> {
  return new Promise((_, reject) => stale.addEventListener("abort", () => reject(stale.reason)));
}

export const parity = latest(() => {
  const [ready, table, ids] = [setup.value, reference.value, imageIds.value];
  if (!ready || !table || ids.length === 0) return null;
  return async (stale) => {
    let lines = "";
    for (const id of await fileClient.ask("parityImages", [table.name, table.file, [...ids]], { signal: stale })) {
      const image = findImage(id);
      if (image) lines += (await modelClient.ask("record", [ready.job, id, image.content], { signal: stale })).line;
    }
    return modelClient.ask("parity", [ready.job, table, lines], { signal: stale });
  };
});
