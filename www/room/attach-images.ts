/** Writes into each case which files the coordinator has for it, so that every reader is shown the same ones. */
import { groupBy, imageFinder } from "../cases/matching";
import type { WorklistCase } from "../generated/run/run.js";
import type { Run } from "../run/run";
import { mapInTurns } from "../ui/turns";
import type { ImageFile } from "../work/images";

/** More files than this in a folder are no views of one study. */
const MOST_VIEWS = 8;

export interface Attached {
  cases: WorklistCase[];
  /** The ids of the cases that have no image. */
  without: string[];
  /** Completes "found by". */
  by: string;
}

const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** For each id, the images of the one folder whose path ends in it. */
function inFolders(images: readonly ImageFile[], ids: string[]): ImageFile[][] {
  const endings = [...groupBy(images, ({ path }) => folderOf(path))].flatMap(([folder, files]) =>
    folder.split("/").map((_, at, parts) => ({ ending: parts.slice(at).join("/"), files })),
  );
  const folders = groupBy(endings, ({ ending }) => ending);
  return ids.map((id) => {
    const [only, other] = folders.get(id.replaceAll("\\", "/")) ?? [];
    return only && !other && only.files.length <= MOST_VIEWS ? only.files : [];
  });
}

/** One way serves for all cases: the one that finds the most. `names` gives the images that scoring joined to a case. */
export async function attachImages(
  run: Run,
  cases: readonly WorklistCase[],
  names?: ReadonlyMap<string, string[]>,
): Promise<Attached> {
  const [images, index, ids] = [run.images.peek(), run.imageIndex.peek(), cases.map(({ id }) => id)];
  const rows = ids.map((id) => ({ id, images: names?.get(id) ?? [] }));
  const count = (found: ImageFile[][]): number => found.filter((files) => files.length > 0).length;
  let best = { by: "their file names", found: rows.map(imageFinder(images, rows)) };
  const consider = (by: string, found: ImageFile[][]): void => {
    if (count(found) > count(best.found)) best = { by, found };
  };
  if (index && count(best.found) < ids.length) {
    const byId = new Map(images.map((image) => [image.id, image]));
    const named = await run.clients.files.ask("imagesByHeader", [index, ids]);
    consider(
      "their DICOM headers",
      named.map((paths) => paths.flatMap((path) => byId.get(path) ?? [])),
    );
  }
  if (count(best.found) < ids.length) consider("the names of their folders", inFolders(images, ids));
  return {
    by: best.by,
    without: ids.filter((_, at) => best.found[at]?.length === 0),
    cases: await mapInTurns(cases.entries(), ([at, one]) => {
      const files = (best.found[at] ?? []).map(({ id, content }) => ({ name: id, bytes: content.size }));
      return files.length > 0 ? { ...one, images: files } : one;
    }),
  };
}
