import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writeExamples } from "../../scripts/examples/index.mjs";
import { pageTest } from "../support/browser.mjs";
import { cli, data, needsData, scratch } from "../support/index.mjs";
import { cases, openReport, reportTable, saved, tables } from "./report-steps.mjs";
import { drawn, press, restart } from "./steps.mjs";

const sha256 = (path) => createHash("sha256").update(readFileSync(path)).digest("hex");
const report = async (app) => (await app.download("Report (HTML)")).text;

/** The open report's layout at the width of A4's text, which is narrower than Letter's. */
function layout(app) {
  return app.page.evaluate(() => {
    const summary = document.querySelector(".summary").getBoundingClientRect();
    const tooWide = [...document.querySelectorAll("table, svg, code")].filter(
      (node) => node.getBoundingClientRect().right > summary.right + 1,
    );
    return { summaryHeight: summary.height, tooWide: tooWide.map((node) => node.textContent.slice(0, 60)) };
  });
}

async function assertPrintable(app) {
  const { summaryHeight, tooWide } = await layout(app);
  assert.deepEqual(tooWide, []);
  // Letter, the shorter paper, leaves 245 mm between the margins.
  assert.ok(summaryHeight <= (245 / 25.4) * 96, `the summary is ${summaryHeight} px high`);
}

pageTest(
  "prediction files lead to a report that is complete, inert, accessible and printable",
  { ...needsData, browsers: ["chromium"] },
  async (app, t) => {
    const files = [data("chexnet", "truth.csv"), data("chexnet", "preds.csv")];
    await app.select("Protocol", "cxr-lt-2026");
    await app.addFiles(files);
    await drawn(app);
    await app.fill("Reference standard", "Mined from reports");
    await app.fill("Display name of preds", "CheXNet");
    const html = await report(app);
    const markdown = (await app.download("Tables (Markdown)")).text;
    const latex = (await app.download("Tables (LaTeX)")).text;

    const text = await openReport(app, t, html);
    // scikit-learn's mAP, and the mean of the author's AUROCs.
    for (const form of [text, markdown, latex]) assert.match(form, /0\.259[^]*0\.838/);
    assert.match(latex, /\\begin\{(longtable|tabular)/);
    assert.match(text, /CheXNet · Protocol cxr-lt-2026/);
    assert.match(text, /Reference standard\s+Mined from reports\s+Blinding\s+not stated\s+Sampling\s+not stated/i);
    assert.match(text, /22,433 cases[^]*6,187 patients/);
    assert.match(text, /not a diagnostic device/);
    assert.match(text, /enriched/);
    for (const file of files) {
      assert.ok(text.includes(sha256(file)), `the SHA-256 of ${basename(file)}`);
      assert.ok(!html.includes(basename(file)));
    }
    assert.deepEqual(await app.page.$$eval("h2", (headings) => headings.map((heading) => heading.textContent)), [
      "Summary",
      "1. Study and cases",
      "2. Results",
      "3. Figures",
      "4. Subgroups",
      "5. Warnings and limits",
      "6. Methods",
      "7. Record",
    ]);
    assert.equal((await app.page.$$(".miniatures svg")).length, 14 * 5);
    assert.doesNotMatch(html, /<script|<img|<link|\son\w+=|href=|src=|url\(|var\(--|NaN/);
    await assertPrintable(app);
    await app.assertAccessible();
  },
);

pageTest(
  "an evaluation saved by the command line gives the same report, which hides small subgroups",
  { browsers: ["chromium"] },
  async (app, t) => {
    const site = (i) => (i < 3 ? "Tinyville" : i < 23 ? "Smallton" : i < 60 ? "Midbury" : "Largeham");
    const scores = (shift) => [
      ["id", "Effusion"],
      ...cases(120, (i) => [`c${i}`, (5 + ((i * 37 + shift) % 60) + 30 * (i % 2)) / 100]),
    ];
    const [truth, ...models] = tables(t, {
      "truth.csv": [["id", "patient", "site", "Effusion"], ...cases(120, (i) => [`c${i}`, `p${i}`, site(i), i % 2])],
      "first.csv": scores(0),
      "second.csv": scores(11),
    });
    const evaluation = cli([
      "score",
      "--truth",
      truth,
      "--predictions",
      ...models,
      "--by",
      "site",
      "--format",
      "json",
    ]).stdout;

    await app.addFiles([truth, ...models]);
    await drawn(app);
    await press(app, /^site$/);
    await app.waitForText("Tinyville");
    const scored = await report(app);
    await restart(app);
    await app.addFiles([saved(t, "evaluation.json", evaluation)]);
    await drawn(app);
    assert.equal(await report(app), scored);
    // The smallest site would be the whole less the others, so the next smallest is hidden with it.
    assert.doesNotMatch(scored, /Tinyville|Smallton/);

    await app.fill("Smallest subgroup shown", "3");
    assert.match(await report(app), /Tinyville/);
    await openReport(app, t, scored);
    assert.deepEqual((await reportTable(app, /Results by site: Model 2/)).map(([name]) => name).sort(), [
      "Largeham",
      "Midbury",
    ]);
    await assertPrintable(app);
    await app.assertAccessible();
  },
);

/** A DICOM file in implicit little endian. `fields` are [group, element, text, 16-bit number or bytes]. */
function dicom(fields) {
  const pair = (a, b) => Buffer.from(new Uint16Array([a, b]).buffer);
  const even = (text) => Buffer.from(text.length % 2 ? `${text}${/^[\d.]+$/.test(text) ? "\0" : " "}` : text);
  const body = fields.flatMap(([group, element, value]) => {
    const bytes =
      typeof value === "number" ? pair(value, 0).subarray(0, 2) : typeof value === "string" ? even(value) : value;
    return [pair(group, element), Buffer.from(new Uint32Array([bytes.length]).buffer), bytes];
  });
  const uid = (element, text) => [
    pair(2, element),
    Buffer.from("UI"),
    pair(even(text).length, 0).subarray(0, 2),
    even(text),
  ];
  const meta = Buffer.concat([
    ...uid(2, "1.2.840.10008.5.1.4.1.1.1"),
    ...uid(3, "1.2.3"),
    ...uid(0x10, "1.2.840.10008.1.2"),
  ]);
  const length = [pair(2, 0), Buffer.from("UL"), pair(4, meta.length), pair(0, 0).subarray(0, 2)];
  return Buffer.concat([Buffer.alloc(128), Buffer.from("DICM"), ...length, meta, ...body]);
}

const MARKERS = /QQMARK|771122334455|20310417|2031-04-17|19470823/i;

function markedImage(i) {
  const pixels = Buffer.from(cases(64 * 64, (at) => (at * (i + 3) + 40 * i) % 251));
  return dicom([
    [0x08, 0x16, "1.2.840.10008.5.1.4.1.1.1"],
    [0x08, 0x18, `2.25.771122334455.${i + 1}`],
    [0x08, 0x20, "20310417"],
    [0x08, 0x50, `QQMARKACC${i}`],
    [0x08, 0x60, "CR"],
    [0x08, 0x80, "QQMARK Hospital"],
    [0x10, 0x10, `QQMARK^NAME${i}`],
    [0x10, 0x20, `QQMARKPID${i}`],
    [0x10, 0x30, "19470823"],
    [0x20, 0x0d, `2.25.771122334455.9${i}`],
    [0x28, 0x02, 1],
    [0x28, 0x04, "MONOCHROME2"],
    [0x28, 0x10, 64],
    [0x28, 0x11, 64],
    [0x28, 0x100, 8],
    [0x28, 0x101, 8],
    [0x28, 0x102, 7],
    [0x28, 0x103, 0],
    [0x7fe0, 0x10, pixels],
  ]);
}

/** All that the browser keeps for the page, and its address. */
function storage(app) {
  return app.page.evaluate(async () =>
    JSON.stringify({
      local: { ...localStorage },
      session: { ...sessionStorage },
      cookie: document.cookie,
      databases: await indexedDB.databases(),
      hash: location.hash,
      state: history.state,
    }),
  );
}

pageTest(
  "images and a model lead to a report, and no planted identifier reaches it, the console or storage",
  async (app, t) => {
    const examples = scratch(t);
    writeExamples(examples);
    const images = scratch(t, {
      ...Object.fromEntries(cases(24, (i) => [`QQMARK-image-${i}.dcm`, markedImage(i)])),
      "QQMARK-image-24.dcm": markedImage(24).subarray(0, 900),
    });
    const [truth] = tables(t, {
      "QQMARK-truth.csv": [
        ["image", "patient", "date", "label"],
        ...cases(26, (i) => [
          `QQMARK-image-${i}.dcm`,
          `QQMARK-patient-${i}`,
          i < 13 ? "2031-04-17" : "2031-04-18",
          i % 2 ? "opacity" : "normal",
        ]),
      ],
    });
    const model = saved(t, "QQMARK-model.onnx", readFileSync(join(examples, "model.onnx")));
    await app.addFiles([
      truth,
      images,
      model,
      saved(t, "QQMARK-recipe.json", readFileSync(join(examples, "recipe.json"))),
    ]);
    await app.click("Run model");
    await drawn(app);
    await press(app, /^date$/);
    await app.waitForText("Results by date");
    await press(app, /[1-9]\d* (missed|found)/);
    await app.page.waitForSelector(".viewer-stage canvas");
    assert.match(await app.text("dialog"), /QQMARK-image-\d+\.dcm[^]*Patient QQMARK/);
    await app.click("Label wrong");
    await app.fill("Note", "QQMARK note", "textbox");
    await app.download("Save marks");
    await app.click("Close");

    const html = await report(app);
    const others = [(await app.download("Tables (Markdown)")).text, (await app.download("Tables (LaTeX)")).text];
    for (const text of [html, ...others, app.console.join("\n"), await app.page.title()])
      assert.doesNotMatch(text, MARKERS);
    assert.deepEqual(JSON.parse(await storage(app)), {
      local: {},
      session: {},
      cookie: "",
      databases: [],
      hash: "",
      state: null,
    });

    const text = await openReport(app, t, html);
    assert.match(text, /24 cases scored/);
    assert.match(text, /image could not be scored/);
    assert.match(text, /Recipe in full[^]*"width": 64/);
    assert.ok(text.includes(sha256(model)), "the model's SHA-256");
    assert.equal((await app.page.$$("img, image, canvas")).length, 0);
    await assertPrintable(app);
    await app.assertAccessible();
  },
);

pageTest(
  "markup and formulas in names and cells stay text in the report and in a saved figure, and ids stay out",
  async (app, t) => {
    const classes = ["<img src=x onerror=alert(1)>", "=SUM(A1)&amp;</text><b>"];
    const sites = ["</td><script>x</script>", "@cmd|'x'!A0"];
    const title = "</title><i>Audit</i>";
    await app.addFiles(
      tables(t, {
        "QQMARK-truth.csv": [
          ["id", "patient", "site", ...classes],
          ...cases(60, (i) => [`QQMARK${i}`, `QQMARKP${i}`, sites[Number(i < 30)], i % 2, Number(i % 3 === 0)]),
        ],
        "QQMARK-scores.csv": [
          ["id", ...classes],
          ...cases(60, (i) => [`QQMARK${i}`, (1 + (i % 7) + 2 * (i % 2)) / 10, (1 + (i % 8)) / 10]),
        ],
      }),
    );
    await drawn(app);
    await press(app, /^site$/);
    await app.waitForText(sites[0]);
    await app.fill("Title of the report", title);
    await app.fill("Blinding", "<u>none</u>");
    await drawn(app);

    const svg = await app.download(() => app.page.click("[data-figure=classes] button"));
    const labels = await app.page.evaluate((text) => {
      const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
      return parsed.querySelector("parsererror, img, b")
        ? []
        : [...parsed.querySelectorAll("text")].map((label) => label.textContent);
    }, svg.text);
    for (const name of classes) assert.ok(labels.includes(name), name);

    const html = await report(app);
    assert.doesNotMatch(html, MARKERS);
    const text = await openReport(app, t, html);
    for (const typed of [...classes, ...sites, title, "<u>none</u>"]) assert.ok(text.includes(typed), typed);
    assert.equal(await app.page.title(), title);
    assert.equal((await app.page.$$("script, img, b, i, u")).length, 0);
  },
);
