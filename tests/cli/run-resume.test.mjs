import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, cli, fixture, parseCsv, scratch, tryCli } from "../support/index.mjs";
import { assertScores, expected, image, manyImages, runs } from "./run.fixtures.mjs";

const text = (path) => readFileSync(path, "utf8");

function command(folder, { model = "three", images = runs("images"), recipe = "imagenet" } = {}) {
  const [out, index] = [join(folder, "out.csv"), join(folder, "index.csv")];
  return [
    "run",
    "--model",
    runs(`${model}.onnx`),
    "--images",
    images,
    "--recipe",
    recipe,
    "--out",
    out,
    "--index",
    index,
  ];
}

/** A folder whose `out.csv.partial` holds the first five images of the fixture, as release 0.1 saved them. */
function interrupted(t) {
  const folder = scratch(t);
  const partial = join(folder, "out.csv.partial");
  copyFileSync(fixture("saved", "v1", "partial-run.jsonl"), partial);
  return { folder, partial };
}

test("a killed and resumed run equals an unbroken one", async (t) => {
  const [whole, broken] = [scratch(t), scratch(t)];
  const options = { model: "slow", images: manyImages(t, 100) };
  cli(command(whole, options));

  const partial = join(broken, "out.csv.partial");
  const child = spawn(binary, [...command(broken, options), "--workers", "1"], { stdio: "ignore" });
  const ended = once(child, "exit");
  while (child.exitCode === null && !(existsSync(partial) && text(partial).split("\n").length > 5)) await sleep(5);
  child.kill("SIGKILL");
  assert.deepEqual(await ended, [null, "SIGKILL"]);
  assert.equal(existsSync(join(broken, "out.csv")), false);
  writeFileSync(partial, text(partial).slice(0, -20));

  assert.match(cli(command(broken, options)).stderr, /resuming: .* already holds \d+ of 100/);
  for (const name of ["out.csv", "index.csv"]) assert.equal(text(join(broken, name)), text(join(whole, name)));
  assert.equal(existsSync(partial), false);
});

test("a partial run of version 2 resumes", (t) => {
  const [folder, whole] = [scratch(t), scratch(t)];
  copyFileSync(fixture("saved", "partial-run-v2", "run.jsonl"), join(folder, "out.csv.partial"));
  assert.match(cli(command(folder)).stderr, /already holds 5 of 24/);
  cli(command(whole));
  assert.equal(text(join(folder, "index.csv")), text(join(whole, "index.csv")));
});

test("a partial run of version 1 resumes, also under new class names", (t) => {
  const { folder } = interrupted(t);
  assert.match(
    cli([...command(folder), "--classes", "a,b,c"]).stderr,
    /already holds 5 of 24.*warning: 5 .*cannot be checked/s,
  );
  assertScores(text(join(folder, "out.csv")), ["a", "b", "c"], expected.three);
});

for (const [name, options, edit, said] of [
  ["another model", { model: "ends-in-softmax" }, (saved) => saved, /made with another model/],
  ["another recipe", { recipe: "covid-xray-pilot" }, (saved) => saved, /another recipe \(it differs in standardise\)/],
  ["a newer version", {}, (saved) => saved.replace('"version":1', '"version":3'), /saved by a newer cxr-eval/],
  [
    "an unknown field",
    {},
    (saved) => saved.replace('"sha256"', '"extra":1,"sha256"'),
    /line 1 .*unknown field `extra`/,
  ],
  [
    "a changed score",
    {},
    (saved) => saved.replace(/("outputs":\[-?)\d/, "$19"),
    /line 2 of this partial run is damaged/,
  ],
]) {
  test(`a partial run is refused, and left alone, with ${name}`, (t) => {
    const { folder, partial } = interrupted(t);
    const saved = edit(text(partial));
    writeFileSync(partial, saved);
    const { status, stderr } = tryCli(command(folder, options));
    assert.match(stderr, said);
    assert.deepEqual([status, text(partial)], [1, saved]);
    assert.doesNotMatch(cli([...command(folder, options), "--restart"]).stderr, /resuming/);
  });
}

test("a named partial run is kept, and files that were replaced, added or removed are noticed", (t) => {
  const [folder, images] = [scratch(t), manyImages(t, 4)];
  const again = [...command(folder, { images }), "--raw", "--partial", join(folder, "kept.jsonl")];
  cli(again);
  const before = parseCsv(text(join(folder, "out.csv")));
  assert.notEqual(image(0).length, image(1).length);
  writeFileSync(join(images, "0000.png"), image(1));
  writeFileSync(join(images, "new.png"), image(3));
  rmSync(join(images, "0003.png"));
  assert.match(cli(again).stderr, /already holds 2 of 4/);
  assert.deepEqual(parseCsv(text(join(folder, "out.csv"))), [
    { ...before[1], id: "0000.png" },
    before[1],
    before[2],
    { ...before[3], id: "new.png" },
  ]);
});

for (const version of [1, 2]) {
  test(`another patient's file of the same name and size is run again, under version ${version}`, (t) => {
    const exported = (name) => readFileSync(fixture("faults", "resume-same-size", name, "IM0001"));
    const [cwd, images] = [scratch(t), scratch(t, { IM0001: exported("first"), same: exported("first") })];
    const again = (...flags) => cli([...command(cwd, { images }), ...flags], { cwd }).stderr;
    const outputs = () => ["out.csv", "index.csv"].map((name) => text(join(cwd, name)));
    again("--partial", "kept");
    if (version === 1) writeFileSync(join(cwd, "kept"), asVersion1(text(join(cwd, "kept"))));
    assert.equal(exported("first").length, exported("second").length);
    writeFileSync(join(images, "IM0001"), exported("second"));

    const said = again("--partial", "kept");
    assert.match(said, /already holds 1 of 2/);
    assert.equal(/cannot be checked/.test(said), version === 1);
    const resumed = outputs();
    assert.match(resumed[1], /IM0001,.*B0002/);
    again();
    assert.deepEqual(resumed, outputs());
  });
}

/** Version 1 is version 2 without the hash of each file. */
function asVersion1(saved) {
  const downgrade = (_, record) => {
    const image = record.replace(/"file_hash":"\w+",/, "");
    return `{"check":"${createHash("sha256").update(image).digest("hex").slice(0, 8)}","image":${image}}`;
  };
  return saved.replace('"version":2', '"version":1').replace(/^\{"check":"\w+","image":(.*)\}$/gm, downgrade);
}
