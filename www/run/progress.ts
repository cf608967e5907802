/** Starting, pausing and cancelling a run, or the indexing of images. */
import { batch, computed, effect, signal, untracked, type ReadonlySignal } from "@preact/signals";
import { messageOf } from "../state/problems";
import { formatCount } from "../ui";
import { mapInTurns } from "../ui/turns";
import type { Job, NamedFile } from "./calls";
import { modelClient } from "./client";
import { images, type ImageFile } from "./images";
import { chosenRecipe, model, modelSet, partial, recipeChoice } from "./inputs";
import { Journal } from "./journal";
import { poolSize, runPool, warmPool } from "./pool";
import { loading, previewAt, setup, type Setup } from "./setup";
import { keep, keeping, readKept } from "./storage";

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
  workers: number;
  secondsLeft: number | null;
}

/** Null unless work is under way or paused. */
export const progress = signal<Progress | null>(null);
export const paused = signal(false);
/** What the user should know of the last run: that it was resumed, cancelled or failed. */
export const runNote = signal<{ tone: "info" | "error"; text: string } | null>(null);
/** Null leaves the number to `poolSize`. */
export const chosenWorkers = signal<number | null>(null);
/** The text of the last run that reached its end, while the images stay the same. */
export const completed = signal<Blob | null>(null);
/** The index of images that no model has run on. */
export const plainIndex = signal<Blob | null>(null);
/** The run so far, finished or not. */
export const journal = signal<Journal | null>(null);

export const isRunning = computed(() => progress.value?.task === "run");
/** It stays true while a change loads, so that the click which ends the typing of names is not lost. */
export const canRun = computed(() => loading.value.value !== null && images.value.length > 0 && !isRunning.value);

let current = new AbortController();
let workingOn: readonly ImageFile[] | undefined;
let indexed: readonly ImageFile[] | undefined;

/** Resolves when `condition` holds, or the work has been stopped. */
function until(condition: ReadonlySignal<boolean>, stopped?: AbortSignal): Promise<void> {
  if (condition.peek()) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      queueMicrotask(() => dispose());
      resolve();
    };
    const dispose = effect(() => void (condition.value && end()));
    stopped?.addEventListener("abort", end, { once: true });
  });
}

const isLoaded = computed(() => !loading.value.pending);
const isGoing = computed(() => !paused.value);

function stop(): void {
  current.abort();
  journal.peek()?.flush();
  batch(() => {
    progress.value = null;
    paused.value = false;
  });
}

/** Stops what is under way, and does `work` in its place. */
async function begin(task: Progress["task"], work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
  workingOn = images.peek();
  const { signal: stopped } = batch(() => {
    stop();
    progress.value = { task, done: 0, total: images.peek().length, problems: 0, workers: 0, secondsLeft: null };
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

/** Adds the line of each of `pending` to `lines`, and keeps `progress` up to date. */
async function workThrough(
  job: Job | null,
  pending: readonly ImageFile[],
  lines: Journal,
  stopped: AbortSignal,
): Promise<void> {
  const total = images.peek().length;
  const workers = workersFor(job, pending.length);
  const now: Progress = {
    task: job ? "run" : "index",
    done: total - pending.length,
    total,
    problems: 0,
    workers,
    secondsLeft: null,
  };
  let marks: { time: number; done: number }[] = [];

  const redraw = (): void => {
    const time = performance.now();
    if (paused.peek()) marks = [];
    else if (now.done > (marks.at(-1)?.done ?? total - pending.length)) marks.push({ time, done: now.done });
    while (marks.length > 2 && time - (marks[0]?.time ?? time) > PACE_MS) marks.shift();
    const [first, last] = [marks[0], marks.at(-1)];
    const pace =
      first && last && last.time - first.time > 1000 ? (last.done - first.done) / (last.time - first.time) : null;
    if (!stopped.aborted) progress.value = { ...now, secondsLeft: pace && (total - now.done) / pace / 1000 };
  };
  redraw();
  const timers = [setInterval(redraw, REDRAW_MS), setInterval(() => lines.flush(), FLUSH_MS)];
  try {
    await runPool({
      job,
      images: pending,
      workers,
      signal: stopped,
      whilePaused: () => until(isGoing, stopped),
      onRecord: ({ line, problem }) => {
        lines.add(line);
        now.done += 1;
        if (problem !== null) now.problems += 1;
      },
    });
    stopped.throwIfAborted();
  } finally {
    timers.forEach(clearInterval);
  }
}

/**
 * What need not be run again: from the added partial run, which must fit; else from this tab's last run or the
 * one kept in the browser, if either does.
 */
async function earlierWork(
  { job, fingerprint }: Setup,
  stopped: AbortSignal,
): Promise<{ ids: string[]; lines: BlobPart }> {
  const resume = async (run: NamedFile) => {
    const sizes = await mapInTurns(images.peek(), ({ id, content }) => ({ id, bytes: content.size }), stopped);
    return modelClient.ask("resume", [job, run, fingerprint, sizes], { signal: stopped });
  };
  const [added, own] = [partial.peek(), journal.peek()];
  if (added) return resume(added);
  const kept = own ? null : await readKept();
  const file = own?.text() ?? kept;
  try {
    const earlier = file && (await resume({ name: "The run kept in this browser", file }));
    if (kept && earlier?.ids.length) keeping.value = true;
    if (earlier) return earlier;
  } catch (error) {
    stopped.throwIfAborted();
    if (kept) runNote.value = { tone: "info", text: `${messageOf(error)} This run starts from the first image.` };
  }
  return { ids: [], lines: "" };
}

/** Does what the button "Run model" does, once the model has loaded. */
export async function startRun(): Promise<void> {
  // A later change of protocol must not change the recipe under a run.
  chosenRecipe.value = recipeChoice.peek();
  await until(isLoaded);
  const ready = setup.peek();
  if (!ready || !canRun.peek()) return;
  if (progress.peek()?.task === "index") indexed = undefined;
  await begin("run", async (stopped) => {
    const heading = await modelClient.ask("heading", [ready.job, ready.fingerprint], { signal: stopped });
    const earlier = await earlierWork(ready, stopped);
    stopped.throwIfAborted();
    const done = new Set(earlier.ids);
    const lines = new Journal([heading, earlier.lines], true);
    batch(() => {
      journal.value = lines;
      if (done.size > 0 || partial.value)
        runNote.value = {
          tone: "info",
          text: `Resumed: ${formatCount(done.size)} of the images had already been scored.`,
        };
      completed.value = partial.value = null;
    });
    await workThrough(
      ready.job,
      images.peek().filter(({ id }) => !done.has(id)),
      lines,
      stopped,
    );
    completed.value = lines.text();
  });
}

/** Reads each image's header and pixel hash without a model. Each set of images is tried once. */
export function indexImages(): void {
  const all = images.peek();
  if (indexed === all) return;
  indexed = all;
  void begin("index", async (stopped) => {
    const lines = new Journal([], false);
    await workThrough(null, all, lines, stopped);
    plainIndex.value = await modelClient.ask("imageIndex", [lines.text()], { signal: stopped });
  });
}

export function cancel(): void {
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
export function keepRun(wanted: boolean): void {
  const text = journal.peek()?.text();
  keeping.value = wanted;
  if (wanted && text) keep(text, "instead");
}

export function forgetRun(): void {
  stop();
  journal.value = runNote.value = null;
  keeping.value = false;
}

effect(() => {
  const all = images.value;
  untracked(() => {
    if (isRunning.value) cancel();
    else if (workingOn !== all) stop();
    completed.value = plainIndex.value = previewAt.value = null;
  });
});

effect(() => {
  void modelSet.value;
  warmPool(null, 0);
  if (isRunning.peek()) untracked(cancel);
});

// Before the first run, the other workers load the model while the user looks at the preview.
effect(() => {
  const job = setup.value?.job;
  if (job && !journal.value && !progress.value) warmPool(job, workersFor(job, images.value.length));
});

effect(() => {
  if (!isRunning.value || keeping.value) return;
  const askFirst = (event: Event): void => event.preventDefault();
  addEventListener("beforeunload", askFirst);
  return () => removeEventListener("beforeunload", askFirst);
});
