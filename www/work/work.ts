/** Everything that the user has given or said, as one value that is never changed in place. Results derive from it. */
import type { ModelInfo, NotedRecipe, RecipeOutput, RunResult } from "../generated/run/run.js";
import type { Protocol, TableRole } from "../generated/score/score.js";
import type { ImageFile, NamedFile } from "./images";
import type { Mark } from "./marks";
import type { Placed, StepName } from "./places";
import type { Setting } from "./settings";

export interface TableSource extends NamedFile {
  /** Of a saved image index: what each image was. */
  lines?: Blob;
  /** The kind of file that a step of this page made it as, if one did. */
  made?: string | undefined;
}

/** A table's content: a file, or image paths whose folders name the classes. */
export type Source = TableSource | { name: string; paths: readonly string[] };

export interface AddedTable {
  source: Source;
  /** The role that the user gave it. Without one, it is guessed from all the tables together. */
  chosen: TableRole | null;
}

/** A completed run, to be scored like a prediction file. */
export interface FinishedRun extends Omit<RunResult, "predictions" | "raw" | "index"> {
  /** The model file's stem. */
  name: string;
  predictions: Blob;
  /** The scores before any activation, so that large logits do not tie. */
  raw: Blob;
  index: Blob;
  /** Its text, which tells what each image was. */
  lines: Blob;
}

export interface Work {
  /** Sorted by name, so that the order of adding cannot matter. */
  tables: readonly AddedTable[];
  /** The files of the other steps, and those that scoring takes from them. Sorted by name. */
  placed: readonly Placed[];
  /** The step on show. It is kept here so that Undo returns to where an action was taken. */
  step: StepName;
  /** A built-in protocol's name, or `FROM_FILE`. */
  protocolChoice: string;
  protocolFile: { name: string; protocol: Protocol } | null;
  /** Answers and settings, laid over that protocol. */
  settings: readonly Setting[];
  /** A saved evaluation, shown in place of the tables' own until it is closed. */
  opened: { name: string; text: string; protocol: Protocol; isEdited?: boolean } | null;
  /** Sorted by id. */
  images: readonly ImageFile[];
  model: (NamedFile & { info: ModelInfo }) | null;
  /** Files that may hold the model's weights, named by their paths. */
  weights: readonly NamedFile[];
  embeddings: NamedFile | null;
  /** The author's scores, for the parity check. */
  reference: NamedFile | null;
  /** Hugging Face's two files, since either may come first and each completes the other. */
  huggingFace: { preprocessor?: NamedFile; config?: NamedFile };
  /** A partial run that the user added. */
  partial: NamedFile | null;
  /** A built-in recipe's name, or `CUSTOM`. While it is empty, the protocol's recipe is offered. */
  chosenRecipe: string;
  customRecipe: NotedRecipe | null;
  /** Kept apart from the recipe, so that names outlive a change of preprocessing. */
  output: RecipeOutput;
  /** The predictions of a saved workspace, which need neither model nor images. */
  savedRun: FinishedRun | null;
  /** The texts of its runs, finished or not, which spare the images another run. */
  savedLines: readonly Blob[];
  /** By `keyOf`. They never reach the scorer, so they cannot change a result. */
  marks: ReadonlyMap<string, Mark>;
  /** Whether the files are those of a synthetic example. */
  isExample: boolean;
}

/** A change, given as the parts that it replaces. */
export type Edit = (work: Work) => Partial<Work>;

/** Gathers the edits of one addition of files, which then take effect together. */
export interface Addition {
  /** The work as it would be after the edits so far. */
  draft(): Work;
  apply(edit: Edit): void;
  /** Tells what was done, where the list of files will not show it. */
  say(text: string): void;
  refuse(message: string): void;
}

/** The option of the protocol select that stands for a protocol opened from a file. */
export const FROM_FILE = "file";
/** The option of the preprocessing select that stands for an added or edited recipe. */
export const CUSTOM = "custom";

/** Another model's weights, names and reference scores would fit the next one only by chance. */
export const NO_MODEL = {
  model: null,
  weights: [],
  embeddings: null,
  reference: null,
  huggingFace: {},
  output: { tensor: null, activation: null, classes: [], temperature: null },
} satisfies Partial<Work>;

export const NO_WORK: Work = {
  ...NO_MODEL,
  tables: [],
  placed: [],
  step: "score",
  protocolChoice: "clinical",
  protocolFile: null,
  settings: [],
  opened: null,
  images: [],
  partial: null,
  chosenRecipe: "",
  customRecipe: null,
  savedRun: null,
  savedLines: [],
  marks: new Map(),
  isExample: false,
};

/** `work` after an edit. Whatever belonged to a file that has gone goes with it. */
export function edited(work: Work, edit: Edit): Work {
  const next = { ...work, ...edit(work) };
  // A truth made of folder names describes the images that it was made from, or a saved run of them, and no others.
  if (work.images.length > 0 && next.images !== work.images && !next.savedRun) {
    next.tables = next.tables.filter(
      ({ source }) => "file" in source || !work.tables.some((old) => old.source === source),
    );
  }
  const present = new Set<unknown>([undefined, next.model, next.savedRun, ...next.tables.map(({ source }) => source)]);
  const placed = next.placed.filter(({ about }) => present.has(about));
  if (placed.length < next.placed.length) next.placed = placed;
  for (const { source } of placed) present.add(source);
  const settings = next.settings.filter(({ owner }) => present.has(owner));
  return settings.length < next.settings.length ? { ...next, settings } : next;
}
