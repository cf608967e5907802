/** The page's end of a run worker. */
import { FileError } from "../work/errors";
import type { Workers } from "../work/services";
import type { Calls, Reply } from "./calls";

/** The worker trapped or ran out of memory. */
export class Trapped extends Error {
  constructor() {
    super("The work stopped, most likely for lack of memory. Close other tabs and try again, or use the command line.");
  }
}

export interface CallOptions {
  /** Withdraws the call. */
  signal?: AbortSignal | undefined;
  /** Whether withdrawing also stops a call that has begun, at the cost of what the worker had loaded. */
  interrupt?: boolean;
  /** Whether it goes before the calls that are waiting. */
  urgent?: boolean;
  onProgress?: ((done: number) => void) | undefined;
}

interface Call extends CallOptions {
  method: keyof Calls;
  values: unknown[];
  resolve: (value: never) => void;
  reject: (error: unknown) => void;
}

/** Makes one call at a time. The worker is started when first needed, and again after it has failed. */
export class RunClient {
  private worker: Worker | undefined;
  private current: Call | undefined;
  private readonly waiting: Call[] = [];

  constructor(
    private readonly workers: Workers,
    private readonly closed: AbortSignal,
  ) {}

  ask<M extends keyof Calls>(
    method: M,
    values: Parameters<Calls[M]>,
    options: CallOptions = {},
  ): Promise<ReturnType<Calls[M]>> {
    const { signal } = options;
    const settled = new AbortController();
    return new Promise<ReturnType<Calls[M]>>((resolve, reject) => {
      signal?.throwIfAborted();
      const call: Call = { ...options, method, values, resolve, reject };
      signal?.addEventListener("abort", () => this.withdraw(call), { signal: settled.signal });
      this.waiting.splice(options.urgent ? 0 : this.waiting.length, 0, call);
      this.advance();
    }).finally(() => settled.abort());
  }

  /** Ends the worker, which frees its memory. A call in progress fails with `reason`; those waiting get a new worker. */
  stop(reason: unknown = new Trapped()): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.current?.reject(reason);
    this.current = undefined;
    this.advance();
  }

  private withdraw(call: Call): void {
    call.reject(call.signal?.reason);
    if (call === this.current && call.interrupt) this.stop();
  }

  private advance(): void {
    while (!this.current && this.waiting.length > 0) {
      const call = this.waiting.shift();
      if (!call || call.signal?.aborted) continue;
      this.current = call;
      this.send(call).catch((error: unknown) => this.current === call && this.stop(error));
    }
  }

  private async send(call: Call): Promise<void> {
    const module = await this.workers.compile();
    this.closed.throwIfAborted();
    if (this.current !== call) return;
    this.worker ??= this.start(module);
    const moved = call.values.flatMap((value) => (value instanceof Uint8Array ? [value.buffer] : []));
    this.worker.postMessage({ method: call.method, values: call.values }, moved);
  }

  private start(module: WebAssembly.Module): Worker {
    const worker = this.workers.start();
    worker.onmessage = ({ data }: MessageEvent<Reply>) => worker === this.worker && this.receive(data);
    worker.onerror = worker.onmessageerror = (event: Event) => {
      event.preventDefault();
      if (worker === this.worker) this.stop();
    };
    worker.postMessage(module);
    return worker;
  }

  private receive(reply: Reply): void {
    if (reply.kind === "trapped") return this.stop();
    if (reply.kind === "progress") return this.current?.onProgress?.(reply.done);
    if (reply.kind === "value") this.current?.resolve(reply.value as never);
    else this.current?.reject(reply.names_file ? new FileError(reply.message) : new Error(reply.message));
    this.current = undefined;
    this.advance();
  }
}

/** The run workers of one workspace, which end with it. */
export interface Clients {
  /** Holds the model for plans, previews and maps, and is the first worker of every run. */
  model: RunClient;
  /** Reads added files and draws images, so that neither waits for the model. */
  files: RunClient;
  /** Workers that have loaded the model before the run. */
  spares: RunClient[];
  another(): RunClient;
}

export function createClients(workers: Workers, closed: AbortSignal): Clients {
  const another = (): RunClient => new RunClient(workers, closed);
  const clients: Clients = { model: another(), files: another(), spares: [], another };
  closed.addEventListener("abort", () => {
    for (const client of [clients.model, clients.files, ...clients.spares]) client.stop(closed.reason);
  });
  return clients;
}
