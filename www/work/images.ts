/** Added files, and the ids of images. */

export interface NamedFile {
  name: string;
  file: Blob;
}

/** A zip archive. Blobs lose their identity on the way to a worker, so `key` stands for it. */
export interface Zip extends NamedFile {
  key: number;
}

/** Chromium holds up the page while it asks the disk for a file's `size`, so never read that of all files at once. */
export type Stored = Blob | { zip: Zip; index: number; size: number };

/** A file, on disk or in a zip archive, which has not been read. */
export interface Entry {
  path: string;
  content: Stored;
}

export interface ImageFile extends Entry {
  /** The path below the folder that holds all the images. */
  id: string;
}

/** A file as the user added it. */
export interface AddedFile {
  /** `webkitRelativePath` or the dropped entry's path without a leading slash; else the file's name. */
  path: string;
  file: File;
}

export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** A file's name without its extension. The last part of a DICOM UID is not one. */
export function stem(path: string): string {
  return fileName(path).replace(/\.[a-z]\w{1,4}$/i, "");
}

/** The images after more were added. One with the path of an earlier one takes its place. */
export function withImages(images: readonly Entry[], added: readonly Entry[]): ImageFile[] {
  const byPath = new Map(images.concat(added).map((entry) => [entry.path, entry]));
  const entries = [...byPath.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
  const first = entries[0]?.path ?? "";
  const folder = first.slice(0, first.indexOf("/") + 1);
  const start = entries.at(-1)?.path.startsWith(folder) ? folder.length : 0;
  return entries.map(({ path, content }) => ({ path, content, id: path.slice(start) }));
}
