// `score --site-summary`, and `pool` on what it writes. crate/evaluation/tests/site_summary.rs tries to undo the hiding.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, fixture, scratch, tryCli } from "../support/index.mjs";
import { pool, summarise, writeCases } from "./pool.fixtures.mjs";
import { scoreArgs, table } from "./score.fixtures.mjs";

const COUNTS = { North: [60, 15, 30, 200], South: [45, 20, 12, 150], East: [80, 11, 40, 170] };
const FILES = Object.keys(COUNTS).map((name) => `${name}.json`);

const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");
const ends = (row) => [row.estimate, row.lower, row.upper].map(Number);

/** The three sites' summaries, each scored with the options under its name. */
function sites(t, options = {}) {
  const cwd = scratch(t);
  for (const [name, counts] of Object.entries(COUNTS)) summarise(cwd, name, counts, options[name] ?? options.all);
  return { cwd };
}

function assertSamePooling(row, expected, keys = ["sensitivity", "specificity", "auroc"]) {
  for (const key of keys.flatMap((key) => [key, `${key}_new_site`])) {
    ends(row(key)).forEach((value, at) => assertClose(value, ends(expected(key))[at], 1e-5, key));
  }
}

test("summaries, evaluations and a table of the same counts pool alike", (t) => {
  const options = sites(t);
  const rows = Object.entries(COUNTS).map(([name, counts]) => [name, ...counts]);
  writeFileSync(join(options.cwd, "sites.csv"), table("site,tp,fn,fp,tn", rows));
  const summaries = pool(FILES, options);
  assertSamePooling(summaries, pool(["sites.csv"], options), ["sensitivity", "specificity"]);
  assert.equal(summaries("fn", { subgroup: "site=South" }).estimate, "20");

  const saved = Object.entries(COUNTS).map(([name, counts]) => {
    summarise(options.cwd, name, counts, { flags: ["--format", "json", "--out", `all-${name}.json`] });
    return `all-${name}.json`;
  });
  assertSamePooling(pool(saved, options), summaries);
  assert.match(tryCli(["pool", ...FILES, saved[0]], options).stderr, /"North" has the same figures as "North"/);
});

test("the same film three times is worth no more than once", (t) => {
  const tripled = sites(t, { all: { each: 3 } });
  assert.deepEqual(JSON.parse(read(tripled.cwd, "North.json")).classes[0].design_effects, [3, 3]);
  assertSamePooling(pool(FILES, tripled), pool(FILES, sites(t)));
});

test("a weighted sample is pooled by its weighted estimates and their wider errors", (t) => {
  const options = sites(t);
  const { cwd } = options;
  // Every called case was read, and one in five of the others: 60 found for 75 missed.
  writeCases(cwd, COUNTS.North);
  const scores = read(cwd, "model.csv").split("\n");
  const design = (at) => (at === 0 ? "stratum,weight" : Number(scores[at].split(",")[1]) < 0.5 ? "low,5" : "high,1");
  const lines = read(cwd, "truth.csv").trim().split("\n");
  writeFileSync(join(cwd, "truth.csv"), lines.map((line, at) => `${line},${design(at)}`).join("\n"));
  const flags = "--weight-column weight --stratum-column stratum --site North --site-summary North.json".split(" ");
  cli(scoreArgs("truth.csv", "model.csv", flags), options);

  const north = pool(FILES, options)("sensitivity", { subgroup: "site=North" });
  assertClose(north.estimate, 60 / 135, 1e-6);
  // Begg and Greenes' standard error is 0.070, where 135 independent cases would give 0.043.
  assertClose((north.upper - north.lower) / 3.92, 0.07, 0.01);

  cli(scoreArgs("truth.csv", "model.csv", [...flags, "--site-minimum", "20"]), options);
  const { counts, sensitivity, withheld } = JSON.parse(read(cwd, "North.json")).classes[0];
  assert.deepEqual([counts, sensitivity, withheld], [undefined, undefined, "weighted"]);
});

test("a small count is hidden, its cost is said, and the pooled interval holds the one without hiding", (t) => {
  const options = sites(t);
  const { stderr } = summarise(options.cwd, "North", [91, 2, 30, 200]);
  assert.match(stderr, /Effusion: a count is hidden.* sensitivity may be anywhere from 91\.0 to 100\.0%/);
  const { counts } = JSON.parse(read(options.cwd, "North.json")).classes[0];
  assert.deepEqual(counts, { tp: 91, fn: { from: 0, to: 9 }, fp: 30, tn: { from: 193, to: 202 } });
  const hidden = pool(FILES, options);
  assert.equal(hidden("fn", { subgroup: "site=North" }).estimate, "");
  assert.match(hidden("sensitivity").note, /hidden counts put it anywhere/);

  summarise(options.cwd, "North", [91, 2, 30, 200], { flags: ["--site-minimum", "0"] });
  const [wide, narrow] = [hidden, pool(FILES, options)].map((row) => ends(row("sensitivity")));
  assert.ok(wide[1] < narrow[1] && narrow[2] < wide[2], `${wide} and ${narrow}`);
});

test("a threshold that was chosen on the cases is a score, and stays at the site", (t) => {
  const cwd = scratch(t);
  summarise(cwd, "North", COUNTS.North, { flags: ["--choose-threshold", "sensitivity>=0.9"] });
  const { rule, counts, withheld } = JSON.parse(read(cwd, "North.json")).classes[0];
  assert.deepEqual([rule, counts, withheld], ["fitted_here", undefined, "fitted_threshold"]);
});

test("14 findings take under 5 kB, with no id, file name or value of a filter", (t) => {
  const findings = Array.from({ length: 14 }, (_, at) => `Finding_${"abcdefghijklmn"[at]}`);
  const cases = Array.from({ length: 900 }, (_, at) => [`MARKER-${at}`, at]);
  const label = (at, finding) => Number(at % (finding + 3) === 0);
  const score = (at, finding) => (0.3 * label(at, finding) + (0.7 * ((at * 37 + finding) % 101)) / 101).toFixed(3);
  const each = (value, at) => findings.map((_, finding) => value(at, finding));
  const cwd = scratch(t, {
    "MARKER-truth.csv": table(
      `id,patient,ward,${findings}`,
      cases.map(([id, at]) => [id, `MARKER${at % 700}`, "MARKER", ...each(label, at)]),
    ),
    "MARKER-model.csv": table(
      `id,${findings}`,
      cases.map(([id, at]) => [id, ...each(score, at)]),
    ),
  });
  const flags = "--resamples 0 --where ward=MARKER --by ward --site-summary site.json".split(" ");
  cli(scoreArgs("MARKER-truth.csv", "MARKER-model.csv", flags), { cwd });
  const text = read(cwd, "site.json");
  assert.equal(JSON.parse(text).classes.length, 14);
  assert.ok(text.length < 5000 && text.split("\n").length < 40, `${text.length} bytes`);
  assert.doesNotMatch(text, /MARKER/i);
});

test("sites that differ are named, and each way on works", (t) => {
  const product = (name) => ({ flags: ["--site-product", name] });
  for (const [options, message] of [
    [{ East: { flags: ["--threshold", "0.6"] } }, /threshold of Effusion: 0\.5 at North and South; 0\.6 at East/],
    [{ all: product("Net 1"), East: product("Net 2") }, /in model: Net 1 at North and South; Net 2 at East/],
    [
      { East: { flags: ["--failed", "negative"] } },
      /in protocol: .*left out.* at North and South; .*negative.* at East/,
    ],
    [{ East: { finding: "Fluid" } }, /findings \(classes\): only Effusion at North and South; only Fluid at East/],
  ]) {
    const folder = sites(t, options);
    const { status, stdout, stderr } = tryCli(["pool", ...FILES], folder);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, message);
    const answers = [...stderr.matchAll(/^ {2}.*: (--.*)$/gm)].map((found) => found[1].split(" "));
    assert.ok(answers.length >= 2, stderr);
    for (const flags of answers) {
      const { stdout } = cli(["pool", ...FILES, ...flags], folder);
      if (flags[0] === "--allow") assert.match(stdout, message);
      if (flags[0] === "--leave-out") assert.match(stdout, /Given but not pooled: East/);
      if (flags[0] === "--same-class") assert.match(stdout, /together: Effusion[^]*from 3 sites/);
    }
  }
});

test("a site that appears twice is named, under any name", (t) => {
  const options = sites(t);
  const refusal = (...more) => tryCli(["pool", ...FILES, ...more], options).stderr;
  summarise(options.cwd, "West", COUNTS.North);
  assert.match(refusal("West.json"), /West\.json: "West" has the same figures as "North" in North\.json/);
  assertSamePooling(pool([...FILES, "West.json", "--allow", "copies"], options), pool(FILES, options));
  assert.equal(pool([...FILES, "West.json", "--allow", "lookalikes"], options)("auroc").n, "4");

  writeCases(options.cwd, [70, 15, 30, 200]);
  cli(scoreArgs("truth.csv", "model.csv", ["--site", "North", "--site-summary", "later.json"]), options);
  assert.match(refusal("later.json"), /The site "North" appears twice/);
  assert.equal(pool([...FILES, "later.json", "--allow", "names"], options)("auroc").n, "4");
});

test("a site without a name gets a number, not its file's name", (t) => {
  const options = sites(t);
  cli(scoreArgs("truth.csv", "model.csv", ["--site-summary", "MARKER.json"]), options);
  const { stdout, stderr } = cli(["pool", "North.json", "MARKER.json", "--format", "json"], options);
  assert.match(stderr, /MARKER\.json: It names no site, so it is called "Site 1"/);
  assert.doesNotMatch(stdout, /MARKER/);
});

test("of several models, one must be chosen", (t) => {
  const cwd = scratch(t);
  writeCases(cwd, COUNTS.North);
  writeFileSync(join(cwd, "other.csv"), read(cwd, "model.csv").replaceAll(",0.5", ",0.4"));
  const args = scoreArgs("truth.csv", ["model.csv", "other.csv"], ["--resamples", "0", "--site-summary", "site.json"]);
  assert.match(tryCli(args, { cwd }).stderr, /other: --site-model 2/);
  cli([...args, "--site-model", "1"], { cwd });
  assert.equal(JSON.parse(read(cwd, "site.json")).classes[0].counts.tp, 60);
});

test("a damaged summary is refused with what to do", (t) => {
  const options = sites(t);
  const whole = read(options.cwd, "North.json");
  for (const [text, message] of [
    [whole.replace('"tp":60', '"tp":66'), /North\.json: this site summary is damaged: it was changed.* Ask for/],
    [whole.slice(0, 500), /North\.json: this site summary is damaged: not valid JSON.* line \d+/],
    [whole.replace('"tp":60', '"tp":-1'), /damaged: classes\[0\]\.counts\.tp/],
    [whole.replace('"version": 1', '"version": 2'), /saved by a newer cxr-eval/],
    [readFileSync(fixture("saved", "v1", "protocol.json")), /holds no site's results/],
    ["", /North\.json: This file is empty/],
  ]) {
    writeFileSync(join(options.cwd, "North.json"), text);
    const { status, stderr } = tryCli(["pool", ...FILES], options);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
  // Mail and editors change spacing and line ends.
  writeFileSync(join(options.cwd, "North.json"), `\uFEFF${whole.replaceAll("\n", "\r\n").replaceAll(",", ", ")}`);
  assert.equal(pool(FILES, options)("auroc").n, "3");
});

test("a summary and a pooled result of the first version still open", () => {
  const row = pool(["site-summary.json", "pooled.json"].map((name) => fixture("saved", "v1", name)));
  const at = (key, site) => row(key, { class: "Effusion", subgroup: `site=${site}` });
  assert.deepEqual([at("tp", "North").estimate, at("fn", "North").note], ["91", "hidden: from 0 to 9"]);
  assertClose(at("sensitivity", "South").estimate, 45 / 65, 1e-12);
  assert.equal(row("auroc").n, "3");
});
