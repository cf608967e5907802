// The way through the page on the synthetic examples, in every state that a user meets.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeExamples } from "../../scripts/examples/index.mjs";
import { pageTest } from "../support/browser.mjs";
import { cli, findRow, parseCsv, scratch } from "../support/index.mjs";
import { clickOn } from "../support/pointer.mjs";
import { assertAccessible, drawn, inSettings, press, restart, results } from "./steps.mjs";

/** onnxruntime gives these counts for the example's images and model. */
async function assertCountsOfOnnxruntime(app) {
  const rows = await results(app);
  const count = (metric) => Number(findRow(rows, { scope: "class", class: "opacity", metric }).estimate);
  assert.deepEqual(["tn", "fp", "fn", "tp"].map(count), [22, 7, 3, 28]);
}

pageTest("journey", async (app, t) => {
  const folder = scratch(t);
  writeExamples(folder);
  const example = (name) => join(folder, name);
  const models = ["model-a.csv", "model-b.csv"].map(example);

  await t.test("the first screen and the privacy panel", async () => {
    await app.waitForText("Nothing leaves this computer");
    for (const name of ["Results (CSV)", "Report (HTML)"]) assert.equal(await app.isEnabled(name), false);
    await assertAccessible(app);
    await app.click("Privacy");
    await app.waitForText("default-src 'none'");
    await assertAccessible(app);
    await app.page.keyboard.press("Escape");
    await app.until("focus to return", () => app.page.evaluate(() => document.activeElement.textContent === "Privacy"));
  });

  await t.test("the example with predictions", async () => {
    await app.click("Try an example with predictions");
    await app.click("sex", "button");
    await app.waitForText("Plot by subgroup");
    await drawn(app);
    assert.match(await app.text(), /Synthetic example/);
    await assertAccessible(app);
  });

  await t.test("nothing scrolls sideways at 1024 pixels, nor at twice the zoom", async () => {
    for (const [width, height] of [
      [1024, 768],
      [512, 384],
      [1280, 900],
    ]) {
      await app.page.setViewport({ width, height });
      await drawn(app);
      assert.ok(await app.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${width} pixels`);
    }
  });

  await t.test(
    "every page of the settings",
    { skip: app.browserName !== "chromium" && "axe runs in Chromium" },
    async () => {
      await app.click("Start again");
      await app.addFiles([example("truth.csv")]);
      await app.click("Make a split");
      await assertAccessible(app);
      await app.click("Close");
      await app.click("Settings", "button");
      for (const page of await app.page.$$("dialog nav button")) {
        await clickOn(page);
        for (const add of await app.page.$$("dialog button:enabled ::-p-text(Add a)")) await clickOn(add);
        await app.assertAccessible();
        await app.page.$eval("dialog ::-p-text(Undo all changes)", (button) => button.click());
      }
      await app.click("Done");
    },
  );

  await t.test("the example with images runs its model", async () => {
    await app.click("Start again");
    await app.click("Try an example with images and a model");
    await assertCountsOfOnnxruntime(app);
    await drawn(app);
    await assertAccessible(app);
  });

  await t.test(
    "a folder for each class is a truth table",
    { skip: app.browserName !== "chromium" && "no driver for folders" },
    async (t) => {
      const labels = parseCsv(readFileSync(example("labels.csv"), "utf8"));
      const sorted = scratch(
        t,
        Object.fromEntries(
          labels.map(({ image, label }) => [`${label}/${image}`, readFileSync(example(`images/${image}`))]),
        ),
      );
      await app.addFolder(sorted, "Add a folder");
      await app.click("Use the folder names as the truth");
      await app.addFiles(["model.onnx", "recipe.json"].map(example));
      await app.click("Run model");
      await assertCountsOfOnnxruntime(app);
      await app.click("Start again");
      await app.click("Discard and start again");
      await app.click("Try an example with predictions");
      await drawn(app);
    },
  );

  await t.test("own files replace an example, and the slider recounts and marks the result", async () => {
    await app.addFiles([example("truth.csv"), ...models]);
    await app.find("model-b.csv", "button");
    await drawn(app);
    assert.doesNotMatch(await app.text(), /Synthetic example/);
    const before = (await app.download("Results (CSV)")).text;

    const truth = new Map(parseCsv(readFileSync(example("truth.csv"), "utf8")).map((row) => [row.image, row.Effusion]));
    const found = parseCsv(readFileSync(models[0], "utf8")).filter(
      (row) => truth.get(row.image) === "1" && row.Effusion >= 0.2,
    ).length;
    await app.select("Class", "Effusion");
    const slider = await app.find("Threshold slider");
    await slider.evaluate((input) => Object.assign(input, { value: 0.2 }).dispatchEvent(new Event("input")));
    await app.waitForText(new RegExp(`\\b${found}\\s+found`));
    await slider.evaluate((input) => input.dispatchEvent(new Event("change")));
    await app.waitForText("Exploratory threshold");
    assert.equal(
      Number(findRow(await results(app), { model: "model-a", class: "Effusion", metric: "tp" }).estimate),
      found,
    );
    await app.click("Undo");
    assert.equal((await app.download("Results (CSV)")).text, before);
  });

  await t.test("a saved protocol gives the same bytes here and on the command line", async (t) => {
    await app.select("Protocol", "cxr-lt-2026");
    await app.click("site", "button");
    await inSettings(app, "Intervals", async () => {
      await app.fill("Level (%)", "90");
      await app.fill("Resamples", "200");
      await app.fill("Seed", "7");
    });
    await inSettings(app, "Thresholds", async () => {
      await app.fill("Threshold for every class", "0,3");
      await app.fill("Expected prevalence (%)", "7");
    });
    const { text } = await app.download("Results (CSV)");
    const protocol = (await app.download("Save protocol")).text;
    const { statistics, decisions } = JSON.parse(protocol);
    assert.deepEqual(
      [statistics.level, statistics.resamples, statistics.seed, statistics.prevalence, decisions.threshold],
      [0.9, 200, 7, 0.07, 0.3],
    );

    const saved = scratch(t, {
      "protocol.json": protocol,
      "evaluation.json": (await app.download("Save evaluation")).text,
    });
    const rerun = [
      "score",
      "--truth",
      example("truth.csv"),
      "--predictions",
      ...models,
      "--protocol",
      join(saved, "protocol.json"),
      "--format",
      "csv",
    ];
    assert.equal(cli(rerun).stdout, text);

    await restart(app);
    await app.addFiles([join(saved, "protocol.json"), example("truth.csv"), ...models]);
    assert.equal((await app.download("Results (CSV)")).text, text);

    await restart(app);
    await app.addFiles([join(saved, "evaluation.json")]);
    assert.equal((await app.download("Results (CSV)")).text, text);
    await drawn(app);
    await press(app, /^Methods/);
    await assertAccessible(app);
  });

  await t.test("a browser without SIMD is told so", async () => {
    await app.page.evaluateOnNewDocument(() => (WebAssembly.validate = () => false));
    await app.page.reload();
    await app.waitForText(/cannot run in this browser[^]*WebAssembly SIMD/);
    await assertAccessible(app);
  });
});
