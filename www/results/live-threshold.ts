/** The threshold slider: counts follow it at once, and the protocol follows when it comes to rest. */
import { batch, computed, signal } from "@preact/signals";
import type { LivePoint } from "../figures";
import type { CaseQuery, Decisions, TwoByTwo } from "../generated/score/score.js";
import { attempt, changeProtocol, protocol, scorer, view } from "../state";
import { whilePending } from "../state/analysis";
import { classIndex, modelIndex } from "../state/focus";
import { baseProtocol } from "../state/protocol";

/** A held arrow key should not start an analysis for every step. */
const REST_MS = 350;

/** Where the slider stands while the evaluation has not caught up with it. */
export const slid = signal<number | null>(null);
/** The counts at the slider's latest answered position. */
export const tallied = signal<{ threshold: number | null; table: TwoByTwo } | null>(null);

export const livePoint = computed((): LivePoint | null => {
  if (!tallied.value || tallied.value.threshold === null) return null;
  const { threshold, table } = tallied.value;
  return {
    threshold,
    sensitivity: table.sensitivity.value,
    specificity: table.specificity.value,
    ppv: table.ppv.value,
  };
});

let wanted: CaseQuery | null = null;
let asking = false;
/** Whether the slider has moved since the protocol last took its value. */
let ahead = false;
let moves = 0;
let beforeExploring: Decisions | undefined;

/** Asks for the counts at a threshold. Positions that pass while the worker is busy are skipped. */
export function tally(threshold: number | null): void {
  wanted = { model: modelIndex.peek(), class: classIndex.peek(), threshold };
  if (asking) return;
  asking = true;
  attempt(async () => {
    try {
      for (let query: CaseQuery | null = null; wanted && wanted !== query;) {
        query = wanted;
        const table = await scorer.ask("tally", query);
        if (wanted?.model === query.model && wanted.class === query.class)
          tallied.value = { threshold: query.threshold, table };
      }
    } catch (error) {
      // A question that the next analysis overtook has no answer, and needs none.
      if (wanted) throw error;
    } finally {
      asking = false;
    }
  });
}

export function slide(threshold: number): void {
  ahead = true;
  moves += 1;
  slid.value = threshold;
  tally(threshold);
}

/** Makes a threshold the class's own, and the whole result exploratory. */
export function settle(className: string, threshold: number): void {
  slide(threshold);
  const move = moves;
  void whilePending(async () => {
    await new Promise((rested) => setTimeout(rested, REST_MS));
    if (move !== moves) return;
    ahead = false;
    changeProtocol(({ decisions }) => {
      if (!decisions.exploratory) beforeExploring = protocol.peek()?.decisions;
      decisions.class_thresholds[className] = threshold;
      decisions.exploratory = true;
    });
  });
}

/** Puts back the thresholds that held before the slider was first moved. */
export function stopExploring(): void {
  moves += 1;
  forget();
  changeProtocol((draft) => (draft.decisions = beforeExploring ?? baseProtocol.peek()?.decisions ?? draft.decisions));
  beforeExploring = undefined;
}

function forget(): void {
  ahead = false;
  wanted = null;
  batch(() => {
    slid.value = null;
    tallied.value = null;
  });
}

modelIndex.subscribe(forget);
classIndex.subscribe(forget);
view.subscribe((shown) => {
  if (!ahead || !shown) forget();
});
baseProtocol.subscribe(() => (beforeExploring = undefined));
