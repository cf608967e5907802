/** Images and occlusion maps for the case viewer. */
import { computed } from "@preact/signals";
import type { Occlusion, Pixels } from "../generated/run/run.js";
import type { ImageFile } from "../work/images";
import type { Clients } from "./client";
import type { SetupState } from "./setup";

const THUMBNAIL_SIDE = 160;

/** A window on an image's grey levels, where 0 is black and 1 is white as first shown. */
export interface GreyWindow {
  centre: number;
  width: number;
}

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

export function createPictures(clients: Clients, { setup }: SetupState) {
  /** The worker keeps the last image decoded, and knows it by this count. */
  let viewed: { image?: ImageFile; count: number } = { count: 0 };
  return {
    /** At most 160 pixels a side. Abort a request whose row has scrolled away. */
    async thumbnail({ content }: ImageFile, signal?: AbortSignal): Promise<ImageData> {
      return imageData(await clients.files.ask("thumbnail", [content, THUMBNAIL_SIDE], { signal }));
    },

    /** Windowed in the worker: call again as the user drags. */
    async picture(image: ImageFile, longestSide: number, window?: GreyWindow): Promise<Picture> {
      if (image !== viewed.image) viewed = { image, count: viewed.count + 1 };
      const { centre, width } = window ?? { centre: 0.5, width: 1 };
      const { pixels, ...size } = await clients.files.ask(
        "picture",
        [viewed.count, image.content, longestSide, centre, width],
        { urgent: true },
      );
      return { image: imageData(pixels), ...size };
    },

    /** The outputs for which a map can be drawn; empty without a usable model. */
    occlusionClasses: computed<string[]>(() => setup.value?.plan.recipe.output.classes.filter(Boolean) ?? []),

    /** Runs the model 65 times. `onProgress` gets a fraction. */
    async occlusionMap(
      { content }: ImageFile,
      output: string,
      onProgress: (done: number) => void,
      signal: AbortSignal,
    ): Promise<OcclusionMap> {
      const job = setup.peek()?.job;
      if (!job) throw new Error("A map needs the model. Add it and choose its preprocessing.");
      const [map, pixels] = await clients.model.ask("occlusion", [job, content, output], {
        signal,
        onProgress,
        interrupt: true,
      });
      return { ...map, image: imageData(pixels) };
    },
  };
}
