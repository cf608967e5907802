/** What the JSON files that the page itself writes have in common: a `format` and a `version`. */
import { isRecord } from "../api/record";
import { FileError } from "./errors";

interface SavedKind {
  format: string;
  version: number;
  /** Completes "… is not a". */
  what: string;
  /** The button that writes it. */
  button: string;
}

export function checkFields(record: Record<string, unknown>, fields: string[], place: string): void {
  const unknown = Object.keys(record).find((key) => !fields.includes(key));
  if (unknown !== undefined)
    throw new FileError(`${place}: "${unknown.slice(0, 60)}" is not a field. The fields are ${fields.join(", ")}.`);
  const missing = fields.find((field) => !(field in record));
  if (missing) throw new FileError(`${place}: the field "${missing}" is missing. Save the file again from the page.`);
}

/** The fields of a file of this kind, or an error that names the file and the fix. */
export function readSaved(
  name: string,
  text: string,
  { format, version, what, button }: SavedKind,
): Record<string, unknown> {
  let saved: unknown;
  try {
    saved = JSON.parse(text);
  } catch {
    throw new FileError(`${name} is not valid JSON; it may have been cut short. Choose a file saved with "${button}".`);
  }
  if (!isRecord(saved) || saved.format !== format)
    throw new FileError(`${name} is not a ${what}. Choose one saved with "${button}".`);
  if (typeof saved.version === "number" && saved.version > version) {
    throw new FileError(`${name} was saved by a newer version of cxr-eval. Open it with that version.`);
  }
  if (saved.version !== version) throw new FileError(`${name}: "version" must be ${version}.`);
  return saved;
}
