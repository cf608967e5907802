// The file of "Save workspace".
import assert from "node:assert/strict";
import { createDecipheriv, pbkdf2Sync } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertScores, expected, image } from "../cli/run.fixtures.mjs";
import { fixture } from "../support/index.mjs";
import {
  add,
  cells,
  exported,
  fixtureFile,
  give,
  imagesIn,
  opened,
  page,
  runModel,
  savedFile,
  settled,
} from "./workspace.mjs";

const MARK = { case: "case-02.png", class: "covid", model: "three", finding: "image_poor", note: "Rotated." };
const PASSPHRASE = "synthetic pass phrase é";
const kept = (name) => ({ [name]: readFileSync(fixture("saved", "workspace-v1", name)) });
globalThis.ImageData ??= class {};

/** Weeks of work: a run, an answer, settings, a statement and a mark. The kept files were saved from this. */
async function worked(t) {
  const workspace = await opened(t, {
    ...fixtureFile("three.onnx"),
    ...fixtureFile("truth.csv"),
    ...imagesIn("scans"),
  });
  workspace.run.changeOutput({ classes: ["a", "b", "c"] });
  await runModel(workspace);
  workspace.answer(workspace.failures.value, "a");
  workspace.changeProtocol(({ statistics, report }) => {
    Object.assign(statistics, { prevalence: 0.05, resamples: 50 });
    report.blinding = "Synthetic readers saw no output.";
  });
  workspace.change("the mark", { marks: new Map([[JSON.stringify([MARK.case, MARK.class]), MARK]]) });
  return settled(workspace);
}

async function assertWhole(workspace) {
  assert.deepEqual(await cells(workspace), expected.by_argmax);
  assertScores(await workspace.run.finishedRun.value.predictions.text(), ["a", "b", "c"], expected.three);
  const { statistics, report } = workspace.evaluation.value.protocol;
  assert.deepEqual([statistics.prevalence, report.blinding], [0.05, "Synthetic readers saw no output."]);
  const { marks, chosenRecipe, settings } = workspace.work.value;
  assert.deepEqual([[...marks.values()], chosenRecipe, settings[0].answer.label], [[MARK], "imagenet", "a"]);
  assert.deepEqual([workspace.problems.value, workspace.unsaved.value.size], [[], 0]);
}

async function unlock(workspace, passphrase) {
  const asked = workspace.locked.value;
  asked.answer(passphrase);
  await page.until(() => workspace.locked.value !== asked);
}

test("a saved workspace gives the same bytes, without its images and model", async (t) => {
  const first = await worked(t);
  const file = await savedFile(first);
  const { content, notice } = JSON.parse(await file["workspace.json"].text());
  assert.match(notice, /patient data/);
  const unpacked = gunzipSync(Buffer.from(content, "base64"));
  assert.ok(unpacked.includes(fixtureFile("truth.csv")["truth.csv"]));
  for (const left of [image(0), fixtureFile("three.onnx")["three.onnx"]])
    assert.ok(!unpacked.includes(left.subarray(100, 200)));

  const second = await opened(t, file);
  await assertWhole(second);
  const third = await opened(t, await savedFile(second));
  for (const form of ["json", "results_csv", "report_markdown"]) {
    for (const later of [second, third]) assert.equal(await exported(later, form), await exported(first, form));
  }
});

test("images join it again only if they are the same, and need no second run", async (t) => {
  const first = await worked(t);
  const workspace = await opened(t, {
    ...(await savedFile(first)),
    ...imagesIn("scans"),
    "scans/case-01.png": image(5),
  });
  assert.equal(await exported(workspace, "json"), await exported(first, "json"));
  const [stranger, own] = workspace.work.value.images;
  await assert.rejects(workspace.run.picture(stranger, 64), /case-01\.png .*not the image of the saved workspace/);
  assert.ok((await workspace.run.picture(own, 64)).width > 0);
  await runModel(await add(workspace, fixtureFile("three.onnx")), null);
  assert.match(workspace.run.runNote.value.text, new RegExp(`^Resumed: ${expected.ids.length - 1} `));
});

test("a join through DICOM headers holds without the images", async (t) => {
  const tables = {
    "truth.csv": "sop_uid,label\n2.25.3.1,1\n2.25.5.1,0\n",
    "scores.csv": "id,score\nIM1,0.9\nIM003,0.2\n",
  };
  const first = await opened(t, { ...tables, ...fixtureFile("dicom/IM1"), ...fixtureFile("dicom/IM003") });
  assert.deepEqual(await cells(first), { tp: 1, fp: 0, tn: 1, fn: 0 });
  assert.equal(await exported(await opened(t, await savedFile(first)), "json"), await exported(first, "json"));
});

test("with a passphrase it is what the format says, as OpenSSL reads it", async (t) => {
  const workspace = await worked(t);
  const plain = JSON.parse(await (await workspace.saveWorkspace()).text());
  workspace.passphrase.value = PASSPHRASE.normalize("NFD");
  const { encryption, content } = JSON.parse(await (await workspace.saveWorkspace()).text());
  assert.ok(encryption.iterations >= 600_000);
  const key = pbkdf2Sync(PASSPHRASE, Buffer.from(encryption.salt, "base64"), encryption.iterations, 32, "sha256");
  const sealed = Buffer.from(content, "base64");
  const cipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, 12)).setAuthTag(sealed.subarray(-16));
  assert.equal(
    Buffer.concat([cipher.update(sealed.subarray(12, -16)), cipher.final()]).toString("base64"),
    plain.content,
  );
});

test("the kept files of version 1 open whole", async (t) => {
  await assertWhole(await opened(t, kept("plain.json")));
  const workspace = await opened(t);
  const adding = give(workspace, kept("encrypted.json"));
  await page.until(() => workspace.locked.value);
  await unlock(workspace, "another");
  assert.deepEqual([workspace.locked.value.wasWrong, workspace.hasFiles.value], [true, false]);
  await unlock(workspace, PASSPHRASE);
  await adding;
  await assertWhole(workspace);
  assert.equal(workspace.passphrase.value, PASSPHRASE);
});

test("a bad workspace is named and changes nothing, and a good one can be undone", async (t) => {
  const workspace = await opened(t, { "truth.csv": "id,label\na,1\nb,0\n", "scores.csv": "id,score\na,0.9\nb,0.2\n" });
  const [before, text] = [await exported(workspace), String(kept("plain.json")["plain.json"])];
  for (const [bad, message] of [
    [text.slice(0, -500), /^bad\.json is not valid JSON/],
    [text.replace('"version": 1', '"version": 2'), /^bad\.json was saved by a newer version/],
    [`${text.slice(0, -300)}AAAA${text.slice(-296)}`, /^bad\.json is damaged/],
    [text.replace('"encryption": null', '"encryption": {"iterations": 1e12}'), /^bad\.json is damaged/],
  ]) {
    assert.match((await add(workspace, { "bad.json": bad })).problems.value.join(), message);
    assert.equal(await exported(workspace), before);
  }
  assert.notEqual(await exported(await add(workspace, kept("plain.json"))), before);
  await workspace.undo();
  assert.equal(await exported(workspace), before);
});

test("a refused file is named once, whichever part of the page refuses it", async (t) => {
  const saved = (format) => JSON.stringify({ format: `cxr-eval-${format}`, version: 999 });
  const formats = ["protocol", "evaluation", "marks", "workspace", "recipe", "worklist"];
  const files = [
    ...formats.map((format) => ["refused.json", saved(format)]),
    ["refused.csv", 'id,score\n"a,1\n'],
    ["refused.onnx", "no model"],
    ["refused.zip", "PK\x03\x04 cut short"],
  ];
  for (const [name, content] of files) {
    const { problems } = await opened(t, { [name]: content });
    assert.deepEqual(
      problems.value.map((text) => text.split(name).length - 1),
      [1],
      `${content}: ${problems.value}`,
    );
  }
});
