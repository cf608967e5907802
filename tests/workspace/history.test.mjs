// After any sequence of actions, the result is that of a new workspace given what is now shown.
// CXR_EVAL_SEQUENCES sets how many are tried.
import assert from "node:assert/strict";
import { test } from "node:test";
import { expected } from "../cli/run.fixtures.mjs";
import { csv } from "../e2e/steps.mjs";
import {
  add,
  chooser,
  exported,
  fixtureFile,
  give,
  imagesIn,
  opened,
  page,
  pause,
  runModel,
  savedFile,
  services,
  settled,
  tableNamed,
} from "./workspace.mjs";

const SEQUENCES = Number(process.env.CXR_EVAL_SEQUENCES || 30);
const IDS = expected.ids.slice(0, 12);
const NAMES = [[], ["covid", "normal", "pneumonia"], ["a", "b", "c"]];
const label = (at) => Number(at % 3 === 0);
const score = (at, step) => ((at * step) % 13) / 20 + label(at) / 4;
const table = (header, row) => csv([header, ...IDS.map(row)]);
const truth = (cell) => table(["id", "covid", "site"], (id, at) => [id, cell(at), at % 2 ? "north" : "south"]);
const shuffled = (step) => csv([["id", "covid"], ...IDS.map((id, at) => [id, score(at, step)]).reverse()]);

/** Files as they pile up in a validation: versions under one name, files that raise questions, and wrong ones. */
const TABLES = [
  ["truth.csv", truth(label)],
  ["truth.csv", truth((at) => (at === 4 ? "maybe" : label(at)))],
  ["truth.csv", truth((at) => (at < 2 ? "" : label(at)))],
  ["labels-v2.csv", truth((at) => (at === 1 ? 1 : label(at)))],
  ["one.csv", shuffled(5)],
  ["one.csv", shuffled(7)],
  ["two.csv", shuffled(3)],
  ["vendor/two.csv", shuffled(11)],
  ["bare.csv", table(["covid"], (_, at) => [score(at, 2)])],
  ["pair.csv", IDS.map((id, at) => `${id},${1 - score(at, 4)},${score(at, 4)}\n`).join("")],
  ["renamed.csv", table(["id", "x", "y", "z"], (id, at) => [id, score(at, 2), score(at, 6), score(at, 8)])],
  ["reader.csv", table(["id", "covid"], (id, at) => [id, Number(at % 2 === 0)])],
  ["strangers.csv", table(["id", "covid"], (_, at) => [`other-${at}`, score(at, 5)])],
  ["empty.csv", ""],
];
const SETTINGS = [
  ({ decisions }, some) => (decisions.threshold = some([null, 0.3, 0.4, 0.6, 50])),
  ({ decisions }, some) => (decisions.class_thresholds = some([{}, { covid: 0.4 }])),
  ({ statistics }, some) => (statistics.prevalence = some([null, 0.05])),
  ({ statistics }, some) => (statistics.resamples = some([0, 20, 40])),
  ({ reading }, some) => (reading.filters = some([[], [{ column: "site", test: "is", value: "north" }]])),
  ({ reading }, some) => (reading.blank = some([null, "negative", "positive"])),
  (plan, some) => (plan.subgroups = some([[], [{ column: "site", bands: [] }]])),
  ({ report }, some) => (report.blinding = some(["", "Blind.", "Open."])),
];

/** Each takes the workspace and a function that picks one of a list. One that gives a workspace has replaced it. */
const ACTIONS = {
  add: (workspace, some) => void give(workspace, Object.fromEntries([some(TABLES), some(TABLES)])),
  addTruth: (workspace, some) =>
    void give(workspace, Object.fromEntries([some(TABLES.slice(0, 3)), some(TABLES.slice(4))])),
  remove: (workspace, some) => workspace.removeTable(some(workspace.work.value.tables)?.source ?? { name: "" }),
  role(workspace, some) {
    const one = some(workspace.tables.value.filter(({ doubt }) => doubt)) ?? some(workspace.tables.value);
    if (one) workspace.setRole(one, some(["truth", "predictions", "unknown"]));
  },
  answer(workspace, some) {
    const question = some(workspace.failures.value.filter(({ choices }) => choices.length > 0));
    if (question) workspace.answer([question], some(question.choices).label);
  },
  overrule(workspace, some) {
    const [guess, chosen] = [
      some(workspace.joined.value?.guesses.filter(({ choices }) => choices.length > 0) ?? []),
      workspace.selection.value,
    ];
    if (guess && chosen)
      workspace.answer([{ ...guess, owner: page.ownerOf(chosen, guess.file) }], some(guess.choices).label);
  },
  read(workspace, some) {
    const one = some(workspace.predictionTables.value);
    if (one) workspace.changeReading(one.source, some([undefined, { scores: "logit" }, { scores: "score" }]));
  },
  set: (workspace, some) => workspace.changeProtocol((draft) => some(SETTINGS)(draft, some)),
  withdraw(workspace, some) {
    const one = some(workspace.work.value.settings);
    workspace.withdraw((setting) => setting === one);
  },
  protocol: (workspace, some) =>
    workspace.change("", { protocolChoice: some(["clinical", "clinical", "cxr-lt-2026"]) }),
  undo: (workspace) => void workspace.undo(),
  startAgain: (workspace, some) => some([undefined, undefined, () => page.startAgain(workspace, services())])?.(),
};
const RUN_ACTIONS = {
  images: (workspace, some) =>
    void give(
      workspace,
      some([imagesIn("scans", IDS), imagesIn("scans", IDS.slice(0, 9)), imagesIn("more", expected.ids.slice(20))]),
    ),
  model: (workspace, some) => void give(workspace, fixtureFile(some(["three.onnx", "three.onnx", "five.onnx"]))),
  recipe: (workspace, some) =>
    workspace.change("", { chosenRecipe: some(["imagenet", "imagenet", "covid-xray-pilot"]) }),
  names: (workspace, some) => workspace.run.changeOutput({ classes: some(NAMES) }),
  run: ({ run, attempt }) => attempt(run.startRun),
  cancel: ({ run }) => void (run.isRunning.value && run.cancel()),
  removeImages: (workspace, some) => some([false, true]) && workspace.change("", { images: [] }),
};

/** A new workspace, given only what the page lists: files, roles, protocol, answers, settings and whether a run is in. */
async function rebuilt(t, old, mix) {
  const { tables, images, model, chosenRecipe, output, protocolChoice, settings, savedRun } = old.work.value;
  const files = [
    ...tables.map(({ source }) => [source.name, source.file]),
    ...images.map(({ path, content }) => [path, content]),
  ];
  const fresh = await opened(t, Object.fromEntries(mix(model ? [...files, [model.name, model.file]] : files)));
  const same = (owner) =>
    owner === model ? fresh.work.value.model : owner === savedRun ? owner : tableNamed(fresh, owner.name).source;
  fresh.change("", (work) => ({
    ...{ chosenRecipe, output, protocolChoice, savedRun },
    tables: work.tables.map(({ source }) => ({
      source,
      chosen: tables.find((one) => one.source.name === source.name).chosen,
    })),
    settings: mix(settings).map((setting) => ({ ...setting, owner: setting.owner && same(setting.owner) })),
  }));
  if (old.run.outcome.value.value) await runModel(await settled(fresh), null);
  return settled(fresh);
}

async function outcome(workspace) {
  return {
    evaluation: await exported(workspace, "json"),
    onShow: JSON.stringify(workspace.view.value),
    failures: workspace.failures.value.map(({ text }) => text),
    roles: workspace.tables.value.map(({ source, role, doubt }) => [source.name, role, doubt]),
  };
}

test("history changes no result", async (t) => {
  const reached = { results: 0, answers: 0, runs: 0 };
  for (let seed = 0; seed < SEQUENCES; seed += 1) {
    await t.test(`sequence ${seed}`, async (t) => {
      const { random, some, mix } = chooser(`history ${seed}`);
      const withRuns = seed % 2 === 1;
      const names = [
        ...Object.keys(ACTIONS),
        "addTruth",
        "answer",
        "answer",
        "set",
        ...(withRuns ? [...Object.keys(RUN_ACTIONS), "run", "run"] : []),
      ];
      let workspace = await opened(t, withRuns ? { ...fixtureFile("three.onnx"), ...imagesIn("scans", IDS) } : {});
      workspace.changeProtocol(({ statistics }) => (statistics.resamples = 30));
      await add(workspace, Object.fromEntries([TABLES[0], TABLES[4]]));
      if (withRuns) workspace.run.changeOutput({ classes: some(NAMES.slice(1)) });
      if (withRuns) await runModel(workspace);
      const done = [];
      for (let step = 1; step <= 24; step += 1) {
        done.push(some(names));
        const next = { ...ACTIONS, ...RUN_ACTIONS }[done.at(-1)](workspace, some);
        if (next) t.after((workspace = next).close);
        // Half of the actions come in the middle of the work that the last one began.
        if (random.chance(0.5)) await settled(workspace);
        else await pause(some);
        if (step % 8 > 0) continue;

        const own = await outcome(workspace);
        assert.deepEqual(own, await outcome(await rebuilt(t, workspace, mix)), `rebuilt after ${done}`);
        const reopened = await outcome(await opened(t, await savedFile(workspace)));
        assert.equal(reopened.evaluation, own.evaluation, `saved after ${done}`);
        if (!own.evaluation) continue;
        reached.results += 1;
        reached.answers += Number(workspace.work.value.settings.some(({ answer }) => answer));
        reached.runs += Number(workspace.evaluation.value.run !== null);
      }
    });
  }
  t.diagnostic(JSON.stringify(reached));
  assert.ok(
    Object.values(reached).every((count) => count >= SEQUENCES / 10),
    "the sequences reach results of every kind",
  );
});
