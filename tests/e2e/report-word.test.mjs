import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeExamples } from "../../scripts/examples/index.mjs";
import { pageTest } from "../support/browser.mjs";
import { cli, scratch } from "../support/index.mjs";
import { cases, openReport, tables } from "./report-steps.mjs";
import { drawn, press } from "./steps.mjs";

const TRUTH = [["id", "Effusion"], ...cases(60, (i) => [`c${i}`, i % 2])];
const SCORES = [["id", "Effusion"], ...cases(60, (i) => [`c${i}`, (5 + ((i * 37) % 60) + 30 * (i % 2)) / 100])];

/** The page's two reports are the command's, byte for byte. */
async function assertSameReports(app, t, args) {
  assert.equal((await app.download("Report (HTML)")).text, cli([...args, "--format", "html"]).stdout);
  const out = join(scratch(t), "report.docx");
  cli([...args, "--format", "docx", "--out", out]);
  const { name, bytes } = await app.download("Report (Word)");
  assert.equal(name, "report.docx");
  assert.ok(bytes.equals(readFileSync(out)), "the Word documents differ");
}

pageTest("the page writes the command line's reports, and says when it set a file aside", async (app, t) => {
  const [truth, model, stray] = tables(t, {
    "truth.csv": TRUTH,
    "model.csv": SCORES,
    "QQMARK.csv": [["id", "prob_Effusion"], ...cases(60, (i) => [`other${i}`, i / 61])],
  });
  await app.addFiles([truth, model]);
  await drawn(app);
  await assertSameReports(app, t, ["score", "--truth", truth, "--predictions", model]);

  await app.addFiles([stray]);
  await app.waitForText(/QQMARK\.csv/);
  await drawn(app);
  const said = /1 more prediction file was set aside/;
  assert.match((await app.download("Tables (Markdown)")).text, said);
  const html = (await app.download("Report (HTML)")).text;
  assert.doesNotMatch(html, /QQMARK/);
  await openReport(app, t, html);
  assert.match(await app.text(".summary"), said);
});

pageTest("a step has the command line's reports, and follows an evaluation's", async (app, t) => {
  const folder = scratch(t);
  writeExamples(folder);
  const sites = join(folder, "study", "other-hospitals.csv");
  await app.click("Study steps");
  await press(app, /^Pool$/);
  await app.addFiles([sites]);
  await app.page.waitForSelector("figure svg");
  await assertSameReports(app, t, ["pool", sites]);
  const [figure] = cli(["pool", sites, "--format", "html"]).stdout.match(/<svg.*?<\/svg>/);

  await press(app, /^Score$/);
  await app.addFiles(tables(t, { "truth.csv": TRUTH, "model.csv": SCORES }));
  await drawn(app);
  const html = (await app.download("Report (HTML)")).text;
  assert.match(html, /Also appended[^]*<h2>7\. Record<\/h2>[^]*<h2>8\. /);
  assert.ok(html.includes(figure));
});

pageTest("the first page stays one page, however much there is to say", { browsers: ["chromium"] }, async (app, t) => {
  const long = "Words that go on and on, as they may in a statement. ".repeat(40);
  const classes = cases(18, (c) => `Finding of a rather long name ${"ABCDEFGHIJKLMNOPQR"[c]}`);
  const truthOf = (i, c) => Number((i * (c + 3)) % 23 < 9);
  const score = (i, c, m) => (((i * 37 + c * 11 + m * 5) % 61) + 30 * truthOf(i, c) * Number(i % 2 === 0)) / 100;
  for (const [count, models, says] of [
    [1, 1, "Short"],
    [1, 1, long],
    [18, 1, long],
    [2, 12, long],
  ]) {
    const names = classes.slice(0, count);
    const [truth, ...predictions] = tables(t, {
      "truth.csv": [
        ["id", "site", ...names],
        ...cases(200, (i) => [`c${i}`, "NS"[i % 2], ...names.map((_, c) => truthOf(i, c))]),
      ],
      ...Object.fromEntries(
        cases(models, (m) => [
          `m${m}.csv`,
          [["id", ...names], ...cases(190, (i) => [`c${i}`, ...names.map((_, c) => score(i, c, m))])],
        ]),
      ),
    });
    const fields = ["purpose", "reference_standard", "blinding", "sampling", "threshold_origin"];
    const report = { ...Object.fromEntries(fields.map((field) => [field, says])), title: says.slice(0, 150) };
    const protocol = JSON.stringify({ format: "cxr-eval-protocol", version: 1, name: "ours", report });
    const flags = [
      ...["--protocol", join(scratch(t, { "protocol.json": protocol }), "protocol.json"), "--allow-missing"],
      ...["--by", "site", "--prevalence", "0.05", "--resamples", "50", "--format", "html"],
      ...["sensitivity", "specificity", "auroc"].flatMap((metric) => ["--criterion", `${metric}>=0.7`]),
    ];
    await openReport(app, t, cli(["score", "--truth", truth, "--predictions", ...predictions, ...flags]).stdout);
    const height = await app.page.$eval(".summary", (summary) => summary.getBoundingClientRect().height);
    // Letter, the shorter paper, leaves 245 mm between the margins.
    assert.ok(height <= (245 / 25.4) * 96, `${count} classes and ${models} models take ${height} px`);
    assert.match(await app.text(".summary"), /Purpose[^]*Threshold[^]*Criteria[^]*Worst subgroup[^]*Signature/);
  }
});
