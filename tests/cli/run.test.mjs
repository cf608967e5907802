import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, data, findRow, needsData, parseCsv, scratch, tryCli } from "../support/index.mjs";
import { assertRealLogits, assertScores, counts, expected, image, runs } from "./run.fixtures.mjs";

const NAMES = ["covid", "normal", "pneumonia"];
const NAMED = ["--classes", NAMES.join()];

/** Runs a model of the fixture, whatever the status. `csv` is what was written, if anything. */
function run(t, model, flags = [], { images = runs("images"), recipe = "imagenet" } = {}) {
  const out = join(scratch(t), "out.csv");
  const file = model.endsWith(".onnx") ? model : runs(`${model}.onnx`);
  const result = tryCli(["run", "--model", file, "--images", images, "--recipe", recipe, "--out", out, ...flags]);
  return { ...result, out, csv: existsSync(out) ? readFileSync(out, "utf8") : undefined };
}

function assertRefused({ status, stderr, csv }, pattern, wanted = 1) {
  assert.match(stderr, pattern);
  assert.deepEqual({ status, csv }, { status: wanted, csv: undefined });
}

test("the real model gives the reference logits and the known result", needsData, (t) => {
  const real = (folder, flags) =>
    run(t, data("covid3-cnn", "model.onnx"), [...NAMED, ...flags], {
      images: data(folder, "images"),
      recipe: "covid-xray-pilot",
    });
  assertRealLogits(["cohen", "nih"].flatMap((folder) => parseCsv(real(folder, ["--raw"]).csv)));
  const { out } = real("cohen", []);
  const { stdout } = cli([
    "score",
    "--truth",
    data("cohen", "labels.csv"),
    "--predictions",
    out,
    "--format",
    "csv",
    "--resamples",
    0,
  ]);
  assert.deepEqual(counts(stdout), { tn: 9, fp: 28, fn: 1, tp: 65 });
  assertClose(findRow(parseCsv(stdout), { scope: "class", subgroup: "", metric: "auroc" }).estimate, 0.569615, 1e-6);
});

test("softmax outputs are decided by argmax until a threshold is set", (t) => {
  const score = [
    "score",
    "--truth",
    runs("truth.csv"),
    "--predictions",
    run(t, "three", NAMED).out,
    "--format",
    "csv",
    "--resamples",
    0,
  ];
  assert.deepEqual(counts(cli(score).stdout), expected.by_argmax);
  assert.deepEqual(counts(cli([...score, "--threshold", 0.5]).stdout), expected.by_half);
});

const numbered = (count) => Array.from({ length: count }, (_, at) => `output_${at + 1}`);
const FINDINGS = ["Scoliosis", "Bulla"];

for (const [name, model, flags, classes, scores, said] of [
  ["three outputs get a softmax", "three", NAMED, NAMES, "three", /guess: .*softmax/],
  [
    "two unnamed outputs are negative, positive",
    "two",
    [],
    ["negative", "positive"],
    "two",
    /guess: .*negative, positive/,
  ],
  ["five outputs get a sigmoid", "five", [], numbered(5), "five", /guess: .*sigmoid/],
  ["a graph's own softmax is not repeated", "ends-in-softmax", NAMED, NAMES, "three", /guess: .*none/],
  ["--raw skips the activation", "three", [...NAMED, "--raw"], NAMES, "logits", /24 of 24/],
  ["--activation overrides the guess", "three", [...NAMED, "--activation", "none"], NAMES, "logits", /24 of 24/],
  ["weights come from beside the model", "external", NAMED, NAMES, "three", /24 of 24/],
  ["of several tensors the logits are read", "encoder", NAMED, NAMES, "three", /guess: .*"logits"/],
  [
    "zero-shot with one embedding a class",
    "encoder",
    ["--embeddings", runs("embeddings.csv")],
    FINDINGS,
    "zero_shot",
    /guess: .*0\.07/,
  ],
  [
    "zero-shot with paired prompts",
    "encoder",
    ["--embeddings", runs("paired-embeddings.csv"), "--temperature", 0.5],
    FINDINGS,
    "zero_shot_paired",
    /not calibrated/,
  ],
]) {
  test(name, (t) => {
    const { stdout, stderr, csv } = run(t, model, flags);
    assert.match(stderr, said);
    assert.equal(stdout, "");
    assertScores(csv, classes, expected[scores]);
  });
}

for (const [name, model, flags, said] of [
  ["near-constant outputs", "deaf", [], /warning: .*nearly the same scores to all 24/],
  ["a second activation", "ends-in-softmax", ["--activation", "sigmoid"], /warning: .*already gives probabilities/],
  ["probabilities that tie at 1", "loud", [], /warning: .*exactly 1.*--raw/],
]) {
  test(`a warning of ${name}`, (t) => {
    assert.match(run(t, model, flags).stderr, said);
    assert.doesNotMatch(run(t, "three").stderr, /warning/);
  });
}

for (const [name, model, flags, said, status] of [
  ["too few names", "three", ["--classes", "a,b"], /three\.onnx: it gives 3 scores, but 2 classes/],
  ["a repeated name", "two", ["--classes", "a,a"], /neither blank nor repeated/, 2],
  ["the softmax of one output", "loud", ["--activation", "softmax"], /loud\.onnx: .*Choose sigmoid/],
  [
    "an unknown output tensor",
    "encoder",
    ["--output-tensor", "x"],
    /no output tensor "x".*"image_embeds" \(6 values\)/,
  ],
  [
    "embeddings of another length",
    "three",
    ["--embeddings", runs("embeddings.csv")],
    /have 6 values each.*\(3 values\)/,
  ],
  [
    "names out of the table's order",
    "encoder",
    ["--embeddings", runs("embeddings.csv"), "--classes", "Bulla,Scoliosis"],
    /another place/,
  ],
  ["a model that is not there", "absent", [], /absent\.onnx: cannot be read/],
]) {
  test(`refuses ${name}`, (t) => assertRefused(run(t, model, flags), said, status));
}

for (const [name, table, said] of [
  [
    "a lone negative prompt",
    "class,prompt,a,b\nx,positive,1,2\nx,negative,2,1\ny,negative,1,1\n",
    /"y" has only one prompt/,
  ],
  ["a repeated class", "class,a,b\nx,1,2\nx,2,1\n", /line 3: "x" already has/],
  ["an embedding of zeros", "class,a,b\nx,0,0\ny,1,2\n", /line 2: .*all zeros/],
  ["an unknown kind of prompt", "class,prompt,a,b\nx,maybe,1,2\n", /line 2: "maybe" is not a kind of prompt/],
]) {
  test(`refuses embeddings with ${name}`, (t) => {
    assertRefused(run(t, "encoder", ["--embeddings", join(scratch(t, { "e.csv": table }), "e.csv")]), said);
  });
}

test("a model that cannot load is named, with the cause", (t) => {
  const folder = scratch(t, { "cut.onnx": readFileSync(runs("three.onnx")).subarray(0, 4000) });
  assertRefused(run(t, join(folder, "cut.onnx")), /cut\.onnx: this is not a readable ONNX model/);
  assertRefused(run(t, "three", [], { recipe: "imagnet" }), /imagnet: .*built-in recipes are .*imagenet/);
});

test("weights are asked for by name, and read only within the model's folder", (t) => {
  const folder = scratch(t);
  copyFileSync(runs("external.onnx"), join(folder, "m.onnx"));
  assertRefused(run(t, join(folder, "m.onnx")), /m\.onnx: .*external\.onnx\.data/);
  symlinkSync(runs("external.onnx.data"), join(folder, "external.onnx.data"));
  assertRefused(run(t, join(folder, "m.onnx")), /not a file within the model's folder/);
});

test("Hugging Face's configuration gives the recipe and the names", (t) => {
  assertScores(
    run(t, "three", [], { recipe: runs("hugging-face", "preprocessor_config.json") }).csv,
    NAMES,
    expected.three,
  );
});

test("the parity check passes the author's recipe and stops another", (t) => {
  const parity = ["--parity", runs("reference.csv")];
  assert.match(
    run(t, "three", [...NAMED, ...parity]).stderr,
    /parity: On 4 images, the raw outputs .* as it does for its author/,
  );
  assert.match(run(t, "three", parity).stderr, /parity: .*columns taken in order/);
  assertRefused(
    run(t, "three", [...NAMED, ...parity], { recipe: "covid-xray-pilot" }),
    /reference\.csv: .*not the author's.*case-0\d\.png/,
  );
  assertRefused(run(t, "three", ["--classes", "normal,covid,pneumonia", ...parity]), /not the author's/);
  assertRefused(run(t, "three", parity, { images: runs("dicom") }), /none of its images, such as "case-01\.png"/);
  const probabilities = join(
    scratch(t, { "p.csv": `file,covid\nthere/case-01.png,${expected.three[0][0] + 0.01}\n` }),
    "p.csv",
  );
  assert.match(
    run(t, "three", [...NAMED, "--parity", probabilities]).stderr,
    /warning: On 1 image, the probabilities .*close/,
  );
});

test("a bad file is listed and the rest go on", (t) => {
  const images = scratch(t, {
    "a/deep/no-extension": image(0),
    "=b.png": image(1),
    "cut.png": image(2).subarray(0, 100),
    "empty.png": "",
    "notes.txt": "words",
    ".DS_Store": "x",
  });
  symlinkSync(images, join(images, "loop"));
  symlinkSync("nowhere", join(images, "dangling.png"));
  const index = join(scratch(t), "index.csv");
  const { status, stderr, csv } = run(t, "three", ["--index", index], { images });
  assert.equal(status, 0);
  assert.match(stderr, /left out: cut\.png: This PNG file is damaged/);
  assert.deepEqual(
    parseCsv(csv).map(({ id }) => id),
    ["'=b.png", "a/deep/no-extension"],
  );
  const listed = parseCsv(readFileSync(index))
    .filter(({ problem }) => problem)
    .map(({ id }) => id);
  assert.deepEqual(listed, ["cut.png", "dangling.png", "empty.png", "loop", "notes.txt"]);
});

test("a folder with nothing to score is refused", (t) => {
  assertRefused(run(t, "three", [], { images: scratch(t) }), /holds no files/);
  assertRefused(
    run(t, "three", [], { images: scratch(t, { "a.txt": "words" }) }),
    /a\.txt: This is not.*none of its files/s,
  );
});

test("the image index holds DICOM keys but no name or birth date, with or without a model", (t) => {
  const [bare, index] = ["bare.csv", "index.csv"].map((name) => join(scratch(t), name));
  cli(["run", "--images", runs("dicom"), "--index", bare]);
  const { pixel_hash, ...keys } = findRow(parseCsv(readFileSync(bare)), { id: "IM1" });
  assert.match(pixel_hash, /^[0-9a-f]{32}$/);
  assert.deepEqual(keys, {
    id: "IM1",
    problem: "",
    sop_uid: "2.25.3.1",
    series_uid: "2.25.3.2",
    study_uid: "2.25.3.3",
    accession: "A12",
    patient: "P7",
    view: "PA",
    sex: "F",
    age: "67",
    manufacturer: "Maker, Inc.",
    institution: "'=Site",
    month: "2024-03",
  });
  assert.doesNotMatch(readFileSync(bare, "utf8"), /SYNTHETIC|1957/);

  const recipe = join(
    scratch(t, { "r.json": '{"format": "cxr-eval-recipe", "version": 1, "laterals": "leave_out"}' }),
    "r.json",
  );
  assert.deepEqual(
    parseCsv(run(t, "three", ["--index", index], { images: runs("dicom"), recipe }).csv).map(({ id }) => id),
    ["IM1"],
  );
  assert.match(findRow(parseCsv(readFileSync(index)), { id: "IM02" }).problem, /modality is CT/);
  assert.match(findRow(parseCsv(readFileSync(index)), { id: "IM003" }).problem, /lateral/);
});

test("a zip is read like a folder, also inside one", (t) => {
  assertScores(run(t, "three", NAMED, { images: runs("images.zip") }).csv, NAMES, expected.three, "scans/");
  const images = scratch(t, {
    "all.zip": readFileSync(runs("images.zip")),
    "cut.zip": readFileSync(runs("images.zip")).subarray(0, 900),
  });
  const { csv, stderr } = run(t, "three", NAMED, { images });
  assertScores(csv, NAMES, expected.three, "all.zip/scans/");
  assert.match(stderr, /left out: cut\.zip: .*damaged or incomplete/);
});

test("no input is overwritten, and outputs in the folder are not taken for images", (t) => {
  const folder = scratch(t, { "a.png": image(0), "m.onnx": readFileSync(runs("three.onnx")) });
  const into = (name, ...flags) =>
    tryCli([
      "run",
      "--model",
      join(folder, "m.onnx"),
      "--images",
      folder,
      "--recipe",
      "imagenet",
      "--out",
      join(folder, name),
      ...flags,
    ]);
  assert.match(into("a.png").stderr, /would overwrite an image/);
  assert.match(into("m.onnx").stderr, /would overwrite the input/);
  assert.match(into("absent/out.csv").stderr, /folder does not exist/);
  assert.equal(into("out.csv", "--index", join(folder, "out.csv")).status, 2);
  assert.deepEqual(readFileSync(join(folder, "a.png")), image(0));
  writeFileSync(join(folder, "out.csv"), "earlier predictions");
  assert.match(into("out.csv").stderr, /1 of 1 files scored/);
  assert.deepEqual(readdirSync(folder), ["a.png", "m.onnx", "out.csv"]);
});
