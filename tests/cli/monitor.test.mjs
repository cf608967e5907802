// `cxr-eval monitor`, on synthetic exports and on the published control charts.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Random } from "../../scripts/examples/random.mjs";
import { assertClose, cli, data, findRow, needsData, parseCsv, python, scratch, tryCli } from "../support/index.mjs";
import { table } from "./score.fixtures.mjs";

const args = (flags) => ["monitor", ...flags.split(" ")];
const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));
const results = (flags, cwd) => parseCsv(cli(args(`${flags} --format csv`), { cwd }).stdout);
const at = (rows, period, metric, fields = { scope: "class" }) =>
  findRow(rows, { subgroup: `period=${period}`, metric, ...fields });
const inAlarm = (rows, fields = { scope: "macro" }) =>
  rows
    .filter((row) => row.metric === "alarm" && row.estimate === "1")
    .filter((row) => Object.entries(fields).every(([column, value]) => row[column] === value))
    .map((row) => row.subgroup.slice("period=".length));

/** The months of 2025, each with rows whose id and date are followed by what `cells` gives. */
function year(cells, size = 200) {
  const random = new Random("monitor");
  return Array.from({ length: 12 }, (_, index) => {
    const month = `2025-${String(index + 1).padStart(2, "0")}`;
    const row = (_, at) => [`s${index}x${at}`, `${month}-${10 + (at % 18)}`, ...cells(random, index + 1, at)];
    return { month, rows: Array.from({ length: size }, row) };
  });
}

const HEADER = "id,date,scanner,operator,Edema,Mass";

/** In the months for which `isFaulty` holds, the east scanner raises the scores for Edema. */
const twoScanners = (isFaulty) =>
  year((random, month, at) => {
    const score = (shift) => sigmoid(random.normal(1.2) - 2 + shift).toFixed(4);
    const scanner = random.chance(0.5) ? "east" : "west";
    return [scanner, ["Okafor", "Lindqvist"][at % 2], score(isFaulty(month) && scanner === "east" ? 3 : 0), score(0)];
  });

const asFolder = (months) =>
  Object.fromEntries(months.map(({ month, rows }) => [`in/${month}.csv`, table(HEADER, rows)]));
const allRows = (months) => months.flatMap(({ rows }) => rows);

test("each month's figures and limits are those of other libraries", (t) => {
  const cases = year((random, _, at) => {
    const label = Number(random.chance(0.3));
    return [at % 3 ? label : "", random.chance(0.04) ? "" : sigmoid(random.normal() + 2 * label - 1.5).toFixed(5)];
  });
  const rows = allRows(cases);
  const cwd = scratch(t, {
    "both.csv": table("id,date,label,score", rows),
    "model.csv": table(
      "id,date,score",
      rows.map(([id, date, , score]) => [id, date, score]),
    ),
    "truth.csv": table(
      "id,label",
      rows.filter((row) => row[2] !== "").map(([id, , label]) => [id, label]),
    ),
  });
  const [labelled, blind] = ["--truth truth.csv", "--date-column date"].map((flags) =>
    results(`--predictions model.csv ${flags}`, cwd),
  );
  for (const { month, figures, limit } of JSON.parse(python(["tests/oracle/monitoring.py", join(cwd, "both.csv")]))) {
    for (const [metric, numbers] of Object.entries(figures)) {
      const { estimate, lower, upper } = at(labelled, month, metric);
      numbers.forEach((number, index) =>
        assertClose([estimate, lower, upper][index], number, 1e-9, `${month} ${metric}`),
      );
    }
    if (limit) assertClose(at(blind, month, "flagged_share_expected").upper, limit, 1e-6, `${month} limit`);
  }
  assert.deepEqual(results("--predictions both.csv --truth both.csv", cwd), labelled);
});

test("an alarm says since when, in what and which scanner, and --check ends with 3", (t) => {
  const cwd = scratch(t, asFolder(twoScanners((month) => month >= 10)));
  const rows = results("--predictions in", cwd);
  assert.deepEqual(inAlarm(rows), ["2025-10", "2025-11", "2025-12"]);
  assert.deepEqual([inAlarm(rows, { class: "Edema" }), inAlarm(rows, { class: "Mass" })], [inAlarm(rows), []]);
  assert.equal(rows.filter((row) => row.metric === "alarm").length, 12 * 3);
  const { status, stderr } = tryCli(args("--predictions in --check"), { cwd });
  assert.equal(status, 3);
  assert.match(stderr, /Since 2025-10, the .* for Edema has been higher .* scanner "east" account for it/);
  assert.equal(tryCli(args("--predictions in --check --baseline-from 2025-10"), { cwd }).status, 0);
});

test("an alarm that has ended fails --check unless only the latest period counts", (t) => {
  const cwd = scratch(t, asFolder(twoScanners((month) => month === 8)));
  assert.deepEqual(inAlarm(results("--predictions in", cwd)), ["2025-08"]);
  const status = (flags) => tryCli(args(`--predictions in ${flags}`), { cwd }).status;
  assert.deepEqual(["--check", "--check --latest-only"].map(status), [3, 0]);
});

test("overlapping exports give the bytes of one table, in any order of rows", (t) => {
  const months = twoScanners(() => false);
  const overlapping = months.map(({ month, rows }, index) => ({
    month,
    rows: [...rows, ...(months[index - 1]?.rows.slice(-30) ?? [])],
  }));
  const cwd = scratch(t, { ...asFolder(overlapping), "all.csv": table(HEADER, allRows(months).reverse()) });
  const [folder, one] = ["in", "all.csv"].map((path) =>
    cli(args(`--predictions ${path} --check --format csv`), { cwd }),
  );
  assert.equal(folder.stdout, one.stdout);
  assert.match(folder.stderr, /Left out 330 repeated cases/);
});

test("empty and small periods are named, and what is shared holds no id, day, file or member of staff", (t) => {
  const months = twoScanners((month) => month >= 10);
  months[6].rows = [];
  months[7].rows.length = 3;
  months[10].rows[0][2] = "mobile";
  const cwd = scratch(t, asFolder(months));
  for (const format of ["markdown", "csv", "json"]) {
    const { stdout, stderr } = cli(args(`--predictions in --format ${format}`), { cwd });
    assert.doesNotMatch(stdout, /s\d+x\d|2025-\d\d-\d\d|\.csv|Okafor|mobile/);
    assert.match(stderr, /no case in 2025-07.* add it/);
    assert.match(stderr, /fewer than 10 patients in 2025-08/);
  }
  const rows = results("--predictions in", cwd);
  assert.deepEqual(
    [...new Set(rows.filter((row) => row.subgroup === "period=2025-08").map((row) => row.metric))],
    ["cases", "alarm"],
  );
  assert.equal(at(rows, "2025-07", "alarm", { scope: "macro" }).note, "no cases");
  const shares = rows.filter((row) => row.subgroup === "period=2025-11" && row.metric.startsWith("share:"));
  assert.equal(shares.filter((row) => row.estimate === "").length, 2, "one hidden share would follow from the others");
});

test("a column that appears later raises no alarm, but a finding that disappears does", (t) => {
  const months = twoScanners(() => false);
  const without = (column, index) => {
    const keep = (cells) => cells.filter((_, at) => at !== column);
    return [`in/${months[index].month}.csv`, table(keep(HEADER.split(",")).join(","), months[index].rows.map(keep))];
  };
  const cwd = scratch(t, {
    ...asFolder(months),
    ...Object.fromEntries([0, 1, 2].map((index) => without(2, index)).concat([without(5, 11)])),
  });
  const rows = results("--predictions in", cwd);
  assert.deepEqual([inAlarm(rows), inAlarm(rows, { class: "Edema" })], [["2025-12"], []]);
  assert.match(at(rows, "2025-12", "alarm", { class: "Mass" }).note, /blank scores for Mass higher since 2025-12/);
});

test("months and manufacturers come from the image index", (t) => {
  const rows = allRows(twoScanners((month) => month >= 10));
  const cwd = scratch(t, {
    "model.csv": table(
      "id,Edema",
      rows.map((row) => [`${row[0]}.dcm`, row[4]]),
    ),
    "index.csv": table(
      "id,problem,pixel_hash,manufacturer,month",
      rows.map(([id, date, scanner]) => [`${id}.dcm`, "", id, scanner, date.slice(0, 7)]),
    ),
  });
  const found = results("--predictions model.csv --image-index index.csv", cwd);
  assert.match(at(found, "2025-12", "alarm").note, /since 2025-10, with manufacturer "east"/);
});

test("a new version is named as the cause, or as a reason for another baseline", (t) => {
  const cells = (random, month) => [
    month >= 9 ? "2.2.0" : "2.1.0",
    ...[0, 1].map(() => sigmoid(random.normal() - (month >= 9 ? 1 : 2)).toFixed(4)),
  ];
  const cwd = scratch(t, { "all.csv": table("id,date,model_version,Edema,Mass", allRows(year(cells))) });
  const { stdout } = cli(args("--predictions all.csv"), { cwd });
  assert.equal(stdout.match(/^- Since 2025-09, .* Edema.* It came with model_version "2.2.0"/gm).length, 1);
  const { stderr } = cli(args("--predictions all.csv --baseline-until 2025-10"), { cwd });
  assert.match(stderr, /Within the baseline, one model_version took the place of another/);
});

test("a workbook may hold a sheet for each month, or one of scores and one of truth", (t) => {
  const months = year((random) => [Number(random.chance(0.3)), Number(random.uniform().toFixed(3))], 20).slice(0, 3);
  const [scores, truth] = [(row) => [row[0], row[1], row[3]], (row) => [row[0], row[2]]];
  const sheet = (header, rows, cells) => [header.split(","), ...rows.map(cells)];
  const books = {
    "months.xlsx": Object.fromEntries(months.map(({ month, rows }) => [month, sheet("id,date,score", rows, scores)])),
    "both.xlsx": {
      model: sheet("id,date,score", allRows(months), scores),
      truth: sheet("id,label", allRows(months), truth),
    },
  };
  const cwd = scratch(t, {
    "books.json": JSON.stringify(books),
    "all.csv": table("id,date,label,score", allRows(months)),
  });
  const script = `import json, openpyxl
for name, sheets in json.load(open("books.json")).items():
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        list(map(book.create_sheet(title).append, rows))
    book.save(name)`;
  python(["-c", script], { cwd });
  const expected = results("--predictions all.csv --truth all.csv", cwd);
  for (const name of Object.keys(books))
    assert.deepEqual(results(`--predictions ${name} --truth both.xlsx`, cwd), expected);
});

test("the baseline holds the periods that have ended by its date", (t) => {
  const cwd = scratch(t, { "all.csv": table(HEADER, allRows(twoScanners(() => false))) });
  const last = (flags) =>
    results(`--predictions all.csv ${flags}`, cwd).findLast((row) => row.note === "baseline").subgroup;
  for (const date of ["2025-06", "2025-06-30", "2025-07-01", "2025-Q2"])
    assert.equal(last(`--baseline-until ${date}`), "period=2025-06");
  assert.equal(last("--period quarter --baseline-until 2025-09"), "period=2025-Q3");
  for (const [date, words] of [
    ["2024-06", /baseline is empty.* from 2025-01 to 2025-12/],
    ["03/04/2025", /could be two/],
  ]) {
    assert.match(tryCli(args(`--predictions all.csv --baseline-until ${date}`), { cwd }).stderr, words);
  }
});

const charts = () => data("control-charts");
const COUNTS = "--events-column events --cases-column n";

test("Montgomery's orange juice has its published limits", needsData, () => {
  const flags = `--predictions orange-juice.csv ${COUNTS} --date-column sample --baseline-until 30 --limits three-sigma`;
  for (const [filters, numbers, out] of [
    ["", [0.2313333, 0.05242755, 0.4102391], ["15", "23", "41"]],
    [" --where sample!=15 --where sample!=23", [0.215, 0.04070283995, 0.38929716005], ["21", "41"]],
  ]) {
    const rows = results(flags + filters, charts());
    const { estimate, lower, upper } = at(rows, 1, "flagged_share_expected");
    [estimate, lower, upper].forEach((value, index) => assertClose(value, numbers[index], 1e-7));
    assert.deepEqual(inAlarm(rows), out);
  }
});

test("the four-hour target has Laney's published limits", needsData, () => {
  const rows = (limits) =>
    results(
      `--predictions nhs-four-hour.csv ${COUNTS} --date-column week --baseline-until 20 --limits ${limits}`,
      charts(),
    );
  const laney = rows("laney");
  for (const week of parseCsv(readFileSync(join(charts(), "nhs-four-hour-laney-limits.csv")))) {
    const { estimate, lower, upper } = at(laney, week.week, "flagged_share_expected");
    assertClose(estimate, 0.9528997113, 1e-10);
    assertClose(100 * lower, week.lower_percent, 5.1e-5);
    assertClose(100 * upper, week.upper_percent, 5.1e-5);
  }
  assertClose(findRow(laney, { metric: "flagged_share_sigma_z" }).estimate, 10.6404218635, 1e-9);
  assert.deepEqual([inAlarm(laney).length, inAlarm(rows("three-sigma")).length], [0, 16]);
});

test("the cardiac surgeons have their published risk-adjusted sums", needsData, (t) => {
  // The baseline's 729 days end with 2021.
  const rows = parseCsv(readFileSync(join(charts(), "cardiac-surgery.csv"))).map((row) => [
    row.case,
    new Date(Date.UTC(2022, 0, row.day - 729)).toISOString().slice(0, 10),
    row.surgeon,
    row.death_30d,
    sigmoid(-3.7904875596 + 0.0798444464 * row.parsonnet),
  ]);
  const cwd = scratch(t, { "all.csv": table("id,date,surgeon,label,probability", rows) });
  const flags =
    "--predictions all.csv --truth all.csv --period quarter --baseline-until 2021-12 --smallest-subgroup 1 --odds-ratio 2";
  const saved = (more) => JSON.parse(cli(args(`${flags} ${more} --format json`), { cwd }).stdout).risk_charts[0];
  assertClose(saved("--cusum-limit 1.8592").run_length, 370, 1);
  const maxima = [4.946279, 8.53365, 1.262749, 3.007756, 1.133321, 1.986768, 2.780993];
  maxima.forEach((maximum, index) => {
    const { highest, passed_at: passedAt } = saved(`--where surgeon=${index + 1}`);
    assertClose(Math.max(...highest), maximum, 1e-6);
    assert.equal(passedAt, [369, 203][index] ?? null);
  });
});
