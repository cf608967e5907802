/** Starting, pausing and cancelling a run, or the indexing of images. */
import { batch, computed, signal, untracked } from "@preact/signals";
import { formatCount } from "../ui/format";
import type { ImageFile } from "../work/images";
import { messageOf } from "../work/errors";
import { until, type Store } from "../work/store";
import type { Job } from "./calls";
import type { Clients } from "./client";
import type { Inputs } from "./inputs";
import { Journal } from "./journal";
import type { Kept } from "./kept";
import { poolSize, runPool, warmPool, type PoolWork } from "./pool";
import { earlierWork } from "./resuming";
import type { SetupState } from "./setup";

const REDRAW_MS = 200;
/** What a closed tab can lose. */
const FLUSH_MS = 2000;
/** The time left follows the pace of this last stretch. */
const PACE_MS = 60_000;

export interface Progress {
  task: "run" | "index";
  done: number;
  total: number;
  /** How many of `done` have a problem. */
  problems: number;
  /** How many of `done` an earlier run had scored. */
  resumed: number;
  workers: number;
  secondsLeft: number | null;
}

export type ProgressState = ReturnType<typeof createProgress>;

export function createProgress(store: Store, clients: Clients, kept: Kept, state: Inputs & SetupState) {
  const { images, model, modelSet, steps, loading, setup } = state;
  /** Null unless work is under way or paused. */
  const progress = signal<Progress | null>(null);
  const paused = signal(false);
  /** What the user should know of the last run: that it was resumed, cancelled or failed. */
  const runNote = signal<{ tone: "info" | "error"; text: string } | null>(null);
  /** Null leaves the number to `poolSize`. */
  const chosenWorkers = signal<number | null>(null);
  /** Every run of this workspace, finished or not, the latest first. No later run or removal takes one away. */
  const journals = signal<readonly Journal[]>([]);
  /** The images that were last indexed without a model, and their lines and index unless that was cancelled. */
  const indexed = signal<{ images: readonly ImageFile[]; lines?: Blob; index?: Blob } | null>(null);
  const isRunning = computed(() => progress.value?.task === "run");
  /** It stays true while a change loads, so that the click which ends the typing of names is not lost. */
  const canRun = computed(() => loading.value.value !== null && images.value.length > 0 && !isRunning.value);
  let current = new AbortController();
  /** Puts the latest run in the browser's storage, if that is wanted: its new lines, or all of them. */
  let keep: (all?: boolean) => void = () => undefined;

  function stop(): void {
    current.abort();
    keep();
    batch(() => {
      progress.value = null;
      paused.value = false;
    });
  }

  /** Stops what is under way, and does `work` in its place. */
  async function begin(task: Progress["task"], work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
    const { signal: stopped } = batch(() => {
      stop();
      progress.value = {
        task,
        done: 0,
        total: images.peek().length,
        problems: 0,
        resumed: 0,
        workers: 0,
        secondsLeft: null,
      };
      runNote.value = null;
      return (current = new AbortController());
    });
    try {
      await work(stopped);
    } catch (error) {
      if (!stopped.aborted) runNote.value = { tone: "error", text: messageOf(error) };
    }
    if (!stopped.aborted) stop();
  }

  function workersFor(job: Job | null, count: number): number {
    const memoryMib = job ? (model.value?.info.memory_mib ?? 0) : 0;
    return Math.max(1, Math.min(chosenWorkers.value ?? poolSize(memoryMib, count), count));
  }

  /** Adds the line of each of its images to `journal`, and keeps `progress` up to date. */
  async function workThrough(
    journal: Journal,
    work: Pick<PoolWork, "job" | "signal" | "earlier" | "onRecord">,
  ): Promise<void> {
    const [total, stopped] = [journal.images.length, work.signal];
    const now = { ...(progress.peek() as Progress), workers: workersFor(work.job, total) };
    let marks: { time: number; done: number }[] = [];

    const redraw = (): void => {
      const [time, done] = [performance.now(), now.done - now.resumed];
      if (paused.peek()) marks = [];
      else if (done > (marks.at(-1)?.done ?? 0)) marks.push({ time, done });
      while (marks.length > 2 && time - (marks[0]?.time ?? time) > PACE_MS) marks.shift();
      const [first, last] = [marks[0], marks.at(-1)];
      const pace =
        first && last && last.time - first.time > 1000 ? (last.done - first.done) / (last.time - first.time) : null;
      if (stopped.aborted) return;
      progress.value = { ...now, secondsLeft: pace && (total - now.done) / pace / 1000 };
      if (now.resumed > 0)
        runNote.value = {
          tone: "info",
          text: `Resumed: ${formatCount(now.resumed)} of the images had already been scored.`,
        };
    };
    redraw();
    const timers = [setInterval(redraw, REDRAW_MS), setInterval(() => (journal.flush(), keep()), FLUSH_MS)];
    try {
      await runPool(clients, {
        ...work,
        images: journal.images,
        workers: now.workers,
        whilePaused: async () => void (paused.peek() && (await until(() => !paused.value, stopped))),
        onRecord: (image, record) => {
          journal.add(record.line);
          now.done += 1;
          now.problems += Number(record.problem !== null);
          now.resumed += Number(record.resumed);
          work.onRecord?.(image, record);
        },
      });
      stopped.throwIfAborted();
      redraw();
      journal.isComplete = true;
    } finally {
      timers.forEach(clearInterval);
    }
  }

  /** Does what the button "Run model" does, once the model has loaded. */
  async function startRun(): Promise<void> {
    // A later change of protocol must not change the recipe under a run.
    store.change(null, { chosenRecipe: state.recipeChoice.peek() });
    await until(() => !loading.value.pending, store.closed);
    const ready = setup.peek();
    if (!ready || !canRun.peek()) return;
    const { job, fingerprint } = ready;
    await begin("run", async (signal) => {
      if (!indexed.peek()?.index) indexed.value = null;
      await clients.model.ask("admit", [job, images.peek().length], { signal });
      const journal = new Journal(await clients.model.ask("heading", [job, fingerprint], { signal }), images.peek());
      const { partial: added, savedLines } = store.work.peek();
      const own = [...journals.peek().map((earlier) => earlier.text()), ...savedLines];
      const earlier = await earlierWork({ clients, kept }, ready, { images: journal.images, added, own }, signal);
      signal.throwIfAborted();
      journal.carried = new Blob([[...earlier.lines.values()].join("")]);

      const inStorage = earlier.kept ?? kept.begin(fingerprint.model, journal.heading);
      const [scored, unkept]: [[ImageFile, string][], [ImageFile, string][]] = [[], []];
      const fromStorage = new Map<ImageFile, string>();
      let isContinued = false;
      keep = (all) => {
        const fresh = unkept.splice(0);
        if (kept.keeping.peek() && (all ? scored : fresh).length > 0) inStorage.add(all ? [...scored] : fresh);
      };
      batch(() => {
        journals.value = [journal, ...journals.peek()];
        if (earlier.plain !== "none") kept.keeping.value = true;
        if (earlier.note)
          runNote.value = { tone: "info", text: `${earlier.note} This run starts from the first image.` };
      });
      await workThrough(journal, {
        job,
        signal,
        async earlier(image) {
          const line = await inStorage.find(image);
          if (line) fromStorage.set(image, line);
          // A run that was being kept goes on being kept.
          if (line && !isContinued) keepRun((isContinued = true));
          return line ?? earlier.lines.get(image);
        },
        onRecord: (image, { line, problem }) => {
          if (problem === null) scored.push([image, line]);
          if (problem === null && line !== fromStorage.get(image)) unkept.push([image, line]);
          fromStorage.delete(image);
        },
      });
      keep();
      if (earlier.plain === "all") kept.erasePlain();
      batch(() => {
        // What this run has made whole need not be held twice.
        const isOutdone = (other: Journal): boolean =>
          other !== journal && other.images === journal.images && other.heading === journal.heading;
        journals.value = journals.peek().filter((other) => !isOutdone(other));
        store.change(null, { partial: null });
      });
    });
  }

  /** Reads each image's header and pixel hash without a model. */
  function indexImages(): void {
    const journal = new Journal("", images.peek());
    void begin("index", async (signal) => {
      indexed.value = { images: journal.images };
      await workThrough(journal, { job: null, signal });
      const lines = journal.text();
      indexed.value = {
        images: journal.images,
        lines,
        index: await clients.model.ask("imageIndex", [lines], { signal }),
      };
    });
  }

  function cancel(): void {
    const was = progress.peek();
    stop();
    if (!was) return;
    const text =
      was.task === "run"
        ? "The run was cancelled. Running again continues where it stopped."
        : "The images were not read, so their DICOM headers and duplicates are not part of the result. They can still be looked at.";
    runNote.value = { tone: "info", text };
  }

  /** Turns the keeping of the run in the browser on, from its first line, or off. */
  function keepRun(wanted: boolean): void {
    kept.keeping.value = wanted;
    keep(true);
  }

  // A run belongs to its images, model and recipe.
  store.watch(() => {
    void [images.value, modelSet.value, steps.value];
    untracked(() => {
      warmPool(clients, null, 0);
      if (isRunning.value) return cancel();
      runNote.value = null;
      if (!progress.value || indexed.value?.images === images.value) return;
      stop();
      indexed.value = null;
    });
  });
  store.closed.addEventListener("abort", stop);

  // An example's runs leave with it.
  const isExample = store.part("isExample");
  store.watch(() => (isExample.value ? () => void (journals.value = []) : undefined));

  // Before the first run, the other workers load the model while the user looks at the preview.
  store.watch(() => {
    const job = setup.value?.job;
    if (job && journals.value.length === 0 && !progress.value)
      warmPool(clients, job, workersFor(job, images.value.length));
  });

  return {
    progress,
    paused,
    runNote,
    chosenWorkers,
    journals,
    indexed,
    isRunning,
    canRun,
    startRun,
    indexImages,
    cancel,
    keepRun,
  };
}
