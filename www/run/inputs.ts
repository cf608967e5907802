/** The model, the files that belong to it, and the choice of recipe. */
import { computed, signal, type ReadonlySignal } from "@preact/signals";
import type { NotedRecipe, Recipe, RecipeOutput } from "../generated/run/run.js";
import { fileName } from "../work/images";
import { sameValue } from "../work/settings";
import type { Store } from "../work/store";
import { CUSTOM, NO_MODEL, type Edit } from "../work/work";
import type { ModelSet } from "./calls";
import type { Clients } from "./client";

/** What this route needs to know of the tables and the protocol. */
export interface FromTables {
  /** The protocol's recipe, which is offered until the user chooses one. */
  offeredRecipe: ReadonlySignal<string>;
  /** With prediction files, images need no model. */
  hasPredictionFiles: ReadonlySignal<boolean>;
  /** Whether the images' headers would add to the tables. */
  wantsIndex: ReadonlySignal<boolean>;
}

export type Inputs = ReturnType<typeof createInputs>;

/** Whether this file is the one that a model calls `wanted`. */
export function holdsWeights(path: string, wanted: string): boolean {
  return `/${path}`.endsWith(`/${wanted}`) || path === fileName(wanted);
}

/** Puts a whole recipe in force. Its output names and activation replace the present ones only where it has any. */
export function withRecipe(noted: NotedRecipe): Edit {
  const { output } = noted.recipe;
  return (work) => ({
    customRecipe: noted,
    chosenRecipe: CUSTOM,
    output: sameValue(output, NO_MODEL.output) ? work.output : output,
  });
}

export function createInputs(store: Store, clients: Clients, tables: FromTables) {
  const { part } = store;
  const [images, model, weights, embeddings] = [part("images"), part("model"), part("weights"), part("embeddings")];
  const [chosenRecipe, customRecipe, output] = [part("chosenRecipe"), part("customRecipe"), part("output")];
  const builtInRecipes = signal<readonly Recipe[]>([]);

  const recipeChoice = computed(() => chosenRecipe.value || tables.offeredRecipe.value);
  const steps = computed(() =>
    recipeChoice.value === CUSTOM
      ? customRecipe.value?.recipe
      : builtInRecipes.value.find(({ name }) => name === recipeChoice.value),
  );
  /** The recipe in force, before it is fitted to the model. */
  const recipe = computed<Recipe | null>(() => (steps.value ? { ...steps.value, output: output.value } : null));

  /** Whether any file of this route was added. */
  const inUse = computed(() => {
    const { partial, savedRun, savedLines } = store.work.value;
    const files = [
      images.value[0],
      weights.value[0],
      savedLines[0],
      model.value,
      embeddings.value,
      customRecipe.value,
      partial,
      savedRun,
    ];
    return files.some(Boolean);
  });
  /** Whether the images are only there to be looked at, beside predictions. */
  const viewOnly = computed(
    () => (tables.hasPredictionFiles.value || store.work.value.savedRun !== null) && model.value === null,
  );

  const wantedWeights = computed(() =>
    (model.value?.info.weight_files ?? []).map((name) => ({
      name,
      file: weights.value.findLast((added) => holdsWeights(added.name, name))?.file,
    })),
  );
  /** The model with all its files, once they are here. */
  const modelSet = computed<ModelSet | null>(() => {
    const found = wantedWeights.value.flatMap(({ name, file }) => (file ? [{ name, file }] : []));
    if (!model.value || found.length < wantedWeights.value.length) return null;
    const { name, file } = model.value;
    return { key: Math.random(), model: { name, file }, weights: found, embeddings: embeddings.value };
  });

  /** What a run still needs, as phrases such as "an ONNX model". Empty when not `inUse`. */
  const missing = computed<string[]>(() => {
    if (!inUse.value || viewOnly.value) return [];
    const absent = wantedWeights.value.filter(({ file }) => !file).map(({ name }) => name);
    const more = absent.length > 1 ? ` and ${absent.length - 1} more` : "";
    return [
      images.value.length === 0 && "the images",
      !model.value && "an ONNX model",
      absent.length > 0 && `the model's weight file ${absent[0]}${more}`,
      !recipeChoice.value && "a choice of preprocessing",
    ].filter((phrase) => phrase !== false);
  });

  /** The recipes live in the large module, which is compiled only once this route is used. */
  async function loadBuiltInRecipes(): Promise<void> {
    const recipes = builtInRecipes.peek().length === 0 && (await clients.files.ask("builtInRecipes", []));
    if (recipes && builtInRecipes.peek().length === 0) builtInRecipes.value = recipes;
  }

  return {
    images,
    model,
    recipeChoice,
    steps,
    recipe,
    inUse,
    viewOnly,
    modelSet,
    missing,
    loadBuiltInRecipes,
    wantsIndex: tables.wantsIndex,

    changeRecipe(change: Partial<Recipe>): void {
      const base = recipe.peek();
      if (base)
        store.change(
          "the change of preprocessing",
          withRecipe({ recipe: { ...base, ...change, name: CUSTOM }, notes: [] }),
        );
    },

    changeOutput(change: Partial<RecipeOutput>): void {
      store.change("the change of the outputs", { output: { ...output.peek(), ...change } });
    },
  };
}
