import { signal, untracked, type ReadonlySignal } from "@preact/signals";
import { messageOf } from "./errors";
import { type Store } from "./store";

/** The answer to the latest question. */
export interface Answer<T> {
  /** While `pending`, this is still the answer to the question before. */
  value: T | null;
  problem: string | null;
  pending: boolean;
}

/**
 * Keeps an answer up to date. `question` reads signals and gives the work to do, or null when there is nothing
 * to ask. Work whose question has changed is told so, and its answer is dropped.
 */
export function latest<T>(
  store: Store,
  question: () => ((stale: AbortSignal) => Promise<T>) | null,
): ReadonlySignal<Answer<T>> {
  const answer = signal<Answer<T>>({ value: null, problem: null, pending: false });
  store.watch(() => {
    const work = question();
    answer.value = { value: work ? answer.peek().value : null, problem: null, pending: work !== null };
    if (!work) return;
    const stale = new AbortController();
    const settle = (value: T | null, problem: string | null): void => {
      if (!stale.signal.aborted) answer.value = { value, problem, pending: false };
    };
    untracked(() => work(stale.signal)).then(
      (value) => settle(value, null),
      (error: unknown) => settle(null, messageOf(error)),
    );
    return () => stale.abort();
  });
  return answer;
}

/** Keeps an answer pending until its question changes. */
export function untilAborted(stale: AbortSignal): Promise<never> {
  return new Promise((_, reject) => stale.addEventListener("abort", () => reject(stale.reason)));
}
