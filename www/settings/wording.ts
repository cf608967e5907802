/** A field of the protocol in words. One that is not listed here is shown under its own name. */
import { isRecord } from "../api/record";
import { STEP_FIELDS, type Form } from "../steps/fields";
import { isStep, STEP_NAMES } from "../work/places";
import type { Setting } from "../work/settings";
import { isForOneFile, sameValue } from "../work/settings";

export type PageName =
  | "Thresholds"
  | "Deciding"
  | "Criteria"
  | "Which cases"
  | "Failed studies"
  | "Weights"
  | "Labels"
  | "Columns"
  | "Models and runs"
  | "Groups"
  | "Metrics"
  | "Intervals";

/** By the page of the settings that changes it, each field's words. `%` marks a fraction, and `*` a map's key. */
const FIELDS: Record<PageName | "", Record<string, string>> = {
  Thresholds: {
    threshold: "Threshold",
    class_thresholds: "Threshold of *",
    model_thresholds: "Threshold for *",
    class_prevalences: "Expected prevalence of *%",
    even_call: "An exact 0.5 is",
    exploratory: "Thresholds are exploratory",
    prevalence: "Expected prevalence%",
    at_specificity: "Specificity to aim for%",
    at_sensitivity: "Sensitivity to aim for%",
  },
  Deciding: {
    any: "“*” is any of",
    choose: "Thresholds to choose",
    confidence: "Confidence%",
    recalibrate: "Recalibration",
    lines: "Recalibrations fitted earlier",
    zones: "Three zones",
    margin: "Non-inferiority margin%",
    partial_auroc: "Specificities of the partial AUROC",
  },
  Criteria: { criteria: "Criteria", in_each: "Criteria hold in each", check: "Fail a command-line run" },
  "Which cases": {
    filters: "Keep only",
    split: "Part of the split",
    allow_missing: "Leave out cases without a prediction",
    join_by_order: "Match by row order",
    skip_ambiguous_ids: "Leave out ambiguous ids",
    leading_zeros: "Leading zeros",
    reduce: "Several images count by",
    collapse: "Several truth rows count by",
  },
  "Failed studies": { failed: "A failed study is", failed_when: "Failed when", unlisted: "What is not listed is" },
  Weights: {
    weight_column: "Column of weights",
    stratum_column: "Column of strata",
    partial_verification: "Only some cases were verified",
  },
  Labels: {
    uncertain: "An uncertain label is",
    blank: "A blank label is",
    positive: "The positive label",
    negative: "The negative label",
    labels: "The label “*” means",
    class_map: "The output for *",
    unmatched: "The output *",
    target: "Only the finding",
  },
  Columns: {
    id_column: "Case id column",
    patient_column: "Patient column",
    scores: "Kind of score",
    exclusive: "Exactly one output is right",
    sheet: "Sheet",
    prediction_sheet: "Sheet of the predictions",
    classes: "Names for unnamed columns",
    truth_columns: "Truth columns",
    score_columns: "Score columns",
  },
  "Models and runs": {
    runs: "The files are runs of one model",
    ensemble: "Ensemble",
    model_column: "Model column",
    run_column: "Run column",
    metric: "Rank by",
    reference: "Reference model",
    tie_breaks: "Break ties by",
    submissions: "List a refused file and score the others",
    public_names: "The report names the models",
  },
  Groups: {
    subgroups: "Subgroups",
    frequency: "Head, medium and tail",
    seen: "Seen classes",
    unseen: "Unseen classes",
    custom: "The group *",
  },
  Metrics: {
    headlines: "Leading metrics",
    bins: "Calibration bins",
    binning: "Bins are of",
    recipe_means: "Undefined values count as 0 in means",
    empty_class_ap_zero: "An empty class counts as 0",
  },
  Intervals: {
    level: "Level%",
    resamples: "Resamples",
    seed: "Seed",
    intervals: "Interval method",
    auroc_interval: "AUROC interval",
  },
  "": {
    roles: "Role of *",
    rounded_patients: "Rounded patient ids",
    header_line: "Column names are on line",
    model_names: "Display name of *",
    train_fraction: "Patients for training%",
  },
};

const spaced = (name: string): string => name.replaceAll("_", " ");

export function valueInWords(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(valueInWords).join("; ") || "none";
  if (!isRecord(value)) return value === null || value === undefined || value === "" ? "none" : String(value);
  const parts = Object.entries(value).filter(([, part]) => part !== null && part !== false && String(part) !== "");
  const inPart = ([key, part]: [string, unknown]): string => {
    if (part === true) return spaced(key);
    if (typeof part === "number" && key !== "value" && key !== "threshold") return `${spaced(key)} ${part}`;
    return ["test", "bound", "metric"].includes(key) ? spaced(String(part)) : valueInWords(part);
  };
  return parts.map(inPart).filter(Boolean).join(" ");
}

interface Worded {
  name: string;
  value: string;
  /** The page of the settings that has it, or else the steps' forms that do. */
  page?: PageName | undefined;
  forms?: Form[];
}

function stepFieldInWords({ path, value }: Setting): Worded | undefined {
  const [part, field = ""] = path;
  if (!isStep(part) || Object.hasOwn(FIELDS.Weights, field)) return undefined;
  const known = STEP_FIELDS.find((one) => sameValue(one.path, path));
  const { control, shownIn = [], foldedIn = [] } = known ?? {};
  const option = control?.kind === "options" && control.options[String(value ?? control.usual)];
  const isShare = control?.kind === "number" && control.percent && typeof value === "number";
  return {
    name: known?.label ?? [STEP_NAMES[part], ...path.slice(1).map(spaced)].join(", "),
    value: option || valueInWords(isShare ? inPercent(value) : value),
    forms: [...shownIn, ...foldedIn],
  };
}

const inPercent = (fraction: number): number => Number((100 * fraction).toPrecision(12));

/** A setting's name and value, and where it is changed. */
export function inWords({ path, value }: Setting): Worded {
  const ofStep = stepFieldInWords({ path, value });
  if (ofStep) return ofStep;
  // The record of a lock is mostly digests.
  if (path.at(-1) === "lock" && isRecord(value)) return { name: "Locked", value: "as chosen on earlier cases" };
  const [part = "", ...rest] = path;
  const [field = part, ...keys] = isForOneFile({ path, value }) ? rest.slice(2) : rest;
  const isApart = part === "split" || part === "report";
  const [page, fields] =
    Object.entries(FIELDS).find(([page, fields]) => Object.hasOwn(fields, field) && !(page && isApart)) ?? [];
  const words =
    fields?.[field] ?? spaced(isApart ? `${part}: ${field}` : field).replace(/^./, (first) => first.toUpperCase());
  const isShare = words.endsWith("%") && typeof value === "number";
  const name = words.replace(/%$/, "");
  return {
    name: name.includes("*") ? name.replace("*", () => keys.join(" ")) : [name, ...keys.map(spaced)].join(", "),
    value: isShare ? `${inPercent(value)}%` : value === "leave_out" ? "left out" : valueInWords(value) || "none",
    page: (page || undefined) as PageName | undefined,
  };
}
