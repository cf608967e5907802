// `cxr-eval agree`: layouts, rules, adjudication, and the way into `score`. Labels are worked out by hand.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cli, fixture, parseCsv, scratch } from "../support/index.mjs";
import { refused, results, room } from "./readers.fixtures.mjs";
import { table } from "./score.fixtures.mjs";

const text = (cwd, name) => readFileSync(join(cwd, name), "utf8");
const cases = (letters) =>
  [...letters].map((letter) => ({ y: "yes", n: "no", "?": "unsure", x: "unreadable", ".": "" })[letter]);

/** The truth's column of a finding, with a full stop for a blank. */
function labels(cwd, flags, finding = "Effusion") {
  results(`agree --truth-out truth.csv --disputed-out disputed.csv --readings ${flags}`, cwd);
  return parseCsv(text(cwd, "truth.csv"))
    .map((row) => row[finding] || ".")
    .join("");
}

const panel = {
  "a.csv": room("A", cases("yyynyxxy.")),
  "b.csv": room("B", cases("yynn?xy..")),
  "c.csv": room("C", cases("ynnnnn...")),
};
const model = table(
  "id,Effusion",
  [0.9, 0.8, 0.7, 0.2, 0.6, 0.3, 0.4, 0.1, 0.5].map((score, at) => [`c${at + 1}`, score]),
);

test("each rule settles what it can, and leaves the rest blank", (t) => {
  const cwd = scratch(t, panel);
  for (const [flags, expected] of [
    ["", "1100...1."],
    [" --rule unanimous", "1..0...1."],
    [" --rule any", "11101.11."],
    [" --rule all", "10000..1."],
    [" --uncertain positive", "11001..1."],
    [" --min-readers 2", "1100....."],
  ]) {
    assert.equal(labels(cwd, `a.csv b.csv c.csv${flags}`), expected, flags);
  }
  assert.equal(labels(cwd, "a.csv b.csv"), "11.0...1.");
  assert.equal(text(cwd, "disputed.csv"), "id,patient,finding\nc3,p3,Effusion\nc5,p5,Effusion\nc7,p7,Effusion\n");
  const reasons = parseCsv(text(cwd, "truth.csv")).map((row) => row.blank_because);
  assert.deepEqual(reasons, ["", "", "disputed", "", "disputed", "unreadable", "disputed", "", "unread"]);
});

test("an adjudicator settles disputes alone, in the room or in the list of disputed cases", (t) => {
  const cwd = scratch(t, {
    ...panel,
    "room.csv": room("C", cases("n.y.n.?"), { arm: "adjudication", worklist: "w9" }),
    "list.csv": "id,patient,finding,label\nc3,p3,Effusion,1\nc5,p5,Effusion,0\nc7,p7,Effusion,\n",
    "plain.csv": "id,label\nc3,yes\nc5,no\n",
  });
  for (const flags of ["room.csv", "--adjudication room.csv", "--adjudication list.csv", "--adjudication plain.csv"]) {
    assert.equal(labels(cwd, `a.csv b.csv ${flags}`), "11100..1.", flags);
    assert.equal(text(cwd, "disputed.csv"), "id,patient,finding\nc7,p7,Effusion\n");
  }
  const { expect, stderr } = results("agree --readings a.csv b.csv room.csv", cwd);
  expect(
    {
      unread: 1,
      unreadable: 1,
      settled: 4,
      disputed: 3,
      adjudicated: 2,
      still_disputed: 1,
      labelled: 6,
      percent_agreement: 0.75,
    },
    0,
  );
  assert.match(stderr, /Not used: 1 answer of an adjudicator/);
  assert.match(stderr, /Reader 2 is "B". Their readings are missing for 2 of 9 cases, starting with "c8" and "c9"/);
});

test("score takes the truth unasked, states how it was made, and refuses another's account", (t) => {
  const cwd = scratch(t, { ...panel, "model.csv": model });
  cli("agree --readings a.csv b.csv --truth-out truth.csv --format json --out agreement.json".split(" "), { cwd });
  const score = "score --truth truth.csv --predictions model.csv --agreement agreement.json";
  for (const flags of ["", " --blank negative"])
    results(score + flags, cwd).expect({ tp: 2, fn: 1, fp: 0, tn: 1, disputed: 3 }, 0);
  const report = cli(`${score} --format markdown`.split(" "), { cwd }).stdout;
  assert.match(report, /The truth was made by 2 readers, by their majority; disputed cases: 3 of 9/);
  assert.doesNotMatch(report, /flatters the model/);
  assert.match(
    results(`${score} --readings a.csv`, cwd).stderr,
    /part of the truth: 1 file of their readings went into it/,
  );
  writeFileSync(join(cwd, "truth.csv"), text(cwd, "truth.csv").replace("c4,p4,0", "c4,p4,1"));
  refused(score, cwd, /agreement.json: it describes another truth table/);
});

test("a tie on one of the CheXpert labeller's findings does not become negative", (t) => {
  const findings =
    "No Finding,Enlarged Cardiomediastinum,Cardiomegaly,Lung Opacity,Lung Lesion,Edema,Consolidation,Pneumonia,Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,Support Devices";
  const file = (reader, letters) =>
    room(
      reader,
      cases(letters).map((own) => Array(14).fill(own).join()),
      { findings },
    );
  const cwd = scratch(t, {
    "a.csv": file("A", "yyn"),
    "b.csv": file("B", "ynn"),
    "model.csv": "id,Edema\nc1,0.9\nc2,0.8\nc3,0.1\n",
  });
  assert.equal(labels(cwd, "a.csv b.csv", "Edema"), "1.0");
  results("score --truth truth.csv --predictions model.csv", cwd).expect({ tp: 1, fp: 0, tn: 1 }, 0);
});

test("assisted readings and a second look at discordant cases flatter the model", (t) => {
  const cwd = scratch(t, {
    ...panel,
    "model.csv": model,
    "assisted.csv": room("D", cases("yyynynnny"), { arm: "assisted", worklist: "w2" }),
    "reports.csv": "id,Effusion\nc1,1\nc2,0\nc3,0\n",
    "again.csv": room("E", cases(".yn"), { arm: "second-look", worklist: "w3" }),
  });
  for (const [files, expected, warning] of [
    ["assisted.csv", "111010001", /flatters the model: Reader 1 saw the model's call/],
    ["reports.csv again.csv", "110", /flatters the model: a second look .* changed 1 of 2 cases/],
  ]) {
    assert.equal(labels(cwd, files), expected);
    cli(`agree --readings ${files} --format json --out agreement.json`.split(" "), { cwd });
    const score = "score --truth truth.csv --predictions model.csv --agreement agreement.json --format markdown";
    const report = cli(score.split(" "), { cwd }).stdout;
    assert.match(report, warning);
    assert.doesNotMatch(report, /its readers saw|it comes from a second look/);
    assert.match(
      results("score --truth truth.csv --predictions model.csv", cwd).stderr,
      /The truth flatters the model/,
    );
  }
  assert.match(results("score --truth assisted.csv --predictions model.csv", cwd).stderr, /flatters the model/);
  refused("agree --readings again.csv", cwd, /no first readings/);
});

test("every layout gives the same result", (t) => {
  const answers = { A: ["11", "10", "00", "01", "10"], B: ["10", "10", "01", "01", "00"] };
  const each = (row) =>
    Object.entries(answers).flatMap(([reader, own]) =>
      own.flatMap((pair, at) => row(`c${at + 1}`, reader, [...pair].map(Number))),
    );
  const names = ["Edema", "Mass"];
  const seen = (pair) => names.filter((_, at) => pair[at]);
  const ofOne = (wanted, header, row) =>
    table(
      header,
      each((id, reader, pair) => (reader === wanted ? [row(id, pair)] : [])),
    );
  const cwd = scratch(t, {
    "wide.csv": table(
      "id,reader,Edema,Mass",
      each((id, reader, pair) => [[id, reader, ...pair]]),
    ),
    "named.csv": table(
      "id,who,Mass,Edema,notes",
      each((id, reader, pair) => [
        [id, reader, ...pair.toReversed().map((own) => (own ? "Yes" : "no")), "fine"],
      ]).toReversed(),
    ),
    "long.csv": table(
      "id,rater,finding,present",
      each((id, reader, pair) => names.map((name, at) => [id, reader, name, pair[at]])),
    ),
    "list.csv": table(
      "id,radiologist,findings",
      each((id, reader, pair) => [[id, reader, seen(pair).join("|") || "No Finding"]]),
    ),
    "boxes.csv": table(
      "image_id,class_name,rad_id,x_min,y_min,x_max,y_max",
      each((id, reader, pair) =>
        seen(pair).length
          ? [...seen(pair), seen(pair)[0]].map((name) => [id, name, reader, 1, 2, 30, 40])
          : [[id, "No finding", reader, "", "", "", ""]],
      ),
    ),
    "across.csv": table(
      "id,Edema_reader1,Mass_reader1,Edema_reader2,Mass_reader2",
      answers.A.map((own, at) => [`c${at + 1}`, ...own, ...answers.B[at]]),
    ),
    "a.csv": ofOne("A", "id,Edema,Mass", (id, pair) => [id, ...pair]),
    "b.csv": ofOne("B", "file,Mass,Edema", (id, pair) => [`scans/${id}.png`, ...pair.toReversed()]),
  });
  const { csv, expect } = results("agree --readings wide.csv", cwd);
  expect({ percent_agreement: 0.8, positive_agreement: 0.8, cohen_kappa: 8 / 13 }, 1e-12, { class: "Edema" });
  for (const flags of [
    "named.csv --reader-column who",
    "long.csv",
    "list.csv",
    "boxes.csv",
    "across.csv",
    "a.csv b.csv",
  ]) {
    assert.equal(results(`agree --readings ${flags}`, cwd).csv, csv, flags);
  }
  assert.ok(refused("agree --readings named.csv", cwd, /One reader has two answers/).includes("--reader-column who"));
});

test("ratings, grades in words and categories make a truth of their own kind", (t) => {
  const cwd = scratch(t, {
    "a.csv": room("A", ["1,1", "2,1", "5,1", "unreadable,1"], { findings: "Effusion,Mass" }),
    "b.csv": room("B", ["1,1", "4,1", "3,1", "4,1"], { findings: "Effusion,Mass" }),
    "grades.csv": "id,reader 1,reader 2,reader 3\na,none,mild,severe\nb,None,none,mild\nc,severe,severe,mild\n",
  });
  assert.equal(labels(cwd, "a.csv b.csv --positive-from 3"), "0.1.");
  assert.equal(labels(cwd, "a.csv b.csv --positive-from 3", "Mass"), "0000");
  assert.equal(labels(cwd, "grades.csv", "finding"), ".nonesevere");
  assert.equal(labels(cwd, "grades.csv --grades none,mild,severe", "finding"), "mildnonesevere");
  assert.equal(labels(cwd, "grades.csv --grades none,mild,severe --positive-from 2", "finding"), "101");
  refused("agree --readings a.csv b.csv --positive-from 7", cwd, /ratings run from 1 to 5/);
  refused("agree --readings grades.csv --rule any", cwd, /needs yes or no/);
});

test("files that do not belong together are refused, with the place and the fix", (t) => {
  const cwd = scratch(t, {
    ...panel,
    "copy.csv": panel["a.csv"],
    "earlier.csv": room("a", cases("yyy......")),
    "other.csv": room("D", cases("yyynnnnnn"), { worklist: "w7" }),
    "moved.csv": room("D", cases("yyynnnnnn")).replace("c2,p2", "c2,p7"),
    "typo.csv": room("D", cases("yyynnnnnn")).replace("no\n", "mo\n"),
    "stray.csv": "id,Effusion\nd1,1\n",
    "mass.csv": "id,Mass\nc3,1\n",
    "flags.csv": "id,Effusion\nc1,0\nc2,1\n",
    "rated.csv": room("D", [1, 5, 3, 4, 2, 5]),
    "ticks.csv": "id,reader,Effusion\na,A,1\na,B,\nb,A,\nb,B,1\n",
  });
  for (const [files, message, answer] of [
    ["a.csv copy.csv", /copy.csv: This file is given twice: it has the same bytes as a.csv/],
    ["a.csv earlier.csv", /earlier.csv, line 2: The reader "A" is given twice in the arm "unaided": a.csv has/],
    ["a.csv other.csv", /other.csv, line 2, column "worklist": .* "w7", but a.csv from "w1"/, "--mixed-worklists"],
    ["a.csv moved.csv", /moved.csv, line 3: The case "c2" has the patient "p7" here, but "p2" in a.csv/],
    ["a.csv typo.csv", /typo.csv, line 5, column "Effusion": "mo" is not a label/, "--label mo=positive"],
    ["a.csv b.csv --adjudication stray.csv", /stray.csv, line 2: The case "d1" is in none of the first readings/],
    ["a.csv b.csv --adjudication mass.csv", /mass.csv: None of the first readings is about "Mass"/],
    [
      "rated.csv flags.csv",
      /flags.csv, column "Effusion": These answers are yes or no, but those in rated.csv are ratings/,
    ],
    ["ticks.csv", /No reader ever says no/, "--blank negative"],
    ["a.csv b.csv --reader-column doctor", /There is no column "doctor"/],
  ]) {
    assert.equal(refused(`agree --readings ${files}`, cwd, message)[0], answer);
    if (answer) results(`agree --readings ${files} ${answer}`, cwd);
  }
});

test("an agreement that version 1 saved opens whole", () => {
  const cwd = fixture("saved", "agreement-v1");
  const { format, version, checksum, ...saved } = JSON.parse(text(cwd, "agreement.json"));
  assert.deepEqual([format, version, checksum.length], ["cxr-eval-agreement", 1, 64]);
  const score = "score --truth truth.csv --predictions model.csv --agreement agreement.json --format json";
  const opened = JSON.parse(cli(score.split(" "), { cwd }).stdout).truth_making;
  for (const [field, value] of Object.entries(saved)) assert.deepEqual(opened[field], value, field);
});
