// Files as people add them: good, bad, ambiguous and mischievous.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pageTest } from "../support/browser.mjs";
import { findRow, parseCsvRows, scratch } from "../support/index.mjs";
import { CASES, assertAccessible, csv, drawn, inSettings, press, restart, results } from "./steps.mjs";

const truth = (name = "Effusion", label = (value) => value) =>
  csv([["id", name, "site"], ...CASES.map(([id, value, , site]) => [id, label(value, id), site])]);
const scores = (name = "Effusion", prefix = "") =>
  csv([["id", name], ...CASES.map(([id, , score]) => [prefix + id, score])]);

async function counts(app) {
  const rows = await results(app);
  return ["tp", "fn", "fp", "tn"].map((metric) =>
    Number(findRow(rows, { subgroup: "", scope: "class", metric }).estimate),
  );
}

async function add(app, t, files) {
  const folder = scratch(t, files);
  await app.addFiles(Object.keys(files).map((name) => join(folder, name)));
  return folder;
}

pageTest("files", async (app, t) => {
  await t.test("the page says what is missing, and two files need no click", async (t) => {
    await add(app, t, { "scores.csv": scores() });
    await app.waitForText(/Still needed\s+A truth table/);
    assert.equal(await app.isEnabled("Results (CSV)"), false);
    await assertAccessible(app);
    await add(app, t, { "truth.csv": truth() });
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
  });

  await t.test("a bad file is named, and what was loaded stays", async (t) => {
    const noise = Buffer.from(Array.from({ length: 4000 }, (_, index) => (index * index * 31) % 256));
    await add(app, t, {
      "letter.pdf": Buffer.concat([Buffer.from("%PDF-1.7\n"), noise]),
      "empty.csv": "",
      "newer.json": JSON.stringify({ format: "cxr-eval-protocol", version: 99 }),
      "misspelt.json": JSON.stringify({ format: "cxr-eval-protocol", version: 1, critera: [] }),
    });
    for (const message of [/letter\.pdf: \w/, /empty\.csv: \w/, /newer\.json.*newer/, /misspelt\.json.*critera/])
      await app.waitForText(message);
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
    await assertAccessible(app);
    await add(app, t, { "broken.onnx": noise });
    await app.waitForText(/broken\.onnx.*(model|ONNX)/);
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
  });

  await t.test("a table with no matching id is named, leaves the other its result, and can be removed", async (t) => {
    await add(app, t, { "strangers.csv": scores("Effusion", "other-") });
    await app.waitForText(/without strangers\.csv\s+strangers\.csv.*\bids?\b/);
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
    await assertAccessible(app);
    await app.click("Remove strangers.csv");
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
  });

  await t.test("an unknown label is a question, and a corrected file replaces its earlier self", async (t) => {
    await restart(app);
    const folder = await add(app, t, {
      "truth.csv": truth("Effusion", (value, id) => (id === "g" ? "maybe" : value)),
      "scores.csv": scores(),
    });
    await app.waitForText(/truth\.csv, line 8, column "Effusion".*"maybe"/);
    await assertAccessible(app);
    await press(app, /positive/i);
    assert.deepEqual(await counts(app), [2, 2, 1, 2]);
    writeFileSync(join(folder, "truth.csv"), truth());
    await app.addFiles([join(folder, "truth.csv")]);
    await app.waitForText("took the place of");
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
  });

  await t.test("a filter leaves rows out, and the ledger lists them", async () => {
    await inSettings(app, "Which cases", async () => {
      await app.click("Add a filter");
      await app.select("Value", "north");
    });
    assert.deepEqual(await counts(app), [1, 1, 0, 2]);
    await press(app, /List the rows left out/);
    await app.waitForText(/b\ttruth\.csv\t3\t.*filter/);
  });

  await t.test("a setting that stops the scoring can be taken back", async () => {
    await inSettings(app, "Thresholds", () => app.fill("Threshold for every class", "50"));
    await app.waitForText("No result yet");
    await app.click("Go back to the settings that worked");
    assert.deepEqual(await counts(app), [1, 1, 0, 2]);
  });

  await t.test("yes/no predictions can change places with the truth", async (t) => {
    await restart(app);
    const calls = csv([["id", "Effusion"], ...CASES.map(([id, , score]) => [id, Number(score >= 0.25)])]);
    await add(app, t, { "truth.csv": truth(), "reader.csv": calls });
    assert.deepEqual(await counts(app), [3, 0, 2, 2]);
    await app.click("reader.csv", "button");
    await assertAccessible(app);
    await app.select("Use this file as", "truth");
    await app.click("Done");
    assert.deepEqual(await counts(app), [3, 2, 0, 2]);
  });

  await t.test("a class is mapped to an output of another name", async (t) => {
    await restart(app);
    const two = (text, name, cell) =>
      text
        .trimEnd()
        .split("\n")
        .map((line, row) => `${line},${row ? cell(row) : name}\n`)
        .join("");
    await add(app, t, {
      "truth.csv": two(truth("Fluid"), "Mass", (row) => row % 2),
      "scores.csv": two(scores(), "Mass", (row) => row / 10),
    });
    await drawn(app);
    await inSettings(app, "Labels", async () => {
      await app.click("Add a mapping");
      await app.select("Class in the truth", "Fluid");
      await app.select("Is the model’s", "Effusion");
    });
    const found = (await results(app)).filter((row) => row.scope === "class" && row.metric === "tp");
    assert.deepEqual(
      found.map((row) => Number(row.estimate)),
      [2, 2],
    );
  });

  await t.test("markup and formulas stay text", async (t) => {
    await restart(app);
    const name = "=1+1<img src=x id=planted>";
    await add(app, t, {
      "truth.csv": truth(name).replaceAll("north", "<b id=planted>@north"),
      "<i id=planted>.csv": scores(name),
    });
    await app.click("site", "button");
    await app.waitForText("<b id=planted>@north");
    await drawn(app);
    await app.click("truth.csv", "button");
    await app.waitForText(name);
    assert.equal(await app.page.$("#planted"), null);
    await app.click("Done");
    const cells = parseCsvRows((await app.download("Results (CSV)")).text).flat();
    assert.ok(cells.some((cell) => cell.includes(name)));
    assert.deepEqual(
      cells.filter((cell) => /^[=+@]/.test(cell)),
      [],
    );
  });

  await t.test("a drop of nested folders is read to the end", async (t) => {
    await restart(app);
    const files = { "study/.DS_Store": "\0\0", "study/vendor/scores.csv": scores(), "study/truth.csv": truth() };
    if (app.browserName === "chromium") await app.drop([join(scratch(t, files), "study")]);
    // Firefox's driver cannot drop, so these entries stand in for the browser's, giving one child at a time.
    else
      await app.page.evaluate(
        (truth, scores) => {
          const file = (fullPath, text) => ({
            isFile: true,
            fullPath,
            file: (give) => give(new File([text], fullPath.split("/").at(-1))),
          });
          const folder = (fullPath, children) => ({
            isDirectory: true,
            fullPath,
            createReader: () => ({ readEntries: (give) => give(children.splice(0, 1)) }),
          });
          const entry = folder("/study", [
            file("/study/.DS_Store", "\0\0"),
            folder("/study/vendor", [file("/study/vendor/scores.csv", scores)]),
            file("/study/truth.csv", truth),
          ]);
          const dataTransfer = { types: ["Files"], items: [{ webkitGetAsEntry: () => entry, getAsFile: () => null }] };
          dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
        },
        truth(),
        scores(),
      );
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
    assert.match(await app.text(".files"), /study\/vendor\/scores\.csv/);
    if (app.browserName === "chromium") assert.match(await app.text(".messages"), /^The drop held 3 files/);
    else assert.equal(await app.page.$(".messages"), null);
  });

  await t.test("a failed worker is replaced and reads the files again", async (t) => {
    const failNext = (method) =>
      app.page.evaluate((method) => {
        const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (message) {
          if (message?.method !== method) return post.call(this, message);
          Worker.prototype.postMessage = post;
          setTimeout(() => this.dispatchEvent(new ErrorEvent("error")));
        };
      }, method);
    await restart(app);
    await add(app, t, { "truth.csv": truth(), "scores.csv": scores() });
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
    await failNext("add");
    await add(app, t, { "huge.csv": scores() });
    await app.waitForText(/huge\.csv: Scoring stopped/);
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
    await failNext("evaluate");
    await app.select("Protocol", "cxr-lt-2026");
    await app.click("Try again");
    assert.deepEqual(await counts(app), [2, 1, 1, 3]);
  });
});
