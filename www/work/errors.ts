/** What is thrown, and its words. */
import type { ScoringError } from "../generated/score/score.js";

/** A refusal whose words name the file that it is about. */
export class FileError extends Error {}

/** The words of anything thrown: Rust's plain objects and JavaScript's errors both have a message. */
export function messageOf(error: unknown): string {
  return typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
}

/** A failure's words, with the file's name before them unless they name a file. */
export function about(path: string, error: unknown): string {
  const namesFile = error instanceof FileError || (error as Partial<ScoringError> | null)?.file;
  return namesFile ? messageOf(error) : `${path}: ${messageOf(error)}`;
}
