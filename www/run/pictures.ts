/** Images and occlusion maps for the case viewer. */
import { computed, type ReadonlySignal } from "@preact/signals";
import type { Occlusion, Pixels } from "../generated/run/run.js";
import { mapInTurns } from "../ui/turns";
import type { ImageFile, Stored } from "../work/images";
import { stem } from "../work/images";
import type { Clients } from "./client";
import type { SetupState } from "./setup";

const THUMBNAIL_SIDE = 160;

/** A window on an image's grey levels, where 0 is black and 1 is white as first shown. */
export interface GreyWindow {
  centre: number;
  width: number;
}

export const AS_STORED: GreyWindow = { centre: 0.5, width: 1 };

/** An image drawn for the screen. */
export interface Picture {
  image: ImageData;
  /** The size of the original, in pixels. */
  width: number;
  height: number;
}

/** How the score of one class falls when each part of the image is hidden. */
export interface OcclusionMap extends Occlusion {
  /** What the model saw, after cropping and resizing. The cells divide this image evenly. */
  image: ImageData;
}

export function imageData({ rgba, width, height }: Pixels): ImageData {
  return new ImageData(rgba, width, height);
}

/** The hashes of the pixels in a run's text, by id and by file name. */
async function pixelHashes(lines: Blob): Promise<Map<string, Set<string>>> {
  const hashes = new Map<string, Set<string>>();
  await mapInTurns((await lines.text()).split("\n").filter(Boolean), (line) => {
    const { image } = JSON.parse(line) as { image?: { id: string; pixel_hash?: string } };
    if (!image?.pixel_hash) return;
    for (const key of [image.id, `/${stem(image.id)}`])
      hashes.set(key, (hashes.get(key) ?? new Set<string>()).add(image.pixel_hash));
  });
  return hashes;
}

/** `savedLines` tells what the images were, when the result on show was made from those of an earlier sitting. */
export function createPictures(clients: Clients, { setup }: SetupState, savedLines: ReadonlySignal<Blob | undefined>) {
  const known = computed(
    () => savedLines.value && { hashes: pixelHashes(savedLines.value), same: new WeakSet<ImageFile>() },
  );

  /** An image's bytes, unless it only has the name of the one that was scored. */
  async function contentOf(image: ImageFile, signal?: AbortSignal): Promise<Stored> {
    const { hashes, same } = known.peek() ?? {};
    const expected = !same?.has(image) && ((await hashes)?.get(image.id) ?? (await hashes)?.get(`/${stem(image.id)}`));
    if (expected) {
      const { line, problem } = await clients.files.ask("record", [null, image.id, image.content], { signal });
      const found = await pixelHashes(new Blob([line]));
      if (![...(found.get(image.id) ?? [])].some((hash) => expected.has(hash))) {
        throw new Error(
          problem ?? `${image.path} has this case’s name, but it is not the image of the saved workspace.`,
        );
      }
      same?.add(image);
    }
    return image.content;
  }

  /** The worker keeps the last image decoded, and knows it by this count. */
  let viewed: { image?: ImageFile; count: number } = { count: 0 };
  return {
    /** At most 160 pixels a side. Abort a request whose row has scrolled away. */
    async thumbnail(image: ImageFile, signal?: AbortSignal): Promise<ImageData> {
      return imageData(
        await clients.files.ask("thumbnail", [await contentOf(image, signal), THUMBNAIL_SIDE], { signal }),
      );
    },

    /** Windowed in the worker: call again as the user drags. */
    async picture(image: ImageFile, longestSide: number, window?: GreyWindow): Promise<Picture> {
      const content = await contentOf(image);
      if (image !== viewed.image) viewed = { image, count: viewed.count + 1 };
      const { centre, width } = window ?? AS_STORED;
      const { pixels, ...size } = await clients.files.ask(
        "picture",
        [viewed.count, content, longestSide, centre, width],
        { urgent: true },
      );
      return { image: imageData(pixels), ...size };
    },

    /** The outputs for which a map can be drawn; empty without a usable model. */
    occlusionClasses: computed<string[]>(() => setup.value?.plan.recipe.output.classes.filter(Boolean) ?? []),

    /** Runs the model 65 times. `onProgress` gets a fraction. */
    async occlusionMap(
      image: ImageFile,
      output: string,
      onProgress: (done: number) => void,
      signal: AbortSignal,
    ): Promise<OcclusionMap> {
      const job = setup.peek()?.job;
      if (!job) throw new Error("A map needs the model. Add it and choose its preprocessing.");
      const [map, pixels] = await clients.model.ask("occlusion", [job, await contentOf(image, signal), output], {
        signal,
        onProgress,
        interrupt: true,
      });
      return { ...map, image: imageData(pixels) };
    },
  };
}
