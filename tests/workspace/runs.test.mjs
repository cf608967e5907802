// Model runs, their resumption, and what the browser keeps of them. Expected scores are onnxruntime's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertScores, expected, image, runs } from "../cli/run.fixtures.mjs";
import { assertClose, fixture, parseCsv } from "../support/index.mjs";
import {
  add,
  cells,
  fixtureFile,
  imagesIn,
  opened,
  page,
  runModel,
  services,
  settled,
  tableNamed,
} from "./workspace.mjs";

const NAMES = ["covid", "normal", "pneumonia"];
const OUTPUTS = ["output_1", "output_2", "output_3"];
const MODEL = fixtureFile("three.onnx");
const ALL = { ...MODEL, ...imagesIn("scans") };
const resumed = ({ run }) => Number(/^Resumed: (\d+)/.exec(run.runNote.value?.text)?.[1] ?? 0);

/** Two patients' images under one name and of one size: a PNG ends at its last chunk, whatever follows. */
const [FIRST, SECOND] = [0, 1].map((at) => ({ "export/IM0001": Buffer.concat([image(at)], 2000) }));

async function cancelledRun(workspace, recipe) {
  workspace.change("the recipe", { chosenRecipe: recipe });
  const { journals, startRun, cancel } = workspace.run;
  const [count, running] = [journals.value.length, startRun()];
  await page.until(() => journals.value.length > count);
  cancel();
  await running;
  return settled(workspace);
}

test("another patient's file of the same name and size gets its own score", async (t) => {
  const workspace = await opened(t, { ...MODEL, ...FIRST });
  await runModel(workspace);
  workspace.change("removing the images", { images: [] });
  const [row] = parseCsv(await runModel(await add(workspace, SECOND)));
  assertClose(row.output_1, expected.three[1][0], 1e-5);
  assert.equal(resumed(workspace), 0);
});

test("with a second folder, only the new images are run", async (t) => {
  const workspace = await opened(t, { ...MODEL, ...imagesIn("first", expected.ids.slice(0, 10)) });
  await runModel(workspace);
  const rows = parseCsv(await runModel(await add(workspace, imagesIn("second", expected.ids.slice(10)))));
  assert.deepEqual(
    rows.map(({ id }) => id),
    expected.ids.map((id, at) => `${at < 10 ? "first" : "second"}/${id}`),
  );
  rows.forEach((row, at) => assertClose(row.output_2, expected.three[at][1], 1e-5));
  assert.equal(resumed(workspace), 10);
});

test("a finished run outlasts a cancelled one under another recipe, and the removal of its images", async (t) => {
  const workspace = await opened(t, ALL);
  await runModel(workspace);
  await cancelledRun(workspace, "covid-xray-pilot");
  assert.equal(workspace.run.finishedRun.value, null);
  assert.ok(workspace.unsaved.value.has("run"));
  workspace.change("removing the images", { images: [] });
  await workspace.undo();
  await workspace.undo();
  assertScores(await (await settled(workspace)).run.finishedRun.value.predictions.text(), OUTPUTS, expected.three);
});

test("the model is checked once on an image, and the evaluation says so", async (t) => {
  const check = t.mock.method(page.runBindings.Runner, "checked");
  const workspace = await opened(t, { ...ALL, "scans/0-notes.png": "no image", ...fixtureFile("truth.csv") });
  await runModel(workspace);
  workspace.run.changeOutput({ classes: NAMES });
  assert.deepEqual(await cells(workspace), expected.by_argmax);
  assert.match(workspace.evaluation.value.run.description.join(" "), /optimised/);
  assert.equal(check.mock.callCount(), 1);
});

test("an answer about a model's outputs goes with the model", async (t) => {
  const workspace = await opened(t, { ...ALL, ...fixtureFile("truth.csv") });
  workspace.run.changeOutput({ classes: ["a", "b", "c"] });
  await runModel(workspace);
  workspace.answer(workspace.failures.value, "a");
  assert.deepEqual(await cells(workspace), expected.by_argmax);
  assert.deepEqual((await add(workspace, fixtureFile("five.onnx"))).work.value.settings, []);
});

test("the author's scores are offered to the parity check, and are no model", async (t) => {
  const workspace = await opened(t, {
    ...ALL,
    "model/reference-logits.csv": readFileSync(runs("reference.csv")),
    ...fixtureFile("truth.csv"),
  });
  const table = tableNamed(workspace, "model/reference-logits.csv");
  assert.deepEqual([table.doubt, workspace.evaluation.value], ["reference", null]);
  workspace.takeAsReference(table.source);
  workspace.run.changeOutput({ classes: NAMES });
  await runModel(workspace);
  assert.equal(workspace.run.parity.value.value.verdict, "same");
});

test("a kept run shows nothing, opens only for its own images, and outlasts a start under another recipe", async (t) => {
  const shelves = new Map();
  const first = await opened(t, { ...ALL, ...FIRST }, services(shelves));
  await runModel(first);
  assert.equal(shelves.size, 0);
  first.run.keepRun(true);
  await settled(first);
  const held = JSON.stringify([...shelves.values()], (_, value) =>
    value instanceof Uint8Array ? Buffer.from(value).toString("latin1") : value,
  );
  assert.ok(held.length > 100 * expected.ids.length);
  assert.doesNotMatch(held, /case-|IM0001|imagenet|outputs|[0-9a-f]{32}/);

  const later = await opened(t, { ...ALL, ...SECOND }, services(shelves));
  later.run.keepRun(true);
  await cancelledRun(later, "covid-xray-pilot");
  const [row] = parseCsv(await runModel(later));
  assertClose(row.output_1, expected.three[1][0], 1e-5);
  assert.equal(resumed(later), expected.ids.length);
  later.run.kept.erase();
  await settled(later);
  assert.equal(shelves.size, 0);
});

test("a run that version 1 kept resumes, and is then kept encrypted only", async (t) => {
  const text = readFileSync(fixture("saved", "v1", "partial-run.jsonl"));
  const shelves = new Map([["cxr-eval-partial-run", [{ tab: 0.5, bytes: new Uint8Array(text).buffer }]]]);
  const workspace = await opened(t, ALL, services(shelves));
  assert.equal(workspace.run.kept.stored.value, "plain");
  assertScores(await runModel(workspace), OUTPUTS, expected.three);
  assert.deepEqual([resumed(workspace), [...shelves.keys()]], [5, ["cxr-eval-kept-runs"]]);
  assert.match(workspace.run.finishedRun.value.record.warnings.join(" "), /checked/);
});

const patients = (count) => Array.from({ length: count }, (_, at) => `valid/patient${at + 1}/study1/view1.jpg`);
// The added paths, the cases' ids, and the path that each case is shown with.
const MATCHES = {
  "a lone file that fits every patient": [["view1.jpg"], patients(3), [undefined, undefined, undefined]],
  "one patient's folder": [
    ["patient2/study1/view1.jpg"],
    patients(3),
    [undefined, "patient2/study1/view1.jpg", undefined],
  ],
  "the folder of a patient who is no case": [["patient9/study1/view1.jpg"], patients(1), [undefined]],
  "a renamed top folder": [
    ["copy/patient1/study1/view1.jpg", "copy/patient2/study1/view1.jpg"],
    patients(2),
    ["copy/patient1/study1/view1.jpg", "copy/patient2/study1/view1.jpg"],
  ],
  "ids without folder or extension": [
    ["x/a/1.png", "x/b/2.png", "x/c/2.png"],
    ["1", "2"],
    ["x/a/1.png", undefined],
  ],
  "two files of one stem": [["1.png", "1.jpg"], ["1.jpg"], ["1.jpg"]],
};
for (const [name, [paths, ids, shown]] of Object.entries(MATCHES)) {
  test(`an image is shown only for its own case: ${name}`, () => {
    const cases = ids.map((id) => ({ id, images: [id] }));
    const find = page.imageFinder(
      page.withImages(
        [],
        paths.map((path) => ({ path })),
      ),
      cases,
    );
    assert.deepEqual(
      cases.map((row) => find(row)[0]?.path),
      shown,
    );
  });
}
