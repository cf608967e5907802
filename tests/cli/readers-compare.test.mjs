// Agreement, reader studies and `score --readings` on synthetic readings, against tests/oracle/readers.py.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, python, scratch } from "../support/index.mjs";
import { refused, results, room } from "./readers.fixtures.mjs";
import { table } from "./score.fixtures.mjs";

const SCORE = "score --truth truth.csv --predictions model.csv --readings";

test("synthetic readings", async (t) => {
  const cwd = scratch(t);
  const { agreement, arms, against } = JSON.parse(python(["tests/oracle/readers.py", cwd]));
  const [header, ...lines] = readFileSync(join(cwd, "readings.csv"), "utf8").trim().split("\n");
  const save = (name, rows) => writeFileSync(join(cwd, name), [header, ...rows].join("\n"));

  await t.test("agreement is that of statsmodels and scikit-learn", () => {
    const { fleiss_kappa, positive_agreement, negative_agreement, percent_lower, percent_upper, ...cohen } = agreement;
    const pair = "agree --readings readings.csv --arm a --where reader=r1 --where reader=r2";
    results(pair, cwd).expect(cohen, 1e-12);
    results("agree --readings readings.csv --arm a", cwd).expect({ fleiss_kappa }, 1e-12);
    const { expect, row } = results(`${pair} --positive-from 3`, cwd);
    expect({ positive_agreement, negative_agreement }, 1e-12);
    assertClose(row("percent_agreement").lower, percent_lower, 1e-12);
    assertClose(row("percent_agreement").upper, percent_upper, 1e-12);
  });

  await t.test("a patient's repeated films add no certainty", () => {
    const repeated = (copies) => lines.flatMap((line) => copies.map((copy) => `${copy}${line},${line.split(",")[0]}`));
    const intervals = [["x"], ["x", "y", "z"]].map((copies) => {
      writeFileSync(join(cwd, "copies.csv"), [`${header},patient`, ...repeated(copies)].join("\n"));
      const { row } = results("agree --readings copies.csv --arm a --positive-from 3", cwd);
      return ["percent_agreement", "positive_agreement", "fleiss_kappa", "gwet_ac1"].map((key) => row(key).lower);
    });
    intervals[0].forEach((lower, at) => assertClose(intervals[1][at], lower, 1e-12));
  });

  await t.test("three arms are compared with each patient left out in turn, whatever the order of rows", () => {
    const { last_lower, ...tests } = arms;
    const { expect, row, csv } = results("readers --truth truth.csv --readings readings.csv", cwd);
    expect(tests, 1e-9);
    assertClose(row("auroc_difference", { subgroup: "arms=b minus c" }).lower, last_lower, 1e-9);
    save("reversed.csv", lines.toReversed());
    assert.equal(results("readers --truth truth.csv --readings reversed.csv", cwd).csv, csv);
  });

  await t.test("a reader counts only on the cases that they read in every arm", () => {
    const run = (gap) => {
      save(
        "gaps.csv",
        lines.filter((line) => !gap.test(line)),
      );
      return results("readers --truth truth.csv --readings gaps.csv", cwd);
    };
    const { csv, stderr } = run(/^c1\d,r2,b/);
    assert.match(stderr, /Reader 2 is "r2". Their readings are missing in the arm "b" for 10 of 60 cases/);
    assert.equal(csv, run(/^c1\d,r2,/).csv);
    save(
      "gaps.csv",
      lines.filter((line) => !line.includes(",r2,b")),
    );
    writeFileSync(join(cwd, "unrated.csv"), "reader,case,truth,rating\n1,a,1,\n2,a,1,\n1,b,0,\n2,b,0,\n");
    refused("readers --truth unrated.csv --readings unrated.csv", cwd, /No column of readings was found/);
    refused("readers --truth truth.csv --readings gaps.csv", cwd, /"r2" read in the arm "a", but not in "b"/);
  });

  await t.test("the model meets each reader at their own point, and the average reader", () => {
    assert.deepEqual(refused(`${SCORE} readings.csv`, cwd, /several arms/), ["--arm a", "--arm b", "--arm c"]);
    const { expect, row } = results(`${SCORE} readings.csv --arm a --positive-from 3 --resamples 4000`, cwd);
    expect({ auroc_minus_readers: against.auroc_minus_readers }, 1e-9);
    against.matched.forEach(([sensitivity, specificity, gap], at) => {
      const expected = {
        sensitivity_at_reader_specificity: sensitivity,
        specificity_at_reader_sensitivity: specificity,
        sensitivity_at_specificity_minus_reader: gap,
      };
      expect(expected, 1e-12, { subgroup: `reader=${at + 1}` });
    });
    expect(
      { sensitivity_at_specificity_minus_readers: against.matched.reduce((sum, own) => sum + own[2], 0) / 4 },
      1e-12,
    );
    const { lower, upper } = row("sensitivity_at_specificity_minus_reader", { subgroup: "reader=1" });
    [lower, upper].forEach((end, at) => assertClose(end, against.first_interval[at], 0.04));
  });

  await t.test("non-inferiority turns where the margin passes the lower end", () => {
    for (const [beyond, verdict] of [
      [0.001, "1"],
      [-0.001, "0"],
    ]) {
      const { row } = results(`${SCORE} readings.csv --arm a --margin ${beyond - against.auroc_minus_readers[1]}`, cwd);
      assert.equal(row("auroc_minus_readers_non_inferior").estimate, verdict);
    }
  });

  await t.test("a weighted sample is refused, and a copy of the truth is noticed", () => {
    const truth = readFileSync(join(cwd, "truth.csv"), "utf8").trim().split("\n");
    writeFileSync(
      join(cwd, "weighted.csv"),
      truth.map((line, at) => `${line},${at ? 1 + (at % 3) : "weight"}`).join("\n"),
    );
    const command =
      "score --truth weighted.csv --predictions model.csv --weight-column weight --readings readings.csv --arm a";
    refused(command, cwd, /not compared on a weighted sample/);
    assert.match(results(`${SCORE} truth.csv`, cwd).stderr, /Reader 1 seem to be part of the truth/);
  });
});

test("the room's two arms need no flags, and no result names a reader", (t) => {
  const truth = Array.from({ length: 24 }, (_, at) => at % 2);
  const wrongOn = (...cases) => truth.map((label, at) => (Boolean(label) !== cases.includes(at) ? "yes" : "no"));
  const assisted = { arm: "assisted", worklist: "w2" };
  const cwd = scratch(t, {
    "truth.csv": table(
      "id,Effusion",
      truth.map((label, at) => [`c${at + 1}`, label]),
    ),
    "model.csv": table(
      "id,Effusion",
      truth.map((label, at) => [`c${at + 1}`, (at + 12 * label) / 40]),
    ),
    "a.csv": room("Zebedee", wrongOn(1, 3, 5, 0)),
    "b.csv": room("Quill", wrongOn(1, 7, 9, 11, 13, 2)),
    "c.csv": room("Zebedee", wrongOn(1, 0), assisted),
    "d.csv": room("quill", wrongOn(1, 7, 2, 4), assisted),
  });
  const study = "readers --truth truth.csv --readings a.csv b.csv c.csv d.csv";
  results(study, cwd).expect({ sensitivity_difference: 5 / 24, specificity_difference: -1 / 24 }, 1e-12, {
    subgroup: "arms=assisted minus unaided",
  });
  const scored = results(`${SCORE} a.csv b.csv c.csv d.csv`, cwd);
  scored.expect({ sensitivity: 16 / 24 }, 1e-12, { model: "Average reader" });
  assert.match(scored.stderr, /with the model's call shown are set aside/);
  assert.match(results(`${SCORE} c.csv d.csv`, cwd).stderr, /Readers saw the model's call/);
  for (const command of [study, `${SCORE} a.csv b.csv`, "agree --readings a.csv b.csv"]) {
    for (const format of ["json", "markdown", "csv"]) {
      assert.doesNotMatch(
        cli([...command.split(" "), "--format", format], { cwd }).stdout,
        /Zebedee|Quill|\.csv|\b[cp]12\b/i,
      );
    }
  }
});

test("a reader's yes is not read through the truth's positive label, and blanks are never no", (t) => {
  const cwd = scratch(t, {
    "truth.csv": "id,finding\na,COVID\nb,COVID\nc,other\nd,other\ne,COVID\n",
    "model.csv": "id,probability\na,0.9\nb,0.4\nc,0.3\nd,0.2\ne,0.1\n",
    "words.csv": "id,answer\na,yes\nb,no\nc,yes\nd,no\ne,\n",
    "names.csv": "id,diagnosis\na,COVID\nb,COVID\nc,other\nd,flu\ne,unsure\n",
  });
  const { expect, row } = results(`${SCORE} words.csv --positive COVID`, cwd);
  expect({ tp: 1, fn: 1, fp: 1, tn: 1 }, 0, { model: "Reader 1" });
  assert.equal(row("sensitivity_minus_readers").estimate, "0");
  results(`${SCORE} names.csv --positive COVID`, cwd).expect({ tp: 2, fn: 0, fp: 0, tn: 2 }, 0, { model: "Reader 1" });
  const both = results(`${SCORE} words.csv names.csv --positive COVID`, cwd);
  refused("agree --readings words.csv names.csv", cwd, /"COVID" is not a label/);
  both.expect({ sensitivity: 0.75, specificity: 0.75 }, 1e-12, { model: "Average reader" });
});
