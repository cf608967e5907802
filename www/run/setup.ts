/** The loaded model's plan, its preview and its parity check. They follow the inputs by themselves. */
import { computed, signal } from "@preact/signals";
import type { ModelFingerprint, RunPlan } from "../generated/run/run.js";
import { latest, untilAborted } from "../work/latest";
import type { Store } from "../work/store";
import type { Job, ModelSet } from "./calls";
import { Trapped, type Clients } from "./client";
import type { Inputs } from "./inputs";

const PREVIEW_SIDE = 480;
/** A folder may open with files that are not images, such as a DICOMDIR. */
const MOST_SKIPPED = 10;
/** The check on loading needs one image that the model can take, and is offered this many at a time. */
const TRIED_AT_ONCE = 32;

/** A model that has loaded and can follow its recipe. */
export interface Setup {
  job: Job;
  plan: RunPlan;
  fingerprint: ModelFingerprint;
}

export type SetupState = ReturnType<typeof createSetup>;

export function createSetup(store: Store, clients: Clients, { images, modelSet, recipe }: Inputs) {
  const reference = store.part("reference");
  const fingerprints = new WeakMap<ModelSet, ModelFingerprint>();

  const loading = latest<Setup>(store, () => {
    const [files, steps, all] = [modelSet.value, recipe.value, images.value];
    if (!files || !steps) return null;
    return async (stale) => {
      const job: Job = { files, recipe: steps };
      try {
        for (let from = 0; from < all.length && !job.check; from += TRIED_AT_ONCE) {
          const contents = all.slice(from, from + TRIED_AT_ONCE).map(({ content }) => content);
          job.check = await clients.model.ask("check", [job, contents], { signal: stale });
        }
        const plan = await clients.model.ask("plan", [job], { signal: stale });
        const fingerprint =
          fingerprints.get(files) ?? (await clients.model.ask("fingerprint", [files], { signal: stale }));
        fingerprints.set(files, fingerprint);
        return { job, plan, fingerprint };
      } catch (error) {
        throw error instanceof Trapped ? new Error(`${files.model.name} could not be loaded. ${error.message}`) : error;
      }
    };
  });

  /** The setup for the inputs as they are now. */
  const setup = computed(() => (loading.value.pending ? null : loading.value.value));

  /** The place in `images` of the one to preview. Until the user steps, it is the first that can be shown. */
  const previewAt = signal<number | null>(null);
  store.watch(() => void (images.value && (previewAt.value = null)));

  const preview = latest(store, () => {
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
            shown: await clients.model.ask("preview", [job, content, PREVIEW_SIDE], { signal: stale }),
          };
        } catch (error) {
          stale.throwIfAborted();
          if (wanted !== null || at + 1 >= Math.min(all.length, MOST_SKIPPED))
            return { at, id, problem: (error as Error).message, shown: null };
        }
      }
    };
  });

  const parity = latest(store, () => {
    const [ready, table, all] = [setup.value, reference.value, images.value];
    if (!ready || !table || all.length === 0) return null;
    return async (stale) => {
      const byId = new Map(all.map((image) => [image.id, image]));
      const lines: string[] = [];
      for (const id of await clients.files.ask("parityImages", [table.name, table.file, [...byId.keys()]], {
        signal: stale,
      })) {
        const image = byId.get(id);
        if (image)
          lines.push((await clients.model.ask("record", [ready.job, id, image.content], { signal: stale })).line);
      }
      return clients.model.ask("parity", [ready.job, table, new Blob([lines.join("")])], { signal: stale });
    };
  });

  return { loading, setup, previewAt, preview, parity };
}
