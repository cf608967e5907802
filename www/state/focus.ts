/** What the results are showing. None of it changes a number. */
import { computed, signal } from "@preact/signals";
import type { CaseQuery, OutcomeCell } from "../generated/score/score.js";
import type { Source } from "../work/work";
import type { Analysis } from "./analysis";

export function createFocus({ evaluation }: Analysis) {
  const wantedModel = signal(0);
  /** Kept by name, so that it outlasts a change in the list of classes. */
  const wantedClass = signal("");
  return {
    wantedModel,
    wantedClass,
    modelIndex: computed(() => (wantedModel.value < (evaluation.value?.models.length ?? 0) ? wantedModel.value : 0)),
    classIndex: computed(() =>
      Math.max(0, evaluation.value?.cohort.classes.findIndex(({ name }) => name === wantedClass.value) ?? 0),
    ),
    /** The table whose first rows are open. */
    inspected: signal<Source | null>(null),
    /** The cell of the 2 x 2 table whose cases are open. */
    reviewed: signal<{ query: CaseQuery; cell: OutcomeCell } | null>(null),
  };
}
