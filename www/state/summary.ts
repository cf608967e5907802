/** The site summary of the evaluation on show, made while it is wanted. */
import { signal } from "@preact/signals";
import type { Choice, ScoringError, StepOutcome } from "../generated/score/score.js";
import { latest, untilAborted } from "../work/latest";
import { messageOf } from "../work/errors";
import { type Store } from "../work/store";
import type { Analysis } from "./analysis";
import type { Scorer } from "./scorer";
import type { Steps } from "./steps";

/** With choices, a refusal is a question. */
type Summarised = { outcome: StepOutcome; refusal?: never } | { outcome?: never; refusal: string; choices: Choice[] };

export function createSummary(store: Store, scorer: Scorer, { isBusy, isFinal, steps, view }: Analysis & Steps) {
  const wantsSummary = signal(false);
  const summary = latest<Summarised>(store, () => {
    const plan = wantsSummary.value && steps.pool.protocol.value;
    if (!plan) return null;
    if (isBusy.value) return untilAborted;
    if (!isFinal.value || !view.value)
      return async () => ({ refusal: "Score has no result to summarise.", choices: [] });
    return async (stale) => {
      try {
        const evaluation = await scorer.ask("export", "json");
        stale.throwIfAborted();
        const { outcome } = await scorer.apart((client) => client.ask("siteSummary", evaluation, plan));
        return { outcome };
      } catch (error) {
        return { refusal: messageOf(error), choices: (error as Partial<ScoringError>).choices ?? [] };
      }
    };
  });
  return { wantsSummary, summary };
}
