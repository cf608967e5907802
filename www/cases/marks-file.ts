import { isRecord } from "../api/record";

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

export const MAX_MARKS_BYTES = 50_000_000;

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

function checkFields(record: Record<string, unknown>, fields: string[], place: string): void {
  const unknown = Object.keys(record).find((key) => !fields.includes(key));
  if (unknown !== undefined)
    throw new Error(`${place}: "${unknown.slice(0, 60)}" is not a field. The fields are ${fields.join(", ")}.`);
  const missing = fields.find((field) => !(field in record));
  if (missing) throw new Error(`${place}: the field "${missing}" is missing. Save the marks again from the page.`);
}

function readMark(entry: unknown, place: string): Mark {
  if (!isRecord(entry)) throw new Error(`${place}: this is not a mark. Save the marks again from the page.`);
  checkFields(entry, ["case", "class", "model", "finding", "note"], place);
  const text = (field: string): string => {
    const value = entry[field];
    if (typeof value !== "string") throw new Error(`${place}: "${field}" must be text, in double quotes.`);
    return value;
  };
  const finding = entry.finding === null ? null : text("finding");
  if (finding !== null && !Object.hasOwn(FINDINGS, finding))
    throw new Error(`${place}: "finding" must be ${Object.keys(FINDINGS).join(", ")} or null.`);
  return {
    case: text("case"),
    class: text("class"),
    model: text("model"),
    finding: finding as Finding | null,
    note: text("note"),
  };
}

/** Reads saved marks, or throws an error that names the file, the place and the fix. */
export function readMarks(name: string, text: string): Mark[] {
  let saved: unknown;
  try {
    saved = JSON.parse(text);
  } catch {
    throw new Error(`${name} is not valid JSON; it may have been cut short. Choose a file saved with "Save marks".`);
  }
  if (!isRecord(saved) || saved.format !== FORMAT)
    throw new Error(`${name} is not a file of marks. Choose one saved with "Save marks".`);
  if (typeof saved.version === "number" && saved.version > VERSION)
    throw new Error(`${name} was saved by a newer version of cxr-eval. Open it with that version.`);
  checkFields(saved, ["format", "version", "notice", "marks"], name);
  if (saved.version !== VERSION) throw new Error(`${name}: "version" must be ${VERSION}.`);
  if (!Array.isArray(saved.marks)) throw new Error(`${name}: "marks" must be a list.`);
  const seen = new Map<string, number>();
  return saved.marks.map((entry: unknown, index) => {
    const place = `${name}, mark ${index + 1}`;
    const mark = readMark(entry, place);
    const earlier = seen.get(keyOf(mark));
    if (earlier) throw new Error(`${place}: mark ${earlier} is about the same case and class. Remove one of them.`);
    seen.set(keyOf(mark), index + 1);
    return mark;
  });
}
