/** What closing the page would lose, of the things that adding the files again does not bring back. */
import { computed, signal } from "@preact/signals";
import type { Run } from "../run/run";
import { areAsSaved } from "../work/marks";
import type { Store } from "../work/store";

const WORDS = {
  run: "the model’s predictions",
  partial: "the unfinished run",
  marks: "your marks on cases",
  readings: "the readings that were made here",
  statements: "what you typed for the report",
};

export type Keepsake = keyof typeof WORDS;

export type Unsaved = ReturnType<typeof createUnsaved>;

export function createUnsaved(store: Store, run: Run) {
  /** The readings that a download holds. */
  const held = signal<ReadonlySet<Blob>>(new Set());
  const noteDownloaded = (...files: Blob[]): void => void (held.value = new Set([...held.peek(), ...files]));
  /** Each is null when there is none, and otherwise a value that changes with it. */
  const now = computed((): Record<Keepsake, unknown> => {
    const { marks, placed, settings, opened, isExample } = store.work.value;
    const typed = settings.filter(({ path, value }) => path[0] === "report" && typeof value === "string");
    const journals = isExample || (run.kept.keeping.value && run.kept.waiting.value === 0) ? [] : run.journals.value;

    return {
      run: journals.find(({ isComplete }) => isComplete) ?? null,
      partial: journals[0] && !journals[0].isComplete ? (run.isRunning.value ? {} : journals[0]) : null,
      marks: marks.size > 0 && !areAsSaved(marks) ? marks : null,
      readings: placed.find(({ source }) => source.isUnsaved && !held.value.has(source.file)) ? placed : null,
      statements: isExample
        ? null
        : opened
          ? opened.isEdited
            ? opened
            : null
          : typed.length > 0
            ? JSON.stringify(typed.map(({ value }) => value))
            : null,
    };
  });
  const saved = signal<ReadonlySet<unknown>>(new Set([null]));
  const all = Object.keys(WORDS) as Keepsake[];
  return {
    noteDownloaded,
    /** By what it is, in words. */
    unsaved: computed(
      () => new Map(all.filter((key) => !saved.value.has(now.value[key])).map((key) => [key, WORDS[key]])),
    ),

    /** Records that a download holds these things as they are now. By default it holds all of them. */
    noteSaved(...keys: Keepsake[]): void {
      if (keys.length === 0)
        noteDownloaded(...store.work.peek().placed.flatMap(({ source }) => (source.isUnsaved ? source.file : [])));
      saved.value = new Set([...saved.peek(), ...(keys.length > 0 ? keys : all).map((key) => now.peek()[key])]);
    },
  };
}
