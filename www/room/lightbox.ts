/**
 * Keeps the film on show and the next ones decoded. Each has a worker of its own, so that decoding never holds up the
 * window or the zoom, and memory is that of a few films however long the worklist is.
 */
import { signal } from "@preact/signals";
import type { FilmPicture } from "../generated/run/run.js";
import type { Clients, RunClient } from "../run/client";
import type { ImageFile } from "../work/images";
import { FileError, messageOf } from "../work/errors";
import { FITTED, type Look, type Size } from "./look";

const WORKERS = 4;

/** A film as drawn for one screen, or why it cannot be. */
export type Drawn = { picture: FilmPicture; screen: Size; problem?: never } | { picture?: never; problem: string };

interface Slot {
  client: RunClient;
  image?: ImageFile;
  /** The worker knows its film by this count. */
  key: number;
  /** The screen for which the film's first picture was asked. */
  screen?: Size | undefined;
  first?: Promise<void>;
  stop?: AbortController;
}

export type Lightbox = ReturnType<typeof createLightbox>;

const ARCHIVE_LOST = "Its zip archive cannot be read. It may have been moved or changed: add it again.";

export function createLightbox(clients: Clients) {
  const slots = Array.from({ length: WORKERS }, (): Slot => ({ client: clients.another(), key: 0 }));
  /** Each wanted film as it is first shown. */
  const firsts = signal<ReadonlyMap<ImageFile, Drawn>>(new Map());
  let latest: readonly ImageFile[] = [];

  async function draw(image: ImageFile, screen: Size, { window, inverted, ...place }: Look): Promise<Drawn> {
    const slot = slots.find((one) => one.image === image);
    if (!slot) return { problem: "The film is no longer on show." };
    try {
      const picture = await slot.client.ask(
        "film",
        [slot.key, image.content, { ...screen, ...place }, window.centre, window.width, inverted],
        { signal: slot.stop?.signal },
      );
      return { picture, screen };
    } catch (error) {
      // An archive's messages name it, and its name may tell as much as a film's.
      return { problem: error instanceof FileError ? ARCHIVE_LOST : messageOf(error) };
    }
  }

  function prepare(image: ImageFile, screen: Size): Promise<void> | undefined {
    const free =
      slots.find((one) => one.image === image) ??
      slots.find((one) => !one.image) ??
      slots.find((one) => !latest.some((wanted) => wanted === one.image));
    if (!free) return undefined;
    if (free.image !== image) {
      free.stop?.abort();
      Object.assign(free, { image, key: free.key + 1, screen: undefined, stop: new AbortController() });
    }
    if (free.screen !== screen) {
      const { key } = free;
      free.screen = screen;
      free.first = draw(image, screen, FITTED).then((drawn) => {
        if (free.key !== key) return;
        const kept = [...firsts.peek()].filter(([one]) => slots.some((other) => other.image === one));
        firsts.value = new Map([...kept, [image, drawn]]);
      });
    }
    return free.first;
  }

  return {
    firsts,
    draw,

    /** Says which films are wanted, the one on show first. The others wait until it is there. */
    async want(images: readonly ImageFile[], screen: Size): Promise<void> {
      const wanted = (latest = [...new Set(images)].slice(0, WORKERS));
      if (wanted[0]) await prepare(wanted[0], screen);
      if (wanted === latest) for (const image of wanted) void prepare(image, screen);
    },

    /** Ends the workers. */
    close(): void {
      latest = [];
      for (const { stop, client } of slots) {
        stop?.abort();
        client.stop();
      }
    },
  };
}
