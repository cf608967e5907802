import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, scratch, tryCli } from "../support/index.mjs";
import { image, runs } from "./run.fixtures.mjs";

const PNG = runs("images", "case-01.png");

function tensor(t, ...flags) {
  const out = join(scratch(t), "out.npy");
  cli(["tensor", ...flags, "--out", out]);
  return readFileSync(out);
}

function readFloats(npy) {
  const start = 10 + npy.readUInt16LE(8);
  return {
    header: npy.toString("latin1", 0, start),
    values: new Float32Array(new Uint8Array(npy.subarray(start)).buffer),
  };
}

test("--stored writes the bytes that pydicom and NumPy write", (t) => {
  assert.deepEqual(tensor(t, runs("dicom", "IM1"), "--stored"), readFileSync(runs("IM1.npy")));
});

test("a recipe file gives Pillow's tensor", (t) => {
  const standardise = { kind: "mean_sd", mean: [0.485, 0.456, 0.406], sd: [0.229, 0.224, 0.225] };
  const folder = scratch(t, {
    "r.json": JSON.stringify({ format: "cxr-eval-recipe", version: 1, width: 16, height: 16, standardise }),
  });
  const [ours, pillow] = [tensor(t, PNG, "--recipe", join(folder, "r.json")), readFileSync(runs("case-01.npy"))].map(
    readFloats,
  );
  assert.equal(ours.header, pillow.header);
  pillow.values.forEach((value, at) => assertClose(ours.values[at], value, 1e-6));
});

for (const [flags, shape] of [
  [
    ["--recipe", "covid-xray-pilot"],
    [1, 3, 128, 128],
  ],
  [
    ["--recipe", "covid-xray-pilot", "--channels", 1],
    [1, 1, 128, 128],
  ],
  [
    ["--recipe", "covid-net-cxr-2"],
    [1, 480, 480, 3],
  ],
]) {
  test(`${flags.join(" ")} has the shape ${shape}`, (t) => {
    const { header, values } = readFloats(tensor(t, PNG, ...flags));
    assert.ok(header.includes(`'shape': (${shape.join(", ")})`), header);
    assert.equal(
      values.length,
      shape.reduce((product, size) => product * size),
    );
  });
}

test("wrong usage, a file that is no image, and an input as output are refused", (t) => {
  const cwd = scratch(t, { "a.png": image(0), "b.png": "words" });
  for (const [flags, wanted, said] of [
    [["a.png", "--out", "o.npy"], 2, /--recipe/],
    [["a.png", "--stored", "--recipe", "imagenet", "--out", "o.npy"], 2, /cannot be used with/],
    [["a.png", "--recipe", "imagenet", "--channels", 2, "--out", "o.npy"], 2, /possible values: 1, 3/],
    [["b.png", "--stored", "--out", "o.npy"], 1, /b\.png: This is not a DICOM, PNG/],
    [["a.png", "--stored", "--out", "a.png"], 1, /would overwrite the input/],
  ]) {
    const { status, stderr } = tryCli(["tensor", ...flags], { cwd });
    assert.match(stderr, said);
    assert.equal(status, wanted);
  }
});
