/** The user's marks. They live in memory only, and never reach the scorer, so they cannot change a result. */
import { computed, effect, signal } from "@preact/signals";
import { download, formatBytes, plural } from "../ui";
import { keyOf, MAX_MARKS_BYTES, readMarks, writeMarks, type Mark } from "./marks-file";

/** By `keyOf`. */
export const marks = signal<ReadonlyMap<string, Mark>>(new Map());
const changed = signal(false);

/** Whether closing the page would lose marks. */
export const hasUnsavedMarks = computed(() => changed.value && marks.value.size > 0);

effect(() => {
  if (!hasUnsavedMarks.value) return;
  const ask = (event: Event): void => event.preventDefault();
  addEventListener("beforeunload", ask);
  return () => removeEventListener("beforeunload", ask);
});

/** Keeps `mark`. One with neither finding nor note is removed. */
export function setMark(mark: Mark): void {
  const next = new Map(marks.value);
  if (mark.finding === null && mark.note === "") next.delete(keyOf(mark));
  else next.set(keyOf(mark), mark);
  marks.value = next;
  changed.value = true;
}

export function forgetMarks(): void {
  marks.value = new Map();
}

export function saveMarks(): void {
  download("marks-with-identifiers.json", writeMarks(marks.value.values()));
  changed.value = false;
}

/** Adds the marks of a saved file to those in the page, and says what it did. A bad file changes nothing. */
export async function loadMarks(file: File): Promise<string> {
  if (file.size > MAX_MARKS_BYTES)
    throw new Error(
      `${file.name} is ${formatBytes(file.size)}, and a file of marks can be at most ${formatBytes(MAX_MARKS_BYTES)}.`,
    );
  const loaded = readMarks(file.name, await file.text());
  const present = marks.value;
  const differing = loaded.filter((mark) => {
    const own = present.get(keyOf(mark));
    return own && (own.finding !== mark.finding || own.note !== mark.note);
  });
  if (present.size === 0) changed.value = false;
  marks.value = new Map([...loaded.map((mark) => [keyOf(mark), mark] as const), ...present]);
  const kept =
    differing.length > 0
      ? ` For ${plural(differing.length, "case")}, the page already had a different mark, which was kept.`
      : "";
  return `Opened ${plural(loaded.length, "mark")} from ${file.name}.${kept}`;
}
