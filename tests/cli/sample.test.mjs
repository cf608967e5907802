/** Drawing a sample, and scoring it. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Random } from "../../scripts/examples/random.mjs";
import { assertClose, cli, findRow, parseCsv, scratch, tryCli } from "../support/index.mjs";
import { evaluate, score, scoreArgs, table } from "./score.fixtures.mjs";

/** 4,000 films, of which every hundredth has failed. */
function films(perPatient) {
  const random = new Random("sample");
  return Array.from({ length: 4000 }, (_, at) => {
    const label = Number(random.chance(0.1));
    const value =
      at % 100 === 7 ? "Not processed" : (1 / (1 + Math.exp(2 - 3 * label - random.normal(1.2)))).toFixed(4);
    const [patient, ward] = [`p${Math.floor(at / perPatient)}`, at % 3 ? "A" : "B"];
    return { id: `film${at}.png`, patient, ward, label, cheap: Number(random.chance(label ? 0.85 : 0.02)), value };
  });
}

const sum = (values) => values.reduce((all, value) => all + Number(value), 0);

function groupBy(rows, keyOf) {
  const groups = {};
  for (const row of rows) (groups[keyOf(row)] ??= []).push(row);
  return groups;
}

function hospital(t, all = films(1)) {
  const folder = scratch(t);
  const at = (name) => join(folder, name);
  const write = (name, header, rows, keys) => {
    const cells = rows.map((row) => keys.map((key) => row[key]));
    writeFileSync(at(name), table(header, cells));
    return at(name);
  };
  const model = write("model.csv", "id,Edema", all, ["id", "value"]);
  const cheap = write("cheap.csv", "id,patient,Edema", all, ["id", "patient", "cheap"]);
  const args = (flags) => ["sample", "--predictions", model, "--out", at("sample.csv"), ...flags];
  const draw = (flags = ["--truth", cheap]) => {
    const { stdout, stderr } = cli(args(["--size", 400, ...flags]));
    const text = readFileSync(at("sample.csv"), "utf8");
    const drawn = parseCsv(text).map((row) => ({ ...all.find((film) => film.id === row.id), ...row }));
    return { stdout, stderr, text, drawn };
  };
  /** The arguments that score these readings, which name no patients. */
  const read = (rows, flags = []) => [
    write("truth.csv", "id,ward,Edema", rows, ["id", "ward", "label"]),
    model,
    ["--sample", at("sample.csv"), ...flags],
  ];
  return { at, cheap, model, args, draw, read, write };
}

const estimate = (rows, metric) => Number(findRow(rows, { metric }).estimate);
const weightOf = (rows) => sum(rows.map((row) => row.weight));

function sensitivity(rows) {
  const positives = rows.filter((row) => row.label === 1 && row.stratum !== "failed");
  return weightOf(positives.filter((row) => row.value >= 0.5)) / weightOf(positives);
}

test("strata are the cheap label by the call, failures stand apart, and weights add up to each", (t) => {
  const { drawn, text, stdout } = hospital(t).draw();
  assert.ok(text.startsWith("id,patient,stratum,weight\n"));
  assert.equal(new Set(drawn.map((row) => row.id)).size, 400);
  const stratumOf = ({ value, cheap }) =>
    Number.isNaN(Number(value))
      ? "failed"
      : `label ${cheap ? "positive" : "negative"}, ${value >= 0.5 ? "" : "not "}flagged`;
  for (const [stratum, members] of Object.entries(groupBy(films(1), stratumOf))) {
    const own = drawn.filter((row) => row.stratum === stratum);
    assert.ok(own.length >= 30 && own.every((row) => stratumOf(row) === stratum), stratum);
    assertClose(weightOf(own), members.length, 1e-8, stratum);
  }
  const changes = drawn.filter((row, at) => at > 0 && row.stratum !== drawn[at - 1].stratum).length;
  assert.ok(changes > 200, `the order follows the strata: ${changes} changes`);
  assert.doesNotMatch(stdout, /film\d|model\.csv/);
});

test("the seed decides the draw, and the order of rows does not", (t) => {
  const { draw, cheap } = hospital(t, films(2));
  assert.equal(hospital(t, films(2).reverse()).draw().text, draw().text);
  assert.notEqual(draw(["--truth", cheap, "--seed", 1]).text, draw().text);
});

test("patients are drawn whole, and the sample tells the score who they are", (t) => {
  const { draw, read, cheap } = hospital(t, films(2));
  const { drawn } = draw();
  for (const own of Object.values(groupBy(drawn, (row) => row.patient))) {
    assert.deepEqual([own.length, own[0].stratum], [2, own[1].stratum]);
  }
  const { cohort } = evaluate(...read(drawn, ["--failed", "negative"]));
  assert.deepEqual([cohort.cases, cohort.patients], [400, 200]);
  const singly = draw(["--truth", cheap, "--draw", "cases"]).drawn;
  assert.ok(singly.length === 400 && new Set(singly.map((row) => row.patient)).size > 300);
});

test("without labels the draw is random, or by the call if asked", (t) => {
  const { draw, read } = hospital(t);
  const strata = (flags) => [...new Set(draw(flags).drawn.map((row) => row.stratum))].sort();
  assert.deepEqual(strata([]), ["failed", "processed"]);
  assert.deepEqual(strata(["--by-call"]), ["failed", "flagged", "not flagged"]);
  assertClose(estimate(score(...read(draw([]).drawn)).rows, "failure_rate"), 0.01, 1e-12);
});

test("a sample is carried back to its population, and every row is accounted for", (t) => {
  const { draw, read, at } = hospital(t);
  const { drawn } = draw();
  const { rows, csv, stderr } = score(...read(drawn));
  assertClose(estimate(rows, "sensitivity"), sensitivity(drawn), 1e-12);
  assertClose(estimate(rows, "population"), 4000, 1e-8);
  assert.doesNotMatch(stderr, /no truth|weights stand for/);
  // A truth that covers more than the sample changes nothing.
  const whole = read(films(1), ["--left-out", at("left.csv")]);
  assert.equal(score(...whole).csv, csv);
  const left = parseCsv(readFileSync(at("left.csv"), "utf8"));
  assert.equal(left.filter((row) => row.reason === "not in the sample").length, 2 * 3600);
  for (const own of evaluate(...whole).ledger.tables) {
    assert.equal(own.scored + sum(own.left_out.map((reason) => reason.count)), 4000);
  }
  const { stdout } = cli(scoreArgs(...read(drawn)));
  assert.match(stdout, /Population +4,000\n +Sampled +400\n +Read +400\n +Scored +370/);
  assert.match(stdout, /positive cases read; in the population, /);
});

test("unread cases hand their weight to their stratum; unreadable and filtered ones do not", (t) => {
  const { draw, read, write } = hospital(t);
  const { drawn } = draw();
  const isLost = (row, at) => row.stratum === "label positive, flagged" && at % 4 === 0;
  const [kept, lost] = [drawn.filter((row, at) => !isLost(row, at)), drawn.filter(isLost).length];
  const share = 1 - lost / drawn.filter((row) => isLost(row, 0)).length;

  const unread = score(...read(kept));
  const raised = kept.map((row) => (isLost(row, 0) ? { ...row, weight: row.weight / share } : row));
  assertClose(estimate(unread.rows, "sensitivity"), sensitivity(raised), 1e-12);
  assert.match(unread.stderr, new RegExp(`Nobody read ${lost} of the 400 sampled cases`));

  const marked = drawn.map((row, at) => (isLost(row, at) ? { ...row, label: "", why: "unread" } : row));
  const [truth, ...others] = read(kept, ["--blank", "leave-out"]);
  write("truth.csv", "id,Edema,blank_because", marked, ["id", "label", "why"]);
  assertClose(estimate(score(truth, ...others).rows, "sensitivity"), sensitivity(raised), 1e-12);

  const unreadable = score(...read(drawn.map((row, at) => (isLost(row, at) ? { ...row, label: "uncertain" } : row))));
  assertClose(estimate(unreadable.rows, "sensitivity"), sensitivity(kept), 1e-12);
  assert.match(unreadable.stderr, new RegExp(`no clear label for ${lost} of the 400`));

  const filtered = score(...read(drawn, ["--where", "ward=A"]));
  assertClose(estimate(filtered.rows, "sensitivity"), sensitivity(drawn.filter((row) => row.ward === "A")), 1e-12);

  const starved = tryCli(scoreArgs(...read(drawn.filter((row) => !isLost(row, 0)))));
  assert.match(starved.stderr, /Nobody read any case of the stratum "label positive, flagged"/);
});

test("a sample that does not fit is refused, or warned of", (t) => {
  const { draw, read, at, write } = hospital(t);
  const { drawn, text } = draw();
  const [header, first, ...rest] = text.trimEnd().split("\n");
  const tried = (lines) => {
    writeFileSync(at("sample.csv"), lines.join("\n"));
    return tryCli(scoreArgs(...read(drawn)));
  };
  for (const [lines, words] of [
    [[header, "other.png,q,x,2", ...rest], /line 2, column "id": The predictions lack 1 of this sample's 400 cases/],
    [[header, first, first, ...rest], /line 3, column "id": .* is also on line 2/],
    [[header, first.replace(/[\d.]+$/, "-1"), ...rest], /line 2, column "weight": "-1" is no weight/],
    [[header.replace("weight", "size"), first, ...rest], /This is no sample/],
  ]) {
    const { status, stderr } = tried(lines);
    assert.equal(status, 1);
    assert.match(stderr, words);
  }
  assert.match(tried([header, ...rest.slice(200)]).stderr, /but the predictions hold 4,000/);
  assert.equal(tried([text.replace("label ", "Label\u00a0")]).stdout, tried([text]).stdout);
  const others = films(1).filter((film) => drawn.every((row) => row.id !== film.id));
  assert.match(tryCli(scoreArgs(...read(others))).stderr, /No case of this sample has both a label and a score/);
  write("model.csv", "id,Edema", films(1).slice(2000), ["id", "value"]);
  assert.match(tryCli(scoreArgs(...read(drawn))).stderr, /predictions lack \d+ of[^]*--failed leave-out/);
});

test("a size or finding that cannot be had is refused", (t) => {
  const { args } = hospital(t);
  for (const [flags, status, words] of [
    [["--size", 4001], 1, /hold only 4,000 cases/],
    [["--size", 3], 2, /at least 10/],
    [[], 2, /--size/],
    [["--size", 100, "--finding", "Mass"], 1, /"Mass"/],
  ]) {
    const result = tryCli(args(flags));
    assert.equal(result.status, status);
    assert.match(result.stderr, words);
  }
});
