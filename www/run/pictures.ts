/** Images and occlusion maps for the case viewer. */
import { computed } from "@preact/signals";
import type { Occlusion, Pixels } from "../generated/run/run.js";
import { fileClient, modelClient } from "./client";
import { findImage, type ImageFile } from "./images";
import { setup } from "./setup";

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

/** Whether an added image has this id, or unambiguously the same file name or stem. */
export function hasImage(id: string): boolean {
  return findImage(id) !== undefined;
}

function imageOf(id: string): ImageFile {
  const image = findImage(id);
  if (!image) throw new Error("No image was added for this case.");
  return image;
}

/** At most 160 pixels a side. Abort a request whose row has scrolled away. */
export async function thumbnail(id: string, signal?: AbortSignal): Promise<ImageData> {
  return imageData(await fileClient.ask("thumbnail", [imageOf(id).content, THUMBNAIL_SIDE], { signal }));
}

/** Windowed in the worker, which keeps the last image decoded: call again as the user drags. */
export async function picture(
  id: string,
  longestSide: number,
  window?: GreyWindow,
  signal?: AbortSignal,
): Promise<Picture> {
  const { key, content } = imageOf(id);
  const { centre, width } = window ?? { centre: 0.5, width: 1 };
  const { pixels, ...size } = await fileClient.ask("picture", [key, content, longestSide, centre, width], {
    signal,
    urgent: true,
  });
  return { image: imageData(pixels), ...size };
}

/** The classes for which a map can be drawn; empty without a usable model. */
export const occlusionClasses = computed<string[]>(() => setup.value?.plan.recipe.output.classes ?? []);

/** Runs the model 65 times. `onProgress` gets a fraction. */
export async function occlusionMap(
  id: string,
  className: string,
  onProgress?: (done: number) => void,
  signal?: AbortSignal,
): Promise<OcclusionMap> {
  const job = setup.peek()?.job;
  if (!job) throw new Error("A map needs the model. Add it and choose its preprocessing.");
  const [map, pixels] = await modelClient.ask("occlusion", [job, imageOf(id).content, className], {
    signal,
    onProgress,
    interrupt: true,
  });
  return { ...map, image: imageData(pixels) };
}
