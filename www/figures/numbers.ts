/** The numbers that follow the slider are written by Rust, as those in the tables are. */
import { compileModule } from "../embedded";
import initialise, { writeShare, type Estimate } from "../generated/score/score.js";

let started: Promise<unknown> | undefined;

/** No number can be written until this has resolved. */
export async function prepareNumbers(): Promise<void> {
  const module = await compileModule("score");
  await (started ??= initialise({ module_or_path: module }));
}

/** A share, and its interval if it has one. */
export function shareParts(estimate: Estimate | undefined): string[] {
  return writeShare(estimate?.value, estimate?.lower, estimate?.upper);
}
