/** Takes this route's files from among those that the user added. */
import { batch } from "@preact/signals";
import { messageOf } from "../state/problems";
import { plural } from "../ui";
import type { NamedFile } from "./calls";
import { fileClient, modelClient } from "./client";
import { addImages, fileName, images, type Entry } from "./images";
import {
  adoptRecipe,
  changeOutput,
  chosenRecipe,
  clearInputs,
  embeddings,
  holdsWeights,
  loadBuiltInRecipes,
  model,
  partial,
  removeModel,
  weights,
} from "./inputs";
import { isNamedAsImage } from "./kinds";
import { forgetRun } from "./progress";
import { fileOf, sortFiles, type Sorted } from "./sorting";

/** A file as the user added it. */
export interface AddedFile {
  /** `webkitRelativePath` or the dropped entry's path without a leading slash; else the file's name. */
  path: string;
  file: File;
}

/** What became of the files given to `takeFiles`. */
export interface Intake {
  /** Files that are not this route's: tables, protocols, evaluations and anything unknown. */
  rest: AddedFile[];
  /** Files of this route that could not be used. Each message names the file. */
  problems: string[];
}

const MOST_IMAGES = 1_000_000;

/**
 * Keeps the images, zips of images, model, weights, recipe, Hugging Face configs and partial run among
 * `files`. Call it first, with everything that was added at once. Unrecognisable files that lie in a
 * folder of images are kept too, so that the ledger lists them.
 */
export async function takeFiles(files: AddedFile[]): Promise<Intake> {
  const intake: Intake = { rest: [], problems: [] };
  const sorted = await sortFiles(
    files.map(({ path, file }) => ({ path, content: file })),
    intake.problems,
  );

  /** Hands each file to `take`, and keeps any failure as a message that names the file. */
  const each = async (
    entries: Entry[],
    take: (file: NamedFile & { file: File }, path: string) => unknown,
  ): Promise<void> => {
    for (const entry of entries) {
      try {
        await take({ name: fileName(entry.path), file: await fileOf(entry) }, entry.path);
      } catch (error) {
        const message = messageOf(error);
        intake.problems.push(message.includes(fileName(entry.path)) ? message : `${entry.path}: ${message}`);
      }
    }
  };
  const one = (entries: Entry[], what: string): Entry[] => {
    const [first, ...others] = entries;
    for (const { path } of others)
      intake.problems.push(`${path} was not taken: there is one ${what} at a time, and ${first?.path} came first.`);
    return entries.slice(0, 1);
  };

  const isOnnx = ({ path }: Entry): number => Number(/\.onnx$/i.test(path));
  await each(
    one(
      sorted.model.sort((a, b) => isOnnx(b) - isOnnx(a)),
      "model",
    ),
    takeModel,
  );
  const found: NamedFile[] = [];
  await each(claimWeights(sorted), ({ file }, path) => found.push({ name: path, file }));
  if (found.length > 0) weights.value = [...weights.peek(), ...found];
  await each(one(sorted.embeddings, "table of class embeddings"), (file) => (embeddings.value = file));
  await each(one([...sorted.recipe, ...sorted.preprocessor], "recipe"), async ({ name, file }) => {
    const saved = sorted.recipe.length > 0;
    adoptRecipe(
      saved
        ? { recipe: await fileClient.ask("readRecipe", [name, file]), notes: [] }
        : await fileClient.ask("readHuggingFacePreprocessor", [name, file]),
    );
  });
  await each(one(sorted.labels, "list of labels"), async ({ name, file }) =>
    changeOutput(await fileClient.ask("readHuggingFaceLabels", [name, file])),
  );
  await each(one(sorted.partial, "partial run"), takePartial);

  const isStray = ({ path }: Entry): boolean =>
    isNamedAsImage(path)
      ? sorted.image.length + images.peek().length > 0
      : sorted.image.length > 0 && path.includes("/");
  const rest = sorted.table.concat(sorted.unknown.filter((entry) => !isStray(entry)));
  await takeImages(sorted.image.concat(sorted.unknown.filter(isStray)), intake.problems);
  await each(rest, ({ file }, path) => intake.rest.push({ path, file }));
  return intake;
}

async function takeModel(file: NamedFile): Promise<void> {
  // Reading a large model leaves its worker large, so it is read by the one that will hold it anyway.
  const [info] = await Promise.all([modelClient.ask("inspect", [file]), loadBuiltInRecipes()]);
  batch(() => {
    if (model.peek()) removeModel();
    model.value = { ...file, info };
  });
}

/** Takes out the files that the model names, whatever they looked like, and those that a model to come may name. */
function claimWeights(sorted: Sorted): Entry[] {
  const wanted = model.peek()?.info.weight_files ?? [];
  const isWanted = ({ path }: Entry): boolean => wanted.some((name) => holdsWeights(path, name));
  const claimed = [...sorted.unknown, ...sorted.image].filter(isWanted);
  sorted.image = sorted.image.filter((entry) => !isWanted(entry));
  sorted.unknown = sorted.unknown.filter((entry) => !isWanted(entry));
  return [...claimed, ...sorted.weights];
}

async function takePartial(file: NamedFile): Promise<void> {
  const recipe = await fileClient.ask("partialRunRecipe", [file.name, file.file]);
  partial.value = file;
  if (!chosenRecipe.peek()) adoptRecipe({ recipe, notes: ["The preprocessing is that of the partial run."] });
}

async function takeImages(entries: Entry[], problems: string[]): Promise<void> {
  if (entries.length > MOST_IMAGES) {
    problems.push(
      `${entries[0]?.path} came with more than the limit of ${plural(MOST_IMAGES, "file")}. Add one part at a time.`,
    );
  } else if (entries.length > 0) {
    const replaced = await addImages(entries);
    if (replaced.length === 0) return;
    const others = replaced.length > 1 ? `, and so did ${plural(replaced.length - 1, "other")}` : "";
    problems.push(
      `${replaced[0]} replaced a different image of the same name${others}. To keep both, add the folder that holds their folders.`,
    );
  }
}

/** Stops any run and forgets every file of this route. */
export function forgetFiles(): void {
  batch(() => {
    forgetRun();
    clearInputs();
  });
  const reason = new DOMException("The files were removed.", "AbortError");
  modelClient.stop(reason);
  fileClient.stop(reason);
}
