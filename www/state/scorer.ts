/**
 * The scoring workers. One serves the page. A second draws the resamples, so that the slider and the case list
 * never wait for them, and takes over when it has finished.
 */
import { signal } from "@preact/signals";
import { ScoringClient, Stopped, type Source } from "../scoring/client";
import type { Method, Result, Values } from "../scoring/messages";

let serving: ScoringClient | undefined;
let spare: ScoringClient | undefined;
const interrupted = new WeakSet<ScoringClient>();

/** Counts the workers that failed while answering the page. Their successor has to be given the cohort again. */
export const losses = signal(0);

export function servingClient(): ScoringClient {
  if (!serving || serving.stopped) serving = new ScoringClient();
  return serving;
}

export function spareClient(): ScoringClient {
  if (!spare || spare.stopped) spare = new ScoringClient();
  return spare;
}

/** Lets `client`, which holds the newest evaluation, serve the page. */
export function promote(client: ScoringClient): void {
  if (client !== serving) [serving, spare] = [client, serving];
}

/** Ends a calculation that is no longer wanted. Only ending its worker can do that. */
export function interrupt(client: ScoringClient): void {
  interrupted.add(client);
  client.stop();
}

/** Ends the second worker to free its copy of the tables. */
export function dismissSpare(): void {
  if (spare) interrupt(spare);
}

export function release(source: Source): void {
  serving?.release(source);
  spare?.release(source);
}

/** Runs `work` on the serving worker, and again on its successor if it was interrupted meanwhile. */
export async function withScorer<T>(work: (client: ScoringClient) => Promise<T>): Promise<T> {
  const client = servingClient();
  try {
    return await work(client);
  } catch (error) {
    if (error instanceof Stopped) {
      if (interrupted.has(client)) return withScorer(work);
      losses.value += 1;
    }
    throw error;
  }
}

export const scorer = {
  /** Calls a function of the scoring module, or a method of the `Scorer` that holds the evaluation on show. */
  ask<M extends Method>(method: M, ...values: Values<M>): Promise<Result<M>> {
    return withScorer((client) => client.ask<M>(method, ...values));
  },
};
