// The steps of a study in the workspace: where files go, what is handed on, and what is saved.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { findRow, fixture, parseCsv } from "../support/index.mjs";
import { dated, FILES, made, pick, places, reader, sitting, stepResults, table } from "./study.mjs";
import { add, cells, exported, fixtureFile, opened, savedFile, settled } from "./workspace.mjs";

async function at(t, step, files) {
  const workspace = await opened(t);
  workspace.showStep(step);
  return add(workspace, files);
}

/** From predictions to a weighted score against two readers' truth. The kept file was saved from this. */
async function studied(t) {
  const workspace = await at(t, "sample", pick("model.csv"));
  workspace.choose(["sample", "size"], 60);
  (await settled(workspace)).handSample("read");
  const ids = parseCsv(made(workspace, "sample", "sample")).map(({ id }) => id);
  await add(workspace, { "a.csv": sitting("A", "unaided", 7, ids), "b.csv": sitting("B", "unaided", 11, ids) });
  workspace.choose(["agree", "rule"], "any");
  (await settled(workspace)).handTruth("score");
  return settled(workspace);
}

const SAMPLE = "id;patient;stratum;weight\nc1;c1;all;2\n";
const ROUTES = [
  ["score", { "s.csv": SAMPLE }, "read", { "read/sample": ["s.csv"], "score/sample": ["s.csv"] }],
  ["score", pick("sites.csv"), "pool", { "pool/sites": ["sites.csv"] }],
  ["score", { "a.csv": sitting("A", "unaided", 7) }, "agree", { "agree/readings": ["a.csv"] }],
  ["score", { "z.csv": sitting("Z", "adjudication", 7) }, "agree", { "agree/adjudication": ["z.csv"] }],
  ["score", { "a.csv": sitting("A", "assisted", 7) }, "readers", { "readers/readings": ["a.csv"] }],
  ["score", pick("truth.csv", "model.csv", "sites.csv"), "score", { "pool/sites": ["sites.csv"] }],
  [
    "sample",
    pick("truth.csv", "model.csv"),
    "sample",
    { "sample/predictions": ["model.csv"], "sample/truth": ["truth.csv"] },
  ],
  [
    "agree",
    { "ann.csv": reader(7), ...pick("model.csv") },
    "agree",
    { "agree/readings": ["ann.csv"], null: ["model.csv"] },
  ],
  [
    "readers",
    { "ann.csv": reader(7), ...pick("truth.csv") },
    "readers",
    { "readers/truth": ["truth.csv"], null: ["ann.csv"] },
  ],
  ["monitor", { "march.csv": reader(7) }, "monitor", { null: ["march.csv"] }],
];

test("a file goes to the step that it belongs to, or is asked about", async (t) => {
  for (const [from, files, to, expected] of ROUTES) {
    const workspace = await at(t, from, files);
    assert.deepEqual([workspace.shownStep.value, places(workspace), workspace.problems.value], [to, expected, []]);
    await workspace.undo();
    assert.deepEqual([workspace.shownStep.value, workspace.hasFiles.value], [from, false]);
  }
});

test("a reader's later file takes the place of their earlier one, and of nobody else's", async (t) => {
  const workspace = await opened(t, { "r.csv": sitting("A", "unaided", 7, ["c1", "c2"]) });
  await add(workspace, { "r.csv": sitting("A", "unaided", 7) });
  assert.match((await add(workspace, { "r.csv": sitting("A", "unaided", 7) })).news.value, /r\.csv is already here/);
  assert.deepEqual(places(workspace), { "agree/readings": ["r.csv"] });
  await add(workspace, { "r.csv": sitting("B", "unaided", 11) });
  assert.deepEqual(places(workspace), { "agree/readings": ["r (2).csv", "r.csv"] });
});

test("readings that no download holds are not lost without a question", async (t) => {
  const workspace = await opened(t);
  const files = [{ path: "a.csv", file: new File([sitting("A", "unaided", 7)], "a.csv") }];
  await workspace.addFiles({ files, isUnsaved: true });
  assert.deepEqual([...workspace.unsaved.value.keys()], ["readings"]);
  workspace.noteSaved();
  await add(workspace, pick("sites.csv"));
  assert.equal(workspace.unsaved.value.size, 0);
});

test("an answer acts in its own step alone, and goes with its file", async (t) => {
  const unclear = table(["id", "Effusion"], (id, at) => [id, at < 6 ? "perhaps so" : Number(at % 3 === 0)]);
  const workspace = await opened(t, { "truth.csv": unclear, ...pick("model.csv") });
  const labelFor = ({ choices }, pattern) => choices.find(({ label }) => pattern.test(label)).label;
  workspace.answer(workspace.failures.value, labelFor(workspace.failures.value[0], /positive/i));
  const before = await cells(workspace);
  assert.equal(before.tp + before.fn, 44);

  workspace.showStep("agree");
  await add(workspace, { "reader-1.csv": unclear, "reader-2.csv": reader(7) });
  const question = workspace.steps.agree.failure.value;
  workspace.answer([question], labelFor(question, /negative/i));
  assert.deepEqual(await cells(workspace), before);
  assert.ok(workspace.steps.agree.outcome.value);
  workspace.removeFiles([question.owner]);
  assert.deepEqual(
    workspace.work.value.settings.map(({ owner }) => owner.name),
    ["truth.csv"],
  );
});

test("a step can do without a setting that fits only the scored tables", async (t) => {
  const truth = table(["id", "site", "Effusion"], (id, at) => [id, at < 30 ? "north" : "south", Number(at % 3 === 0)]);
  const workspace = await opened(t, { "truth.csv": truth, ...pick("model.csv") });
  workspace.changeProtocol(({ reading }) => (reading.filters = [{ column: "site", test: "is", value: "north" }]));
  await add(workspace, { "a.csv": sitting("A", "unaided", 7), "b.csv": sitting("B", "unaided", 11) });
  const { exempt, failure, misfits } = workspace.steps.agree;
  exempt(misfits(failure.value)[0], failure.value);
  await settled(workspace);
  assert.equal(parseCsv(made(workspace, "agree", "truth")).length, 120);
  workspace.copyTo("score/readings", workspace.steps.agree.sources.value);
  assert.equal(workspace.protocolToSave.value.reading.filters.length, 1);
  const { tp, fn } = await cells(workspace);
  assert.equal(tp + fn, 10);
});

test("the setting that a step cannot meet is found whatever its column is called, and no other is offered", async (t) => {
  const column = `the "site" at which the film was taken, as the archive's export names it`;
  const workspace = await at(t, "agree", { "a.csv": sitting("A", "unaided", 7), "b.csv": sitting("B", "unaided", 11) });
  workspace.changeProtocol(({ reading, statistics }) => {
    reading.filters = [{ column, test: "is", value: "north" }];
    statistics.seed = 7;
  });
  const { failure, misfits } = (await settled(workspace)).steps.agree;
  assert.deepEqual(
    misfits(failure.value).map(({ path }) => path),
    [["reading", "filters"]],
  );
});

test("a step can be stopped, and tried again", async (t) => {
  const workspace = await opened(t, pick("sites.csv"));
  const { failure, outcome, retry, stop } = workspace.steps.pool;
  const before = outcome.value;
  retry();
  stop();
  await settled(workspace);
  assert.deepEqual([outcome.value, failure.value.text, failure.value.passing], [null, "You stopped this step.", true]);
  retry();
  assert.deepEqual((await stepResults(workspace)).pool, before);
});

test("a question about a step's own plan is answered like any other", async (t) => {
  const workspace = await at(t, "monitor", { "export.csv": dated((month, day) => `0${day}/${month}/2025`) });
  const { failure, outcome } = workspace.steps.monitor;
  workspace.answer(
    [failure.value],
    failure.value.choices.find(({ patch }) => patch.monitor.date_order === "day_first").label,
  );
  const iso = await at(t, "monitor", {
    "export.csv": dated((month, day) => `2025-${String(month).padStart(2, "0")}-0${day}`),
  });
  await settled(workspace);
  assert.equal(outcome.value.results_csv, iso.steps.monitor.outcome.value.results_csv);
  assert.equal(workspace.protocolToSave.value.monitor.date_order, "day_first");
});

test("monitoring takes its dates from the headers of added images, also once they are gone", async (t) => {
  const workspace = await at(t, "monitor", { "scores.csv": "id,score\nIM1,0.9\nIM003,0.2\n" });
  assert.match(workspace.steps.monitor.failure.value.text, /date/);
  await add(workspace, { ...fixtureFile("dicom/IM1"), ...fixtureFile("dicom/IM003") });
  const { monitor } = await stepResults(workspace);
  assert.match(monitor.results_csv, /period=2024-03/);
  assert.deepEqual((await stepResults(await opened(t, await savedFile(workspace)))).monitor, monitor);
});

async function assertStudied(workspace) {
  assert.deepEqual(places(workspace), {
    "agree/readings": ["a.csv", "b.csv"],
    "score/agreement": ["agreement.json"],
    "read/sample": ["sample.csv"],
    "score/sample": ["sample.csv"],
    "sample/predictions": ["model.csv"],
  });
  const { tp, fp, tn, fn } = await cells(workspace);
  assert.equal(tp + fp + tn + fn, 60);
  const sections = workspace.view.value.presentation.document.sections.map(({ id }) => id);
  assert.ok(sections.includes("sampling") && sections.includes("truth"), String(sections));
  assert.deepEqual([workspace.shownStep.value, workspace.problems.value], ["score", []]);
}

test("each step hands its file to the next, and a workspace holds them all", async (t) => {
  const first = await studied(t);
  await assertStudied(first);
  const second = await opened(t, await savedFile(first));
  await assertStudied(second);
  assert.deepEqual(await stepResults(second), await stepResults(first));
  assert.equal(await exported(second, "json"), await exported(first, "json"));
  assert.deepEqual([second.outdated.value, second.stepDocuments.value.length], [[], 2]);
  await assertStudied(await opened(t, { "kept.json": readFileSync(fixture("saved", "workspace-v1", "steps.json")) }));
});

test("what was handed on stays as it is, and is called outdated, until it is handed on again", async (t) => {
  const workspace = await studied(t);
  const positives = async () =>
    Number(findRow(parseCsv(await exported(workspace)), { metric: "tp", scope: "class" }).estimate);
  const before = await positives();
  workspace.choose(["agree", "rule"], "all");
  assert.equal(await positives(), before);
  assert.deepEqual(
    [workspace.outdated.value.map(({ name }) => name), workspace.stepDocuments.value.length],
    [["truth.csv"], 1],
  );
  workspace.handTruth();
  assert.ok((await positives()) < before);
  assert.deepEqual([workspace.outdated.value, workspace.tables.value.length], [[], 2]);

  // The account of how a truth was made must not outlive that truth.
  await add(workspace, { "truth.csv": FILES["truth.csv"] });
  assert.equal(places(workspace)["score/agreement"], undefined);
});
