/** Taking a table into the work: its copy, its name and its place in a list. */
import { FileError } from "./errors";
import type { Owner } from "./settings";

/** A smaller table is copied, so that saving it again in a spreadsheet cannot take it from the page. */
const MOST_COPIED_BYTES = 64e6;

interface Listed {
  source: Owner;
}

/** Numbers in names count as numbers, and the browser's language has no say. */
export function byName({ source: one }: Listed, { source: other }: Listed): number {
  const key = ({ name }: Owner): string =>
    `${name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(20, "0"))} ${name}`;
  return key(one) < key(other) ? -1 : 1;
}

/** `scores.csv`, or `scores (2).csv` if that is taken. */
export function freeName(name: string, taken: readonly Listed[]): string {
  let free = name;
  for (let copy = 2; taken.some(({ source }) => source.name === free); copy += 1)
    free = name.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
  return free;
}

export async function copyOf(file: File): Promise<Blob> {
  if (file.size > MOST_COPIED_BYTES) return file;
  return new Response(file.stream()).blob().catch((cause: unknown) => {
    throw new FileError(`${file.name} cannot be read. It may be open in another program, or have been moved.`, {
      cause,
    });
  });
}

export async function haveSameBytes(one: Blob, other: Blob): Promise<boolean> {
  if (one.size !== other.size || one.size > MOST_COPIED_BYTES) return false;
  const [bytes, others] = [new Uint8Array(await one.arrayBuffer()), new Uint8Array(await other.arrayBuffer())];
  let at = 0;
  while (at < bytes.length && bytes[at] === others[at]) at += 1;
  return at === bytes.length;
}
