/**
 * Runs in the browser's storage. Nothing is written unless the user asks. Any page opened from a file may be able to
 * read that storage, so each image's line is encrypted under a key that only the image itself gives, with the model.
 */
import { signal } from "@preact/signals";
import type { ImageFile } from "../work/images";
import { contentKey, randomBytes, seal, unseal, utf8 } from "../work/sealing";
import type { Services } from "../work/services";
import type { Clients } from "./client";
import { fileOf } from "./sorting";

type Sealed = Uint8Array<ArrayBuffer>;

/** The first part of a run has its heading. `run` is random, so that tabs and runs never mix. */
interface Part {
  version: 2;
  run: string;
  heading?: Sealed;
  lines: [tag: string, line: Sealed][];
}

/** What version 1 kept: the text of a partial run, unencrypted. */
interface PlainPart {
  tab: number;
  bytes: ArrayBuffer;
}

export interface KeptRun {
  heading: string;
  /** The line of an image with these very bytes. */
  find(image: ImageFile): Promise<string | undefined>;
  add(lines: [ImageFile, string][]): void;
}

const FAILED =
  "This browser's storage is full or turned off, so the run is not kept there. Save the partial run as a file instead.";

export type Kept = ReturnType<typeof createKept>;

export function createKept(services: Services, clients: Clients) {
  const [shelf, plainShelf] = [
    services.storage<Part>("cxr-eval-kept-runs"),
    services.storage<PlainPart>("cxr-eval-partial-run"),
  ];
  /** Whether the user wants runs kept. */
  const keeping = signal(false);
  /** What is in storage. */
  const stored = signal<"nothing" | "sealed" | "plain">("nothing");
  const problem = signal<string | null>(null);
  /** How many steps have yet to reach the storage. */
  const waiting = signal(0);
  let erasures = 0;

  async function look(): Promise<void> {
    stored.value = (await plainShelf.exists()) ? "plain" : (await shelf.exists()) ? "sealed" : "nothing";
  }
  let queue: Promise<unknown> = look();

  /** Steps happen in the order that they are asked for. A failure is shown, and ends the keeping but not the run. */
  function inTurn<T>(step: () => Promise<T>): Promise<T | null> {
    waiting.value = waiting.peek() + 1;
    const turn = queue.then(step).catch(() => {
      keeping.value = false;
      problem.value = FAILED;
      return null;
    });
    queue = turn.then(look).then(() => (waiting.value -= 1));
    return turn;
  }

  const headingKey = async (run: string, model: string): Promise<CryptoKey> =>
    (await contentKey(utf8(model), utf8(run))).key;
  const textOf = (plain: ArrayBuffer | null): string | undefined =>
    plain ? new TextDecoder().decode(plain) : undefined;

  /** `lines` are those in storage, and null for a run that is not there yet. */
  function keptRun(run: string, model: string, heading: string, lines: Map<string, Sealed> | null): KeptRun {
    let storedSince = lines ? erasures : -1;
    const keyOf = async (image: ImageFile) => {
      const bytes = await fileOf(clients, image)
        .then((file) => file.arrayBuffer())
        .catch(() => null);
      return bytes && contentKey(new Uint8Array(bytes), utf8(run + model));
    };
    return {
      heading,
      async find(image) {
        const secret = lines?.size ? await keyOf(image) : null;
        const line = secret && lines?.get(secret.tag);
        return line ? textOf(await unseal(secret.key, line)) : undefined;
      },
      add: (added) =>
        void inTurn(async () => {
          const part: Part = { version: 2, run, lines: [] };
          for (const [image, line] of added) {
            const secret = keeping.peek() && (await keyOf(image));
            if (secret) part.lines.push([secret.tag, await seal(secret.key, utf8(line))]);
          }
          if (storedSince !== erasures) part.heading = await seal(await headingKey(run, model), utf8(heading));
          if (!keeping.peek()) return;
          await shelf.add(part);
          storedSince = erasures;
          problem.value = null;
        }),
    };
  }

  return {
    keeping,
    stored,
    problem,
    waiting,

    /** A run that is stored once it is given lines. `model` is the model's hash. */
    begin: (model: string, heading: string): KeptRun => keptRun(randomBytes(16).join(), model, heading, null),

    /** The runs of the model with this hash, the latest first. */
    async runsOf(model: string): Promise<KeptRun[]> {
      const runs = await inTurn(async () => {
        const [parts, found] = [await shelf.read(), [] as KeptRun[]];
        for (const { run, heading } of parts) {
          const text = heading && textOf(await unseal(await headingKey(run, model), heading));
          if (text)
            found.unshift(
              keptRun(run, model, text, new Map(parts.flatMap((part) => (part.run === run ? part.lines : [])))),
            );
        }
        return found;
      });
      return runs ?? [];
    },

    /** The run that version 1 kept, if there is one. */
    plainRun: (): Promise<Blob | null> =>
      inTurn(async () => {
        const parts = await plainShelf.read();
        return parts[0] ? new Blob(parts.filter(({ tab }) => tab === parts[0]?.tab).map(({ bytes }) => bytes)) : null;
      }),

    /** Erases that run, unless its encrypted copy could not be made. */
    erasePlain: (): void => void inTurn(async () => keeping.peek() && plainShelf.erase()),

    erase(): void {
      keeping.value = false;
      void inTurn(async () => {
        erasures += 1;
        await Promise.all([shelf.erase(), plainShelf.erase()]);
        problem.value = null;
      });
    },
  };
}
