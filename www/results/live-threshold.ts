/** The threshold slider: counts follow it at once, and the protocol follows when it comes to rest. */
import { batch, computed, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import type { LivePoint } from "../figures";
import type { CaseQuery, ModelThresholds, TwoByTwo } from "../generated/score/score.js";
import { useWorkspace } from "../workspace/context";
import type { Workspace } from "../workspace/workspace";

/** A held arrow key should not start an analysis for every step. */
const REST_MS = 350;

export type LiveThreshold = ReturnType<typeof createLiveThreshold>;

export function useLiveThreshold(): LiveThreshold {
  const workspace = useWorkspace();
  const live = useMemo(() => createLiveThreshold(workspace), [workspace]);
  useEffect(live.follow, [live]);
  return live;
}

function createLiveThreshold({
  attempt,
  changeProtocol,
  classIndex,
  modelIndex,
  scorer,
  undo,
  view,
  wasLast,
  whilePending,
}: Workspace) {
  /** Where the slider stands while the evaluation has not caught up with it. */
  const slid = signal<number | null>(null);
  /** The counts at the slider's latest answered position. */
  const tallied = signal<{ threshold: number | null; table: TwoByTwo } | null>(null);

  const livePoint = computed((): LivePoint | null => {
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

  /** Asks for the counts at a threshold. Positions that pass while the worker is busy are skipped. */
  function tally(threshold: number | null): void {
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

  function slide(threshold: number): void {
    ahead = true;
    moves += 1;
    slid.value = threshold;
    tally(threshold);
  }

  /** Makes a threshold the class's own, and the whole result exploratory. Null takes the class's own away. */
  function settle(className: string, threshold: number | null): void {
    if (threshold !== null) slide(threshold);
    const move = (moves += 1);
    void whilePending(async () => {
      await new Promise((rested) => setTimeout(rested, REST_MS));
      if (move !== moves) return;
      ahead = false;
      // Emptying the box takes back the slider's moves, and so brings back a threshold from the settings.
      if (threshold === null && wasLast(`threshold of ${className}`)) return undo();
      changeProtocol(({ decide, decisions }) => {
        // A threshold that is set by hand is no longer chosen, nor moved with a class that it is part of.
        const setsIt = (name: string | null): boolean =>
          name === null || name === className || Boolean(decide.any[name]?.includes(className));
        if (threshold !== null) decide.choose = decide.choose.filter((aim) => !setsIt(aim.class));
        // Models have their own scales, so among several the slider moves only the one on show.
        const models = view.peek()?.evaluation.models ?? [];
        const name = models.length > 1 ? models[modelIndex.peek()]?.source_name : undefined;
        const own =
          name === undefined
            ? decisions
            : (decisions.model_thresholds[name] ??= { threshold: null, class_thresholds: {} });
        if (threshold === null) delete own.class_thresholds[className];
        else own.class_thresholds[className] = threshold;
        for (const name of Object.keys(decide.any))
          if (name !== className && setsIt(name)) delete own.class_thresholds[name];
        const isSet = (any?: ModelThresholds): boolean => Object.keys(any?.class_thresholds ?? {}).length > 0;
        if (name !== undefined && own.threshold === null && !isSet(own)) delete decisions.model_thresholds[name];
        decisions.exploratory &&= [decisions, ...Object.values(decisions.model_thresholds)].some(isSet);
        decisions.exploratory ||= threshold !== null;
      }, `threshold of ${className}`);
    });
  }

  function forget(): void {
    ahead = false;
    wanted = null;
    batch(() => {
      slid.value = null;
      tallied.value = null;
    });
  }

  /** Lets go of the slider's position when the results change, until the function that it gives is called. */
  function follow(): () => void {
    const ends = [modelIndex, classIndex, view].map((shown) => {
      let last: unknown = shown.peek();
      return shown.subscribe((now) => {
        if (now !== last && (shown !== view || !ahead || !now)) forget();
        last = now;
      });
    });
    return () => ends.forEach((end) => end());
  }

  return { slid, tallied, livePoint, tally, slide, settle, follow };
}
