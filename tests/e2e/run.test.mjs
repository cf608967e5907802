import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertRealLogits, assertScores, counts, expected, image, runs } from "../cli/run.fixtures.mjs";
import { pageTest } from "../support/browser.mjs";
import { assertClose, cli, data, findRow, needsData, parseCsv, scratch } from "../support/index.mjs";
import { predictions, prepare, run, unfold } from "./run-steps.mjs";
import { press, restart } from "./steps.mjs";

const NAMES = ["covid", "normal", "pneumonia"];
const CHROMIUM = { browsers: ["chromium"] };

let firstLogits;

pageTest(
  "the real model gives the reference logits and the known result, the same in every browser",
  needsData,
  async (app) => {
    const files = [
      data("cohen", "labels.csv"),
      data("cohen", "images"),
      data("nih", "images"),
      data("covid3-cnn", "model.onnx"),
    ];
    await prepare(app, files, "covid-xray-pilot");
    await app.fill("Output names", NAMES.join(", "));
    await app.click("Run model");
    const { text: logits } = await app.download("Logits (CSV)");
    assertRealLogits(parseCsv(logits));
    assert.equal(logits, (firstLogits ??= logits));
    const { text: results } = await app.download("Results (CSV)");
    assert.deepEqual(counts(results), { tn: 9, fp: 28, fn: 1, tp: 65 });
    assertClose(findRow(parseCsv(results), { scope: "class", subgroup: "", metric: "auroc" }).estimate, 0.569615, 1e-6);
  },
);

pageTest("predictions need no truth, names need no new run, and argmax decides", CHROMIUM, async (app) => {
  await app.addFiles([runs("images")]);
  await app.waitForText(/an ONNX model/);
  assert.equal(await app.isEnabled("Run model"), false);
  await prepare(app, [runs("three.onnx")]);
  await app.waitForText("1 × 3 × 16 × 16");
  await app.waitForText(expected.three[0][0].toFixed(3));
  assert.equal(await app.isEnabled("Predictions (CSV)"), false);
  await app.assertAccessible();
  assertScores(await run(app), ["output_1", "output_2", "output_3"], expected.three);

  await app.fill("Output names", "covid, normal");
  await app.waitForText("The model has 3 outputs, and this is 2 names.");
  await app.fill("Output names", NAMES.join(", "));
  assertScores(await predictions(app), NAMES, expected.three);
  await app.addFiles([runs("truth.csv")]);
  assert.deepEqual(counts((await app.download("Results (CSV)")).text), expected.by_argmax);
  await app.assertAccessible();

  await app.select("Preprocessing", "covid-xray-pilot");
  await app.waitForText("has changed since the run");
  assert.equal(await app.isEnabled("Predictions (CSV)"), false);
  await app.select("Preprocessing", "imagenet");
  assertScores(await predictions(app), NAMES, expected.three);
});

pageTest("a zip is read as needed, and weights are asked for by name", async (app) => {
  await prepare(app, [runs("images.zip"), runs("external.onnx")]);
  await app.waitForText("weight file external.onnx.data");
  await app.addFiles([runs("external.onnx.data")]);
  await app.fill("Output names", NAMES.join());
  assertScores(await run(app), NAMES, expected.three, "scans/");
});

pageTest("bad files are named, and the rest go on", CHROMIUM, async (app, t) => {
  const folder = scratch(t, {
    "cut.png": image(0).subarray(0, 100),
    "no-extension": image(1),
    "cut.onnx": readFileSync(runs("three.onnx")).subarray(0, 4000),
    "cut.zip": readFileSync(runs("images.zip")).subarray(0, 900),
    "recipe.json": '{"format": "cxr-eval-recipe", "version": 1, "widht": 3}',
  });
  await app.addFiles([folder, runs("dicom")]);
  for (const said of [/cut\.onnx: this is not a readable ONNX model/, /cut\.zip: .*damaged/, /recipe\.json: .*widht/])
    await app.waitForText(said);
  await prepare(app, [runs("deaf.onnx"), runs("images")]);
  assert.equal(parseCsv(await run(app)).length, 27);
  await app.waitForText("nearly the same scores");
  await press(app, /2 files not scored/);
  await app.waitForText(/IM02\s+The modality is CT.*cut\.png\s+This PNG file is damaged/s);
  const index = parseCsv((await app.download("Image index (CSV)")).text);
  assert.deepEqual([index.length, findRow(index, { id: "IM1" }).patient], [29, "P7"]);
  await app.assertAccessible();
});

pageTest("a nested folder sorts itself out", CHROMIUM, async (app, t) => {
  const folder = scratch(t, {
    "model.onnx": readFileSync(runs("three.onnx")),
    "a/deep/1.png": image(0),
    "b/1.png": image(1),
    "b/viewer.exe": "MZ",
    "b/._1.png": "fork",
  });
  await app.addFolder(folder, "Add a folder");
  await app.select("Preprocessing", "imagenet");
  assert.deepEqual(
    parseCsv(await run(app)).map(({ id }) => id),
    ["a/deep/1.png", "b/1.png"],
  );
  await app.waitForText("2 of 3 files scored");
});

pageTest("an edited recipe passes the parity check, and is saved for the command line", CHROMIUM, async (app, t) => {
  await prepare(app, undefined, "covid-xray-pilot");
  await app.fill("Output names", NAMES.join());
  await unfold(app, /author's scores/);
  await app.addFiles([runs("reference.csv")], "Choose the author's scores");
  await app.waitForText("The outputs differ from the author's");

  await app.click("Edit steps");
  await app.select("Standardise", "mean_sd");
  await app.fill("Mean", "0.485, 0.456, 0.406");
  await app.fill("SD", "[0.229, 0.224, 0.225]");
  await app.assertAccessible();
  const folder = scratch(t, { "recipe.json": (await app.download("Recipe (JSON)")).text });
  await app.click("Done");
  await app.waitForText("The outputs match the author's");

  const [recipe, out] = [join(folder, "recipe.json"), join(folder, "out.csv")];
  cli(["run", "--model", runs("three.onnx"), "--images", runs("images"), "--recipe", recipe, "--out", out]);
  assertScores(readFileSync(out, "utf8"), NAMES, expected.three);
  await restart(app);
  await app.addFiles([runs("images"), runs("three.onnx"), recipe]);
  assertScores(await run(app), NAMES, expected.three);
});

pageTest("Hugging Face's configuration gives the recipe and the names", CHROMIUM, async (app) => {
  await app.addFiles([runs("images"), runs("three.onnx"), runs("hugging-face")]);
  assertScores(await run(app), NAMES, expected.three);
});

pageTest("an encoder and class embeddings score zero-shot", CHROMIUM, async (app) => {
  await prepare(app, [runs("images"), runs("encoder.onnx"), runs("paired-embeddings.csv")]);
  await unfold(app, /Zero-shot/);
  await app.fill("Temperature", 0.5);
  assertScores(await run(app), ["Scoliosis", "Bulla"], expected.zero_shot_paired);
});

pageTest("images beside a prediction file join by their DICOM headers", CHROMIUM, async (app, t) => {
  const folder = scratch(t, {
    "truth.csv": "sop_uid,label\n2.25.3.1,1\n2.25.5.1,0\n",
    "scores.csv": "id,score\nIM1,0.9\nIM003,0.2\n",
  });
  await app.addFiles([folder, runs("dicom")]);
  assert.deepEqual(counts((await app.download("Results (CSV)")).text), { tn: 1, fp: 0, fn: 0, tp: 1 });
});
