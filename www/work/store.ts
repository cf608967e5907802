/** Holds the work and its history. Every change passes through here, so one Undo covers them all. */
import { batch, computed, effect, signal, type ReadonlySignal } from "@preact/signals";
import { messageOf } from "./errors";
import { edited, type Edit, type Work } from "./work";

const MOST_STEPS = 200;

/** The work as it was before an action, and that action in words. */
export interface Step {
  work: Work;
  action: string;
}

export type Store = ReturnType<typeof createStore>;

/** `closed` ends everything that follows the work. */
export function createStore(start: Work, earlier: Step[], closed: AbortSignal) {
  const work = signal(start);
  const steps = signal<readonly Step[]>(earlier);
  /** Things that went wrong without harming what is loaded, such as a file that was refused. */
  const problems = signal<readonly string[]>([]);
  /** What the last action did, where the page does not show it. */
  const news = signal("");
  const undone = signal("");
  const pending = signal(0);
  const effects: (() => void)[] = [];
  closed.addEventListener("abort", () => effects.forEach((dispose) => dispose()));
  let lastRepeated: string | undefined;

  function reportProblem(error: unknown): void {
    const message = messageOf(error);
    if (!closed.aborted && !problems.peek().includes(message)) problems.value = [...problems.peek(), message];
  }

  return {
    work: work as ReadonlySignal<Work>,
    closed,
    problems,
    news,
    reportProblem,
    /** Whether changes are on their way, such as files still being read. */
    isPending: computed(() => pending.value > 0),
    /** What Undo has just taken back. */
    undone: undone as ReadonlySignal<string>,
    /** What Undo would take back. */
    lastAction: computed(() => steps.value.at(-1)?.action),

    /** The latest point that Undo can return to. */
    lastStep: computed(() => steps.value.at(-1)),

    /** One part of the work, which wakes its readers only when that part changes. */
    part: <K extends keyof Work>(key: K): ReadonlySignal<Work[K]> => computed(() => work.value[key]),

    /**
     * `action` completes "Undo …"; null makes the change part of the step before. Changes in a row that give the same
     * `repeated`, such as the moves of a slider, are one step.
     */
    change(action: string | null, edit: Edit | Partial<Work>, repeated?: string): void {
      const before = work.peek();
      const after = edited(before, typeof edit === "function" ? edit : () => edit);
      if (closed.aborted || Object.entries(after).every(([key, part]) => part === before[key as keyof Work])) return;
      batch(() => {
        if (action !== null && (repeated === undefined || repeated !== lastRepeated)) {
          steps.value = [...steps.peek().slice(1 - MOST_STEPS), { work: before, action }];
        }
        lastRepeated = repeated;
        news.value = undone.value = "";
        work.value = after;
      });
    },

    /** Takes back the last action, which may be one that is still on its way. */
    async undo(): Promise<void> {
      if (pending.peek() > 0) await until(() => pending.value === 0, closed);
      const step = steps.peek().at(-1);
      if (!step) return;
      lastRepeated = undefined;
      batch(() => {
        steps.value = steps.peek().slice(0, -1);
        problems.value = [];
        news.value = "";
        undone.value = step.action;
        work.value = step.work;
      });
    },

    /** Whether the last step was made of changes with this `repeated`, so that Undo would take back just those. */
    wasLast: (repeated: string): boolean => lastRepeated === repeated,

    /** An effect that ends with the workspace. */
    watch(follow: () => void | (() => void)): void {
      effects.push(effect(follow));
    },

    /** Runs what a button does, and shows its failure. */
    attempt(action: () => Promise<unknown>): void {
      action().catch(reportProblem);
    },

    /** Runs `action` with the result marked as not final meanwhile. */
    async whilePending(action: () => Promise<void>): Promise<void> {
      pending.value = pending.peek() + 1;
      try {
        await action();
      } finally {
        pending.value = pending.peek() - 1;
      }
    },
  };
}

/** Resolves when `condition` holds, or `stopped` is aborted. */
export function until(condition: () => boolean, stopped?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      queueMicrotask(() => dispose());
      stopped?.removeEventListener("abort", end);
      resolve();
    };
    stopped?.addEventListener("abort", end);
    const dispose = effect(() => void ((condition() || stopped?.aborted) && end()));
  });
}
