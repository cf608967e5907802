/** Which added images a worklist's cases have. A reader is never shown one that may be another case's. */
import { imageFinder, stemOf } from "../cases/matching";
import type { WorklistCase } from "../generated/run/run.js";
import type { ImageFile } from "../work/images";

export interface CaseFilms {
  /** Empty unless all of them were found. */
  images: ImageFile[];
  /** `doubtful` is when a file of its name is here, but is one of several, in another folder, or fits another case. */
  lack: "missing" | "doubtful" | undefined;
}

export function filmsOf(cases: readonly WorklistCase[], added: readonly ImageFile[]): CaseFilms[] {
  const rows = cases.map(({ id, images = [] }) => ({ id, images: images.map(({ name }) => name) }));
  const [find, stems] = [imageFinder(added, rows), new Set(added.map(({ id }) => stemOf(id)))];
  return rows.map((row) => {
    const [images, names] = [find(row), row.images.length > 0 ? row.images : [row.id]];
    if (images.length >= names.length) return { images, lack: undefined };
    return { images: [], lack: names.every((name) => stems.has(stemOf(name))) ? "doubtful" : "missing" };
  });
}

/** Whether a case's file has another size than any that the coordinator had for it. */
export function isChanged({ images }: WorklistCase, { content }: ImageFile): boolean {
  return images !== undefined && images.every(({ bytes }) => bytes !== content.size);
}
