import { Refusal } from "./refusal.js";

/** A file's name, which messages and results use, and its content. */
export interface NamedFile {
  name: string;
  content: Uint8Array | string;
}

export function bytesOf(file: NamedFile): Uint8Array {
  // Callers without types can pass anything, which the bindings would read as an empty file.
  const content: unknown = file?.content;
  if (typeof file?.name === "string" && typeof content === "string") return new TextEncoder().encode(content);
  if (typeof file?.name === "string" && content instanceof Uint8Array) return content;
  throw new Refusal({
    message: "A file must be given as { name, content }, with a Uint8Array or a string as its content.",
  });
}

export function textOf(file: NamedFile): string {
  return new TextDecoder().decode(bytesOf(file));
}

/** The built-in protocol or recipe of this name. */
export function builtIn<T extends { name: string }>(kind: string, all: T[], name: string): T {
  const found = all.find((one) => one.name === name);
  if (found) return found;
  const names = all.map((one) => one.name).join(", ");
  throw new Refusal({
    message: `"${name}" is not a built-in ${kind}. Give one of ${names}, or a file as { name, content }.`,
  });
}
