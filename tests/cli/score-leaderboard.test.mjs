/** A folder of submissions as one leaderboard, and the tables of a paper. */
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Random } from "../../scripts/examples/random.mjs";
import {
  assertClose,
  binary,
  cli,
  data,
  findRow,
  needsData,
  parseCsv,
  python,
  root,
  scratch,
  tryCli,
} from "../support/index.mjs";
import { scoreArgs, table } from "./score.fixtures.mjs";

const CLASSES = ["Edema", "Mass", "Hernia"];
const HEADER = `ImageID,${CLASSES}`;
const LONG_TAIL = ["--protocol", "cxr-lt-2026", "--resamples", "200", "--long-tail", "0.1,0.3"];
const cases = Array.from({ length: 240 }, (_, at) => ({
  id: `QQ${at}.png`,
  centre: at % 7 < 3 ? "North" : "South",
  labels: [2, 5, 12].map((every) => Number(at % every === 0)),
}));
const truth = table(
  `ImageID,centre,${CLASSES}`,
  cases.map(({ id, centre, labels }) => [id, centre, ...labels]),
);

/** Rows of scores in which a positive case lies `skill` above the noise. */
function scores(seed, skill) {
  const random = new Random(seed);
  const score = (label) => (0.01 + (0.98 * (label * skill + random.uniform())) / (1 + skill)).toFixed(6);
  return cases.map(({ id, labels }) => [id, ...labels.map(score)]);
}
const submission = (seed, skill) => table(HEADER, scores(seed, skill));

const run = (cwd, flags, predictions = "in") =>
  cli(scoreArgs("truth.csv", predictions, [...LONG_TAIL, ...flags]), { cwd });
const results = (cwd, flags = [], predictions) => parseCsv(run(cwd, [...flags, "--format", "csv"], predictions).stdout);
const ranks = (rows) => Object.fromEntries(rows.filter((row) => row.metric === "rank").map((row) => [row.model, row]));
const oracle = (cwd, files) =>
  JSON.parse(
    python(
      [join(root, "tests/oracle/leaderboard.py"), "truth.csv", ...Object.entries(files).map((pair) => pair.join("="))],
      { cwd },
    ),
  );

/** The cells of the Markdown table under a heading, the header first. */
function markdownTable(text, title) {
  assert.ok(text.includes(`### ${title}\n`), `there is no table "${title}"`);
  const lines = text.split(`### ${title}\n\n`).at(-1).split("\n\n")[0].split("\n");
  return lines.toSpliced(1, 1).map((line) => line.slice(2, -2).split(" | "));
}

test("ties in mAP go by AUROC and then F1, and only equals in all three share a rank", (t) => {
  const base = scores("base", 0.5);
  // Scaling keeps the order of the cases, so it changes F1 alone.
  const timid = base.map(([id, ...values]) => [id, ...values.map((value) => value * 0.6)]);
  const files = { base, twin: base, timid, strong: scores("strong", 0.9), weak: scores("weak", 0.05) };
  const paths = Object.fromEntries(Object.keys(files).map((name) => [name, `in/${name}/predictions.csv`]));
  const cwd = scratch(t, {
    "truth.csv": truth,
    ...Object.fromEntries(Object.entries(files).map(([name, rows]) => [paths[name], table(HEADER, rows)])),
  });
  const expected = oracle(cwd, paths);
  assert.deepEqual(expected.timid.key.slice(0, 2), expected.base.key.slice(0, 2));
  const beats = (a, b) => a.key.map((value, at) => value - b.key[at]).find((lead) => Math.abs(lead) > 1e-12) > 0;

  const rows = results(cwd);
  const found = ranks(rows);
  for (const [name, own] of Object.entries(expected)) {
    assert.equal(
      Number(found[name].estimate),
      1 + Object.values(expected).filter((other) => beats(other, own)).length,
      name,
    );
  }
  assert.match(found.timid.note, /broken by f1/);
  const ends = (name) => [found[name].lower, found[name].upper].join();
  assert.deepEqual(["strong", "base", "timid", "weak"].map(ends), ["1,1", "2,3", "4,4", "5,5"]);
  assert.equal(findRow(rows, { model: "strong", metric: "first_rank_share" }).estimate, "1");
  assert.equal(ranks(results(cwd, ["--tie-breaks", "auroc"])).timid.estimate, "2");
});

test("AUROC parts equal values of mAP before F1 does", (t) => {
  // Ten positives in two blocks of tied scores: the precisions are 1 and 1/4 in one file, 5/8 and 5/8 in the other.
  const ids = Array.from({ length: 50 }, (_, at) => at);
  const file = (score) =>
    table(
      "id,Mass",
      ids.map((at) => [`c${at}`, score(at)]),
    );
  const cwd = scratch(t, {
    "truth.csv": file((at) => Number(at < 10)),
    "in/early.csv": file((at) => (at < 5 ? 0.9 : at < 40 ? 0.3 : 0.1)),
    "in/even.csv": file((at) => (at < 16 ? 0.4 : 0.1)),
  });
  const rows = results(cwd);
  const value = (model, metric) => Number(findRow(rows, { model, metric, scope: "class" }).estimate);
  for (const model of ["early", "even"]) assertClose(value(model, "average_precision"), 5 / 8, 1e-12);
  assert.ok(value("even", "auroc") > value("early", "auroc") && value("early", "f1") > value("even", "f1"));
  assert.deepEqual([value("even", "rank"), value("early", "rank")], [1, 2]);
  assert.match(run(cwd, []).stdout, /even ties for the best .*, and comes first by AUROC/);
});

test("files of one name are called after their folders", (t) => {
  for (const [files, expected] of [
    [
      ["a/p.csv", "b/p.csv", "c/final.csv"],
      ["a", "b", "final"],
    ],
    [
      ["a/out/p.csv", "b/out/p.csv"],
      ["a", "b"],
    ],
    [
      ["a/v1/p.csv", "a/v2/p.csv", "b/v1/p.csv"],
      ["a/v1", "a/v2", "b/v1"],
    ],
    [
      ["a/p.csv", "a/q.csv", "b/p.csv", "b/q.csv"],
      ["a/p", "a/q", "b/p", "b/q"],
    ],
    [
      ["a.csv", "a/p.csv", "b/p.csv", "p.csv"],
      ["a", "a/p", "b", "p"],
    ],
    [
      ["p.csv", "p.txt"],
      ["p", "p (2)"],
    ],
  ]) {
    const paths = files.map((file) => `in/${file}`);
    const cwd = scratch(t, {
      "truth.csv": truth,
      ...Object.fromEntries(paths.map((path) => [path, submission(path, 0.4)])),
    });
    for (const predictions of ["in", paths]) {
      assert.deepEqual(Object.keys(ranks(results(cwd, [], predictions))).sort(), expected);
    }
  }
});

test("a setting for a file of one folder leaves its namesakes alone", (t) => {
  const cwd = scratch(t, {
    "truth.csv": truth,
    "in/a/p.csv": submission("a", 0.4),
    "in/b/p.csv": submission("b", 0.4),
  });
  for (const [settings, expected] of [
    [["p.csv:scores=logit"], ["logit", "logit"]],
    [["./in/b/p.csv:scores=logit"], ["probability", "logit"]],
    [
      ["a/p.csv:scores=score", "p.csv:scores=logit"],
      ["score", "logit"],
    ],
  ]) {
    const { models } = JSON.parse(run(cwd, ["--format=json", ...settings.map((own) => `--file=${own}`)]).stdout);
    assert.deepEqual(
      models.map(({ kind }) => kind),
      expected,
    );
  }
});

function challenge(t) {
  const good = scores("good", 0.5);
  const bad = {
    cut: [table(HEADER, good).slice(0, -12), /wrong number of cells \(line 241\)/],
    empty: ["", /cannot be read as a table/],
    few: [table(HEADER, good.slice(3)), /missing for some cases/],
    foreign: [table(HEADER, good).replaceAll("QQ", "QQX"), /None of its ids/],
    nameless: [
      table(
        CLASSES.join(),
        good.map((row) => row.slice(1)),
      ),
      /no column of ids/,
    ],
    other: [table("ImageID,QQa,QQb,QQc", good), /no scores for the truth's classes/],
    partial: [
      table(
        "ImageID,Edema,Mass",
        good.map((row) => row.slice(0, 3)),
      ),
      /lacks some of the task's classes/,
    ],
    twice: [table(HEADER, [...good, ["QQ0.png", 0.1, 0.1, 0.1]]), /id is repeated/],
    word: [table(HEADER, good.with(4, ["QQ4.png", 0.1, "QQword", 0.1])), /not a finite number \(line 6, Mass\)/],
  };
  const cwd = scratch(t, {
    "truth.csv": truth,
    "in/ZZalpha/p.csv": table(HEADER, good),
    "in/ZZalpha/README.md": "Our method.\n",
    "in/ZZalpha/p.csv.run.json": "{",
    "in/ZZalpha/.ipynb_checkpoints/p.csv": table(HEADER, good),
    "in/ZZbeta/p.csv": submission("beta", 0.3),
    ...Object.fromEntries(Object.entries(bad).map(([name, [text]]) => [`in/ZZ${name}/p.csv`, text])),
  });
  symlinkSync("nowhere", join(cwd, "in/ZZlink.csv"));
  return { cwd, bad, task: ["--seen", CLASSES.join()] };
}

test("each bad submission is listed with its reason, and changes nothing for the others", (t) => {
  const { cwd, bad, task } = challenge(t);
  const { stdout, stderr } = run(cwd, [...task, "--format", "csv"]);
  const rows = parseCsv(stdout);
  const refused = rows.filter((row) => row.metric === "refused");
  const names = [...Object.keys(bad), "alpha/README", "link"].map((name) => `ZZ${name}`);
  assert.deepEqual(refused.map((row) => row.model).sort(), names.sort());
  for (const [name, [, reason]] of Object.entries(bad))
    assert.match(findRow(refused, { model: `ZZ${name}` }).note, reason);
  assert.match(stderr, /^refused: in\/ZZfew\/p.csv: Predictions are missing for 3 cases, the first being "QQ0.png"/m);
  assert.match(stderr, /^warning: 11 submissions were refused/m);
  assert.deepEqual(
    rows.filter((row) => row.metric !== "refused"),
    results(cwd, [...task, "--submissions"], ["in/ZZalpha/p.csv", "in/ZZbeta/p.csv"]),
  );
});

test("no result quotes a refused submission", (t) => {
  const { cwd, task } = challenge(t);
  for (const format of ["text", "csv", "json", "markdown", "latex"]) {
    const { stdout } = run(cwd, [...task, "--format", format]);
    assert.match(stdout, /ZZword/, format);
    assert.doesNotMatch(stdout, /QQ/, format);
  }
});

test("the report lists refused submissions, by name only if names are public", (t) => {
  const { cwd, task } = challenge(t);
  const report = (...flags) => {
    run(cwd, [...task, ...flags, "--format", "html", "--out", "report.html"]);
    return readFileSync(join(cwd, "report.html"), "utf8");
  };
  const [plain, named] = [report(), report("--public-names")];
  for (const text of [plain, named]) {
    assert.match(text, /not a finite number \(line 6, Mass\)/);
    assert.match(text, /Average precision by model and class/);
    assert.doesNotMatch(text, /QQ(\d+\.png|X\d|word)/);
  }
  assert.doesNotMatch(plain, /ZZ(alpha|beta|word|link)/);
  for (const name of ["ZZbeta", "ZZword"]) assert.ok(named.includes(name), name);
});

test("the only good submission keeps its name; with none, or without a folder, a refusal ends the command", (t) => {
  const cwd = scratch(t, { "in/truth.csv": truth, "in/a/p.csv": submission("a", 0.4), "in/b/p.csv": "" });
  const attempt = (predictions, ...flags) => tryCli(scoreArgs("in/truth.csv", predictions, flags), { cwd });
  const files = ["in/a/p.csv", "in/b/p.csv"];
  for (const { stdout } of [attempt("in", "--format=csv"), attempt(files, "--submissions", "--format=csv")]) {
    assert.deepEqual([...new Set(parseCsv(stdout).map((row) => row.model))], ["a", "b"]);
  }
  for (const [{ status, stderr }, message] of [
    [attempt(files), /^error: in\/b\/p.csv: /],
    [attempt("in/b"), /^error: in\/b\/p.csv: /],
    [attempt("in", "--patient-column", "mrn"), /^error: in\/truth.csv: .*"mrn"/],
    [attempt("in", "--by", "ward"), /^error: .*"ward"/m],
    [attempt("in", "--out", "in/a/p.csv"), /would overwrite the input/],
  ]) {
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test("the tables by class, by frequency and by centre hold scikit-learn's values", (t) => {
  const paths = { weak: "in/weak.csv", strong: "in/strong.csv" };
  const cwd = scratch(t, {
    "truth.csv": truth,
    [paths.weak]: submission("w", 0.2),
    [paths.strong]: submission("s", 0.6),
  });
  const expected = oracle(cwd, paths);
  const [markdown, text, latex] = ["markdown", "text", "latex"].map(
    (form) => run(cwd, ["--by", "centre", "--seen", "none", "--format", form]).stdout,
  );
  for (const [title, header, values] of [
    [
      "Average precision by model and class",
      ["Edema", "Hernia", "Mass", "Mean over classes"],
      ({ classes, key }) => [classes.Edema, classes.Hernia, classes.Mass, key[0]],
    ],
    [
      "mAP by model and group of classes",
      ["All classes", "head (1 class)", "medium (1 class)", "tail (1 class)"],
      ({ classes, key }) => [key[0], classes.Edema, classes.Mass, classes.Hernia],
    ],
    [
      "mAP by model and centre",
      ["All cases", "North (n = 104)", "South (n = 136)"],
      ({ centres, key }) => [key[0], centres.North, centres.South],
    ],
  ]) {
    const [found, ...rows] = markdownTable(markdown, title);
    assert.deepEqual(found, ["Model", ...header]);
    assert.deepEqual(
      rows.map(([name]) => name),
      ["strong", "weak"],
    );
    for (const [name, ...cells] of rows) {
      values(expected[name]).forEach((value, at) =>
        assertClose(cells[at], value, 0.0005, `${title}: ${name}, ${header[at]}`),
      );
      for (const form of [text, latex]) {
        const line = form
          .split(title)[1]
          .split("\n")
          .find((own) => own.trim().startsWith(name));
        for (const cell of cells) assert.ok(line.includes(cell.split(" ")[0]), `${line} lacks ${cell}`);
      }
    }
  }
});

test("the pilot's methods come out as its authors' means and SDs over seeds", needsData, () => {
  const file = data("pilot", "covid_control_val_probabilities.csv");
  const flags = ["--protocol", "covid-xray-pilot", "--model-column", "display_name", "--run-column", "seed"];
  const [header, ...rows] = markdownTable(
    cli(scoreArgs(file, file, [...flags, "--format", "markdown"])).stdout,
    "Mean and SD over runs",
  );
  const published = parseCsv(readFileSync(data("pilot", "covid_control_sanity_summary.csv"), "utf8"));
  assert.equal(rows.length, published.length);
  for (const cells of rows) {
    const own = findRow(published, { display_name: cells[0] });
    for (const [name, key, scale] of [
      ["Accuracy", "accuracy", 100],
      ["Macro-F1", "macro_f1", 1],
      ["Specificity", "specificity", 100],
    ]) {
      const [mean, sd] = cells[header.indexOf(name)].split(" ± ");
      assertClose(mean, scale * own[`${key}_mean`], scale * 0.00051, `${cells[0]}: ${name}`);
      assertClose(sd, scale * own[`${key}_std`], scale * 0.00051, `${cells[0]}: SD of ${name}`);
    }
  }
});

test("in a level field, rank intervals hold the true ranks", () => {
  const { level } = JSON.parse(python(["tests/oracle/rank_coverage.py", binary, 12, "level"]));
  assert.ok(level["cxr-eval"][0] >= 0.95, `coverage is ${level["cxr-eval"][0]}`);
});
