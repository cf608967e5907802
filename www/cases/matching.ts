/** Which added image belongs to which case. When that is in any doubt, the case has none. */
import type { CaseRow } from "../generated/score/score.js";
import { stem, type ImageFile } from "../work/images";

type Case = Pick<CaseRow, "id" | "images">;

const namesOf = ({ id, images }: Case): string[] => [...new Set([...images, id])];
const foldersOf = (path: string): string[] => path.toLowerCase().split(/[/\\]/).slice(0, -1).reverse();
const withoutDigits = (text: string | undefined): string | undefined => text?.replace(/\d+/g, "");

/** Whether two lists of folders, the innermost first, agree as far as both go. */
function agree(one: string[], other: string[]): boolean {
  return one.every((folder, at) => at >= other.length || folder === other[at]);
}

/** 0 is no fit, and a higher number a closer one. */
function fit(image: ImageFile, name: string): number {
  if (name === image.id || name === image.path) return 3;
  const [wanted, full, below] = [foldersOf(name), foldersOf(image.path), foldersOf(image.id)];
  if (agree(full, wanted)) return 2;
  // The folder that was added may have another name than in the table, but patient7 is no other name for patient8.
  return Number(agree(below, wanted) && withoutDigits(full.at(-1)) !== withoutDigits(wanted[full.length - 1]));
}

function byStem<T>(items: Iterable<T>, names: (item: T) => string[]): (name: string) => T[] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of new Set(names(item).map((name) => stem(name).toLowerCase()))) {
      if (!groups.get(key)?.push(item)) groups.set(key, [item]);
    }
  }
  return (name) => groups.get(stem(name).toLowerCase()) ?? [];
}

/** The one item that fits best, if there is just one. */
function best<T>(items: T[], fitOf: (item: T) => number): T | undefined {
  const fits = items.map(fitOf);
  const most = fits.reduce((high, one) => Math.max(high, one), 1);
  return fits.indexOf(most) === fits.lastIndexOf(most) ? items[fits.indexOf(most)] : undefined;
}

/** Gives a case's images. `cases` must be all that the tables name, since an image that fits two belongs to neither. */
export function imageFinder(images: readonly ImageFile[], cases: Case[]): (row: Case) => ImageFile[] {
  const [imagesLike, casesLike] = [byStem(images, ({ id }) => [id]), byStem(cases, namesOf)];
  const found = new Map<string, ImageFile[]>();
  const find = (row: Case): ImageFile[] => {
    const own = namesOf(row).flatMap((name) => {
      const image = best(imagesLike(name), (one) => fit(one, name));
      const isLike = (other: string): boolean => stem(other).toLowerCase() === stem(name).toLowerCase();
      const owner =
        image &&
        best(casesLike(name), (one) =>
          Math.max(
            ...namesOf(one)
              .filter(isLike)
              .map((other) => fit(image, other)),
          ),
        );
      return image && owner?.id === row.id ? [image] : [];
    });
    return [...new Set(own)];
  };
  return (row) => found.get(row.id) ?? (found.set(row.id, find(row)).get(row.id) as ImageFile[]);
}
