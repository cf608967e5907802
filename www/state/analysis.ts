/** Scoring, which starts by itself whenever the tables or the protocol change. The latest request wins. */
import { batch, computed, signal, untracked, type ReadonlySignal } from "@preact/signals";
import type { EvaluationView, Joined, ReportPlan } from "../generated/score/score.js";
import type { ScoringClient } from "../scoring/client";
import { filesAt } from "../work/places";
import { isOfOtherSteps, isOfScoring, sameItems, sameValue, type Owner } from "../work/settings";
import type { Store } from "../work/store";
import type { FinishedRun, Source } from "../work/work";
import {
  failureOf,
  join,
  joinWhatFits,
  planOf,
  selectedBytes,
  sourcesOf,
  type Failure,
  type Selection,
} from "./joining";
import type { ProtocolState } from "./protocol";
import type { Scorer } from "./scorer";
import type { TableState } from "./tables";

/** Larger tables are held by one worker only. The slider and the case list then wait for the intervals. */
const MOST_BYTES_HELD_TWICE = 16e6;

/** `scoring` ends with point estimates on show, and `resampling` with their intervals. */
export type Phase = "waiting" | "scoring" | "resampling" | "done";

/** What scoring takes from images and a model. */
export interface FromImages {
  finishedRun: ReadonlySignal<FinishedRun | null>;
  imageIndex: ReadonlySignal<Blob | null>;
  busy: ReadonlySignal<boolean>;
}

export type Analysis = ReturnType<typeof createAnalysis>;

export function createAnalysis(store: Store, scorer: Scorer, state: ProtocolState & TableState, run: FromImages) {
  const { protocol, baseProtocol, tables, guesses } = state;
  const [settings, opened, model] = [store.part("settings"), store.part("opened"), store.part("model")];
  const placed = store.part("placed");
  const phase = signal<Phase>("waiting");
  const failures = signal<readonly Failure[]>([]);
  /** The evaluation on show, with its wording. */
  const view = signal<EvaluationView | null>(null);
  /** What the latest join found, if it succeeded. */
  const joined = signal<Joined | null>(null);
  let latest = new AbortController();
  let shownText: string | undefined;
  let lastScored: Selection | undefined;

  const runSource = computed(
    () => run.finishedRun.value && { name: `${run.finishedRun.value.name}.csv`, file: run.finishedRun.value.raw },
  );
  const indexSource = computed(() => run.imageIndex.value && { name: "The images", file: run.imageIndex.value });

  /** Null until there are both truth and predictions. */
  const selection = computed((): Selection | null => {
    const [truth, base, finished] = [state.truthTable.value?.source, baseProtocol.value, run.finishedRun.value];
    const predictions: Selection["predictions"] = state.predictionTables.value.map(({ source }) => ({
      source,
      owner: source,
    }));
    if (finished && runSource.value) {
      const owner: Owner = finished === store.work.value.savedRun ? finished : (model.value ?? finished);
      predictions.push({ source: runSource.value, owner, run: finished });
    }
    if (!truth || !base || predictions.length === 0) return null;
    const withRole = (role: string): Source | undefined => tables.value.find((table) => table.role === role)?.source;
    const index = indexSource.value ?? withRole("image_index");
    const agreement = placed.value.find(({ place, about = truth }) => place === "score/agreement" && about === truth);
    return {
      truth,
      predictions,
      training: withRole("training"),
      index,
      sample: filesAt(placed.value, "score/sample")[0],
      readings: filesAt(placed.value, "score/readings"),
      agreement: agreement?.source,
      base,
      settings: settings.value.filter((setting) => !isOfOtherSteps(setting)),
    };
  });

  async function reopen({ name, text }: { name: string; text: string }, request: AbortSignal): Promise<void> {
    const client = scorer.serving();
    await show(client, await client.ask("openEvaluation", name, text), undefined, "done", request);
  }

  async function score(all: Selection, request: AbortSignal): Promise<void> {
    const twice = selectedBytes(all) <= MOST_BYTES_HELD_TWICE;
    if (!twice) scorer.interrupt();
    const first = scorer.serving();
    const { used, ...found } = await joinWhatFits(first, all, request);
    request.throwIfAborted();
    if (!found.joined) return fail(found.failures);
    [joined.value, failures.value, lastScored] = [found.joined, found.failures, all];

    const { report } = planOf(used);
    const points = first.ask("evaluate", false);
    const second = twice ? scorer.spare() : first;
    const [final] = await Promise.all([
      (twice ? join(second, used, request) : points).then(() => resample(second, request)),
      points.then((estimates) => show(first, estimates, report, "resampling", request)),
    ]);
    await show(second, final, report, "done", request);
  }

  async function resample(client: ScoringClient, request: AbortSignal): Promise<EvaluationView> {
    request.throwIfAborted();
    const stop = (): void => scorer.interrupt(client);
    request.addEventListener("abort", stop);
    try {
      return await client.ask("evaluate", true);
    } finally {
      request.removeEventListener("abort", stop);
    }
  }

  /** Puts a worker's evaluation on show, with whatever was typed for the report since it had `report`. */
  async function show(
    client: ScoringClient,
    result: EvaluationView,
    report: ReportPlan | undefined,
    next: Phase,
    request: AbortSignal,
  ): Promise<void> {
    request.throwIfAborted();
    const now = protocol.peek()?.report;
    if (now && !sameValue(now, report)) return show(client, await client.ask("annotate", now), now, next, request);
    scorer.promote(client);
    batch(() => {
      view.value = result;
      phase.value = next;
    });
  }

  function fail(found: Failure[]): void {
    latest.abort();
    batch(() => {
      failures.value = found;
      phase.value = "waiting";
      view.value = joined.value = null;
    });
  }

  /** Starts scoring afresh. */
  function analyse(): void {
    latest.abort();
    const { signal: request } = (latest = new AbortController());
    const [saved, chosen, { pending, problem }] = [opened.value, selection.value, guesses.value];
    failures.value = [];
    phase.value = "scoring";
    if (saved?.text !== shownText) view.value = null;
    shownText = saved?.text;
    if (saved) joined.value = null;
    else if (pending) return;
    else if (problem) return fail([{ ...failureOf(problem, null), passing: true }]);
    const work = baseProtocol.value && (saved ? reopen(saved, request) : chosen && score(chosen, request));
    if (work) work.catch((error: unknown) => request.aborted || fail([failureOf(error, chosen)]));
    else fail([]);
  }

  // Scoring depends on which files these are and on what the settings say, and on nothing else.
  let inputs: unknown[] = [];
  store.watch(() => {
    const chosen = opened.value ? null : selection.value;
    const said = chosen?.settings.filter(isOfScoring) ?? [];
    const now = [
      [opened.value?.text, baseProtocol.value, guesses.value, scorer.losses.value, state.retries.value, said],
      chosen ? [chosen.truth, chosen.training, chosen.index, chosen.predictions.map(({ source }) => source)] : [],
      chosen ? [chosen.sample, chosen.agreement, chosen.readings] : [],
    ].flat(2);
    if (sameItems(now, inputs)) return;
    inputs = now;
    untracked(analyse);
  });

  // New names or statements need no new numbers.
  const reportText = computed(() => JSON.stringify(protocol.value?.report));
  const annotating = signal(0);
  store.watch(() => {
    void reportText.value;
    const [report, { signal: request }] = [protocol.peek()?.report, latest];
    if (!report || phase.peek() !== "done") return;
    annotating.value = annotating.peek() + 1;
    scorer
      .ask("annotate", report)
      .then(
        (result) => request.aborted || (view.value = result),
        (error: unknown) => request.aborted || store.reportProblem(error),
      )
      .finally(() => (annotating.value -= 1));
  });

  let held: Source[] = [];
  store.watch(() => {
    const files = [...store.work.value.tables, ...placed.value].map(({ source }) => source);
    const now = [...files, runSource.value, indexSource.value].filter((source) => source !== null);
    for (const source of held) if (!now.includes(source)) scorer.release(source);
    held = now;
  });
  store.closed.addEventListener("abort", () => latest.abort());

  const isBusy = computed(
    () =>
      ["scoring", "resampling"].includes(phase.value) ||
      annotating.value > 0 ||
      store.isPending.value ||
      run.busy.value,
  );
  return {
    phase,
    failures,
    view,
    joined,
    selection,
    evaluation: computed(() => view.value?.evaluation ?? null),
    /** The protocol as the command line needs it to give this result: each answer reaches only its own files. */
    scoringProtocol: computed(() =>
      selection.value && !opened.value ? planOf({ ...selection.value, settings: settings.value }) : protocol.value,
    ),
    /** Whether anything is under way that may change the result. */
    isBusy,
    /** Whether every number on show is final, so that it may be downloaded. */
    isFinal: computed(() => phase.value === "done" && !isBusy.value),
    /** Whether the cases are at hand. A saved evaluation has none. */
    isLive: computed(() => opened.value === null),

    /** Takes back the settings since these same tables last scored, if they ever did. */
    wayBack(): (() => void) | undefined {
      const [good, now] = [lastScored, selection.value];
      if (!good || !now || view.value || good.base !== now.base) return undefined;
      if (sameItems(good.settings, now.settings)) return undefined;
      if (
        new Set([...sourcesOf(good), ...sourcesOf(now)]).size > Math.min(sourcesOf(good).length, sourcesOf(now).length)
      )
        return undefined;
      const back = [...good.settings.filter(isOfScoring), ...settings.value.filter((setting) => !isOfScoring(setting))];
      return () => store.change("going back", { settings: back });
    },
  };
}
