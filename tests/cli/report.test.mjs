import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeExamples } from "../../scripts/examples/index.mjs";
import { assertClose, cli, fixture, python, scratch, tryCli } from "../support/index.mjs";
import { scoreArgs, table } from "./score.fixtures.mjs";

const range = (count) => [...Array(count).keys()];

/** Runs a command for its Word document, and gives what python-docx finds there. */
function word(t, args) {
  const out = join(scratch(t), "report.docx");
  cli([...args, "--format", "docx", "--out", out]);
  return { ...JSON.parse(python(["tests/oracle/word.py", out])), bytes: readFileSync(out) };
}

/** The labelled lines of the first page. */
function firstPage({ blocks }) {
  const end = blocks.findIndex(({ style }) => style === "Appendix Title");
  const lines = blocks.slice(0, end).filter(({ style }) => style === "Labelled");
  return { ...Object.fromEntries(lines.map(({ text }) => text.split("\t"))), blocks: blocks.slice(0, end) };
}

/**
 * By hand: positives score 0.305 to 0.795 and negatives 0.105 to 0.595, in steps of 0.01. So 0.5 finds 30 of 50 and
 * clears 40 of 50. North has the even ones, which hold 15 of the 30 found.
 */
function study(t, { report = {}, reversed = false, name = "Effusion" } = {}) {
  const cases = reversed ? range(100).reverse() : range(100);
  const site = (i) => (i >= 97 ? "Tinyville" : i >= 85 ? "Smallton" : i < 10 || i % 2 ? "South" : "North");
  const folder = scratch(t, {
    "QQMARK-truth.csv": table(
      `id,patient,site,${name}`,
      cases.map((i) => [`QQMARK${i}`, `QQMARKP${i}`, site(i), Number(i < 50)]),
    ),
    "QQMARK-model.csv": table(
      `id,${name}`,
      cases.map((i) => [`QQMARK${i}`, ((i < 50 ? 305 : 105) + 10 * (i % 50)) / 1000]),
    ),
    "protocol.json": JSON.stringify({ format: "cxr-eval-protocol", version: 1, name: "ours", report }),
  });
  const [truth, model, protocol] = ["QQMARK-truth.csv", "QQMARK-model.csv", "protocol.json"].map((file) =>
    join(folder, file),
  );
  return scoreArgs(truth, model, ["--protocol", protocol, "--resamples", "200"]);
}

test("the first page has all that a committee needs", (t) => {
  const report = { purpose: "Triage of ward films", reference_standard: "CT within a day", sampling: "Consecutive" };
  const flags = ["--by", "site", "--prevalence", "0.1", "--criterion", "sensitivity>=0.8"];
  const page = firstPage(word(t, [...study(t, { report }), ...flags]));
  assert.equal(page.Purpose, "Triage of ward films.");
  assert.match(page.Cases, /^100 cases from 100 patients: 50 positive .* Consecutive\.$/);
  assert.equal(page.Truth, "CT within a day.");
  assert.match(page.Threshold, /0\.5 or more is positive\. Its origin is not stated/);
  // Bayes: 0.06 / (0.06 + 0.18), and 0.72 / (0.72 + 0.04).
  assert.match(
    page["In practice"],
    /^At 10% prevalence, PPV would be 25\.0% .* NPV 94\.7% .* 40\.0 misses and 180\.0 false/,
  );
  assert.match(page.Failures, /^None/);
  // South has the ten lowest positives and the odd ones of the rest, of which 15 are found.
  assert.match(page["Worst subgroup"], /is 50\.0% .*n = 30.* where site = South/);
  assert.match(page.Limits, /truth is taken as correct/);
  const tables = page.blocks.flatMap(({ rows }) => (rows ? [rows] : []));
  // Wilson's interval for 30 of 50.
  assert.deepEqual(tables[1][1], ["Sensitivity at least 80%", "60.0% (46.2 to 72.4%)", "not met", "not met"]);
  assert.deepEqual(tables.at(-1)[0], ["Name", "Role", "Signature", "Date"]);
});

test("failed studies and a group that is missed reach the first page", (t) => {
  const fault = (name) => scoreArgs(fixture("faults", name, "truth.csv"), fixture("faults", name, "pred.csv"));
  const quick = ["--resamples", "0"];
  assert.match(firstPage(word(t, [...fault("failed-studies"), ...quick])).Failures, /no usable score for 12 of 120/);
  assert.match(
    firstPage(word(t, [...fault("missed-in-one-group"), ...quick, "--by", "site"]))["Worst subgroup"],
    /Pneumothorax is 0\.0% \(n = 24\) where site = Ward/,
  );
});

test("Word gets real headings, header rows, numbered captions, and the HTML report's figures", (t) => {
  const args = [...study(t), "--by", "site"];
  const { blocks, pictures } = word(t, args);
  const html = cli([...args, "--format", "html"]).stdout;
  const styled = (name) => blocks.filter(({ style }) => style === name);
  assert.deepEqual(
    styled("Heading 1").map(({ text }) => text),
    [...html.matchAll(/<h2>(.*?)<\/h2>/g)].map(([, text]) => text),
  );
  assert.ok(blocks.every(({ rows, header }) => !rows || header));
  for (const noun of ["Table", "Figure"]) {
    const numbered = styled("Caption").filter(({ fields }) => fields.includes(` SEQ ${noun} \\* ARABIC `));
    assert.ok(numbered.length > 5);
    numbered.forEach(({ text }, at) => assert.ok(text.startsWith(`${noun} ${at + 1}. `), text));
  }
  assert.deepEqual(
    pictures.map(({ svg }) => svg),
    html.match(/<svg.*?<\/svg>/g),
  );
  for (const { alt, dots_per_inch: sharpness } of pictures) assert.ok(alt.length > 20 && sharpness > 280, alt);

  // Between 0 and 60% false alarms, this ROC curve is the line from 40% to 100% sensitivity.
  const roc = pictures.findLast(({ alt }) => /^ROC curve for Effusion\. Model 1: AUROC 0\.820/.test(alt));
  const diagonal = roc.svg.match(/stroke-dasharray="4 3"><path d="M([\d.]+),([\d.]+)L([\d.]+),([\d.]+)"/);
  const [left, bottom, right, top] = diagonal.slice(1).map((at) => 3 * Number(at));
  for (const falseAlarms of [0.1, 0.3, 0.5]) {
    const drawn = roc.blue[Math.floor(left + falseAlarms * (right - left))];
    assertClose((bottom - drawn) / (bottom - top), 0.4 + falseAlarms, 0.01, "the curve in the PNG");
  }
});

test("a report holds no id, file name or small group, keeps text as text, and is the same in any row order", (t) => {
  const [name, title] = ["<b>&amp;</w:t>", "</dc:title>\u0007<script>"];
  const [args, reversed] = [false, true].map((reversed) => [
    ...study(t, { name, reversed, report: { title } }),
    ...["--by", "site"],
  ]);
  const [found, html] = [word(t, args), cli([...args, "--format", "html"]).stdout];
  for (const text of [JSON.stringify([found.blocks, found.pictures]), html])
    assert.doesNotMatch(text, /QQMARK|Tinyville|Smallton/);
  assert.equal(found.title, "</dc:title> <script>");
  assert.ok(firstPage(found).Cases.includes(name));
  assert.doesNotMatch(html, /<script|<b>/);

  assert.deepEqual(word(t, args).bytes, found.bytes);
  // Only the fingerprints of the files may differ.
  const unsigned = (text) => text.replace(/\b[0-9a-f]{64}\b/g, "");
  assert.equal(unsigned(cli([...reversed, "--format", "html"]).stdout), unsigned(html));
});

test("the checklist claims only the items that this report answers", (t) => {
  const where = (report) => {
    const { rows } = word(t, study(t, { report })).blocks.findLast(({ rows }) => rows?.[0][1] === "STARD-AI");
    return Object.fromEntries(rows.map(([, stard, , place]) => [stard, place]));
  };
  const bare = where({});
  assert.deepEqual(
    [bare["17b"], bare["21, 23"], bare[33]],
    [...Array(2).fill("Not in this report"), "5. Warnings and limits"],
  );
  assert.equal(where({ blinding: "Readers saw no score" })["17b"], "1. Study and cases");
});

test("a plan is written for Word and as HTML", (t) => {
  const args = ["plan", "--prevalence", "0.2", "--sensitivity", "0.9", "--half-width", "0.1"];
  // Buderer's example.
  assert.match(JSON.stringify(word(t, args).blocks), /\b173\b/);
  assert.match(cli([...args, "--format", "html"]).stdout, /^<!doctype html>[^]*\b173\b/);
});

test("every step is written for Word, with the figures of its HTML", (t) => {
  const folder = scratch(t);
  writeExamples(folder);
  const at = (name) => join(folder, "study", name);
  for (const args of [
    ["monitor", "--predictions", at("exports"), "--period", "quarter"],
    ["pool", at("other-hospitals.csv")],
    ["agree", "--readings", at("reader-1.csv"), at("reader-2.csv")],
  ]) {
    const [{ blocks, pictures }, html] = [word(t, args), cli([...args, "--format", "html"]).stdout];
    assert.ok(blocks.some(({ header }) => header));
    assert.deepEqual(
      pictures.map(({ svg }) => svg),
      html.match(/<svg.*?<\/svg>/g) ?? [],
    );
    assert.doesNotMatch(html, /NaN|reader-1|other-hospitals/);
  }
});

test("Word's form needs a file, and a file named for Word is warned of without that form", (t) => {
  const { status, stderr, stdout } = tryCli([...study(t), "--format", "docx"]);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /Add --out report\.docx/);
  assert.match(cli([...study(t), "--out", join(scratch(t), "report.docx")]).stderr, /warning: .*Add --format docx/);
});
