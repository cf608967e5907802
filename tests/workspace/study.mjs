/** A small synthetic study, and ways to look at the steps of a workspace. */
import { csv } from "../e2e/steps.mjs";
import { page, settled } from "./workspace.mjs";

const IDS = Array.from({ length: 120 }, (_, at) => `c${at}`);
const label = (at) => Number(at % 3 === 0);
const score = (at) => (10 + ((at * 7) % 50) + 30 * label(at)) / 100;
export const table = (header, row, ids = IDS) => csv([header, ...ids.map((id) => row(id, IDS.indexOf(id)))]);

/** A reader who errs on every `nth` case. */
export const reader = (nth, ids) =>
  table(["id", "Effusion"], (id, at) => [id, at % nth === 1 ? 1 - label(at) : label(at)], ids);

/** As the reading room writes it. */
export const sitting = (name, arm, nth, ids) =>
  table(
    ["id", "patient", "reader", "arm", "worklist", "seconds", "Effusion"],
    (id, at) => [id, id, name, arm, "w1", 3, at % nth === 1 ? 1 - label(at) : label(at)],
    ids,
  );

/** Twelve months, in each of which day and month could be swapped. */
export const dated = (write) =>
  table(["id", "date", "Effusion"], (id, at) => [id, write(1 + (at % 12), 1 + (at % 5)), score(at)]);

export const FILES = {
  "truth.csv": table(["id", "Effusion"], (id, at) => [id, label(at)]),
  "model.csv": table(["id", "Effusion"], (id, at) => [id, score(at)]),
  "sites.csv": "site,tp,fp,fn,tn\nA,40,12,10,138\nB,55,30,15,200\nC,28,11,14,147\n",
};

export const pick = (...names) => Object.fromEntries(names.map((name) => [name, FILES[name]]));

/** The names of the files in each place that has any. */
export function places(workspace) {
  const found = {};
  for (const { place, source } of workspace.work.value.placed) (found[place] ??= []).push(source.name);
  return found;
}

/** What each step shows: its result, or why it has none. */
export async function stepResults(workspace) {
  const { steps } = await settled(workspace);
  const shown = ({ outcome, failure }) => outcome.value ?? failure.value?.text ?? null;
  return Object.fromEntries(page.STEPS.map((step) => [step, shown(steps[step])]));
}

/** The text of a file that a step made. */
export const made = (workspace, step, kind) =>
  workspace.steps[step].outcome.value.files.find((file) => file.kind === kind).text;
