/** Answers and settings: single fields of a protocol, each of which may belong to a file. */
import { isRecord } from "../api/record";
import type { Choice, FileReading, Protocol, Reading } from "../generated/score/score.js";
import { fileName } from "./images";
import { isStep, type StepName } from "./places";

/** A table, a model or a saved run. It is known by its identity, since a later file may have the same name. */
export interface Owner {
  name: string;
}

export interface Question {
  text: string;
  choices: Choice[];
  owner: Owner;
  /** The step that asked, unless scoring did. */
  step?: StepName | undefined;
}

export interface Setting {
  path: string[];
  /** Undefined takes an entry out of a map. */
  value: unknown;
  /** The file that it was given for, and goes with. */
  owner?: Owner | undefined;
  /** Of an answer about a file of another step than scoring: that step, which alone it acts on. */
  step?: StepName | undefined;
  /** The question that it settled, and the label of the choice. */
  answer?: { text: string; choices: Choice[]; label: string } | undefined;
}

/** The fields of the reading that can also be set for one file. */
const CONFINABLE: string[] = [
  "join_by_order",
  "classes",
  "score_columns",
  "exclusive",
  "reduce",
  "leading_zeros",
  "skip_ambiguous_ids",
] satisfies (keyof FileReading & keyof Reading)[];

export function sameValue(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Whether two lists hold the very same things, in the same order. */
export function sameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((item, at) => item === b[at]);
}

export function valueAt(tree: unknown, path: string[]): unknown {
  return path.reduce((branch, key) => (isRecord(branch) && Object.hasOwn(branch, key) ? branch[key] : undefined), tree);
}

/** Whether a name stands anywhere in a setting's value, as a key or as text. */
export function holdsName(tree: unknown, name: string): boolean {
  if (Array.isArray(tree)) return tree.some((item) => holdsName(item, name));
  return isRecord(tree) ? holdsName(Object.entries(tree), name) : tree === name;
}

/** The fields in which `after` differs. Lists, variants (which have a `kind`) and entries of maps count as one field. */
export function differences(before: unknown, after: unknown, path: string[] = []): Setting[] {
  if (sameValue(before, after)) return [];
  const isEntry = path.length > 2 && !isForOneFile({ path, value: after });
  if (!isRecord(after) || "kind" in after || isEntry || !(before === undefined || isRecord(before)))
    return [{ path, value: after }];
  const keys = new Set([...Object.keys(before ?? {}), ...Object.keys(after)]);
  return [...keys].flatMap((key) => differences(valueAt(before, [key]), valueAt(after, [key]), [...path, key]));
}

function withValue(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  // A part that this protocol leaves out cannot be made from one of its fields.
  if (tree === null) return null;
  const fields = Object.entries({ ...(tree as object), [key]: withValue(valueAt(tree, [key]), rest, value) });
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

/** Whether a setting belongs to steps that scoring takes no choice from. */
export function isOfOtherSteps({ path: [part = ""], step }: Setting): boolean {
  return step !== undefined || ["agree", "monitor", "pool"].includes(part);
}

/** Whether a setting can change a number of the scoring. Those of the report only change words. */
export function isOfScoring(setting: Setting): boolean {
  return setting.path[0] !== "report" && !isOfOtherSteps(setting);
}

/** Whether a setting acts on its own file alone. */
export function isForOneFile({ path }: Setting): boolean {
  return path[1] === "files";
}

/** Whether a setting for all files could act on its own file alone. */
export function isConfinable({ path: [part, field = ""], owner }: Setting): boolean {
  return owner !== undefined && part === "reading" && CONFINABLE.includes(field);
}

/** `base` with the settings in force. A file is named without its folders, as on the command line, if that is clear. */
export function applied(base: Protocol, settings: readonly Setting[], files: readonly Owner[]): Protocol {
  const namesakes = (key?: string): Owner[] => files.filter(({ name }) => fileName(name) === key);
  let plan: unknown = base;
  for (const setting of settings.toSorted((a, b) => a.path.length - b.path.length)) {
    let { path } = setting;
    if (isForOneFile(setting) && setting.owner && namesakes(path[2]).length > 1) {
      for (const { name } of namesakes(path[2])) {
        plan = withValue(plan, ["reading", "files", name], valueAt(plan, ["reading", "files", name]) ?? {});
      }
      path = path.with(2, setting.owner.name);
    }
    plan = withValue(plan, path, setting.value);
  }
  return plan as Protocol;
}

/** `settings` and one more. Where a field has one value for all files, the others' answers about it follow. */
export function withSetting(settings: readonly Setting[], next: Setting): Setting[] {
  const apart = settings.filter(({ step }) => step !== next.step);
  if (apart.length > 0)
    return [
      ...apart,
      ...withSetting(
        settings.filter(({ step }) => step === next.step),
        next,
      ),
    ];
  // A part that was set whole stays one setting, so that taking it back leaves none of its fields behind.
  const whole = settings.find(
    ({ path }) => path.length < next.path.length && path.every((key, at) => next.path[at] === key),
  );
  if (whole && !isForOneFile(next)) {
    return withSetting(settings, {
      ...whole,
      value: withValue(whole.value, next.path.slice(whole.path.length), next.value),
    });
  }
  const isCovered = ({ path, owner }: Setting): boolean =>
    next.path.every((key, at) => path[at] === key) && (owner === next.owner || !isForOneFile(next));
  const shared = settings.filter(
    (other) => isCovered(other) && other.owner && other.owner !== next.owner && other.path.length === next.path.length,
  );
  return [
    ...settings.filter((other) => !isCovered(other)),
    ...shared.map((other) =>
      isConfinable(next) || sameValue(other.value, next.value) ? other : { ...next, owner: other.owner },
    ),
    ...(next.owner || shared.length === 0 ? [next] : []),
  ];
}

/** `settings` with a question answered, in place of any earlier answer to it. */
export function withAnswer(settings: readonly Setting[], question: Question, label: string): Setting[] {
  const { text, choices, owner, step } = question;
  const others = settings.filter((other) => other.owner !== owner || other.answer?.text !== text);
  const answer = { text, choices, label };
  return choices
    .filter((choice) => choice.label === label)
    .flatMap(({ patch }) => differences({}, patch, isStep(Object.keys(patch ?? {})[0]) ? [] : ["reading"]))
    .reduce((all, field) => withSetting(all, { ...field, owner, answer, ...(step && { step }) }), others);
}
