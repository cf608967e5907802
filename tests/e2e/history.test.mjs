// Changing one's mind in the page: answers, Undo, starting again, saving and coming back.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../scripts/examples/random.mjs";
import { counts, expected, image, runs } from "../cli/run.fixtures.mjs";
import { pageTest } from "../support/browser.mjs";
import { fixture, parseCsv, scratch } from "../support/index.mjs";
import { saved } from "./report-steps.mjs";
import { prepare, run, unfold } from "./run-steps.mjs";
import { assertAccessible, csv, drawn, inSettings, press, restart } from "./steps.mjs";

const CHROMIUM = { browsers: ["chromium"] };
// By hand: at 0.5, a and b are found, c is missed and d is a false alarm. At 0.25, c is found and g is another.
const CASES = [
  ["a", 1, 0.9],
  ["b", 1, 0.8],
  ["c", 1, 0.3],
  ["d", 0, 0.7],
  ["e", 0, 0.2],
  ["f", 0, 0.1],
  ["g", 0, 0.4],
];
const AT_HALF = { tp: 2, fn: 1, fp: 1, tn: 3 };
const AT_QUARTER = { tp: 3, fn: 0, fp: 2, tn: 2 };
const truth = (g = 0, path = (id) => id) =>
  csv([["id", "Effusion"], ...CASES.map(([id, label]) => [path(id), id === "g" ? g : label])]);
const scores = (scale = 1, path = (id) => id) =>
  csv([["id", "Effusion"], ...CASES.map(([id, , score]) => [path(id), scale * score])]);
const PAIR = { "truth.csv": truth(), "scores.csv": scores() };

const resultsText = async (app) => (await app.download("Results (CSV)")).text;
const cells = async (app) => counts(await resultsText(app));
const valueOf = async (app, name) => (await app.find(name, "textbox")).evaluate((input) => input.value);
const assertFocused = (app) =>
  app.until("a focus", () => app.page.evaluate(() => document.activeElement !== document.body));

async function add(app, t, files) {
  const folder = scratch(t, files);
  await app.addFiles(Object.keys(files).map((name) => join(folder, name)));
  return folder;
}

pageTest("history", async (app, t) => {
  await t.test("an answer is listed, can be changed and taken back there, and the focus is kept", async (t) => {
    await add(app, t, { ...PAIR, "truth.csv": truth("maybe") });
    await press(app, /positive/i);
    assert.deepEqual(await cells(app), { tp: 2, fn: 2, fp: 1, tn: 2 });
    await drawn(app);
    const list = await app.find("Answer about truth.csv");
    await assertAccessible(app);
    await list.select(
      await list.evaluate(({ options }) => [...options].find(({ text }) => /negative/i.test(text)).value),
    );
    assert.deepEqual(await cells(app), AT_HALF);
    await app.page.click(".in-force [aria-label^='Take back']");
    await app.waitForText("One question before scoring");
    await assertFocused(app);
    await app.click("Undo");
    assert.deepEqual(await cells(app), AT_HALF);
  });

  await t.test("a refused entry is said to be, and the slider gives way to the setting", async () => {
    await inSettings(app, "Thresholds", () => app.fill("Threshold for every class", "0.25"));
    await inSettings(app, "Thresholds", () => app.fill("Threshold for every class", "30%"));
    await app.waitForText("“30%” was not taken, so it is still 0.25");
    await app.click("Change Threshold: 0.25");
    await (await app.find("Threshold for every class")).type("x");
    await app.page.keyboard.press("Escape");
    await app.waitForText(/“(x0\.25|0\.25x)” was not taken/);
    await drawn(app);
    await app.fill("Threshold", "30", "textbox");
    await app.waitForText("It is still 0.25");
    await (await app.find("Threshold slider")).press("End");
    await app.until("the box to follow", async () => (await valueOf(app, "Threshold")) === "1");
    await app.click("Undo");
    assert.deepEqual(await cells(app), AT_QUARTER);
    assert.match(await app.text(".in-force"), /Threshold: 0\.25/);
  });

  await t.test("the click that ends an entry gives the report with that entry", async () => {
    await drawn(app);
    const box = await app.find("Threshold", "textbox");
    await box.evaluate((input) => (input.focus(), input.select()));
    await box.type("0.85");
    assert.match((await app.download("Report (HTML)")).text, /0\.85/);
  });

  await t.test("a second truth table is a question, and starting again is clean", async (t) => {
    await add(app, t, { "final.csv": truth(1) });
    await app.waitForText("What is final.csv?");
    await drawn(app);
    await assertAccessible(app);
    await app.click("Use it as the truth");
    assert.deepEqual(await cells(app), { tp: 1, fn: 3, fp: 0, tn: 3 });
    await app.click("Start again");
    await add(app, t, PAIR);
    assert.deepEqual(await cells(app), AT_HALF);
    assert.equal(await app.page.$(".in-force"), null);
  });

  await t.test("blank labels and a missing threshold are settled above the result", async (t) => {
    await restart(app);
    await add(app, t, { "truth.csv": truth(-1), "scores.csv": scores(100) });
    await app.fill("The model’s threshold", "25");
    await app.select("1 uncertain label counts as", "negative");
    assert.deepEqual(await cells(app), AT_QUARTER);
  });

  await t.test("a workspace outlasts its files on disk, and opens with its passphrase", async (t) => {
    await restart(app);
    const folder = await add(app, t, PAIR);
    await drawn(app);
    writeFileSync(join(folder, "truth.csv"), "changed");
    await app.fill("Blinding", "Synthetic statement.");
    const before = [await resultsText(app), app.askedBeforeLeaving];
    await app.fill("Passphrase (optional)", "four synthetic words here");
    const file = await app.download("Save workspace");
    await restart(app);
    await app.addFiles([saved(t, file.name, file.bytes)]);
    for (const typed of ["wrong", "four synthetic words here"]) {
      await app.fill("Passphrase", typed);
      await app.click("Open", "button");
      if (typed === "wrong") await app.waitForText("That passphrase is wrong").then(() => assertAccessible(app));
    }
    assert.deepEqual([await resultsText(app), app.askedBeforeLeaving], before);
    assert.equal(await valueOf(app, "Blinding"), "Synthetic statement.");
  });

  await t.test(
    "one patient's film is shown for that patient only, and marks are listed with truth and score",
    async (t) => {
      await restart(app);
      const path = (id) => `valid/patient-${id}/study1/view1_frontal.png`;
      await add(app, t, { "truth.csv": truth(0, path), "scores.csv": scores(1, path), "view1_frontal.png": image(0) });
      await drawn(app);
      await press(app, /^2 found/);
      await app.waitForText("None of the added images belongs to this case");
      await app.click("Image poor");
      await app.page.keyboard.press("ArrowDown");
      await app.waitForText("Case 2 of 2");
      assert.match(await app.text(".case-list"), /…a\/study1[^]*…b\/study1/);
      const [row] = parseCsv((await app.download("Marks (CSV)")).text);
      assert.deepEqual([row.case, row.truth, row.score, row.finding], [path("a"), "positive", "0.9", "Image poor"]);
      await app.download("Save marks");
    },
  );

  await t.test("the encoding and separator are shown, and can be set", async (t) => {
    await restart(app);
    // These bytes are "Épanchement" in Mac Roman, which no detector tells from Windows-1252.
    const mac = (text) => Buffer.from(text.replaceAll(",", ";").replace("Effusion", "\x83panchement"), "latin1");
    await add(app, t, { "truth.csv": mac(truth()), "scores.csv": scores().replace("Effusion", "Épanchement") });
    await app.click("truth.csv", "button");
    assert.equal(await (await app.find("Separator")).evaluate((select) => select.selectedOptions[0].text), "Semicolon");
    await app.select("Encoding", "macintosh");
    await app.find("Role of Épanchement");
    await app.select("Separator", "tab");
    await app.find("Role of id;Épanchement");
    await app.select("Separator", ";");
    await app.click("Done");
    assert.deepEqual(await cells(app), AT_HALF);
    assert.match(await app.text(".in-force"), /Encoding: macintosh/);
  });

  await t.test("the page opts out of translation and spell-checking", async () => {
    const optedIn = await app.page.$$eval("*", (all) => all.filter((one) => one.translate || one.spellcheck).length);
    assert.equal(optedIn, 0);
  });

  await t.test("a workbook saved by LibreOffice is read as it is shown", async (t) => {
    for (const name of ["truth.xlsx", "truth.ods", "truth.xls"]) {
      await restart(app);
      await app.addFiles([fixture("libreoffice", name), saved(t, "scores.csv", scores())]);
      assert.deepEqual(await cells(app), AT_HALF, name);
    }
  });
});

pageTest("random actions end as a new page does that is given the same things", async (app, t) => {
  const folder = scratch(t, { ...PAIR, "half.csv": scores(0.5), "strangers.csv": scores(1, (id) => `other-${id}`) });
  const names = ["truth.csv", "scores.csv", "half.csv", "strangers.csv"];
  const setThreshold = (value) => inSettings(app, "Thresholds", () => app.fill("Threshold for every class", value));
  for (const seed of [1, 2]) {
    const random = new Random(`page ${seed}`);
    const some = (list) => list[Math.floor(random.uniform(0, list.length))];
    await restart(app);
    await app.addFiles([join(folder, "truth.csv")]);
    await app.find("truth.csv", "button");
    const states = [{ files: ["truth.csv"], threshold: "" }];
    for (let step = 0; step < 10; step += 1) {
      const [{ files, threshold }, name, value] = [states.at(-1), some(names.slice(1)), some(["0.15", "0.35", "0.75"])];
      const action = some(["file", "file", "set", "undo"]);
      if (action === "undo" && states.length > 1) {
        await app.click("Undo");
        states.pop();
      } else if (action === "set" && value !== threshold) {
        await setThreshold(value);
        states.push({ files, threshold: value });
      } else if (files.includes(name)) {
        await app.click(`Remove ${name}`);
        states.push({ files: files.filter((other) => other !== name), threshold });
      } else {
        await app.addFiles([join(folder, name)]);
        await app.find(name, "button");
        states.push({ files: [...files, name], threshold });
      }
    }
    const { files, threshold } = states.at(-1);
    await app.addFiles([join(folder, "scores.csv")]);
    await app.find("scores.csv", "button");
    const own = await resultsText(app);
    await restart(app);
    await app.addFiles([...new Set([...files, "scores.csv"])].reverse().map((name) => join(folder, name)));
    if (threshold) await setThreshold(threshold);
    assert.equal(await resultsText(app), own, `seed ${seed}`);
  }
});

pageTest("a run is asked about until it is saved, and comes back without its model", async (app, t) => {
  await prepare(app, [runs("images"), runs("three.onnx"), runs("truth.csv")]);
  await app.fill("Output names", "a, b, c");
  await app.click("Run model");
  await app.click("c", "button");
  const before = await resultsText(app);
  await press(app, /[1-9]\d* (missed|found)/);
  assert.equal(await (await app.find("Model output")).evaluate((select) => select.value), "c");
  await app.click("Close");
  await app.click("Start again");
  await app.waitForText("This discards the model’s predictions");
  await app.click("Keep working");
  const file = await app.download("Save workspace");

  await restart(app);
  assert.equal(app.askedBeforeLeaving, 0);
  await app.addFiles([saved(t, file.name, file.bytes)]);
  assert.equal(await resultsText(app), before);
  await drawn(app);
  await assertAccessible(app);
  await app.addFiles([runs("images")]);
  await app.waitForText(`${expected.ids.length} files`);
  await drawn(app);
  await press(app, /[1-9]\d* (missed|found)/);
  await app.page.waitForSelector(".viewer-stage canvas");
  await app.click("Close");
  await (await app.find("Blinding")).type("A statement that is still being typed.");
  await restart(app);
  // Firefox's driver leaves a page without the question.
  if (app.browserName === "chromium") assert.equal(app.askedBeforeLeaving, 1);
});

pageTest("full storage ends the keeping, and not the run", CHROMIUM, async (app) => {
  const session = await app.page.createCDPSession();
  await session.send("Storage.overrideQuotaForOrigin", { origin: "file://", quotaSize: 1 });
  await prepare(app);
  await unfold(app, /Long runs/);
  await app.clickFirst("label::-p-text(Keep the run)");
  assert.equal(parseCsv(await run(app)).length, expected.ids.length);
  await app.waitForText("storage is full");
});

pageTest("a run in the storage of version 1 resumes, and no other local page can then read it", async (app, t) => {
  const text = readFileSync(fixture("saved", "v1", "partial-run.jsonl"), "utf8");
  await app.page.evaluate(async (text) => {
    const opening = indexedDB.open("cxr-eval-partial-run");
    opening.onupgradeneeded = () =>
      opening.result
        .createObjectStore("parts", { autoIncrement: true })
        .add({ tab: 0.5, bytes: new TextEncoder().encode(text).buffer });
    await new Promise((opened) => (opening.onsuccess = opened));
    opening.result.close();
  }, text);
  await restart(app);
  await app.waitForText("unencrypted");
  await prepare(app);
  await run(app);
  await app.waitForText(/Resumed: 5 of[^]*They are encrypted/);

  // Firefox gives each file its own storage, so there the page itself looks.
  if (app.browserName === "chromium")
    await app.goto(`file://${saved(t, "other.html", "<!doctype html><title>Other</title>")}`);
  const held = await app.page.evaluate(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const found = [];
    for (const { name } of await indexedDB.databases()) {
      found.push(await done((await done(indexedDB.open(name))).transaction("parts").objectStore("parts").getAll()));
    }
    return JSON.stringify(found, (_, value) => (value?.byteLength ? new TextDecoder("latin1").decode(value) : value));
  });
  assert.ok(held.length > 100 * expected.ids.length);
  assert.doesNotMatch(held, /case-|outputs|imagenet/);
});
