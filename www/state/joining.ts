/** Joins the tables. A file of predictions that cannot be joined is set aside, so that the others are still scored. */
import type { Joined, Protocol, ScoringError, TableSelection } from "../generated/score/score.js";
import { Stopped, type ScoringClient } from "../scoring/client";
import { fileName, type NamedFile } from "../work/images";
import {
  applied,
  isConfinable,
  isForOneFile,
  sameValue,
  type Owner,
  type Question,
  type Setting,
} from "../work/settings";
import { messageOf } from "../work/errors";
import type { FinishedRun, Source } from "../work/work";

export interface Predictions {
  source: Source;
  /** What its answers belong to: the table itself, or the model of a run. */
  owner: Owner;
  run?: FinishedRun;
}

/** The tables that are scored together, and under what. */
export interface Selection {
  truth: Source;
  predictions: Predictions[];
  training: Source | undefined;
  index: Source | undefined;
  /** The file whose weights carry these cases back to their population. */
  sample: Source | undefined;
  /** Readers to set the models against. */
  readings: Source[];
  /** How the truth was made, as Agree saved it. */
  agreement: NamedFile | undefined;
  base: Protocol;
  settings: readonly Setting[];
}

/** Why there is no result, or none for some file. With choices it is a question. */
export interface Failure extends Question {
  /** The predictions that were set aside because of it. */
  without: Source | undefined;
  /** Whether the worker failed, so that the same inputs might succeed another time. */
  passing: boolean;
}

export function sourcesOf({ truth, predictions, training, index, sample, readings }: Selection): Source[] {
  return [...new Set([truth, ...predictions.map(({ source }) => source), training, index, sample, ...readings])].filter(
    (source) => source !== undefined,
  );
}

export function selectedBytes(chosen: Selection): number {
  return sourcesOf(chosen).reduce((sum, source) => sum + ((source as Partial<NamedFile>).file?.size ?? 0), 0);
}

/** What an answer about the file of this name belongs to. */
export function ownerOf(chosen: Selection, file: string | null | undefined): Owner {
  // The index of images is made anew with every run, so answers about it stay with the truth.
  const sources = sourcesOf({ ...chosen, index: undefined });
  const source = sources.find(({ name }) => name === file) ?? sources.find(({ name }) => fileName(name) === file);
  return chosen.predictions.find((one) => one.source === source)?.owner ?? source ?? chosen.truth;
}

export function failureOf(error: unknown, chosen: Selection | null, without?: Source): Failure {
  const { file, choices = [] } = error as Partial<ScoringError>;
  const owner = chosen ? ownerOf(chosen, file || without?.name) : { name: "" };
  return { text: messageOf(error), choices, owner, without, passing: error instanceof Stopped };
}

/**
 * The protocol for these tables, without the answers about any other. An answer that was given for all the predictions
 * stays a setting for all files, so that a saved protocol holds it whatever the next files are called.
 */
export function planOf(chosen: Selection): Protocol {
  const { predictions, truth } = chosen;
  const sources = sourcesOf(chosen);
  const owners = new Set<unknown>([undefined, ...sources, ...predictions.map(({ owner }) => owner)]);
  const settings = chosen.settings.filter(({ owner }) => owners.has(owner));
  const confined = settings.map((setting) => {
    const source = isConfinable(setting) && predictions.find(({ owner }) => owner === setting.owner)?.source;
    const agrees = ({ owner }: Predictions): boolean =>
      settings.some(
        (other) => other.owner === owner && sameValue([other.path, other.value], [setting.path, setting.value]),
      );
    if (!source || source === truth || predictions.every(agrees)) return setting;
    return { ...setting, owner: source, path: setting.path.toSpliced(1, 0, "files", fileName(source.name)) };
  });
  return applied(chosen.base, confined, sources);
}

/** Joins in one worker, which reads whatever it lacks. */
export async function join(client: ScoringClient, chosen: Selection, request: AbortSignal): Promise<Joined> {
  const handle = (source: Source): Promise<number> => (request.throwIfAborted(), client.handle(source));
  const handles: TableSelection = {
    truth: await handle(chosen.truth),
    predictions: [],
    training: chosen.training ? await handle(chosen.training) : null,
    image_index: chosen.index ? await handle(chosen.index) : null,
    run: chosen.predictions.find(({ run }) => run)?.run?.record ?? null,
  };
  const { sample, readings, agreement } = chosen;
  if (sample) handles.sample = await handle(sample);
  if (readings.length > 0) handles.readings = await Promise.all(readings.map(handle));
  if (agreement) handles.agreement = { name: agreement.name, text: await agreement.file.text() };
  for (const { source, run } of chosen.predictions) {
    handles.predictions.push({
      table: await handle(source),
      stated: run ? { kind: run.raw_kind, exclusive: run.exclusive } : null,
    });
  }
  request.throwIfAborted();
  const found = await client.ask("join", handles, planOf(chosen));
  request.throwIfAborted();
  return found;
}

/** The answers about other predictions that the protocol cannot confine to those. */
function othersAnswers({ settings, predictions, truth }: Selection, one: Predictions): Setting[] {
  const others = predictions.map(({ owner }) => owner).filter((owner) => owner !== one.owner && owner !== truth);
  const isOwn = ({ path }: Setting): boolean =>
    settings.some((own) => own.owner === one.owner && sameValue(own.path, path));
  const shared = settings.filter(
    (setting) => setting.path[0] === "reading" && !isForOneFile(setting) && !isConfinable(setting) && !isOwn(setting),
  );
  return others.flatMap((other) => shared.filter(({ owner }) => owner === other));
}

/** Throws what keeps one file from being joined, or asks if an answer about another would change how it is read. */
async function joinAlone(client: ScoringClient, all: Selection, one: Predictions, request: AbortSignal): Promise<void> {
  const [alone, borrowed] = [{ ...all, predictions: [one] }, othersAnswers(all, one)];
  const own = await join(client, alone, request);
  if (borrowed.length === 0) return;
  const settings = [...all.settings, ...borrowed.map((setting) => ({ ...setting, owner: undefined }))];
  if (sameValue(own, await join(client, { ...alone, settings }, request))) return;
  const { name } = one.source;
  const choices = borrowed.flatMap(({ answer }) => answer?.choices.filter(({ label }) => label === answer.label) ?? []);
  const message = `${name}: what you said about ${borrowed[0]?.owner?.name} would change how this file is read. Say the same of it, or score the two apart.`;
  throw { message, file: name, setting: null, choices } satisfies ScoringError;
}

/** Joins as much as can be joined. Without `joined`, nothing could be. */
export async function joinWhatFits(
  client: ScoringClient,
  all: Selection,
  request: AbortSignal,
): Promise<{ used: Selection; joined?: Joined; failures: Failure[] }> {
  const failures: Failure[] = [];
  const tried = new Set<Predictions>();
  const isOfFiles = (error: unknown): boolean =>
    !request.aborted && !(error instanceof Stopped) && !(error as Partial<ScoringError>).setting;
  let used = all;
  const setAside = (one: Predictions, error: unknown): void => {
    failures.push(failureOf(error, all, one.source));
    used = { ...used, predictions: used.predictions.filter((other) => other !== one) };
  };
  const tryAlone = async (some: Predictions[]): Promise<void> => {
    for (const one of some.filter((one) => !tried.has(one))) {
      tried.add(one);
      await joinAlone(client, all, one, request).catch((error: unknown) => isOfFiles(error) && setAside(one, error));
    }
  };

  await tryAlone(all.predictions.filter((one) => othersAnswers(all, one).length > 0));
  while (used.predictions.length > 0) {
    const count = used.predictions.length;
    try {
      return { used, joined: await join(client, used, request), failures };
    } catch (error) {
      request.throwIfAborted();
      if (count > 1 && isOfFiles(error)) await tryAlone(used.predictions);
      if (used.predictions.length < count) continue;
      const blamed = used.predictions.find(({ source }) => source.name === (error as Partial<ScoringError>).file);
      if (!blamed || !isOfFiles(error)) return { used, failures: [...failures, failureOf(error, all)] };
      setAside(blamed, error);
    }
  }
  return { used, failures };
}
