/** Saving the whole work as one file, and opening such a file. */
import { signal } from "@preact/signals";
import type { Run } from "../run/run";
import type { Scorer } from "../state/scorer";
import type { NamedFile } from "../work/images";
import { until, type Store } from "../work/store";
import { type Addition, type Work } from "../work/work";
import { readWorkspace, writeWorkspace } from "./saved-workspace";

/** Each run that is saved spares its images another, but makes the file larger. */
const MOST_RUNS = 8;

export type Saving = ReturnType<typeof createSaving>;

export function createSaving(store: Store, scorer: Scorer, run: Run) {
  const readers = { scorer, clients: run.clients };
  /** What the next saved file is encrypted with, if anything. It is held in memory only. */
  const passphrase = signal("");
  /** A file that waits for its passphrase. Null as the answer leaves it unopened. */
  const locked = signal<{ name: string; wasWrong: boolean; answer(passphrase: string | null): void } | null>(null);

  /** The work with what its runs have made, so that it needs no model to give the same results. */
  function withRuns(): Work {
    const [work, savedRun] = [store.work.peek(), run.finishedRun.peek()];
    const settings = work.settings.map((setting) =>
      savedRun && savedRun !== work.savedRun && setting.owner === work.model
        ? { ...setting, owner: savedRun }
        : setting,
    );
    const own = run.journals.peek().map((journal) => journal.text());
    return { ...work, savedRun, settings, savedLines: [...own, ...work.savedLines].slice(0, MOST_RUNS) };
  }

  return {
    passphrase,
    locked,
    withRuns,

    async saveWorkspace(): Promise<Blob> {
      await until(
        () => !store.isPending.value && !run.outcome.value.pending && run.progress.value?.task !== "index",
        store.closed,
      );
      const work = withRuns();
      // The images stay behind, so what their headers added to the result goes as a table.
      const { index, lines } = (!work.savedRun && run.plainIndex.peek()) || {};
      if (index && lines)
        work.tables = [...work.tables, { source: { name: "The images", file: index, lines }, chosen: "image_index" }];
      return writeWorkspace(work, readers, passphrase.peek());
    },

    /** Puts a saved workspace in place of the present work. Images and a model, which it does not hold, stay. */
    async openWorkspace(file: NamedFile, { apply, say, draft }: Addition): Promise<void> {
      const askPassphrase = (wasWrong: boolean): Promise<string | null> =>
        new Promise((answer) => (locked.value = { name: file.name, wasWrong, answer }));
      const found = await readWorkspace(file, readers, { askPassphrase, refuse: store.reportProblem }).finally(
        () => (locked.value = null),
      );
      if (!found) return say(`${file.name} was not opened.`);
      const replaces = draft().tables.length + draft().placed.length + draft().settings.length + draft().marks.size > 0;
      apply(({ images, model, weights, isExample }) => ({
        ...found.work,
        ...(!isExample && { images, model, weights }),
      }));
      passphrase.value = found.passphrase || passphrase.peek();
      const hadImages = found.work.savedRun || found.work.tables.some(({ source }) => "lines" in source);
      say(`${file.name} is open${replaces ? ", in place of the earlier work, which Undo brings back" : ""}.`);
      if (hadImages && draft().images.length === 0) say("It holds no images: add their folder to see them again.");
    },
  };
}
