/** What a run worker can be asked. Each call carries all that it needs, so any fresh worker can answer it. */
import * as wasm from "../generated/run/run.js";
import type { FileSize, Framing, ModelFingerprint, ParityCheck, Recipe, SelfCheck } from "../generated/run/run.js";
import type { NamedFile, Stored, Zip } from "../work/images";

/** Where a file's bytes are. */
export type Content = Stored | Uint8Array;

/** A model's files. `key` changes whenever any of them does. */
export interface ModelSet {
  key: number;
  model: NamedFile;
  weights: NamedFile[];
  embeddings: NamedFile | null;
}

/** A model and the recipe that it follows. */
export interface Job {
  files: ModelSet;
  recipe: Recipe;
  /** What the check on loading found. It is made once, and every other worker is told. */
  check?: SelfCheck | undefined;
}

/** A folder may hold a zip for each study, and each open one keeps a window of its bytes. */
const MOST_OPEN_ZIPS = 8;

const archives = new Map<number, wasm.Archive>();
let loaded: { key: number; recipe: string; runner: wasm.Runner } | undefined;
let viewed: { key: string; view: wasm.ImageView } | undefined;
let hung: { key: number; film: wasm.FilmView } | undefined;

function archive({ key, name, file }: Zip): wasm.Archive {
  const open = archives.get(key) ?? new wasm.Archive(name, file);
  archives.set(key, open);
  for (const [oldest, unused] of archives) {
    if (archives.size <= MOST_OPEN_ZIPS) break;
    archives.delete(oldest);
    unused.free();
  }
  return open;
}

function input(content: Content): Blob | Uint8Array {
  return "zip" in content ? archive(content.zip).read(content.index) : content;
}

function withFiles<T>({ model, weights, embeddings }: Omit<ModelSet, "key">, use: (files: wasm.ModelFiles) => T): T {
  const files = new wasm.ModelFiles(model.name, model.file);
  try {
    for (const { name, file } of weights) files.addWeights(name, file);
    if (embeddings) files.setEmbeddings(embeddings.name, embeddings.file);
    return use(files);
  } finally {
    release(files);
  }
}

/** After a trap an object may still count as borrowed. The trap, not that, is the error to report. */
function release(files: wasm.ModelFiles): void {
  try {
    files.free();
  } catch {
    return;
  }
}

/** Whether the loaded model is that of this job, once it follows the job's recipe. */
function canFollow({ files, recipe }: Job): boolean {
  const text = JSON.stringify(recipe);
  if (loaded?.key !== files.key || (loaded.recipe !== text && !loaded.runner.follow(recipe))) return false;
  loaded.recipe = text;
  return true;
}

/** Frees the loaded model first, as two may not fit. */
function load(job: Job, make: (files: wasm.ModelFiles) => wasm.Runner): wasm.Runner {
  loaded?.runner.free();
  loaded = undefined;
  loaded = { key: job.files.key, recipe: JSON.stringify(job.recipe), runner: withFiles(job.files, make) };
  return loaded.runner;
}

function runner(job: Job): wasm.Runner {
  const present = canFollow(job) && loaded?.runner;
  if (present && (!job.check || JSON.stringify(present.selfCheck()) === JSON.stringify(job.check))) return present;
  return load(job, (files) => new wasm.Runner(files, job.recipe, job.check));
}

/** Checks the model on the first of these images that it can take, unless that was done. Without one, it gives nothing. */
function check(job: Job, contents: Content[]): SelfCheck | undefined {
  const made = canFollow(job) && loaded?.runner.selfCheck();
  if (made) return made;
  const isReadable = (content: Content): boolean => {
    try {
      return Boolean(input(content));
    } catch (error) {
      if (error instanceof Error) throw error;
      return false;
    }
  };
  const image = withFiles(job.files, (files) =>
    contents.find((content) => isReadable(content) && files.takes(job.recipe, input(content))),
  );
  return image && load(job, (files) => wasm.Runner.checked(files, job.recipe, input(image))).selfCheck();
}

/** Long texts leave the worker as Blobs, which the page need not copy. */
function blob(text: string): Blob {
  return new Blob([text]);
}

const calls = {
  builtInRecipes: wasm.builtInRecipes,
  readRecipe: wasm.readRecipe,
  saveRecipe: wasm.saveRecipe,
  readHuggingFacePreprocessor: wasm.readHuggingFacePreprocessor,
  readHuggingFaceLabels: wasm.readHuggingFaceLabels,
  partialRunRecipe: wasm.partialRunRecipe,
  parityImages: wasm.parityImages,
  failedRecord: wasm.failedRecord,

  entries: (zip: Zip) => archive(zip).entries(),
  head: (zip: Zip, index: number, count: number) => archive(zip).head(index, count),
  unpack: (zip: Zip, index: number) => archive(zip).read(index) as Uint8Array<ArrayBuffer>,

  inspect: (model: NamedFile) => withFiles({ model, weights: [], embeddings: null }, (files) => files.info()),
  fingerprint: (set: ModelSet) => withFiles(set, (files) => files.fingerprint()),
  plan: (job: Job) => runner(job).plan(),
  heading: (job: Job, fingerprint: ModelFingerprint) => runner(job).heading(fingerprint),
  check,
  admit: (job: Job, count: number) => runner(job).admit(count),
  record: (job: Job | null, id: string, content: Content, earlier?: string) =>
    job ? runner(job).record(id, input(content), earlier) : wasm.indexRecord(id, input(content)),
  resume: (job: Job, { name, file }: NamedFile, fingerprint: ModelFingerprint, files: FileSize[]) => {
    const { ids, lines } = runner(job).resume(name, file, fingerprint, files);
    return { ids, lines: blob(lines) };
  },
  result: (job: Job, run: Blob, fingerprint: ModelFingerprint, parity: ParityCheck | null) => {
    const result = runner(job).result(run, fingerprint, parity ?? undefined);
    return { ...result, predictions: blob(result.predictions), raw: blob(result.raw), index: blob(result.index) };
  },
  imageIndex: (lines: Blob) => blob(wasm.imageIndex(lines)),
  parity: (job: Job, { name, file }: NamedFile, lines: Blob) => runner(job).parity(name, file, lines),

  preview: (job: Job, content: Content, longestSide: number) => runner(job).preview(input(content), longestSide),
  occlusion: (job: Job, content: Content, className: string) =>
    runner(job).occlusion(input(content), className, (done) => postMessage({ kind: "progress", done })),
  thumbnail: (content: Content, longestSide: number) => wasm.thumbnail(input(content), longestSide),
  picture: (imageKey: number, content: Content, longestSide: number, centre: number, width: number) => {
    const key = `${imageKey} ${longestSide}`;
    if (viewed?.key !== key) {
      const view = new wasm.ImageView(input(content), longestSide);
      viewed?.view.free();
      viewed = { key, view };
    }
    const { view } = viewed;
    return { pixels: view.draw(centre, width), width: view.width, height: view.height };
  },
  film: (key: number, content: Content, framing: Framing, centre: number, width: number, inverted: boolean) => {
    if (hung?.key !== key) {
      // The last film makes room first, so that the worker never grows past one.
      hung?.film.free();
      hung = undefined;
      hung = { key, film: new wasm.FilmView(input(content)) };
    }
    return hung.film.draw(framing, centre, width, inverted);
  },

  caseList: wasm.caseList,
  disputedCases: wasm.disputedCases,
  callsInTable: wasm.callsInTable,
  imagesByHeader: wasm.imagesByHeader,
  saveWorklist: wasm.saveWorklist,
  openWorklist: wasm.openWorklist,
  readingOrder: wasm.readingOrder,
  saveAnswers: wasm.saveAnswers,
  openAnswers: wasm.openAnswers,
};

export type Calls = typeof calls;

export interface Request {
  method: keyof Calls;
  values: unknown[];
}

export type Reply =
  | { kind: "value"; value: unknown }
  | { kind: "progress"; done: number }
  | { kind: "refused"; message: string; names_file: boolean }
  | { kind: "trapped" };

export function answer({ method, values }: Request): Reply {
  try {
    return { kind: "value", value: (calls[method] as (...values: unknown[]) => unknown)(...values) };
  } catch (error) {
    // Rust refuses with plain objects. After anything else, such as a trap, the module's state is unsound.
    const refusal = error instanceof Error ? undefined : (error as Extract<Reply, { kind: "refused" }> | null);
    return refusal?.message === undefined ? { kind: "trapped" } : { ...refusal, kind: "refused" };
  }
}
