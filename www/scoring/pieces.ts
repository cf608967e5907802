/**
 * A large answer crosses from the worker in pieces. Unpacking ten models' curves as one message would hold up
 * the page for half a second.
 */

/** About 5 ms of unpacking. */
const MOST_VALUES = 15_000;

type Branch = Record<string, unknown>;

/** Fields, or items by index, for the object or array at `path`. */
export interface Piece {
  path: string[];
  fields: Branch;
}

/** How many values a tree holds, counted only until there are too many. */
function weigh(value: unknown, counted = 0): number {
  let total = counted + 1;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return total;
  for (const child of Object.values(value)) {
    total = weigh(child, total);
    if (total > MOST_VALUES) break;
  }
  return total;
}

/** Cuts a tree of plain objects and arrays. A branch is always sent before what goes into it. */
export function* cut(tree: object, path: string[] = []): Generator<Piece> {
  const heavy: [string, object][] = [];
  let [fields, weight]: [Branch, number] = [{}, 0];
  for (const [key, child] of Object.entries(tree)) {
    const own = weigh(child);
    if (own > MOST_VALUES) {
      heavy.push([key, child]);
      fields[key] = Array.isArray(child) ? [] : {};
      continue;
    }
    if (weight + own > MOST_VALUES) {
      yield { path, fields };
      [fields, weight] = [{}, 0];
    }
    fields[key] = child;
    weight += own;
  }
  yield { path, fields };
  for (const [key, child] of heavy) yield* cut(child, [...path, key]);
}

/** Puts a piece in its place. */
export function mend(tree: Branch, { path, fields }: Piece): void {
  Object.assign(
    path.reduce((branch, key) => branch[key] as Branch, tree),
    fields,
  );
}
