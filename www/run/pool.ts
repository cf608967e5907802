/** Works through images on several workers. */
import type { RecordLine } from "../generated/run/run.js";
import type { ImageFile } from "../work/images";
import { messageOf } from "../work/errors";
import type { Content, Job } from "./calls";
import { Trapped, type Clients, type RunClient } from "./client";

/** What a worker needs beside its model: the module, and a large radiograph while it is decoded. */
const WORKER_MIB = 250;
/** Assumed where the browser does not tell. */
const USUAL_MEMORY_GIB = 8;
const MOST_WORKERS = 16;
/** Loading a model in one more worker pays only if that worker gets a few images. */
const FEWEST_IMAGES_EACH = 4;
/** A larger file is read by the worker, which checks its size first. */
const MOST_READ_AHEAD_BYTES = 64 << 20;
/** This many traps in a row are not the images' fault. */
const MOST_TRAPS_IN_A_ROW = 5;
const TRAPPED =
  "This image stopped its worker, most likely for lack of memory. Run again with fewer workers, or export the image smaller.";

/** As many workers as there are cores, less one on a large machine, within half of its memory. */
export function poolSize(modelMib: number, images: number): number {
  const cores = navigator.hardwareConcurrency || 2;
  const memoryMib = 1024 * ((navigator as { deviceMemory?: number }).deviceMemory ?? USUAL_MEMORY_GIB);
  const fitting = Math.floor(memoryMib / 2 / (modelMib + WORKER_MIB));
  return Math.max(
    1,
    Math.min(cores > 4 ? cores - 1 : cores, fitting, MOST_WORKERS, Math.ceil(images / FEWEST_IMAGES_EACH)),
  );
}

/** Loads the model in enough workers for a pool of this size, and ends any beyond that. Null ends them all. */
export function warmPool({ spares, another }: Clients, job: Job | null, workers: number): void {
  for (const client of spares.splice(job ? workers - 1 : 0)) client.stop();
  while (job && spares.length < workers - 1) {
    const client = another();
    spares.push(client);
    // The run asks again, and deals with a failure then.
    client.ask("plan", [job]).catch(() => undefined);
  }
}

export interface PoolWork {
  /** Null to index the images without a model. */
  job: Job | null;
  images: readonly ImageFile[];
  workers: number;
  /** Ends the work at once. */
  signal: AbortSignal;
  /** Awaited before each image. */
  whilePaused: () => Promise<void>;
  /** The line that an earlier run has for an image. */
  earlier?: (image: ImageFile) => Promise<string | undefined>;
  onRecord?: (image: ImageFile, record: RecordLine) => void;
}

/** Gives each image to the next free worker. No more than two images per worker are in memory. */
export async function runPool(clients: Clients, work: PoolWork): Promise<void> {
  const queue = work.images.values();
  const failed = new AbortController();
  const signal = AbortSignal.any([work.signal, failed.signal]);
  const helpers = Array.from({ length: work.workers - 1 }, () => clients.spares.pop() ?? clients.another());
  warmPool(clients, null, 0);
  const emptied = new AbortController();

  const help = async (client: RunClient): Promise<void> => {
    try {
      if (work.job) await client.ask("plan", [work.job], { signal: AbortSignal.any([signal, emptied.signal]) });
    } catch {
      // It found no room for another copy of the model, or came too late. The others do its share.
      return client.stop();
    }
    await serve(client, queue, { ...work, signal });
  };
  try {
    await Promise.all([
      serve(clients.model, queue, { ...work, signal }).then(() => emptied.abort()),
      ...helpers.map(help),
    ]);
  } finally {
    failed.abort();
    for (const client of helpers) client.stop();
  }
}

/** Reads the next file while the worker is busy with this one. */
async function serve(client: RunClient, queue: Iterator<ImageFile, undefined>, work: PoolWork): Promise<void> {
  const options = { signal: work.signal, interrupt: true };
  const take = () => {
    const image = queue.next().value;
    return image && { image, content: readAhead(image), earlier: work.earlier?.(image) };
  };
  let traps = 0;
  for (let current = take(); current;) {
    await work.whilePaused();
    const { image } = current;
    const answer = client.ask("record", [work.job, image.id, await current.content, await current.earlier], options);
    current = take();
    try {
      work.onRecord?.(image, await answer);
      traps = 0;
    } catch (error) {
      work.signal.throwIfAborted();
      if (error instanceof Trapped) {
        if ((traps += 1) === MOST_TRAPS_IN_A_ROW) throw error;
        if (work.job) await client.ask("plan", [work.job], options);
      }
      work.onRecord?.(
        image,
        await client.ask("failedRecord", [image.id, error instanceof Trapped ? TRAPPED : messageOf(error)], options),
      );
    }
  }
}

async function readAhead({ content }: ImageFile): Promise<Content> {
  if (!(content instanceof Blob) || content.size > MOST_READ_AHEAD_BYTES) return content;
  // If the file cannot be read, the worker finds the same and says why.
  return content.arrayBuffer().then(
    (buffer) => new Uint8Array(buffer),
    () => content,
  );
}
