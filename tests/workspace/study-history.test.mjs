// As history.test.mjs, with the steps of a study among the actions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dated, FILES, reader, sitting, stepResults, table } from "./study.mjs";
import { chooser, exported, give, opened, page, pause, savedFile, settled } from "./workspace.mjs";

const SEQUENCES = Number(process.env.CXR_EVAL_SEQUENCES || 12);
const TABLES = [
  ...Object.entries(FILES),
  ["reader-1.csv", reader(5)],
  ["reader-2.csv", table(["id", "Effusion"], (id, at) => [id, at === 2 ? "perhaps so" : Number(at % 3 === 0)])],
  ["ann.csv", reader(13)],
  ["a.csv", sitting("A", "unaided", 7)],
  ["a.csv", sitting("A", "unaided", 9)],
  ["b.csv", sitting("B", "unaided", 11)],
  ["export.csv", dated((month, day) => `${day}/${month}/2025`)],
];
const CHOICES = [
  [
    ["sample", "size"],
    [40, 90],
  ],
  [
    ["agree", "rule"],
    [undefined, "any", "all"],
  ],
  [
    ["monitor", "period"],
    [undefined, "quarter"],
  ],
  [
    ["monitor", "date_order"],
    [undefined, "day_first", "month_first"],
  ],
  [
    ["decisions", "threshold"],
    [undefined, 0.45],
  ],
];
const sources = ({ work }) => work.value.placed.map(({ source }) => source);

const ACTIONS = {
  go: (workspace, some) => workspace.showStep(some(Object.keys(page.STEP_NAMES))),
  add: (workspace, some) => void give(workspace, Object.fromEntries([some(TABLES), some(TABLES)])),
  remove: (workspace, some) => workspace.removeFiles([some(sources(workspace)) ?? {}]),
  borrow(workspace, some) {
    const offers = Object.keys(page.PLACES).flatMap((place) =>
      workspace.offersFor(place).map(({ files }) => [place, files]),
    );
    if (offers.length > 0) workspace.copyTo(...some(offers));
  },
  settle: (workspace, some) =>
    workspace.moveTo(
      some([undefined, "agree/readings", "monitor/predictions"]),
      page.filesAt(workspace.work.value.placed, null),
    ),
  choose(workspace, some) {
    const [path, values] = some(CHOICES);
    workspace.choose(path, some(values));
  },
  answer(workspace, some) {
    const open = [...page.STEPS.map((step) => workspace.steps[step].failure.value), ...workspace.failures.value];
    const question = some(open.filter((failure) => failure?.choices.length > 0));
    if (question) workspace.answer([question], some(question.choices).label);
  },
  hand: (workspace, some) =>
    workspace[some(["handSample", "handTruth", "handTruth", "handReadings", "handDisputed"])](),
  withdraw(workspace, some) {
    const one = some(workspace.work.value.settings);
    workspace.withdraw((setting) => setting === one);
  },
  undo: (workspace) => void workspace.undo(),
};

/** A new workspace with copies of the files that are listed, and with the settings in another order. */
async function rebuilt(t, old, mix) {
  const { tables, placed, settings } = old.work.value;
  const copies = new Map([...tables, ...placed].map(({ source }) => [source, { ...source }]));
  const fresh = await opened(t);
  fresh.change("", {
    tables: tables.map((one) => ({ ...one, source: copies.get(one.source) })),
    placed: placed.map((one) => ({ ...one, source: copies.get(one.source), about: copies.get(one.about) })),
    settings: mix(settings).map((one) => ({ ...one, owner: copies.get(one.owner) })),
  });
  return fresh;
}

const outcome = async (workspace) => ({
  ...(await stepResults(workspace)),
  score: await exported(workspace, "json"),
  failures: workspace.failures.value.map(({ text }) => text),
  reported: workspace.stepDocuments.value,
});

test("history changes no step's result", async (t) => {
  const reached = new Set();
  for (let seed = 0; seed < SEQUENCES; seed += 1) {
    await t.test(`sequence ${seed}`, async (t) => {
      const { random, some, mix } = chooser(`study ${seed}`);
      const workspace = await opened(t);
      workspace.changeProtocol(({ statistics }) => (statistics.resamples = 20));
      workspace.choose(["sample", "size"], 60);
      await give(workspace, Object.fromEntries(TABLES.filter(([name]) => /^(model|a|b)\./.test(name))));
      const done = [];
      for (let step = 1; step <= 30; step += 1) {
        done.push(some([...Object.keys(ACTIONS), "add", "borrow", "answer", "hand"]));
        ACTIONS[done.at(-1)](workspace, some);
        await (random.chance(0.6) ? settled(workspace) : pause(some));
        if (step % 10 > 0) continue;

        const own = await outcome(workspace);
        assert.deepEqual(own, await outcome(await rebuilt(t, workspace, mix)), `rebuilt after ${done}`);
        assert.deepEqual(own, await outcome(await opened(t, await savedFile(workspace))), `saved after ${done}`);
        for (const name of page.STEPS) if (own[name]?.document) reached.add(name);
        if (own.score && workspace.selection.value.agreement) reached.add("agreed truth");
        if (workspace.work.value.settings.some(({ step }) => step)) reached.add("answer");
      }
    });
  }
  for (const wanted of ["sample", "agree", "pool", "agreed truth", "answer"]) assert.ok(reached.has(wanted), wanted);
});
