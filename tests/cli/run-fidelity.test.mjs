/** Models and images that need care to give their own numbers. Each right.csv is onnxruntime's or transformers'. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, fixture, parseCsv, parseCsvRows, scratch, tryCli } from "../support/index.mjs";
import { assertScores, expected, runs } from "./run.fixtures.mjs";

/** Runs in the folder of a fixture, and gives what was said and written. */
function run(t, name, model, images, recipe, ...flags) {
  const [out, cwd] = [join(scratch(t), "out.csv"), fixture("faults", name)];
  const { stderr } = cli(["run", "--model", model, "--images", images, "--recipe", recipe, "--out", out, ...flags], {
    cwd,
  });
  return { stderr, csv: readFileSync(out, "utf8") };
}

const scores = (csv) =>
  parseCsvRows(csv)
    .slice(1)
    .map((row) => row.slice(1));
const right = (name) => scores(readFileSync(fixture("faults", name, "right.csv"), "utf8"));

function assertSame(ours, theirs) {
  assert.deepEqual(
    ours.map((row) => row.length),
    theirs.map((row) => row.length),
  );
  ours.forEach((row, at) => row.forEach((cell, column) => assertClose(cell, Number(theirs[at][column]), 1e-5)));
}

for (const [name, model] of [
  ["masked-remap", "ts.onnx"],
  ["masked-remap", "dynamo.onnx"],
  ["operating-points", "model.onnx"],
]) {
  test(`${name}/${model} gets no second sigmoid`, (t) => {
    const { stderr, csv } = run(t, name, model, "images", "recipe.json");
    assertSame(scores(csv), right(name));
    assert.match(stderr, /warning: .*not probabilities/);
    assert.match(
      run(t, name, model, "images", "recipe.json", "--activation", "sigmoid").stderr,
      /warning: .*applied to them again/,
    );
  });
}

test("a Hugging Face classifier gets the softmax of its pipeline, as a guess, unless it has its own", (t) => {
  const inFolder = (model, images) => run(t, "hugging-face-softmax", model, images, "preprocessor_config.json");
  const { stderr, csv } = inFolder("four.onnx", "a.png");
  assertSame(scores(csv), right("hugging-face-softmax"));
  assert.match(stderr, /guess: .*softmax/);

  const folder = scratch(t, {
    "preprocessor_config.json": readFileSync(runs("hugging-face", "preprocessor_config.json")),
    "config.json": '{"id2label": {"0": "a", "1": "b", "2": "c"}}',
  });
  const own = run(
    t,
    "hugging-face-softmax",
    runs("ends-in-softmax.onnx"),
    runs("images"),
    join(folder, "preprocessor_config.json"),
  );
  assertScores(own.csv, ["a", "b", "c"], expected.three);
});

test("an output without a name is passed over, but still competes under a softmax", (t) => {
  const named = (model, classes) =>
    run(t, "masked-remap", runs(model), runs("images"), "imagenet", "--classes", classes).csv;
  assertScores(
    named("five.onnx", ",b,,d,"),
    ["b", "d"],
    expected.five.map((row) => [row[1], row[3]]),
  );
  assertScores(named("three.onnx", "a,,c"), ["a", "unnamed_2", "c"], expected.three);
});

test("a uint8 model is scored under a recipe in floating point", (t) => {
  assert.match(run(t, "uint8-float-recipe", "uint8.onnx", "a.png", "recipe.json").csv, /^a\.png,/m);
});

test("an unprocessed image is left out with that reason", (t) => {
  const { stderr, csv } = run(t, "dicom-for-processing", "mean.onnx", "images", "imagenet");
  assert.match(stderr, /left out: raw\.dcm: .*FOR PROCESSING/);
  assert.deepEqual(
    parseCsv(csv).map(({ id }) => id),
    ["shown.dcm"],
  );
});

for (const [name, inIndex, inResults] of [
  ["dicom-issuer", /,1 \(.*,2 \(/s, /4 patients/],
  ["dicom-text", /가나병원.*Şişli Örnek/s, /3 cases/],
]) {
  test(`the index of ${name} is read by score`, (t) => {
    const [index, cwd] = [join(scratch(t), "index.csv"), fixture("faults", name)];
    cli(["run", "--images", "images", "--index", index], { cwd });
    assert.match(readFileSync(index, "utf8"), inIndex);
    const score = [
      "score",
      "--truth",
      "truth.csv",
      "--predictions",
      "preds.csv",
      "--image-index",
      index,
      "--resamples",
      0,
    ];
    assert.match(cli(score, { cwd }).stdout, inResults);
  });
}

test("a TIFF that states an endless text is refused in one line", (t) => {
  const tiff = Buffer.from(readFileSync(fixture("imaging", "files", "grey.tif")));
  // The type and count of its first tag, the width.
  tiff.write("0200ffffff7f", tiff.readUInt32LE(4) + 4, "hex");
  const { stderr } = tryCli(["tensor", "a.tif", "--stored", "--out", "a.npy"], { cwd: scratch(t, { "a.tif": tiff }) });
  assert.match(stderr, /^error: a\.tif: This TIFF file is damaged[^\n]*\n$/);
});

test("score states the run that wrote its predictions, and does not take remapped scores for probabilities", (t) => {
  const [out, cwd] = [join(scratch(t), "out.csv"), fixture("faults", "operating-points")];
  const { csv } = run(t, "operating-points", "model.onnx", "images", "recipe.json");
  const name = parseCsv(readFileSync(join(cwd, "truth.csv"), "utf8")).map(Object.keys)[0][1];
  const classes = parseCsvRows(csv)[0]
    .slice(1)
    .map((_, at) => (at === 0 ? name : ""));
  cli(
    [
      "run",
      "--model",
      "model.onnx",
      "--images",
      "images",
      "--recipe",
      "recipe.json",
      "--classes",
      classes.join(),
      "--out",
      out,
    ],
    { cwd },
  );
  const score = (format) =>
    cli(["score", "--truth", "truth.csv", "--predictions", out, "--resamples", 0, "--format", format], { cwd });
  const brier = () => parseCsv(score("csv").stdout).find(({ metric }) => metric === "brier").estimate;

  const stated = JSON.parse(score("json").stdout).run;
  assert.equal(
    stated.model_sha256,
    createHash("sha256")
      .update(readFileSync(join(cwd, "model.onnx")))
      .digest("hex"),
  );
  assert.equal(JSON.parse(stated.recipe).output.activation, "none");
  assert.match(stated.description.join(" "), /optimised/);
  assert.match(stated.warnings.join(" "), /not probabilities/);
  assert.equal(brier(), "");

  appendFileSync(out, "\n");
  const { stdout, stderr } = score("json");
  assert.equal(JSON.parse(stdout).run, null);
  assert.match(stderr, /out\.csv\.run\.json: it is passed over/);
});
