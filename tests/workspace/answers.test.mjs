// Files, their roles, and the answers and settings that go with them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CASES, csv } from "../e2e/steps.mjs";
import { data, findRow, needsData, parseCsv } from "../support/index.mjs";
import { add, answer, cells, exported, give, opened, page, services, settled, tableNamed } from "./workspace.mjs";

const AT_HALF = { tp: 2, fn: 1, fp: 1, tn: 3 };
const AUROC = 10 / 12;
const truth = (label = (value) => value) =>
  csv([["id", "Effusion", "site"], ...CASES.map(([id, value, , site]) => [id, label(value, id), site])]);
const scores = (prefix = "") =>
  csv([["id", "Effusion"], ...CASES.map(([id, , score]) => [prefix + id, score]).reverse()]);
const withoutIds = csv([["Effusion"], ...CASES.map(([, , score]) => [score])]);
const PAIR = { "truth.csv": truth(), "scores.csv": scores() };

const models = (workspace) => workspace.evaluation.value?.models.map(({ source_name }) => source_name);
const remove = (workspace, name) => workspace.removeTable(tableNamed(workspace, name).source);
async function assertAuroc(workspace, model) {
  const row = findRow(parseCsv(await exported(workspace)), { model, scope: "class", metric: "auroc" });
  assert.ok(Math.abs(row.estimate - AUROC) < 1e-12, `${model} has ${row.estimate}`);
}

test("two workspaces share nothing", async (t) => {
  const [one, other] = [await opened(t, PAIR), await opened(t, PAIR)];
  one.changeProtocol(({ decisions }) => (decisions.threshold = 0.25));
  assert.equal(one.isFinal.value, false);
  assert.deepEqual([await cells(one), await cells(other)], [{ tp: 3, fn: 0, fp: 2, tn: 2 }, AT_HALF]);
});

test("an answer goes with its file, and settles no later file's question", async (t) => {
  const workspace = await opened(t, { "truth.csv": truth(), "bare.csv": withoutIds });
  await answer(workspace, /order/);
  await assertAuroc(workspace, "bare");
  await add(workspace, { "later.csv": withoutIds.replace("0.9", "0.95") });
  assert.deepEqual(
    workspace.failures.value.map(({ owner }) => owner.name),
    ["later.csv"],
  );
  await add(workspace, PAIR);
  for (const name of ["later.csv", "bare.csv"]) remove(workspace, name);
  await assertAuroc(workspace, "scores");
  assert.deepEqual(workspace.work.value.settings, []);
});

test("an answer reaches no other file, here or through the saved protocol", async (t) => {
  const pair = (order) => csv(CASES.map(([id, , score]) => [id, ...order([1 - score, score])]));
  const files = {
    ...PAIR,
    "bare.csv": withoutIds,
    "usual.csv": pair((two) => two),
    "turned.csv": pair((two) => two.reverse()),
  };
  const workspace = await opened(t, files);
  await answer(workspace, /order/);
  const guess = workspace.joined.value.guesses.find(
    ({ file, choices }) => file === "turned.csv" && /Positive comes first/.test(choices[0]?.label),
  );
  workspace.answer([{ ...guess, owner: tableNamed(workspace, "turned.csv").source }], guess.choices[0].label);
  const again = await opened(t, {
    ...files,
    "protocol.json": await workspace.scorer.ask("saveProtocol", workspace.protocolToSave.value),
  });
  for (const model of ["scores", "bare", "usual", "turned"])
    for (const one of [workspace, again]) await assertAuroc(one, model);
});

test("CheXpert's labeller beside the truth is asked about, and can be scored as decisions", needsData, async (t) => {
  const read = (...path) => readFileSync(data("chexpert", ...path), "utf8");
  const [truth, labeller] = [read("groundtruth.csv"), read("chexpert_labels.csv")];
  const workspace = await opened(t);
  workspace.changeProtocol(({ statistics }) => (statistics.resamples = 0));
  await add(workspace, {
    "groundtruth.csv": truth,
    "chexpert_labels.csv": labeller,
    "drnet.csv": read("predictions", "drnet_predictions.csv"),
  });
  assert.deepEqual([tableNamed(workspace, "chexpert_labels.csv").doubt, models(workspace)], ["truth", ["drnet"]]);
  workspace.setRole(tableNamed(workspace, "chexpert_labels.csv"), "predictions");
  assert.deepEqual(models(await settled(workspace)), ["drnet"]);
  await answer(workspace, /negative|absent|\bno\b/i);
  const called = new Set(
    parseCsv(labeller)
      .filter((row) => Number(row.Edema) === 1)
      .map((row) => row.Study),
  );
  const found = parseCsv(truth).filter((row) => Number(row.Edema) === 1 && called.has(row.Study)).length;
  const row = findRow(parseCsv(await exported(workspace)), { model: "chexpert_labels", class: "Edema", metric: "tp" });
  assert.equal(Number(row.estimate), found);
});

test("a corrected file does not inherit answers, and the same file again keeps them", async (t) => {
  const maybe = (id) => ({ "truth.csv": truth((value, own) => (own === id ? "maybe" : value)) });
  const workspace = await opened(t, { ...PAIR, ...maybe("g") });
  await answer(workspace, /positive/i);
  assert.deepEqual(await cells(await add(workspace, maybe("g"))), { tp: 2, fn: 2, fp: 1, tn: 2 });
  assert.equal(await exported(await add(workspace, maybe("f"))), null);
  assert.match(workspace.failures.value[0].text, /"maybe"/);
});

test("a choice about one file leaves its namesake in another folder alone", async (t) => {
  const workspace = await opened(t, { "truth.csv": truth(), "a/scores.csv": scores(), "b/scores.csv": scores() });
  workspace.changeReading(tableNamed(workspace, "b/scores.csv").source, { scores: "score" });
  assert.deepEqual(
    (await settled(workspace)).evaluation.value.models.map(({ kind }) => kind),
    ["probability", "score"],
  );
});

test("settings outlast the truth, and a change of protocol", async (t) => {
  const workspace = await opened(t, PAIR);
  workspace.changeProtocol(({ decisions, reading }) => {
    decisions.threshold = 0.25;
    reading.filters.push({ column: "site", test: "is", value: "north" });
  });
  remove(workspace, "truth.csv");
  workspace.change("the protocol", { protocolChoice: "cxr-lt-2026" });
  assert.deepEqual(await cells(await add(workspace, { "truth.csv": truth() })), { tp: 2, fn: 0, fp: 1, tn: 1 });
});

test("one Undo takes back settings, answers, removals and additions in turn", async (t) => {
  const workspace = await opened(t);
  const actions = [
    () => add(workspace, PAIR),
    () => add(workspace, { "bare.csv": withoutIds }),
    () => answer(workspace, /order/),
    () =>
      [0.2, 0.3].forEach((value) =>
        workspace.changeProtocol(({ decisions }) => (decisions.threshold = value), "slider"),
      ),
    () => remove(workspace, "bare.csv"),
  ];
  const before = [];
  for (const action of actions) {
    before.push([await exported(workspace, "json"), workspace.failures.value.length]);
    await action();
  }
  for (const state of before.reverse()) {
    await workspace.undo();
    assert.deepEqual([await exported(workspace, "json"), workspace.failures.value.length], state);
  }
  assert.equal(workspace.lastAction.value, undefined);
});

test("starting again leaves nothing in force, not even a file that was being read", async (t) => {
  const old = await opened(t, PAIR);
  old.changeProtocol(({ statistics }) => (statistics.prevalence = 0.05));
  const before = await exported(old);
  const reading = give(old, { "late.csv": scores() });
  const fresh = page.startAgain(old, services());
  t.after(fresh.close);
  await reading;
  assert.equal((await settled(fresh)).hasFiles.value, false);
  assert.equal(fresh.protocol.value.statistics.prevalence, null);
  await fresh.undo();
  assert.equal(await exported(fresh), before);
});

test("the order of adding changes no byte", async (t) => {
  const files = Object.entries({ "truth.csv": truth(), "m2.csv": scores(), "m10.csv": scores().replace("0.9", "0.6") });
  const oneByOne = await opened(t);
  for (const [name, text] of files.toReversed()) await add(oneByOne, { [name]: text });
  assert.deepEqual(models(oneByOne), ["m2", "m10"]);
  assert.equal(await exported(oneByOne, "json"), await exported(await opened(t, Object.fromEntries(files)), "json"));
});

test("the choice of a reference model goes with that model", async (t) => {
  const workspace = await opened(t, { ...PAIR, "rival.csv": scores().replace("0.9", "0.6") });
  for (const name of ["scores", "rival"]) workspace.changeProtocol(({ comparison }) => (comparison.reference = name));
  remove(workspace, "rival.csv");
  assert.deepEqual(await cells(workspace), AT_HALF);
});

test("a part of the protocol that was set whole is taken back whole", async (t) => {
  const workspace = await opened(t, PAIR);
  const before = workspace.protocol.value;
  workspace.changeProtocol(({ decisions, class_groups }) => {
    decisions.model_thresholds.scores = { threshold: null, class_thresholds: {} };
    class_groups.frequency = { head_above: 0.1, tail_below: 0.01 };
  });
  workspace.changeProtocol(({ decisions, class_groups }) => {
    decisions.model_thresholds.scores.class_thresholds.Effusion = 0.25;
    class_groups.frequency.head_above = 0.2;
  });
  assert.deepEqual(await cells(workspace), { tp: 3, fn: 0, fp: 2, tn: 2 });
  assert.deepEqual(
    new Set(workspace.work.value.settings.map(({ value }) => value)),
    new Set([
      { threshold: null, class_thresholds: { Effusion: 0.25 } },
      { head_above: 0.2, tail_below: 0.01 },
    ]),
  );
  workspace.withdraw(() => true);
  assert.deepEqual(workspace.protocol.value, before);
});

test("a bad file is named, and the others keep their results", async (t) => {
  const workspace = await opened(t, { ...PAIR, "strangers.csv": scores("other-") });
  assert.deepEqual(
    workspace.failures.value.map(({ without }) => without.name),
    ["strangers.csv"],
  );
  assert.deepEqual(await cells(workspace), AT_HALF);
});

for (const name of ["corrected.csv", "a-ground-truth.csv", "sheet2.csv"]) {
  test(`a second truth table, ${name}, is a question and no model`, async (t) => {
    const workspace = await add(await opened(t, PAIR), { [name]: truth((value, id) => (id === "d" ? 1 : value)) });
    assert.deepEqual(
      [tableNamed(workspace, name).doubt, models(workspace), await cells(workspace)],
      ["truth", ["scores"], AT_HALF],
    );
    workspace.setRole(tableNamed(workspace, name), "truth");
    assert.deepEqual([await cells(workspace), models(workspace)], [{ tp: 3, fn: 1, fp: 0, tn: 3 }, ["scores"]]);
  });
}

test("two tables of labels are truth and decisions, unless the names say that both are the truth", async (t) => {
  for (const [name, doubt] of [
    ["cases_ai.csv", undefined],
    ["cases (2).csv", "truth"],
    ["cases_final_v3.csv", "truth"],
  ]) {
    const workspace = await opened(t, { "cases.csv": truth(), [name]: truth((value, id) => (id === "d" ? 1 : value)) });
    assert.deepEqual(
      [workspace.tables.value.find((table) => table.doubt)?.doubt, workspace.isFinal.value],
      [doubt, !doubt],
      name,
    );
  }
});

test("a saved evaluation and its protocol open together, in either order", async (t) => {
  const first = await opened(t, PAIR);
  const saved = [
    ["evaluation.json", await exported(first, "json")],
    ["protocol.json", await first.scorer.ask("saveProtocol", first.protocol.value)],
  ];
  for (const files of [saved, saved.toReversed()])
    assert.deepEqual(await cells(await opened(t, Object.fromEntries(files))), AT_HALF);
});

test("typed statements count as unsaved until a download holds them", async (t) => {
  const workspace = await opened(t, PAIR);
  const type = (text) => workspace.changeProtocol(({ report }) => (report.blinding = text));
  type("Blind.");
  assert.deepEqual([...workspace.unsaved.value.keys()], ["statements"]);
  assert.match(await exported(workspace, "json"), /Blind\./);
  workspace.noteSaved();
  assert.equal(workspace.unsaved.value.size, 0);
  type("Not blind.");
  assert.equal(workspace.unsaved.value.size, 1);
});
