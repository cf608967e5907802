/** The same data in any form gives the same results. The forms come from tests/oracle/table_forms.py. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, cli, data, findRow, fixture, needsData, parseCsv, scratch, tryCli } from "../support/index.mjs";

const table = (...parts) => fixture("tables", ...parts);
const csvOf = (truth, predictions, ...flags) => [
  "score",
  "--truth",
  truth,
  "--predictions",
  predictions,
  "--format",
  "csv",
  ...flags,
];

/** The results with intervals, without the model's name, which comes from the file's. */
const results = (truth, predictions, ...flags) =>
  parseCsv(cli(csvOf(truth, predictions, "--resamples", 50, ...flags)).stdout).map((row) => ({ ...row, model: "" }));

const cleanTruth = table("truth", "clean.csv");
const cleanScores = table("scores", "clean.csv");

test("the clean files score as scikit-learn does", () => {
  const rows = results(cleanTruth, cleanScores);
  for (const [name, metrics] of Object.entries(JSON.parse(readFileSync(table("expected.json"), "utf8")))) {
    for (const [metric, value] of Object.entries(metrics)) {
      assertClose(findRow(rows, { scope: "class", class: name, metric }).estimate, value, 1e-12, `${name} ${metric}`);
    }
  }
});

test("every form gives the results of the clean files", async (t) => {
  const clean = results(cleanTruth, cleanScores);
  for (const name of readdirSync(table("truth"))) {
    await t.test(`truth/${name}`, () => assert.deepEqual(results(table("truth", name), cleanScores), clean));
  }
  for (const name of readdirSync(table("scores"))) {
    const flags = name.startsWith("unnamed") ? ["--join-by-order", "--classes", "Edema,Mass,Pleural Effusion"] : [];
    await t.test(`scores/${name}`, () => assert.deepEqual(results(cleanTruth, table("scores", name), ...flags), clean));
  }
  await t.test("both.csv", () => assert.deepEqual(results(table("both.csv"), table("both.csv")), clean));
});

test("a folder for each class is truth", (t) => {
  const folder = scratch(t, {
    "images/covid/a.png": "",
    "images/normal/b.png": "",
    "images/normal/c.png": "",
    "truth.csv": "id,covid\na,1\nb,0\nc,0\n",
    "scores.csv": "id,covid\na,0.6\nb,0.7\nc,0.1\n",
  });
  const from = (truth) => results(join(folder, truth), join(folder, "scores.csv"));
  assert.deepEqual(from("images"), from("truth.csv"));
});

test("a question names its place, and each flag that it prints is an answer", async (t) => {
  const scores = "id,score\na,0.9\nb,0.2\n";
  const labels = "id,label\na,1\nb,0\n";
  const questions = {
    'truth.csv, line 3, column "label": "maybe" is not a label': ["id,label\na,1\nb,maybe\n", scores],
    'truth.csv, line 3, column "label": 1 of the 2 labels': ["id,label\na,1\nb,\n", scores],
    'truth.csv, line 4, column "label": The id "a" has "0" here, but "1" on line 2': [`${labels}a,0\n`, scores],
    'truth.csv, column "outcome": The scores do not say': ["id,outcome\na,Poor\nb,Good\n", scores],
    'scores.csv, line 2, column "id": "7" matches "007"': ["id,label\n007,1\nb,0\n", "id,score\n7,0.9\nb,0.2\n"],
    'scores.csv, line 2, column "id": "x/a" could be "a"': [labels, "id,score\nx/a,0.9\ny/a,0.8\nb,0.2\n"],
    'scores.csv, line 3, column "image": This row and line 2': [
      "study,label\ns,1\n",
      "image,study,score\na,s,0.9\nb,s,0.2\n",
    ],
    'scores.csv, line 1, column "Edema": The truth never names': [
      "id,findings\na,Oedema\nb,Mass\n",
      "id,Edema,Mass\na,0.9,0.3\nb,0.2,0.8\n",
    ],
    "scores.csv: No id column was found": [labels, "0.9\n0.2\n"],
  };
  for (const [message, [truth, predictions]] of Object.entries(questions)) {
    await t.test(message, () => {
      const options = { cwd: scratch(t, { "truth.csv": truth, "scores.csv": predictions }) };
      const { status, stdout, stderr } = tryCli(csvOf("truth.csv", "scores.csv"), options);
      assert.deepEqual([status, stdout], [1, ""]);
      assert.ok(stderr.includes(message), stderr);
      const answers = [...stderr.matchAll(/^ .*?: (--.*)$/gm)].map((match) => match[1].split(" "));
      assert.ok(answers.length > 0, stderr);
      for (const flags of answers) cli(csvOf("truth.csv", "scores.csv", ...flags), options);
    });
  }
});

test("the whole NIH table joins to the CheXNet predictions", needsData, (t) => {
  const leftOut = join(scratch(t), "left-out.csv");
  const truth = data("nih", "Data_Entry_2017_v2020.csv.gz");
  const rows = parseCsv(
    cli(csvOf(truth, data("chexnet", "preds.csv"), "--resamples", 0, "--left-out", leftOut)).stdout,
  );
  const published = parseCsv(readFileSync(data("chexnet", "aucs.csv")));
  assert.equal(published.length, 14);
  for (const { label, auc } of published) {
    assertClose(findRow(rows, { scope: "class", class: label, metric: "auroc" }).estimate, auc, 1e-12, label);
  }
  assert.equal(parseCsv(readFileSync(leftOut)).length, 89_687);
});

test("blank values in single columns never shift a join by order", (t) => {
  const joined = (blank, scores) => {
    const truth = `label\n1\n${blank}\n0\n1\n0\n0\n1\n`;
    const cwd = scratch(t, { "truth.csv": truth, "model.csv": `score\n${scores.join("\n")}\n` });
    const args = "score --truth truth.csv --predictions model.csv --join-by-order --blank leave-out --format csv";
    return tryCli(args.split(" "), { cwd });
  };
  for (const blank of ["", '""']) {
    const shifted = joined(blank, [0.9, 0.8, 0.1, 0.7, 0.2, blank, 0.95]);
    assert.equal(shifted.status, 1);
    assert.match(shifted.stderr, /truth\.csv.*line 4.*An empty line.*Write NA/s);
    assert.match(joined(blank, [0.9, blank, 0.1, 0.7, 0.2, 0.3, 0.95]).stdout, /,auroc,1,,,6,/);
  }
  // Every positive that has a score is above every such negative.
  assert.match(joined("NA", [0.9, 0.8, 0.1, 0.7, 0.2, "NA", 0.95]).stdout, /,auroc,1,,,5,/);
});
