import { FileError } from "../work/errors";
import type { ScoringWorkers } from "../work/services";
import type { Source } from "../work/work";
import { STUDY_WANTED, type Method, type Reply, type Result, type Values } from "./messages";
import { mend, type Piece } from "./pieces";

/** The worker failed or was stopped before it answered. */
export class Stopped extends Error {
  constructor() {
    super(
      "Scoring stopped, most likely for lack of memory. Your files are still here: close other tabs and try again, or use the command line.",
    );
  }
}

class Unreadable extends Error {}

/** One scoring worker. Once stopped it refuses every call, so a table's handle can never reach another worker. */
export class ScoringClient {
  stopped = false;
  private readonly started: Promise<void>;
  private readonly waiting: ((reply: Reply) => void)[] = [];
  private readonly handles = new Map<Source, Promise<number>>();

  private readonly worker: Worker;

  constructor(workers: ScoringWorkers) {
    const worker = (this.worker = workers.start());
    let arriving = {};
    this.worker.onmessage = ({ data: piece }: MessageEvent<Piece | typeof STUDY_WANTED | null>) => {
      if (piece === STUDY_WANTED) {
        return void workers.compileStudy().then(
          (compiled) => worker.postMessage(compiled),
          (error: unknown) => {
            for (const resolve of this.waiting.splice(0)) resolve({ kind: "refused", error });
            this.stop();
          },
        );
      }
      if (piece) return mend(arriving, piece);
      const reply = arriving as Reply;
      arriving = {};
      if (reply.kind === "trapped") this.stop();
      else this.waiting.shift()?.(reply);
    };
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.stop();
    };
    this.started = workers.compile().then((compiled) => worker.postMessage(compiled));
  }

  /** Calls a method of the scoring module. Calls are answered in the order that they are made. */
  async ask<M extends Method>(method: M, ...values: Values<M>): Promise<Result<M>> {
    await this.started;
    if (this.stopped) throw new Stopped();
    const reply = await new Promise<Reply>((resolve) => {
      this.worker.postMessage({ method, values });
      this.waiting.push(resolve);
    });
    switch (reply.kind) {
      case "value":
        return reply.value as Result<M>;
      case "refused":
        throw reply.error;
      case "unreadable":
        throw new Unreadable();
      case "trapped":
        throw new Stopped();
    }
  }

  /** The handle of a table in this worker, which reads it on first use. */
  handle(source: Source): Promise<number> {
    let handle = this.handles.get(source);
    if (!handle) {
      handle = this.load(source);
      this.handles.set(source, handle);
      handle.catch(() => this.handles.delete(source));
    }
    return handle;
  }

  /** Frees a table, if this worker has read it. */
  release(source: Source): void {
    const handle = this.handles.get(source);
    this.handles.delete(source);
    // A table that never loaded, or a worker that has stopped, leaves nothing to free.
    handle?.then((loaded) => this.ask("remove", loaded)).catch(() => undefined);
  }

  stop(): void {
    this.stopped = true;
    this.worker.terminate();
    for (const resolve of this.waiting.splice(0)) resolve({ kind: "trapped" });
  }

  private async load(source: Source): Promise<number> {
    if ("paths" in source) return this.ask("addImageFolders", source.name, [...source.paths]);
    try {
      return await this.ask("add", source.name, source.file);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      throw new FileError(
        `${source.name} cannot be read. It may have been changed or moved since you added it: add it again.`,
        { cause: error },
      );
    }
  }
}
