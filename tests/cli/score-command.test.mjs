/** Exit status, outputs and saved protocols of `cxr-eval score`. */
import assert from "node:assert/strict";
import { closeSync, existsSync, linkSync, openSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, binary, cli, findRow, scratch, tryCli, tryProgram } from "../support/index.mjs";
import { covidNetCounts, score, scoreArgs } from "./score.fixtures.mjs";

function files(t, more = {}) {
  const folder = scratch(t, { ...covidNetCounts(), ...more });
  const at = (name) => join(folder, name);
  return { folder, at, pair: [at("truth.csv"), at("model.csv")] };
}

test("191 of 200 passes on the estimate and is inconclusive on the interval", (t) => {
  const { pair } = files(t);
  const flags = ["--protocol", "covid-net-cxr-2"];
  const { rows, stderr } = score(...pair, flags);
  const sensitivity = findRow(rows, { metric: "sensitivity" });
  // statsmodels: proportion_confint(191, 200, method="wilson")
  assertClose(sensitivity.lower, 0.9167032959981803, 1e-12);
  assertClose(sensitivity.upper, 0.976147456998507, 1e-12);
  assert.match(sensitivity.note, /met on the estimate and inconclusive on the interval/);
  assert.match(stderr, /independence of all cases was assumed/);

  const text = cli(scoreArgs(...pair, flags)).stdout;
  assert.ok(text.includes("Found 191 of 200 positive cases: 95.5%, plausibly 91.7 to 97.6%."));
  assert.match(text, /Sensitivity +95\.5%[^]*PPV +97\.0%[^]*Accuracy +96\.3%/);
  assert.match(text, /Always-majority accuracy: 50\.0%/);
  // statsmodels' normal_sample_size_one_tail asks for 14,479 positives, so 28,558 more patients like these.
  assert.match(text, /inconclusive +about 29,000 more patients/);

  for (const [more, status] of [
    [["--check"], 0],
    [["--check=interval"], 3],
    [["--check", "--criterion", "specificity>=0.99"], 3],
    [["--criterion", "specificity>=0.99"], 0],
  ]) {
    const ran = tryCli(scoreArgs(...pair, [...flags, ...more]));
    assert.equal(ran.status, status, more.join(" "));
    assert.match(ran.stdout, /Found 191/);
  }
});

test("the results CSV has the published columns and every published metric", (t) => {
  const keys = `tp fp tn fn prevalence accuracy balanced_accuracy sensitivity specificity ppv npv f1 binary_macro_f1 mcc
    auroc average_precision pr_auc_trapezoid ece brier`.split(/\s+/);
  for (const protocol of ["clinical", "covid-xray-pilot", "covid-net-cxr-2", "cxr-lt-2026"]) {
    const { rows, csv } = score(...files(t).pair, ["--protocol", protocol]);
    assert.equal(csv.split("\n")[0], "model,subgroup,scope,class,metric,estimate,lower,upper,n,sd,method,note");
    for (const metric of keys) assert.notEqual(findRow(rows, { model: "model", scope: "class", metric }).estimate, "");
  }
});

test("wrong usage is status 2 and refused input is status 1, with no results", (t) => {
  const { at, pair } = files(t, {
    "noise.bin": Buffer.from([0, 159, 146, 150, 0, 1, 2, 3, 0, 0, 255, 254, 7]),
    "strangers.csv": "id,probability\nx,0.1\ny,0.9\n",
    "misspelt.json": '{"format":"cxr-eval-protocol","version":1,"statistics":{"levle":0.9}}',
    "newer.json": '{"format":"cxr-eval-protocol","version":2,"novelty":1}',
  });
  for (const [args, status, message] of [
    [["score", "--truth", pair[0]], 2, /--predictions/],
    [scoreArgs(...pair, ["--level", "95"]), 2, /level.*0\.95 for 95%/],
    [scoreArgs(...pair, ["--resamples", "1000000000"]), 2, /resamples.*limit/],
    [scoreArgs(...pair, ["--protocol", "clinicl"]), 2, /built-in ones are clinical/],
    [scoreArgs(...pair, ["--check"]), 2, /no criterion/],
    [scoreArgs(...pair, ["--threshold", "50"]), 1, /50 is not a probability/],
    [scoreArgs(...pair, ["--threshold", "Edema=0.5"]), 1, /no class "Edema"/],
    [scoreArgs(...pair, ["--reference", "other"]), 1, /no model "other"/],
    [scoreArgs(...pair, ["--protocol", at("misspelt.json")]), 1, /misspelt\.json: statistics\.levle: unknown field/],
    [scoreArgs(...pair, ["--protocol", at("newer.json")]), 1, /newer\.json: saved by a newer cxr-eval/],
    [scoreArgs(pair[0], at("absent.csv")), 1, /absent\.csv: cannot be read/],
    [scoreArgs(pair[0], at("noise.bin")), 1, /noise\.bin/],
    [scoreArgs(pair[0], at("strangers.csv")), 1, /strangers\.csv/],
  ]) {
    const ran = tryCli(args);
    assert.deepEqual([ran.status, ran.stdout], [status, ""], args.join(" "));
    assert.match(ran.stderr, message);
  }
});

test("a saved protocol repeats what the flags did", (t) => {
  const { at, pair } = files(t);
  const flags = ["--threshold", "0.85", "--prevalence", "0.02", "--seed", "7", "--level", "0.9", "--bins", "10"];
  const first = score(...pair, [...flags, "--save-protocol", at("site.json")]);
  assert.equal(score(...pair, ["--protocol", at("site.json")]).csv, first.csv);
  assert.equal(findRow(first.rows, { metric: "fp" }).estimate, "0");
  assertClose(findRow(first.rows, { metric: "misses_per_1000" }).estimate, 1000 * 0.02 * (9 / 200), 1e-12);
});

test("no output overwrites an input, by any name, and no draft is left behind", (t) => {
  const { folder, at, pair } = files(t);
  linkSync(pair[1], at("link.csv"));
  const before = pair.map((file) => readFileSync(file, "utf8"));
  for (const args of [
    scoreArgs(...pair, ["--comparisons", pair[0]]),
    scoreArgs(...pair, ["--out", at("link.csv")]),
    ["split", "--truth", pair[0], "--out", `${folder}/./truth.csv`],
  ]) {
    const { status, stderr } = tryCli(args);
    assert.equal(status, 1);
    assert.match(stderr, /would overwrite the input/);
  }
  assert.deepEqual(
    pair.map((file) => readFileSync(file, "utf8")),
    before,
  );
  cli(scoreArgs(...pair, ["--out", at("results.txt")]));
  assert.deepEqual(readdirSync(folder).sort(), ["link.csv", "model.csv", "results.txt", "truth.csv"]);
});

test("a full disk is reported cleanly", { skip: !existsSync("/dev/full") && "no /dev/full here" }, (t) => {
  const args = scoreArgs(...files(t).pair);
  const full = openSync("/dev/full", "w");
  t.after(() => closeSync(full));
  for (const ran of [tryCli([...args, "--out", "/dev/full"]), tryCli(args, { stdio: ["ignore", full, "pipe"] })]) {
    assert.equal(ran.status, 1);
    assert.match(ran.stderr, /the disk is full/);
  }
});

test("a closed pipe is reported cleanly", (t) => {
  const { at, pair } = files(t);
  // The truth arrives through a named pipe, and only once the reader of the results has gone.
  const script = `mkfifo "$1"; "$0" score --truth "$1" --predictions "$3" | { exec <&-; cat "$2" > "$1"; }; exit "\${PIPESTATUS[0]}"`;
  const { status, stderr } = tryProgram("bash", ["--norc", "-c", script, binary, at("slow.csv"), ...pair]);
  assert.equal(status, 1);
  assert.match(stderr, /standard output: the pipe was closed/);
  assert.doesNotMatch(stderr, /panicked/);
});
