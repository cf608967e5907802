import { signal } from "@preact/signals";

/** Things that went wrong without harming what is loaded, such as a file that was refused. */
export const problems = signal<readonly string[]>([]);

/** The words of anything thrown: Rust's plain objects and JavaScript's errors both have a message. */
export function messageOf(error: unknown): string {
  return typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
}

/** Shows a message at the top of the page until it is dismissed. */
export function reportProblem(error: unknown): void {
  const message = messageOf(error);
  if (!problems.value.includes(message)) problems.value = [...problems.value, message];
}

/** Runs what a button does, and shows its failure. */
export function attempt(action: () => Promise<unknown>): void {
  action().catch(reportProblem);
}
