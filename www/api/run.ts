import initialise, * as bindings from "../generated/run/run.js";
import { builtIn, bytesOf, type NamedFile } from "./file.js";
import { Refusal, refuseUnknown } from "./refusal.js";
import { moduleAt } from "./wasm.js";

const withModule = /* @__PURE__ */ moduleAt(new URL("../generated/run/run_bg.wasm", import.meta.url), initialise);

export interface RunRequest {
  /** An ONNX file. */
  model: NamedFile;
  /** Its weight files, if it has them separately, under the names that the model uses. */
  weights?: NamedFile[];
  /** A table of class embeddings, which makes the model the image encoder of a zero-shot classifier. */
  embeddings?: NamedFile;
  /** The name of a built-in recipe, a saved one, or a Hugging Face `preprocessor_config.json`. */
  recipe: string | NamedFile;
  /** The `config.json` that belongs to a Hugging Face recipe. */
  config?: NamedFile;
  /** The names of the model's outputs, in place of the recipe's. An output with a blank name is passed over. */
  classes?: string[];
  /** The activation, in place of the recipe's. */
  activation?: bindings.Activation;
  /** Each name becomes a case's id. A generator keeps only one image in memory at a time. */
  images: Iterable<NamedFile> | AsyncIterable<NamedFile>;
}

/** What a run ends in. `score` takes it as predictions. */
export interface ModelRun extends bindings.RunTables, bindings.RunAccount {
  /** The model's file name without its extension. */
  name: string;
  /** The images that each warning about images is about. Unlike the warnings, it holds their names. */
  flagged?: bindings.FlaggedImages[];
  /** What was guessed rather than stated. Show these. */
  guesses: string[];
}

/** Runs a model on images. An image that cannot be scored is listed in `problems`, and the rest go on. */
export function run(request: RunRequest): Promise<ModelRun> {
  return withModule(async (own) => {
    const { model, weights = [], embeddings, recipe: chosen, config, classes, activation, images, ...rest } = request;
    refuseUnknown(rest);
    const onnx = bytesOf(model);
    const files = own(new bindings.ModelFiles(model.name, onnx));
    for (const file of weights) files.addWeights(file.name, bytesOf(file));
    if (embeddings) files.setEmbeddings(embeddings.name, bytesOf(embeddings));

    const { recipe, notes } = openRecipe(chosen, config);
    recipe.output.classes = classes ?? recipe.output.classes;
    recipe.output.activation = activation ?? recipe.output.activation;
    let unchecked: bindings.Runner | undefined;
    let checked: bindings.Runner | undefined;
    const current = (): bindings.Runner => checked ?? (unchecked ??= own(new bindings.Runner(files, recipe)));

    const fingerprint = files.fingerprint();
    const lines = new Map<string, string>();
    for await (const image of images) {
      const bytes = bytesOf(image);
      if (lines.has(image.name))
        throw new Refusal({ message: `Two images are named ${image.name}. Add their folders to their names.` });
      if (!checked && files.takes(recipe, bytes)) checked = own(bindings.Runner.checked(files, recipe, bytes));
      current().admit(lines.size + 1);
      lines.set(image.name, current().record(image.name, bytes).line);
    }

    const runner = current();
    const { record, ...tables } = runner.result(
      runner.heading(fingerprint) + [...lines.values()].join(""),
      fingerprint,
    );
    const name = model.name.replace(/^.*[/\\]|\.[^./\\]*$/g, "");
    return { ...tables, ...record, name, guesses: [...notes, ...runner.plan().guesses] };
  });
}

function openRecipe(recipe: string | NamedFile, config?: NamedFile): bindings.NotedRecipe {
  if (typeof recipe === "string") return { recipe: builtIn("recipe", bindings.builtInRecipes(), recipe), notes: [] };
  const bytes = bytesOf(recipe);
  if (config || recipe.name.endsWith("preprocessor_config.json")) {
    return bindings.readHuggingFacePreprocessor(recipe.name, bytes, config && bytesOf(config));
  }
  return { recipe: bindings.readRecipe(recipe.name, bytes), notes: [] };
}
