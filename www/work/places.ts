/** The steps of a study, and the places in them where a file can be. The tables that are scored are kept apart. */
import type { Step } from "../generated/score/score.js";
import type { NamedFile } from "./images";

/** In the order of a study. Those that are no `Step` have no single function in Rust. */
export const STEP_NAMES = {
  sample: "Sample",
  read: "Read",
  agree: "Agree",
  score: "Score",
  readers: "Readers",
  monitor: "Monitor",
  pool: "Pool",
} as const;

export type StepName = keyof typeof STEP_NAMES;

export const STEPS: readonly Step[] = ["sample", "agree", "readers", "monitor", "pool"];

export const isStep = (name: string | undefined): name is Step => STEPS.includes(name as Step);

interface PlaceRules {
  label: string;
  /** Otherwise a new file takes the place of the one that is there. */
  takesMany?: boolean;
  /** Whether the step waits for it. */
  isNeeded?: boolean;
}

const RULES = {
  "sample/predictions": { label: "Predictions", isNeeded: true },
  "sample/truth": { label: "Cheap labels" },
  "read/sample": { label: "Sample" },
  "read/disputed": { label: "Disputed cases" },
  "agree/readings": { label: "Readings", takesMany: true, isNeeded: true },
  "agree/adjudication": { label: "Adjudication", takesMany: true },
  "score/sample": { label: "Sample" },
  "score/readings": { label: "Readings", takesMany: true },
  "score/agreement": { label: "Agreement" },
  "readers/truth": { label: "Truth", isNeeded: true },
  "readers/readings": { label: "Readings", takesMany: true, isNeeded: true },
  "monitor/predictions": { label: "Predictions", takesMany: true, isNeeded: true },
  "monitor/truth": { label: "Truth", takesMany: true },
  "pool/sites": { label: "Sites", takesMany: true, isNeeded: true },
} satisfies Record<`${StepName}/${string}`, PlaceRules>;

/** A step, then one of its slots. */
export type Place = keyof typeof RULES;

export const PLACES: Record<Place, PlaceRules> = RULES;

export const stepOf = (place: Place): StepName => place.split("/")[0] as StepName;

export const placesOf = (step: StepName): Place[] =>
  (Object.keys(PLACES) as Place[]).filter((place) => stepOf(place) === step);

export interface StudyFile extends NamedFile {
  /** The kind of file that a step of this page made it as, if one did. */
  made?: string | undefined;
  /** Readings that came straight from the reading room, and that no download holds. */
  isUnsaved?: boolean | undefined;
}

/** A file in a place. Each has its own `source`, so that an answer about it holds in that place alone. */
export interface Placed {
  /** Null until the user has said what it is. */
  place: Place | null;
  source: StudyFile;
  /** The truth table that it describes, and goes with. */
  about?: object | undefined;
}

export const filesAt = (placed: readonly Placed[], place: Place | null): StudyFile[] =>
  placed.filter((one) => one.place === place).map(({ source }) => source);
