/** A command writes all of its files or none, and loses neither an input nor an earlier result. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  linkSync,
  openSync,
  readFileSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, cli, fixture, parseCsv, scratch, tryCli, tryProgram } from "../support/index.mjs";
import { expected, image, manyImages, runs } from "./run.fixtures.mjs";

const ZIP = readFileSync(runs("images.zip"));
const RUN = ["run", "--model", runs("three.onnx"), "--recipe", "imagenet", "--images"];
const HUGGING_FACE = ["--recipe", "preprocessor_config.json"];
const SCORE = ["score", "--truth", "truth.csv", "--predictions", "p.csv", "--resamples", 0];
const unix = { skip: !existsSync("/dev/full") && "no /dev/full here" };

function study(t) {
  const cwd = scratch(t, {
    "classes/sick/a.png": image(0),
    "classes/well/b.png": image(1),
    "classes/well/cut.png": "",
    "z/a.zip": ZIP,
    "junk/notes.txt": "words",
    "truth.csv": "id,label\na.png,1\nb.png,0\n",
    "p.csv": "id,score\na.png,0.9\nb.png,0.2\n",
    "good.csv": "an earlier result",
    ...Object.fromEntries(
      readdirSync(runs("hugging-face")).map((name) => [name, readFileSync(runs("hugging-face", name))]),
    ),
  });
  linkSync(join(cwd, "good.csv"), join(cwd, "hard.csv"));
  symlinkSync("new.csv", join(cwd, "soft.csv"));
  return cwd;
}

function contents(folder) {
  const names = readdirSync(folder, { recursive: true }).sort();
  return names.map((name) => [
    name,
    statSync(join(folder, name), { throwIfNoEntry: false })?.isFile() && readFileSync(join(folder, name)),
  ]);
}

for (const [name, args, said, options = {}] of [
  ["a zip of the folder", [...RUN, "z", "--out", "z/a.zip"], /would overwrite an image or an archive/],
  [
    "an image of a class folder",
    ["split", "--truth", "classes", "--out", "classes/sick/a.png"],
    /would overwrite an image/,
  ],
  [
    "an empty image of a class folder",
    ["score", "--truth", "classes", "--predictions", "p.csv", "--out", "classes/well/cut.png"],
    /would overwrite an image/,
  ],
  [
    "the config.json of a run",
    [...RUN.slice(0, 3), ...HUGGING_FACE, "--images", "z", "--out", "./config.json"],
    /would overwrite the input/,
  ],
  [
    "the config.json of a tensor",
    ["tensor", "classes/sick/a.png", ...HUGGING_FACE, "--out", "config.json"],
    /would overwrite the input/,
  ],
  ["two spellings of one output", [...SCORE, "--out", "r.csv", "--comparisons", "z/../r.csv"], /two outputs/],
  ["two links to one output", [...SCORE, "--out", "good.csv", "--left-out", "hard.csv"], /two outputs/],
  ["a link to an output yet to come", [...SCORE, "--out", "new.csv", "--left-out", "soft.csv"], /two outputs/],
  [
    "a last output with no folder",
    [...SCORE, "--comparisons", "good.csv", "--out", "absent/r.csv"],
    /folder does not exist/,
  ],
  ["a last output on a full disk", [...SCORE, "--comparisons", "good.csv", "--out", "/dev/full"], /disk is full/, unix],
  ["a run that scores nothing", [...RUN, "junk", "--out", "o.csv", "--index", "good.csv"], /none of its files/],
  [
    "an unrelated file as partial run",
    [...RUN, "z", "--out", "o.csv", "--partial", "good.csv"],
    /not a partial run(?!.*--restart)/,
  ],
  [
    "the same with --restart",
    [...RUN, "z", "--out", "o.csv", "--partial", "good.csv", "--restart"],
    /not a partial run/,
  ],
]) {
  test(`no file changes with ${name}`, options, (t) => {
    const cwd = study(t);
    const before = contents(cwd);
    const { status, stderr } = tryCli(args, { cwd });
    assert.match(stderr, said);
    assert.notEqual(status, 0);
    assert.deepEqual(contents(cwd), before);
  });
}

test("an output may not be the file that standard output goes to", (t) => {
  const cwd = study(t);
  const out = openSync(join(cwd, "r.csv"), "w");
  t.after(() => closeSync(out));
  assert.match(
    tryCli([...SCORE, "--comparisons", "r.csv"], { cwd, stdio: ["ignore", out, "pipe"] }).stderr,
    /standard output goes to this file/,
  );
});

test("a folder that goes during a run fails it, keeps the earlier result, and resumes", async (t) => {
  const [cwd, images] = [scratch(t, { "out.csv": "an earlier result" }), manyImages(t, 100)];
  const args = ["run", "--model", runs("slow.onnx"), "--recipe", "imagenet", "--images", images, "--out", "out.csv"];
  const text = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : "");
  const child = spawn(binary, [...args, "--workers", "1"], { cwd, stdio: "ignore" });
  const ended = once(child, "exit");
  while (child.exitCode === null && text("out.csv.partial").split("\n").length < 4) await sleep(2);
  renameSync(images, `${images}-moved`);
  const [status] = await ended;
  renameSync(`${images}-moved`, images);
  assert.deepEqual([status, text("out.csv")], [1, "an earlier result"]);
  assert.match(cli(args, { cwd }).stderr, /already holds \d+ of 100.*100 of 100 files scored/s);
});

test("more zips than file handles are all scored", unix, (t) => {
  const cwd = scratch(t, Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`z/${at}.zip`, ZIP])));
  const { stderr } = tryProgram(
    "sh",
    ["-c", 'ulimit -n 20; exec "$@"', "sh", binary, ...RUN, "z", "--out", "o.csv", "--workers", 2],
    { cwd },
  );
  assert.match(stderr, /1440 of 1440 files scored/);
});

test("a warning names its images on the screen, and not in the record of the run", (t) => {
  const cwd = scratch(t, {
    "i/a.png": image(0),
    "i/marker.dcm": readFileSync(fixture("imaging", "files", "bad-window.dcm")),
  });
  assert.match(cli([...RUN, "i", "--out", "o.csv"], { cwd }).stderr, /warning: 1 of 2 images: .*\(marker\.dcm\)/);
  const record = readFileSync(join(cwd, "o.csv.run.json"), "utf8");
  assert.match(record, /1 of 2 images/);
  assert.doesNotMatch(record, /marker/);
});

test("the parity check takes every row, and is stricter near 0 and 1", (t) => {
  const check = (model, values) => {
    const cwd = scratch(t, {
      "r.csv": `file,a\n${Object.entries(values)
        .map(([at, value]) => `${expected.ids[at]},${value}\n`)
        .join("")}`,
    });
    const flags = ["--recipe", "imagenet", "--images", runs("images"), "--out", "o.csv", "--parity", "r.csv"];
    const { stderr } = tryCli(
      ["run", "--model", runs(`${model}.onnx`), "--classes", model === "loud" ? "a" : "a,b,c", ...flags],
      { cwd },
    );
    return { stderr, rows: existsSync(join(cwd, "o.csv")) ? parseCsv(readFileSync(join(cwd, "o.csv"))).length : 0 };
  };
  const logits = expected.logits.map(([first]) => first);
  assert.match(check("three", logits).stderr, /parity: On 24 images/);
  assert.equal(check("three", logits).rows, 24);
  assert.match(check("three", logits.with(23, logits[23] + 1.76)).stderr, /error: .*not the author's.*case-24/);
  // This model is all but certain that the third image is negative.
  assert.match(check("loud", { 2: 0.015 }).stderr, /error: .*at most 0\.015000.*not the author's/);
});
