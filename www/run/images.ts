/** The added images and their ids. */
import { computed, signal } from "@preact/signals";
import { mapInTurns } from "../ui/turns";
import type { Content } from "./calls";

/** A file, on disk or in a zip archive, which has not been read. */
export interface Entry {
  path: string;
  /** Chromium holds up the page while it asks the disk for a file's `size`, so never read that of all files at once. */
  content: Exclude<Content, Uint8Array>;
}

export interface ImageFile extends Entry {
  /** The path below the folder that holds all the images. */
  id: string;
  /** Differs for every file that was ever added. */
  key: number;
}

/** Sorted by id. */
export const images = signal<readonly ImageFile[]>([]);
/** The path of each image below its folder, sorted. */
export const imageIds = computed<readonly string[]>(() => images.value.map(({ id }) => id));

let keys = 0;

/** Adds images, and gives the paths at which one replaced a different file. */
export async function addImages(added: readonly Entry[]): Promise<string[]> {
  const byPath = new Map<string, Entry>(images.peek().map((image) => [image.path, image]));
  const pairs: [Entry, Entry][] = [];
  for (const entry of added) {
    const earlier = byPath.get(entry.path);
    if (earlier) pairs.push([earlier, entry]);
    byPath.set(entry.path, entry);
  }
  const entries = [...byPath.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
  const first = entries[0]?.path ?? "";
  const folder = first.slice(0, first.indexOf("/") + 1);
  const start = entries.at(-1)?.path.startsWith(folder) ? folder.length : 0;
  images.value = entries.map(({ path, content }) => ({ path, content, id: path.slice(start), key: (keys += 1) }));
  const replaced = await mapInTurns(pairs, ([earlier, entry]) =>
    earlier.content.size === entry.content.size ? [] : [entry.path],
  );
  return replaced.flat();
}

export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** A file's name without its extension. The last part of a DICOM UID is not one. */
export function stem(path: string): string {
  return fileName(path).replace(/\.[a-z]\w{1,4}$/i, "");
}

const byId = computed(() => new Map(images.value.map((image) => [image.id, image])));

const byStem = computed(() => {
  const groups = new Map<string, ImageFile[]>();
  for (const image of images.value) {
    const key = stem(image.id).toLowerCase();
    const group = groups.get(key);
    if (group) group.push(image);
    else groups.set(key, [image]);
  }
  return groups;
});

/** The image of this id; else the only one whose path ends as the id does, or the reverse, extensions aside. */
export function findImage(id: string): ImageFile | undefined {
  const exact = byId.value.get(id);
  if (exact) return exact;
  const folder = (path: string): string =>
    `/${path.slice(0, -fileName(path).length).replaceAll("\\", "/").toLowerCase()}`;
  const wanted = folder(id);
  const alike = byStem.value.get(stem(id).toLowerCase()) ?? [];
  const fitting =
    alike.length === 1
      ? alike
      : alike.filter(({ path }) => folder(path).endsWith(wanted) || wanted.endsWith(folder(path)));
  return fitting.length === 1 ? fitting[0] : undefined;
}
