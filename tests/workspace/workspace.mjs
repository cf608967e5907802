/** The page's workspace without a browser: the real WebAssembly modules, called in this thread, and storage in memory. */
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { runnerImport } from "vite";
import { Random } from "../../scripts/examples/random.mjs";
import { counts, expected, runs } from "../cli/run.fixtures.mjs";
import { root } from "../support/index.mjs";

export const { module: page } = await runnerImport(join(root, "tests/workspace/sources.ts"), {
  root,
  logLevel: "error",
});
globalThis.navigator ??= { hardwareConcurrency: 2 };

/** Only a browser's worker can read a Blob without waiting. */
async function withBytes(value) {
  if (value instanceof Blob) return new Uint8Array(await value.arrayBuffer());
  if (Array.isArray(value)) return Promise.all(value.map(withBytes));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(await withBytes(Object.entries(value)));
}

function compiler(name) {
  let module;
  return () => (module ??= WebAssembly.compile(readFileSync(join(root, `www/generated/${name}/${name}_bg.wasm`))));
}

/** Stands in for a worker. `serve` is given its way to post, and gives what receives its messages. */
function standIn(serve) {
  let [queue, ended] = [Promise.resolve(), false];
  const deliver = serve((data) => worker.onmessage({ data }));
  async function receive(message) {
    await nextTurn();
    const whole = await withBytes(message);
    if (!ended) deliver(whole);
  }
  const worker = {
    postMessage: (message) => (queue = queue.then(() => receive(message))),
    terminate: () => (ended = true),
  };
  return worker;
}

const scorer = {
  compile: compiler("score"),
  compileStudy: compiler("study"),
  start: () =>
    standIn((post) =>
      page.createServer({
        reply(fields) {
          if (fields.error instanceof Error || fields.kind === "trapped") throw fields.error ?? new Error("trapped");
          [{ path: [], fields }, null].forEach(post);
        },
        askForStudy: () => post(page.STUDY_WANTED),
      }),
    ),
};
const runner = {
  compile: compiler("run"),
  start: () =>
    standIn((post) => (message) => {
      if (message instanceof WebAssembly.Module) return page.runBindings.initSync({ module: message });
      const reply = page.answer(message);
      if (reply.kind === "trapped") throw new Error(`${message.method} trapped`);
      post(reply);
    }),
};

/** The surroundings of one browser profile. `shelves` is what its storage holds, by name. */
export function services(shelves = new Map()) {
  const storage = (name) => ({
    exists: async () => shelves.has(name),
    read: async () => shelves.get(name) ?? [],
    add: async (value) => void shelves.set(name, [...(shelves.get(name) ?? []), structuredClone(value)]),
    erase: async () => void shelves.delete(name),
  });
  return { scorer, runner, storage };
}

/** Waits until nothing is under way. */
export async function settled(workspace) {
  const { isBusy, protocol, run } = workspace;
  const isQuiet = () => protocol.value && !isBusy.value && !run.loading.value.pending && run.kept.waiting.value === 0;
  do {
    await page.until(isQuiet);
    await nextTurn();
  } while (!isQuiet());
  return workspace;
}

/** A saved workspace, as files to add. */
export const savedFile = async (workspace) => ({ "workspace.json": await workspace.saveWorkspace() });

/** Adds files, given as contents by path, without waiting. */
export function give(workspace, files) {
  const added = Object.entries(files).map(([path, content]) => ({ path, file: new File([content], basename(path)) }));
  return workspace.addFiles({ files: added });
}

export async function add(workspace, files) {
  await give(workspace, files);
  return settled(workspace);
}

/** A workspace with these files, closed when test `t` ends. */
export function opened(t, files = {}, surroundings = services()) {
  const workspace = page.createWorkspace(surroundings);
  t.after(workspace.close);
  return add(workspace, files);
}

/** A download, or null if there is no result. */
export async function exported(workspace, form = "results_csv") {
  return (await settled(workspace)).isFinal.value ? workspace.scorer.ask("export", form) : null;
}

/** The 2 x 2 table of the only class and model. */
export const cells = async (workspace) => counts(await exported(workspace));

export const tableNamed = (workspace, name) => workspace.tables.value.find(({ source }) => source.name === name);

/** Gives the first answer like `pattern` to every open question that has one. */
export function answer(workspace, pattern) {
  const { label } = workspace.failures.value.flatMap(({ choices }) => choices).find(({ label }) => pattern.test(label));
  workspace.answer(workspace.failures.value, label);
  return settled(workspace);
}

export const fixtureFile = (name) => ({ [name]: readFileSync(runs(name)) });

/** Some of the fixture's images, in a folder. */
export const imagesIn = (folder, ids = expected.ids) =>
  Object.fromEntries(ids.map((id) => [`${folder}/${id}`, readFileSync(runs("images", id))]));

/** Runs the model to the end, and gives its predictions. */
export async function runModel(workspace, recipe = "imagenet") {
  if (recipe) workspace.change("the recipe", { chosenRecipe: recipe });
  await workspace.run.startRun();
  return (await settled(workspace)).run.finishedRun.value?.predictions.text();
}

/** Seeded ways to pick one of a list, and to shuffle one. */
export function chooser(seed) {
  const random = new Random(seed);
  const some = (list) => list[Math.floor(random.uniform(0, list.length))];
  const mix = (list) =>
    list
      .map((item) => [random.uniform(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  return { random, some, mix };
}

/** Lets some of the work that is under way go on. */
export async function pause(some) {
  for (let turns = some([0, 1, 3, 9, 27]); turns > 0; turns -= 1) await nextTurn();
}
