/**
 * The scoring workers. One serves the page. A second draws the resamples, so that the slider and the case list
 * never wait for them, and takes over when it has finished.
 */
import { signal } from "@preact/signals";
import { ScoringClient, Stopped } from "../scoring/client";
import type { Method, Result, Values } from "../scoring/messages";
import type { ScoringWorkers } from "../work/services";
import type { Source } from "../work/work";

export class Scorer {
  /** Counts the workers that failed while answering the page. Their successor has to be given the cohort again. */
  readonly losses = signal(0);
  private first: ScoringClient | undefined;
  private second: ScoringClient | undefined;
  private readonly interrupted = new WeakSet<ScoringClient>();

  constructor(
    private readonly workers: ScoringWorkers,
    private readonly closed: AbortSignal,
  ) {
    closed.addEventListener("abort", () => [this.first, this.second].forEach((client) => client?.stop()));
  }

  serving(): ScoringClient {
    return (this.first = this.alive(this.first));
  }

  spare(): ScoringClient {
    return (this.second = this.alive(this.second));
  }

  /** Lets `client`, which holds the newest evaluation, serve the page. */
  promote(client: ScoringClient): void {
    if (client !== this.first) [this.first, this.second] = [client, this.first];
  }

  /** Ends a worker, by default the second: to free its copy of the tables, or to stop what is no longer wanted. */
  interrupt(client = this.second): void {
    if (client) this.interrupted.add(client);
    client?.stop();
  }

  release(source: Source): void {
    this.first?.release(source);
    this.second?.release(source);
  }

  /** Runs `work` on the serving worker, and again on its successor if it was interrupted meanwhile. */
  async use<T>(work: (client: ScoringClient) => Promise<T>): Promise<T> {
    const client = this.serving();
    try {
      return await work(client);
    } catch (error) {
      if (error instanceof Stopped) {
        if (this.interrupted.has(client)) return this.use(work);
        this.losses.value += 1;
      }
      throw error;
    }
  }

  /** Calls a function of the scoring module, or a method of the `Scorer` that holds the evaluation on show. */
  ask<M extends Method>(method: M, ...values: Values<M>): Promise<Result<M>> {
    return this.use((client) => client.ask<M>(method, ...values));
  }

  /** Runs `work` on a worker of its own, where it cannot disturb the evaluation on show. */
  apart<T>(work: (client: ScoringClient) => Promise<T>): Promise<T> {
    const client = this.alive(undefined);
    return work(client).finally(() => client.stop());
  }

  private alive(client: ScoringClient | undefined): ScoringClient {
    this.closed.throwIfAborted();
    return client && !client.stopped ? client : new ScoringClient(this.workers);
  }
}
