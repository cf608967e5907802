/** The model and the class that the results are showing. */
import { computed, signal } from "@preact/signals";
import { evaluation } from "./analysis";

export const wantedModel = signal(0);
/** Kept by name, so that it outlasts a change in the list of classes. */
export const wantedClass = signal("");

export const modelIndex = computed(() =>
  wantedModel.value < (evaluation.value?.models.length ?? 0) ? wantedModel.value : 0,
);
export const classIndex = computed(() =>
  Math.max(0, evaluation.value?.cohort.classes.findIndex(({ name }) => name === wantedClass.value) ?? 0),
);
