/** Takes this route's files from among those that the user added. */
import { plural } from "../ui/format";
import { mapInTurns } from "../ui/turns";
import { fileName, withImages, type AddedFile, type Entry, type NamedFile } from "../work/images";
import { about } from "../work/errors";
import { CUSTOM, NO_MODEL, type Addition } from "../work/work";
import { holdsWeights, withRecipe } from "./inputs";
import { isFolderNote, isNamedAsImage } from "./kinds";
import type { Run } from "./run";
import { fileOf, sortFiles, type Sorted } from "./sorting";

const MOST_IMAGES = 1_000_000;

/**
 * Takes the images, zips of images, model, weights, recipe, Hugging Face configs and partial run among `files`, and
 * gives the rest. Unrecognisable files that lie in a folder of images are taken too, so that the ledger lists them.
 */
export async function takeFiles(run: Run, files: AddedFile[], addition: Addition): Promise<AddedFile[]> {
  const [{ clients }, { apply, draft, refuse }] = [run, addition];
  const sorted = await sortFiles(
    clients,
    files.map(({ path, file }) => ({ path, content: file })),
    refuse,
  );

  const each = async (
    entries: Entry[],
    take: (file: NamedFile & { file: File }, path: string) => unknown,
  ): Promise<void> => {
    for (const entry of entries) {
      try {
        await take({ name: fileName(entry.path), file: await fileOf(clients, entry) }, entry.path);
      } catch (error) {
        refuse(about(entry.path, error));
      }
    }
  };
  const one = (entries: Entry[], what: string): Entry[] => {
    const [first, ...others] = entries;
    for (const { path } of others)
      refuse(`${path} was not taken: there is one ${what} at a time, and ${first?.path} came first.`);
    return entries.slice(0, 1);
  };

  const isOnnx = ({ path }: Entry): number => Number(/\.onnx$/i.test(path));
  await each(
    one(
      sorted.model.sort((a, b) => isOnnx(b) - isOnnx(a)),
      "model",
    ),
    async (file) => {
      // Reading a large model leaves its worker large, so it is read by the one that will hold it anyway.
      const [info] = await Promise.all([clients.model.ask("inspect", [file]), run.loadBuiltInRecipes()]);
      const model = { ...file, info };
      apply((work) => ({ ...(work.model && NO_MODEL), model }));
    },
  );
  await each(claimWeights(sorted, draft().model?.info.weight_files ?? []), ({ file }, name) =>
    apply(({ weights }) => ({ weights: [...weights, { name, file }] })),
  );
  await each(one(sorted.embeddings, "table of class embeddings"), (embeddings) => apply(() => ({ embeddings })));
  let { preprocessor, config } = draft().huggingFace;
  const readPreprocessor = async (file: NamedFile): Promise<void> => {
    apply(withRecipe(await clients.files.ask("readHuggingFacePreprocessor", [file.name, file.file, config?.file])));
    preprocessor = file;
  };
  await each(one(sorted.labels, "list of labels"), async (file) => {
    const labels = await clients.files.ask("readHuggingFaceLabels", [file.name, file.file]);
    config = file;
    // The steps are read again with it, unless the user has gone on to others.
    if (preprocessor && draft().chosenRecipe === CUSTOM && draft().customRecipe?.recipe.name !== CUSTOM)
      await readPreprocessor(preprocessor);
    apply(({ output }) => ({ output: { ...output, ...labels }, huggingFace: { preprocessor, config } }));
  });
  await each(one([...sorted.recipe, ...sorted.preprocessor], "recipe"), async (file) => {
    if (sorted.recipe.length === 0) await readPreprocessor(file);
    else apply(withRecipe({ recipe: await clients.files.ask("readRecipe", [file.name, file.file]), notes: [] }));
    apply(() => ({ huggingFace: { preprocessor: sorted.recipe.length === 0 ? file : undefined, config } }));
  });
  await each(one(sorted.partial, "partial run"), async (partial) => {
    const recipe = await clients.files.ask("partialRunRecipe", [partial.name, partial.file]);
    apply(() => ({ partial }));
    if (!draft().chosenRecipe) apply(withRecipe({ recipe, notes: ["The preprocessing is that of the partial run."] }));
  });

  const isStray = ({ path }: Entry): boolean =>
    isNamedAsImage(path)
      ? sorted.image.length + draft().images.length > 0
      : sorted.image.length > 0 && path.includes("/");
  const rest: AddedFile[] = [];
  await each(
    sorted.table.concat(sorted.unknown.filter((entry) => !isStray(entry))).filter(({ path }) => !isFolderNote(path)),
    ({ file }, path) => rest.push({ path, file }),
  );
  await takeImages(sorted.image.concat(sorted.unknown.filter(isStray)), addition);
  return rest;
}

/** Takes out the files that the model names, whatever they looked like, and those that a model to come may name. */
function claimWeights(sorted: Sorted, wanted: string[]): Entry[] {
  const isWanted = ({ path }: Entry): boolean => wanted.some((name) => holdsWeights(path, name));
  const claimed = [...sorted.unknown, ...sorted.image].filter(isWanted);
  sorted.image = sorted.image.filter((entry) => !isWanted(entry));
  sorted.unknown = sorted.unknown.filter((entry) => !isWanted(entry));
  return [...claimed, ...sorted.weights];
}

async function takeImages(entries: Entry[], { apply, draft, refuse }: Addition): Promise<void> {
  if (entries.length === 0) return;
  if (entries.length > MOST_IMAGES) {
    return refuse(
      `${entries[0]?.path} came with more than the limit of ${plural(MOST_IMAGES, "file")}. Add one part at a time.`,
    );
  }
  const known = draft().images;
  const seen = new Map<string, Entry>(known.map((image) => [image.path, image]));
  const differing = await mapInTurns(entries, (entry) => {
    const earlier = seen.get(entry.path);
    seen.set(entry.path, entry);
    return earlier && earlier.content.size !== entry.content.size ? [entry.path] : [];
  });
  const all = withImages(known, entries);
  apply(({ images }) => ({ images: images === known ? all : withImages(images, entries) }));
  const [first, ...others] = differing.flat();
  const more = others.length > 0 ? `, and so did ${plural(others.length, "other")}` : "";
  if (first)
    refuse(
      `${first} replaced a different image of the same name${more}. To keep both, add the folder that holds their folders.`,
    );
}
