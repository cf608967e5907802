/** What a run ends in. New output names or another activation remake the tables without running again. */
import { computed, untracked } from "@preact/signals";
import { stem } from "../work/images";
import { latest, untilAborted } from "../work/latest";
import type { Store } from "../work/store";
import type { FinishedRun } from "../work/work";
import { Trapped, type Clients } from "./client";
import type { Inputs } from "./inputs";
import type { ProgressState } from "./progress";
import type { SetupState } from "./setup";

const CHANGED = "The model or its preprocessing has changed since the run. Run again, or change it back.";

export function createOutcome(store: Store, clients: Clients, state: Inputs & SetupState & ProgressState) {
  const { images, loading, parity, journals, progress, indexed } = state;
  const savedRun = store.part("savedRun");

  /** The completed run of the images, model and recipe that are now in force. */
  const outcome = latest(store, () => {
    const completed = journals.value.filter((journal) => journal.isComplete && journal.images === images.value);
    const [{ value: ready, pending }, check] = [loading.value, completed.length > 0 ? parity.value : null];
    if (!check || !ready) return null;
    return async (signal) => {
      if (pending || check.pending) await untilAborted(signal);
      for (const journal of completed) {
        try {
          const result = await clients.model.ask(
            "result",
            [ready.job, journal.text(), ready.fingerprint, check.value],
            { signal },
          );
          return { ...result, name: stem(ready.job.files.model.name), lines: journal.text() } satisfies FinishedRun;
        } catch (error) {
          if (error instanceof Trapped || signal.aborted) throw error;
        }
      }
      throw new Error(CHANGED);
    };
  });

  const finishedRun = computed<FinishedRun | null>(() =>
    outcome.value.value?.scored ? outcome.value.value : savedRun.value,
  );
  /** The index of images that no model has run on, beside prediction files. */
  const plainIndex = computed(() =>
    state.wantsIndex.value && indexed.value?.images === images.value ? indexed.value : null,
  );
  /** Whether images are being run or indexed, or a run's tables are being made. */
  const busy = computed(() => progress.value !== null || outcome.value.pending);

  store.watch(() => {
    const isWanted = state.wantsIndex.value && images.value.length > 0 && !finishedRun.value;
    if (isWanted && !busy.value && !plainIndex.value) untracked(state.indexImages);
  });

  const imageIndex = computed(() => finishedRun.value?.index ?? plainIndex.value?.index ?? null);
  return { outcome, finishedRun, plainIndex, imageIndex, busy };
}
