/** The choices of the steps: each is one field of the protocol, which its control and the list of settings both word. */
import type { StepName } from "../work/places";

export type Control =
  | { kind: "number"; integer?: boolean; percent?: boolean; min?: number; max?: number; unset?: string }
  | { kind: "text"; unset?: string }
  | { kind: "tick" }
  /** The option `usual` is the field's default. Without one, `unset` words the empty field. */
  | { kind: "options"; options: Record<string, string>; usual?: string; unset?: string }
  /** One of the columns that the step found, or several. */
  | { kind: "column"; unset: string }
  | { kind: "columns" };

export interface StepField {
  path: [part: string, field: string];
  label: string;
  hint?: string;
  control: Control;
  /** Where it is on show, and where it waits under "More choices". */
  shownIn?: Form[];
  foldedIn?: Form[];
}

/** A step's own form, or that of the site summary. */
export type Form = StepName | "summary";

const WITH_READINGS: Form[] = ["agree", "readers", "score"];

export const STEP_FIELDS: StepField[] = [
  {
    path: ["sample", "size"],
    label: "Films that can be read",
    control: { kind: "number", integer: true, min: 1, max: 1e9 },
    shownIn: ["sample"],
  },
  {
    path: ["sample", "draw"],
    label: "What is drawn",
    hint: "Single films are more precise for the same number of readings.",
    control: {
      kind: "options",
      options: { patients: "Patients, with all their films", cases: "Single films" },
      usual: "patients",
    },
    foldedIn: ["sample"],
  },
  {
    path: ["sample", "seed"],
    label: "Seed of the draw",
    control: { kind: "number", integer: true, min: 0, max: 2 ** 32 - 1, unset: "42" },
    foldedIn: ["sample"],
  },
  {
    path: ["sample", "by_call"],
    label: "Read more of the flagged films",
    hint: "Without cheap labels, and when the PPV matters most.",
    control: { kind: "tick" },
    foldedIn: ["sample"],
  },
  {
    path: ["sample", "findings"],
    label: "Findings that matter most",
    hint: "none ticked: all",
    control: { kind: "columns" },
    shownIn: ["sample"],
  },
  {
    path: ["agree", "rule"],
    label: "How readings become the truth",
    control: {
      kind: "options",
      options: {
        majority: "The majority decides; a tie is disputed",
        unanimous: "Any disagreement is disputed",
        any: "Yes if any reader says yes",
        all: "Yes only if all say yes",
      },
      usual: "majority",
    },
    shownIn: ["agree"],
  },
  {
    path: ["agree", "min_readers"],
    label: "Readers needed for each case",
    control: { kind: "number", integer: true, min: 1, max: 1000, unset: "1" },
    foldedIn: ["agree"],
  },
  {
    path: ["readers", "positive_from"],
    label: "A rating counts as yes from",
    hint: "Only if the readers gave ratings.",
    control: { kind: "number" },
    shownIn: WITH_READINGS,
  },
  {
    path: ["comparison", "margin"],
    label: "Non-inferiority margin (points)",
    control: { kind: "number", percent: true, min: 0, max: 100, unset: "none" },
    shownIn: ["readers", "score"],
  },
  {
    path: ["readers", "reader_column"],
    label: "Column that names the reader",
    control: { kind: "column", unset: "Detect" },
    foldedIn: WITH_READINGS,
  },
  {
    path: ["readers", "arm_column"],
    label: "Column that names the arm",
    control: { kind: "column", unset: "Detect" },
    foldedIn: WITH_READINGS,
  },
  {
    path: ["readers", "scale"],
    label: "The answers are",
    control: {
      kind: "options",
      options: { yes_no: "Yes or no", categories: "Categories", ratings: "Grades or ratings" },
      unset: "Detect",
    },
    foldedIn: WITH_READINGS,
  },
  {
    path: ["readers", "covariance"],
    label: "Covariance of AUROCs",
    control: { kind: "options", options: { jackknife: "Jackknife", delong: "DeLong" }, usual: "jackknife" },
    foldedIn: ["readers"],
  },
  {
    path: ["readers", "reading_columns"],
    label: "Columns that hold the answers",
    hint: "none ticked: detect",
    control: { kind: "columns" },
    foldedIn: ["agree", "readers"],
  },
  {
    path: ["monitor", "date_column"],
    label: "Column with the date",
    control: { kind: "column", unset: "Detect" },
    shownIn: ["monitor"],
  },
  {
    path: ["monitor", "period"],
    label: "Period",
    control: { kind: "options", options: { week: "Week", month: "Month", quarter: "Quarter" }, usual: "month" },
    shownIn: ["monitor"],
  },
  {
    path: ["monitor", "baseline_until"],
    label: "The baseline ends",
    hint: "Such as 2026-06. Later periods are compared with the baseline.",
    control: { kind: "text", unset: "after about half a year" },
    shownIn: ["monitor"],
  },
  {
    path: ["decisions", "threshold"],
    label: "The model’s threshold",
    hint: "It holds in every step.",
    control: { kind: "number", unset: "0.5 for probabilities" },
    shownIn: ["monitor", "sample"],
  },
  {
    path: ["monitor", "baseline_from"],
    label: "The baseline starts",
    control: { kind: "text", unset: "with the first case" },
    foldedIn: ["monitor"],
  },
  {
    path: ["monitor", "false_alarm"],
    label: "Chance of a false alarm in two years (%)",
    control: { kind: "number", percent: true, min: 0, max: 100, unset: "5" },
    foldedIn: ["monitor"],
  },
  {
    path: ["monitor", "limits"],
    label: "Limits",
    control: {
      kind: "options",
      options: { adjusted: "Adjusted (recommended)", three_sigma: "Three sigma", laney: "Laney’s three sigma" },
      usual: "adjusted",
    },
    foldedIn: ["monitor"],
  },
  {
    path: ["monitor", "date_order"],
    label: "Dates are written",
    control: {
      kind: "options",
      options: { day_first: "Day first", month_first: "Month first", year_first: "Year first" },
      unset: "Ask if it is unclear",
    },
    foldedIn: ["monitor"],
  },
  {
    path: ["monitor", "repeats"],
    label: "When exports differ about a case",
    control: {
      kind: "options",
      options: { first: "The first counts", last: "The last counts", separate: "They are separate cases" },
      unset: "Ask",
    },
    foldedIn: ["monitor"],
  },
  {
    path: ["monitor", "skip_undated"],
    label: "Leave out cases without a readable date",
    control: { kind: "tick" },
    foldedIn: ["monitor"],
  },
  {
    path: ["pool", "site"],
    label: "Name of your hospital",
    hint: "As the coordinator should see it.",
    control: { kind: "text" },
    shownIn: ["summary"],
  },
  {
    path: ["pool", "product"],
    label: "Model and version",
    hint: "So that the coordinator can check that all sites tested the same one.",
    control: { kind: "text" },
    shownIn: ["summary"],
  },
  {
    path: ["pool", "minimum"],
    label: "Hide counts below",
    hint: "Your hospital’s rule for small numbers. 0 hides nothing.",
    control: { kind: "number", integer: true, min: 0, max: 1e6, unset: "as the report does" },
    shownIn: ["summary"],
  },
  {
    path: ["pool", "correction"],
    label: "If a count is 0, add half a case at",
    control: {
      kind: "options",
      options: { all_sites: "Every site", zero_sites: "That site only" },
      usual: "all_sites",
    },
    foldedIn: ["pool"],
  },
  {
    path: ["pool", "rebuild_errors"],
    label: "Rebuild every AUROC’s standard error from the numbers of cases",
    control: { kind: "tick" },
    foldedIn: ["pool"],
  },
  {
    path: ["pool", "classes"],
    label: "Findings to send and pool",
    hint: "none ticked: all",
    control: { kind: "columns" },
    foldedIn: ["summary", "pool"],
  },
];
