/** Scoring, which starts by itself whenever the tables or the protocol change. The latest request wins. */
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Choice, EvaluationView, Joined, Protocol } from "../generated/score/score.js";
import { busy } from "../run";
import { Stopped, type ScoringClient } from "../scoring/client";
import { attempt, messageOf, reportProblem } from "./problems";
import { baseProtocol, borrowedProtocol, changeProtocol, protocol, sameValue } from "./protocol";
import { dismissSpare, interrupt, losses, promote, scorer, servingClient, spareClient } from "./scorer";
import { inHandles, selectedBytes, selection, type Selection } from "./selection";

/** Larger tables are held by one worker only. The slider and the case list then wait for the intervals. */
const MOST_BYTES_HELD_TWICE = 16e6;

/** `scoring` ends with point estimates on show, and `resampling` with their intervals. */
export type Phase = "waiting" | "scoring" | "resampling" | "done";

/** Why there is no result. With choices it is a question. */
export interface Failure {
  message: string;
  choices: Choice[];
  /** Whether the worker failed, so that the same inputs might succeed another time. */
  passing: boolean;
  /** Takes back the settings that caused it, if these same tables scored before them. */
  undo: (() => void) | undefined;
}

export const phase = signal<Phase>("waiting");
export const failure = signal<Failure | null>(null);
/** The evaluation on show, with its wording. */
export const view = signal<EvaluationView | null>(null);
/** What the latest join found, if it succeeded. */
export const joined = signal<Joined | null>(null);
/** A saved evaluation, shown in place of the tables' own until it is closed. */
export const opened = signal<{ name: string; text: string } | null>(null);
/** How many changes are on their way to the tables or the protocol, such as files still being read. */
export const pending = signal(0);

export const evaluation = computed(() => view.value?.evaluation ?? null);
/** Whether every number on show is final, so that it may be downloaded. */
export const isFinal = computed(() => phase.value === "done" && pending.value === 0 && !busy.value);
/** Whether the cases are at hand. A saved evaluation has none. */
export const isLive = computed(() => opened.value === null);

const scoringChoices = computed(() => protocol.value && JSON.stringify({ ...protocol.value, report: null }));
const reportChoices = computed(() => JSON.stringify(protocol.value?.report));

let latest = new AbortController();
let lastScored: { chosen: Selection; base: Protocol | null; plan: Protocol } | undefined;

/** Runs `work` with the result marked as not final meanwhile. */
export async function whilePending(work: () => Promise<void>): Promise<void> {
  pending.value += 1;
  try {
    await work();
  } finally {
    pending.value -= 1;
  }
}

let rereading = Promise.resolve();

/** Takes the reading that Rust derives from the protocol in force, as when a question is answered. Each builds on the last. */
export function reread(derive: (current: Protocol) => Promise<Protocol>): void {
  const earlier = rereading;
  rereading = whilePending(async () => {
    await earlier;
    const current = protocol.peek();
    const derived = current && (await derive(current));
    if (derived) changeProtocol((draft) => (draft.reading = derived.reading));
  }).catch(reportProblem);
}

export async function openEvaluation(name: string, text: string): Promise<void> {
  const saved = await scorer.ask("openEvaluation", name, text);
  batch(() => {
    borrowedProtocol.value = saved.evaluation.protocol;
    opened.value = { name, text };
  });
}

export function closeEvaluation(): void {
  if (!opened.peek()) return;
  batch(() => {
    borrowedProtocol.value = null;
    opened.value = null;
    view.value = null;
  });
}

/** Starts scoring afresh. */
export function analyse(): void {
  latest.abort();
  const { signal: request } = (latest = new AbortController());
  const [saved, chosen, plan] = [opened.peek(), selection.peek(), protocol.peek()];
  const work = plan && (saved ? reopen(saved, plan, request) : chosen && score(chosen, plan, request));
  batch(() => {
    failure.value = null;
    phase.value = work ? "scoring" : "waiting";
    if (!chosen || saved) joined.value = null;
    if (!chosen && !saved) view.value = null;
  });
  work?.catch((error: unknown) => {
    if (request.aborted) return;
    batch(() => {
      failure.value = {
        message: messageOf(error),
        choices: (error as Partial<Failure>).choices ?? [],
        passing: error instanceof Stopped,
        undo: wayBack(),
      };
      phase.value = "waiting";
      view.value = null;
      joined.value = null;
    });
  });
}

function wayBack(): (() => void) | undefined {
  const good = lastScored;
  if (good?.chosen !== selection.peek() || good.base !== baseProtocol.peek() || good.plan === protocol.peek())
    return undefined;
  return () => changeProtocol((draft) => Object.assign(draft, good.plan, { report: draft.report }));
}

async function reopen(saved: { name: string; text: string }, plan: Protocol, request: AbortSignal): Promise<void> {
  const client = servingClient();
  await client.ask("openEvaluation", saved.name, saved.text);
  request.throwIfAborted();
  await show(client, await client.ask("annotate", plan.report), plan, "done", request);
}

async function score(chosen: Selection, plan: Protocol, request: AbortSignal): Promise<void> {
  const join = async (client: ScoringClient): Promise<Joined> => {
    const handles = await inHandles(client, chosen);
    request.throwIfAborted();
    const found = await client.ask("join", handles, plan);
    request.throwIfAborted();
    return found;
  };
  const twice = selectedBytes(chosen) <= MOST_BYTES_HELD_TWICE;
  if (!twice) dismissSpare();

  const first = servingClient();
  joined.value = await join(first);
  lastScored = { chosen, base: baseProtocol.peek(), plan };
  const points = first.ask("evaluate", false);
  const second = twice ? spareClient() : first;
  const [final] = await Promise.all([
    (twice ? join(second) : points).then(() => resample(second, request)),
    points.then((estimates) => show(first, estimates, plan, "resampling", request)),
  ]);
  await show(second, final, plan, "done", request);
}

async function resample(client: ScoringClient, request: AbortSignal): Promise<EvaluationView> {
  request.throwIfAborted();
  const stop = (): void => interrupt(client);
  request.addEventListener("abort", stop);
  try {
    return await client.ask("evaluate", true);
  } finally {
    request.removeEventListener("abort", stop);
  }
}

/** Puts a worker's evaluation on show, with whatever was typed for the report since `plan`. */
async function show(
  client: ScoringClient,
  result: EvaluationView,
  plan: Protocol,
  next: Phase,
  request: AbortSignal,
): Promise<void> {
  request.throwIfAborted();
  const now = protocol.peek();
  if (now && !sameValue(now.report, plan.report))
    return show(client, await client.ask("annotate", now.report), now, next, request);
  promote(client);
  batch(() => {
    view.value = result;
    phase.value = next;
  });
}

/** New names or statements need no new numbers. */
async function annotate(): Promise<void> {
  const [client, plan, { signal: request }] = [servingClient(), protocol.peek(), latest];
  if (!plan || phase.peek() !== "done") return;
  const result = await client.ask("annotate", plan.report);
  if (!request.aborted) view.value = result;
}

effect(() => {
  void [opened.value ?? [selection.value, scoringChoices.value], losses.value];
  untracked(analyse);
});

effect(() => {
  void reportChoices.value;
  if (phase.peek() === "done") untracked(() => attempt(annotate));
});
