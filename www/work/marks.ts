/** A reviewer's marks on cases, and their saved form. */
import { isRecord } from "../api/record";
import { formatBytes, plural } from "../ui/format";
import { FileError } from "./errors";
import type { NamedFile } from "./images";
import { checkFields, readSaved } from "./saved";

/** What a reviewer can find of a case, with the words on screen. */
export const FINDINGS = { label_wrong: "Label wrong", image_poor: "Image poor", model_wrong: "Model wrong" } as const;

export type Finding = keyof typeof FINDINGS;

/** A reviewer's mark on one class of one case. */
export interface Mark {
  case: string;
  class: string;
  /** The model under review when the mark was made, by the name it came with. */
  model: string;
  /** Null where there is only a note. */
  finding: Finding | null;
  note: string;
}

const MAX_MARKS_BYTES = 50_000_000;

const FORMAT = "cxr-eval-marks";
const VERSION = 1;
const NOTICE = "This file holds case identifiers and free-text notes. Handle it as patient data.";

/** What makes two marks the same mark. */
export function keyOf(mark: Pick<Mark, "case" | "class">): string {
  return JSON.stringify([mark.case, mark.class]);
}

/** The marks as saved JSON, in an order that does not depend on when they were made. */
export function writeMarks(marks: Iterable<Mark>): string {
  const sorted = [...marks].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return `${JSON.stringify({ format: FORMAT, version: VERSION, notice: NOTICE, marks: sorted }, null, 2)}\n`;
}

function readMark(entry: unknown, place: string): Mark {
  if (!isRecord(entry)) throw new FileError(`${place}: this is not a mark. Save the marks again from the page.`);
  checkFields(entry, ["case", "class", "model", "finding", "note"], place);
  const text = (field: string): string => {
    const value = entry[field];
    if (typeof value !== "string") throw new FileError(`${place}: "${field}" must be text, in double quotes.`);
    return value;
  };
  const finding = entry.finding === null ? null : text("finding");
  if (finding !== null && !Object.hasOwn(FINDINGS, finding))
    throw new FileError(`${place}: "finding" must be ${Object.keys(FINDINGS).join(", ")} or null.`);
  return {
    case: text("case"),
    class: text("class"),
    model: text("model"),
    finding: finding as Finding | null,
    note: text("note"),
  };
}

/** Reads a list of marks, or throws an error that names the file, the place and the fix. */
export function readMarks(name: string, marks: unknown): Mark[] {
  if (!Array.isArray(marks)) throw new FileError(`${name}: "marks" must be a list.`);
  const seen = new Map<string, number>();
  return marks.map((entry: unknown, index) => {
    const place = `${name}, mark ${index + 1}`;
    const mark = readMark(entry, place);
    const earlier = seen.get(keyOf(mark));
    if (earlier) throw new FileError(`${place}: mark ${earlier} is about the same case and class. Remove one of them.`);
    seen.set(keyOf(mark), index + 1);
    return mark;
  });
}

type Marks = ReadonlyMap<string, Mark>;

/** `marks` with this one. One with neither finding nor note is removed. */
export function withMark(marks: Marks, mark: Mark): Marks {
  const next = new Map(marks).set(keyOf(mark), mark);
  if (mark.finding === null && mark.note === "") next.delete(keyOf(mark));
  return next;
}

const fromFiles = new WeakSet<Marks>();

/** The marks of a file, by `keyOf`. */
export function savedMarks(marks: Mark[]): Marks {
  const all = new Map(marks.map((mark) => [keyOf(mark), mark]));
  fromFiles.add(all);
  return all;
}

/** Whether these are the marks of one file, unchanged. */
export const areAsSaved = (marks: Marks): boolean => fromFiles.has(marks);

/** The edit that adds a saved file's marks to those `present`, and what it does in words. */
export async function openMarks({ name, file }: NamedFile, present: Marks) {
  if (file.size > MAX_MARKS_BYTES) {
    throw new FileError(
      `${name} is ${formatBytes(file.size)}, and a file of marks can be at most ${formatBytes(MAX_MARKS_BYTES)}.`,
    );
  }
  const saved = readSaved(name, await file.text(), {
    format: FORMAT,
    version: VERSION,
    what: "file of marks",
    button: "Save marks",
  });
  checkFields(saved, ["format", "version", "notice", "marks"], name);
  const loaded = readMarks(name, saved.marks);
  const differing = loaded.filter((mark) => {
    const own = present.get(keyOf(mark));
    return own && (own.finding !== mark.finding || own.note !== mark.note);
  });
  const kept =
    differing.length > 0
      ? ` For ${plural(differing.length, "case")}, the page already had a different mark, which was kept.`
      : "";
  const all = savedMarks(loaded);
  return {
    edit: ({ marks }: { marks: Marks }) => ({ marks: marks.size === 0 ? all : new Map([...all, ...marks]) }),
    said: `Opened ${plural(loaded.length, "mark")} from ${name}.${kept}`,
  };
}
