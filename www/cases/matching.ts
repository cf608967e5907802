/** Which added image belongs to which case. When that is in any doubt, the case has none. */
import type { CaseRow } from "../generated/score/score.js";
import { stem, type ImageFile } from "../work/images";

type Case = Pick<CaseRow, "id" | "images">;

const namesOf = ({ id, images }: Case): string[] => [...new Set([...images, id])];
export const stemOf = (name: string): string => stem(name).toLowerCase();
const withoutDigits = (text: string | undefined): string | undefined => text?.replace(/\d+/g, "");

function remembered<K, V>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as V);
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

/** The items that fit best, if any fits. */
function best<T>(items: T[] = [], fitOf: (item: T) => number): T[] {
  const fits = items.map(fitOf);
  const most = fits.reduce((high, one) => Math.max(high, one), 1);
  return items.filter((_, at) => fits[at] === most);
}

/** Gives a case's images. `cases` must be all that the tables name, since an image that fits two belongs to neither. */
export function imageFinder(images: readonly ImageFile[], cases: Case[]): (row: Case) => ImageFile[] {
  const imagesLike = groupBy(images, ({ id }) => stemOf(id));
  const claims = groupBy(
    cases.flatMap((row) => namesOf(row).map((name) => ({ name, id: row.id }))),
    ({ name }) => stemOf(name),
  );
  /** The innermost first. */
  const foldersOf = remembered((path: string) => path.toLowerCase().split(/[/\\]/).slice(0, -1).reverse());
  const agree = (one: string[], other: string[]): boolean =>
    one.every((folder, at) => folder === (other[at] ?? folder));

  /** 0 is no fit, and a higher number a closer one. */
  function fit(image: ImageFile, name: string): number {
    if (name === image.id || name === image.path) return 3;
    const [wanted, full] = [foldersOf(name), foldersOf(image.path)];
    if (agree(full, wanted)) return 2;
    // The folder that was added may have another name than in the table, but patient7 is no other name for patient8.
    return Number(
      agree(foldersOf(image.id), wanted) && withoutDigits(full.at(-1)) !== withoutDigits(wanted[full.length - 1]),
    );
  }

  /** Where every film has one name, only an exact match is quick to find. */
  const [exactImages, exactClaims] = [
    groupBy(images, ({ id }) => id),
    groupBy([...claims.values()].flat(), ({ name }) => name),
  ];
  const imageOf = (row: Case, name: string): ImageFile[] => {
    const [image, other] = exactImages.get(name) ?? best(imagesLike.get(stemOf(name)), (one) => fit(one, name));
    if (!image || other) return [];
    const claimed = exactClaims.get(image.id) ?? best(claims.get(stemOf(name)), (claim) => fit(image, claim.name));
    return claimed.every(({ id }) => id === row.id) ? [image] : [];
  };
  return remembered((row) => {
    const named = row.images.flatMap((name) => imageOf(row, name));
    return named.length > 0 ? [...new Set(named)] : imageOf(row, row.id);
  });
}
