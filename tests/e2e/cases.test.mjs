import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pageTest } from "../support/browser.mjs";
import { fixture } from "../support/index.mjs";
import { cases, saved, tables } from "./report-steps.mjs";
import { drawn, press } from "./steps.mjs";

const selectedRow = (app) => app.text(".case-row[aria-selected=true]");

async function openCell(app, words) {
  await press(app, words);
  await app.page.waitForSelector(".case-row[aria-selected=true]");
}

/** 20,000 misses, whose scores rise with their number, among 20,200 cases. */
const longCohort = (t) =>
  tables(t, {
    "truth.csv": [["id", "Effusion"], ...cases(20_200, (i) => [`synthetic-${i}`, Number(i < 20_100)])],
    "scores.csv": [
      ["id", "Effusion"],
      ...cases(20_200, (i) => [
        `synthetic-${i}`,
        i < 20_000 ? (1000 + 2 * i) / 1e5 : i < 20_100 ? 0.9 : 0.005,
      ]).reverse(),
    ],
  });

pageTest(
  "20,000 misses are listed most confident first, and marks on them are saved, reopened and change no result",
  { browsers: ["chromium"] },
  async (app, t) => {
    await app.addFiles(longCohort(t));
    await drawn(app);
    const outputs = async () => [
      (await app.download("Results (CSV)")).text,
      (await app.download("Report (HTML)")).text,
    ];
    const before = await outputs();

    await openCell(app, /20,000 missed/);
    assert.match(await selectedRow(app), /^synthetic-0\s+Probability 0\.010/);
    await app.page.keyboard.press("End");
    await app.waitForText("Case 20,000 of 20,000");
    assert.match(await selectedRow(app), /^synthetic-19999\s+Probability 0\.410/);
    await app.until("the last row to be in view", async () =>
      (await app.page.$(".case-row[aria-selected=true]")).isIntersectingViewport({ threshold: 0.9 }),
    );
    assert.ok((await app.page.$$(".case-row")).length < 40, "only the rows in view exist");

    await app.page.keyboard.press("2");
    await app.fill("Note", '=1+1 <b>"rotated"</b> 123', "textbox");
    await app.waitForText("1 mark, not saved");
    await app.assertAccessible();
    const file = await app.download("Save marks");
    const own = {
      case: "synthetic-19999",
      class: "Effusion",
      model: "scores",
      finding: "image_poor",
      note: '=1+1 <b>"rotated"</b> 123',
    };
    assert.deepEqual(JSON.parse(file.text).marks, [own]);
    assert.match(JSON.parse(file.text).notice, /holds case identifiers/);

    const first = readFileSync(fixture("saved", "v1", "marks.json"), "utf8");
    for (const [text, message] of [
      [first.slice(0, 200), /bad\.json is not valid JSON/],
      [first.replace('"version": 1', '"version": 2'), /bad\.json was saved by a newer version/],
      [first.replace('"note"', '"notes"'), /bad\.json, mark 1: "notes" is not a field/],
      [first.replace("label_wrong", "constructor"), /bad\.json, mark 1: "finding" must be label_wrong/],
      [first.replace('"synthetic-1"', "1"), /bad\.json, mark 2: "case" must be text/],
      [first.replace("synthetic-1", "synthetic-0"), /bad\.json, mark 2: mark 1 is about the same case/],
      ["[]", /bad\.json is not a file of marks/],
    ]) {
      await app.addFiles([saved(t, "bad.json", text)], "Open marks");
      assert.match(await app.waitForText(message), /\n1 mark\./);
    }
    await app.addFiles([fixture("saved", "v1", "marks.json")], "Open marks");
    await app.waitForText("Opened 2 marks");
    await app.click("Only marked cases");
    await app.waitForText("Case 1 of 3");
    assert.match(await selectedRow(app), /synthetic-0[^]*Label wrong/);
    const all = await app.download("Save marks");
    assert.deepEqual(JSON.parse(all.text).marks, [...JSON.parse(first).marks, own]);

    await app.click("Close");
    assert.deepEqual(await outputs(), before);

    await app.page.reload();
    await app.addFiles([...longCohort(t), saved(t, all.name, all.text)]);
    await drawn(app);
    await openCell(app, /20,000 missed/);
    assert.match(await app.text("dialog"), /\n3 marks\./);
    assert.equal(
      await (await app.find("Note", "textbox")).evaluate((box) => box.value),
      "A synthetic note.\nIts second line.",
    );
  },
);

pageTest("after a model run, a case has a thumbnail, a viewer and an occlusion map", async (app) => {
  await app.click("Try an example with images and a model");
  await drawn(app);
  for (const select of await app.findAll("Class", "combobox")) await select.select("opacity");
  // onnxruntime gives these counts for the example.
  await openCell(app, /^3 missed/);
  await app.page.waitForFunction(() => document.querySelectorAll(".case-thumbnail canvas").length === 3);

  const shown = () =>
    app.page
      .$eval(".viewer-stage canvas", (canvas) => ({ name: canvas.ariaLabel, pixels: canvas.toDataURL() }))
      .catch(() => null);
  const first = await app.until("the image", shown);
  assert.equal(first.name, `The image ${await app.text(".case-side h3")}`);
  await (await app.find("Window")).press("Home");
  await app.until("the window to act", async () => (await shown()).pixels !== first.pixels);
  await app.page.focus(".viewer-stage");
  await app.page.keyboard.type("++");
  await app.waitForText("Zoom 2.0");
  await app.page.keyboard.press("0");
  await app.until("the image as it was", async () => (await shown()).pixels === first.pixels);
  await app.page.keyboard.press("ArrowRight");
  await app.waitForText("Case 2 of 3");
  await app.until("the next image", async () => ![undefined, first.pixels].includes((await shown())?.pixels));

  await app.click("Draw occlusion map");
  // The outer ring of an 8 x 8 grid has 28 of its 64 cells.
  const text = await app.waitForText(
    /\d+% of the effect lies at the border, outside the dashed line, which is 44% of the area/,
  );
  assert.match(text, /not proof[^]*Speaks for opacity/);
  const cells = await app.page.$$eval(".occlusion-cells rect[fill-opacity]", (rects) =>
    rects.map((rect) => Number(rect.getAttribute("fill-opacity"))),
  );
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const ring = cells.filter((_, index) => [index % 8, index >> 3].some((line) => line === 0 || line === 7));
  assert.equal(cells.length, 64);
  assert.ok(
    text.includes(`${Math.round((100 * sum(ring)) / sum(cells))}% of the effect`),
    "the words agree with the picture",
  );
  await app.assertAccessible();

  await app.click("Next case");
  await app.page.waitForSelector(".occlusion-cells", { hidden: true });
  await app.page.keyboard.press("Escape");
  await app.page.waitForSelector("dialog", { hidden: true });
  assert.match(await app.page.evaluate(() => document.activeElement.textContent), /3 missed/);
});
