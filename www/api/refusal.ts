import type { Choice, ScoringError } from "../generated/study/study.js";

/** Input that cannot be used. The message names the file, the place and the fix. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  /** When not empty the refusal is a question. Each answer has a `patch` to give as `settings.reading`. */
  readonly choices: Choice[];

  constructor({ message, choices = [] }: Pick<ScoringError, "message"> & Partial<ScoringError>) {
    super(message);
    this.choices = choices;
  }
}

/** Refuses a misspelt option, which would otherwise be ignored. */
export function refuseUnknown(rest: object): void {
  const [name] = Object.keys(rest);
  if (name) throw new Refusal({ message: `"${name}" is not an option. The options are listed in docs/api.md.` });
}
