/** Sorts added files into images and models, saved work, and tables. */
import { batch, computed, signal } from "@preact/signals";
import { forgetMarks, loadMarks } from "../cases";
import { exampleFiles, type ExampleRoute } from "../examples";
import { forgetFiles, inUse, startRun, takeFiles, type AddedFile } from "../run";
import type { Source } from "../scoring/client";
import { closeEvaluation, failure, openEvaluation, opened, whilePending } from "../state/analysis";
import { builtInProtocols } from "../state/catalogue";
import { wantedClass, wantedModel } from "../state/focus";
import { attempt, messageOf, problems, reportProblem } from "../state/problems";
import { adoptProtocol, resetProtocol } from "../state/protocol";
import { scorer, withScorer } from "../state/scorer";
import { addTables, removeTable, tables } from "../state/tables";
import { formatCount, plural } from "../ui";
import type { Dropped } from "./dropped";

/** More than this at once is a wrong folder, not a comparison. */
const MOST_TABLES = 200;
/** A larger JSON file can only be a table. */
const MOST_SAVED_BYTES = 100e6;
/** What operating systems and Excel leave in folders. */
const CLUTTER = /\/(\.[^/]*|~\$[^/]*|thumbs\.db|desktop\.ini)$/i;

/** What is being read, in words. */
export const intakeStatus = signal("");
/** What the last addition did, where the list of files does not show it. */
export const news = signal("");
/** Whether the files are those of a synthetic example. */
export const isExample = signal(false);
export const hasFiles = computed(() => tables.value.length > 0 || inUse.value || opened.value !== null);

let queue = Promise.resolve();

/** Additions are handled one after another, in the order that they were made. */
function enqueue(work: () => Promise<void>): void {
  const turn = queue.then(async () => {
    problems.value = [];
    news.value = "";
    intakeStatus.value = "Reading files…";
    try {
      await work();
    } finally {
      intakeStatus.value = "";
    }
  });
  queue = turn.catch(() => undefined);
  attempt(() => whilePending(() => turn));
}

/** Adds the user's own files. An example's files make way, so that synthetic and real cases never mix. */
export function addFiles(found: Promise<Pick<Dropped, "files"> & Partial<Dropped>>): void {
  enqueue(async () => {
    const { files, unreadable = [], filtered } = await found;
    if (isExample.value && files.length > 0 && !(await areAllSaved(files))) clearFiles();
    if (unreadable.length > 0) {
      const more = unreadable.length > 1 ? ` and ${formatCount(unreadable.length - 1)} more` : "";
      reportProblem(
        `${unreadable[0]}${more} could not be read. Check your right to open them, then add them with “Add a folder”.`,
      );
    }
    await sort(files);
    if (!filtered) return;
    const caveat = `The drop held ${plural(files.length, "file")}. This browser passes over unusual names, such as those with a colon; “Add a folder” takes them all.`;
    news.value = `${news.value} ${caveat}`.trim();
  });
}

export function tryExample(route: ExampleRoute): void {
  enqueue(async () => {
    isExample.value = true;
    await sort((await exampleFiles(route)).map((file) => ({ path: file.name, file })));
    if (route === "images") attempt(startRun);
  });
}

/** Back to the first screen. The chosen protocol stays, without what was said about these files. */
export function clearFiles(): void {
  batch(() => {
    closeEvaluation();
    forgetFiles();
    forgetMarks();
    news.value = "";
    tables.value.forEach(removeTable);
    resetProtocol("reading", "subgroups", "decisions", "comparison", "class_groups", "criteria", "report");
    problems.value = [];
    isExample.value = false;
    wantedModel.value = 0;
    wantedClass.value = "";
  });
}

async function sort(files: AddedFile[]): Promise<void> {
  await builtInProtocols();
  const intake = await takeFiles(files);
  intake.problems.forEach(reportProblem);
  if (intake.rest.length + intake.problems.length < files.length) closeEvaluation();
  const rest = intake.rest.filter(({ path }) => !CLUTTER.test(path));
  if (rest.length > MOST_TABLES) {
    throw new Error(
      `${formatCount(rest.length)} of these files are not images, starting with ${rest[0]?.path}. Add at most ${MOST_TABLES} tables at once.`,
    );
  }
  const sources: Source[] = [];
  const replaced: Source[] = [];
  for (const { path, file } of rest) {
    try {
      if (await openSaved(path, file)) continue;
      const earlier = await earlierVersion(path, file);
      const taken = [...tables.value.map(({ source }) => source), ...sources].filter((other) => other !== earlier);
      const source = { name: freeName(path, taken), file };
      await withScorer((client) => client.handle(source));
      sources.push(source);
      if (earlier) {
        replaced.push(earlier);
        news.value = `${path} took the place of the earlier file of that name.`;
      }
    } catch (error) {
      const message = messageOf(error);
      reportProblem(message.includes(file.name) ? message : `${path}: ${message}`);
    }
  }
  if (sources.length === 0) return;
  await addTables(sources, replaced);
  for (const { source, role } of tables.value) {
    if (role !== "unknown" || !sources.includes(source)) continue;
    reportProblem(
      `${source.name}: it was not recognised as a table of truth or predictions, so it is not used. If it is one, choose its name in the list and say what it holds.`,
    );
  }
  closeEvaluation();
}

async function areAllSaved(files: AddedFile[]): Promise<boolean> {
  for (const { file } of files) if (!(await file.slice(0, 256).text()).includes('"cxr-eval-')) return false;
  return true;
}

/** Opens a protocol, an evaluation or case marks. Returns false for any other file. */
async function openSaved(name: string, file: File): Promise<boolean> {
  if (file.size > MOST_SAVED_BYTES || !(await file.slice(0, 64).text()).trimStart().startsWith("{")) return false;
  const text = await file.text();
  switch (await scorer.ask("savedFormat", text)) {
    case "cxr-eval-protocol":
      adoptProtocol(name, await scorer.ask("openProtocol", name, text));
      closeEvaluation();
      news.value = `The settings of ${name} are now in force.`;
      return true;
    case "cxr-eval-evaluation":
      await openEvaluation(name, text);
      return true;
    case "cxr-eval-marks":
      news.value = await loadMarks(file);
      return true;
    default:
      return false;
  }
}

/**
 * The table that a file of the same name corrects. Two models' predictions often share a name, so those both stay,
 * unless the earlier file was refused, is the same file, or has changed on disk (which makes it unreadable).
 */
async function earlierVersion(name: string, file: File): Promise<Source | undefined> {
  const table = tables.value.find(({ source }) => source.name === name);
  if (!table || !("file" in table.source)) return undefined;
  const earlier = table.source.file as File;
  const same = earlier.size === file.size && earlier.lastModified === file.lastModified;
  if (same || table.role !== "predictions" || failure.value) return table.source;
  return earlier
    .slice(0, 1)
    .text()
    .then(
      () => undefined,
      () => table.source,
    );
}

/** `scores.csv`, or `scores (2).csv` if that is taken. */
function freeName(name: string, taken: Source[]): string {
  let free = name;
  for (let copy = 2; taken.some((source) => source.name === free); copy += 1)
    free = name.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
  return free;
}
