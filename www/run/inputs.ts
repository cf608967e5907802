/** The model, the files that belong to it, and the choice of recipe. */
import { batch, computed, effect, signal } from "@preact/signals";
import type { ModelInfo, NotedRecipe, Recipe, RecipeOutput } from "../generated/run/run.js";
import { attempt } from "../state/problems";
import { protocol } from "../state/protocol";
import type { ModelSet, NamedFile } from "./calls";
import { fileClient } from "./client";
import { fileName, images } from "./images";

/** The option of the preprocessing select that stands for an added or edited recipe. */
export const CUSTOM = "custom";
const NO_OUTPUT: RecipeOutput = { tensor: null, activation: null, classes: [], temperature: null };

/** Set by the page. With prediction files, images need no model and are indexed by themselves. */
export const hasPredictionFiles = signal(false);

export const model = signal<(NamedFile & { info: ModelInfo }) | null>(null);
/** Files that may hold the model's weights, named by their paths. */
export const weights = signal<readonly NamedFile[]>([]);
export const embeddings = signal<NamedFile | null>(null);
/** The author's scores, for the parity check. */
export const reference = signal<NamedFile | null>(null);
/** A partial run that the user added. */
export const partial = signal<NamedFile | null>(null);

/** What the user chose in the preprocessing select. Until they do, the protocol's recipe is offered. */
export const chosenRecipe = signal("");
export const customRecipe = signal<NotedRecipe | null>(null);
/** Kept apart from the recipe, so that names outlive a change of preprocessing. */
export const output = signal(NO_OUTPUT);
const builtInRecipes = signal<readonly Recipe[]>([]);

export const recipeChoice = computed(() => chosenRecipe.value || (protocol.value?.recipe ?? ""));

const steps = computed(() =>
  recipeChoice.value === CUSTOM
    ? customRecipe.value?.recipe
    : builtInRecipes.value.find(({ name }) => name === recipeChoice.value),
);
/** The recipe in force, before it is fitted to the model. */
export const recipe = computed<Recipe | null>(() => (steps.value ? { ...steps.value, output: output.value } : null));

/** Whether any file of this route was added. */
export const inUse = computed(
  () =>
    images.value.length + weights.value.length > 0 ||
    [model, embeddings, partial, customRecipe].some(({ value }) => value !== null),
);

/** Whether the images are only there to be looked at, beside prediction files. */
export const viewOnly = computed(() => hasPredictionFiles.value && model.value === null);

/** Whether this file is the one that a model calls `wanted`. */
export function holdsWeights(path: string, wanted: string): boolean {
  return `/${path}`.endsWith(`/${wanted}`) || path === fileName(wanted);
}

const wantedWeights = computed(() =>
  (model.value?.info.weight_files ?? []).map((name) => ({
    name,
    file: weights.value.findLast((added) => holdsWeights(added.name, name))?.file,
  })),
);

let keys = 0;

/** The model with all its files, once they are here. */
export const modelSet = computed<ModelSet | null>(() => {
  const found = wantedWeights.value.flatMap(({ name, file }) => (file ? [{ name, file }] : []));
  if (!model.value || found.length < wantedWeights.value.length) return null;
  const { name, file } = model.value;
  return { key: (keys += 1), model: { name, file }, weights: found, embeddings: embeddings.value };
});

/** What a run still needs, as phrases such as "an ONNX model". Empty when not `inUse`. */
export const missing = computed<string[]>(() => {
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

/** Puts a whole recipe in force. Its output names and activation replace the present ones only where it has any. */
export function adoptRecipe(noted: NotedRecipe): void {
  batch(() => {
    customRecipe.value = noted;
    chosenRecipe.value = CUSTOM;
    if (JSON.stringify(noted.recipe.output) !== JSON.stringify(NO_OUTPUT)) output.value = noted.recipe.output;
  });
}

export function changeRecipe(change: Partial<Recipe>): void {
  const base = recipe.peek();
  if (base) adoptRecipe({ recipe: { ...base, ...change, name: CUSTOM }, notes: [] });
}

export function changeOutput(change: Partial<RecipeOutput>): void {
  output.value = { ...output.peek(), ...change };
}

/** Another model's weights, names and reference scores would fit the next one only by chance. */
export function removeModel(): void {
  batch(() => {
    model.value = embeddings.value = reference.value = null;
    weights.value = [];
    output.value = NO_OUTPUT;
  });
}

export function clearInputs(): void {
  batch(() => {
    removeModel();
    images.value = [];
    partial.value = customRecipe.value = null;
    chosenRecipe.value = "";
  });
}

/** The recipes live in the large module, which is compiled only once this route is used. */
export async function loadBuiltInRecipes(): Promise<void> {
  if (builtInRecipes.peek().length > 0) return;
  const recipes = await fileClient.ask("builtInRecipes", []);
  if (builtInRecipes.peek().length === 0) builtInRecipes.value = recipes;
}

effect(() => {
  if (inUse.value) attempt(loadBuiltInRecipes);
});
