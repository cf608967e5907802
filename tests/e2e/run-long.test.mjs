import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { assertScores, expected, manyImages, runs } from "../cli/run.fixtures.mjs";
import { pageTest } from "../support/browser.mjs";
import { cli, fixture, parseCsv, scratch } from "../support/index.mjs";
import { predictions, prepare, run, unfold } from "./run-steps.mjs";
import { press, restart } from "./steps.mjs";

const CHROMIUM = { browsers: ["chromium"] };
const COUNT = 48;
const done = (app) => app.page.evaluate(() => document.querySelector(".run-panel progress")?.value);
const databases = (app) => app.page.evaluate(async () => (await indexedDB.databases()).length);

/** Starts a run on two workers, and has the page press "Pause" as soon as it shows an image done. */
async function runAndPause(app) {
  await app.fill("Workers", 2);
  await app.page.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(".run-panel progress")?.value) return;
      observer.disconnect();
      [...document.querySelectorAll("button")].find((button) => button.textContent === "Pause").click();
    });
    observer.observe(document.body, { subtree: true, attributes: true });
  });
  await app.click("Run model");
  await app.waitForText("Paused");
}

pageTest("a run that was paused, cancelled, saved or lost ends as an unbroken one", CHROMIUM, async (app, t) => {
  const images = manyImages(t, COUNT);
  const files = [images, runs("slow.onnx")];
  await prepare(app, files);
  const unbroken = await run(app);
  assert.equal(await databases(app), 0);

  await restart(app);
  await prepare(app, files);
  await unfold(app, /Long runs/);
  await app.clickFirst("label::-p-text(Keep the run)");
  await runAndPause(app);
  const atPause = await done(app);
  await app.assertAccessible();
  await sleep(1500);
  assert.ok(
    (await done(app)) <= atPause + 2 * 2 && atPause < COUNT / 2,
    "a paused run finishes only the images in hand",
  );
  await app.click("Cancel");
  await app.waitForText("cancelled");
  assert.equal(await app.isEnabled("Predictions (CSV)"), false);
  const saved = join(scratch(t, { "saved.jsonl": (await app.download("Partial run")).bytes }), "saved.jsonl");

  await restart(app);
  await app.waitForText("This browser keeps a run");
  await prepare(app, files);
  assert.equal(await run(app), unbroken);
  await app.waitForText("Resumed:");
  await app.click("Erase the kept run");
  await app.until("empty storage", async () => (await databases(app)) === 0);

  await restart(app);
  await app.addFiles([...files, saved]);
  await unfold(app, /Long runs/);
  await runAndPause(app);
  await app.click("Resume");
  assert.equal(await predictions(app), unbroken);
  await app.waitForText("Resumed:");

  const out = join(scratch(t), "out.csv");
  assert.match(
    cli(["run", "--model", files[1], "--images", images, "--recipe", "imagenet", "--out", out, "--partial", saved])
      .stderr,
    /resuming/,
  );
});

pageTest(
  "a partial run of version 1 is refused with another model, and resumes with its own",
  CHROMIUM,
  async (app) => {
    await app.addFiles([runs("images"), runs("encoder.onnx"), fixture("saved", "v1", "partial-run.jsonl")]);
    await app.click("Run model");
    await app.waitForText(/partial-run\.jsonl: this partial run was made with another model/);
    await app.addFiles([runs("three.onnx")]);
    await app.fill("Output names", "a, b, c");
    assertScores(await run(app), ["a", "b", "c"], expected.three);
    await app.waitForText("Resumed: 5 of");
  },
);

pageTest("a worker that fails is replaced, and only that image is listed", CHROMIUM, async (app) => {
  // The worker cannot use this content and throws, as it does on a trap.
  await app.page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, ...rest) {
      if (message.method === "record" && message.values[1] === "case-07.png") message.values[2] = null;
      post.call(this, message, ...rest);
    };
  });
  await prepare(app);
  assert.deepEqual(
    parseCsv(await run(app)).map(({ id }) => id),
    expected.ids.filter((id) => id !== "case-07.png"),
  );
  await press(app, /1 file not scored/);
  await app.waitForText(/case-07\.png\s+This image stopped its worker/);
});
