import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodePng } from "../../scripts/examples/png.mjs";
import { pageTest } from "../support/browser.mjs";
import { fixture, parseCsv, scratch } from "../support/index.mjs";
import { begin, enter, film, greyAt, keep, keys, openRead } from "./room-steps.mjs";
import { assertAccessible, csv, drawn, press } from "./steps.mjs";

const CHROMIUM = { browsers: ["chromium"] };

/** Each film is one flat grey, by which a test knows it as a reader would. The three brightest have the finding. */
const GREYS = [30, 60, 90, 150, 180, 210];
const idOf = (grey) => `${grey > 128 ? "secret-sick" : "secret-well"}-${grey}.png`;
const flat = (grey, side = 64) => encodePng(new Uint8ClampedArray(side ** 2).fill(grey), side, "synthetic");
/** The model is wrong about 90 and 150. */
const SCORES = { 30: 0.111, 60: 0.222, 90: 0.777, 150: 0.333, 180: 0.888, 210: 0.999 };

function study(t, more = {}) {
  const folder = scratch(t, {
    ...Object.fromEntries(GREYS.map((grey) => [`images/${idOf(grey)}`, flat(grey)])),
    "truth.csv": csv([["id", "patient", "Effusion"], ...GREYS.map((g) => [idOf(g), `secret-${g}`, Number(g > 128)])]),
    "scores.csv": csv([["id", "Effusion"], ...GREYS.map((grey) => [idOf(grey), SCORES[grey]])]),
    ...more,
  });
  return { folder, at: (name) => join(folder, name) };
}

async function worklistOf(app, { folder, at }, findings) {
  await app.addFiles([at("images"), at("truth.csv")]);
  await openRead(app);
  await app.select("Cases to read", "truth.csv");
  await app.fill("Findings", findings, "textbox");
  return keep(app, "Save worklist", folder);
}

async function assertBlind(app) {
  const shown = await app.page.evaluate(() => {
    const body = document.body.cloneNode(true);
    for (const script of body.querySelectorAll("script")) script.remove();
    return `${document.title} ${body.innerHTML}`;
  });
  assert.doesNotMatch(shown, /secret|\.png|Protocol|Results|truth\.csv/);
}

/** Presses the keys that `keysFor` gives for each film from `first` to `last`, and gives the films' greys. */
async function read(app, first, last, keysFor) {
  const met = [];
  for (let number = first; number <= last; number += 1) {
    await film(app, number);
    met.push(await greyAt(app));
    await keys(app, ...(await keysFor(met.at(-1))));
  }
  return met;
}

const rowsOf = (text, ...columns) => parseCsv(text).map((row) => columns.map((column) => row[column]).join());
const byId = (rowFor, greys = GREYS) => greys.map((grey) => `${idOf(grey)},${rowFor(grey)}`).sort();

pageTest("a blinded reader answers by key, stops, and goes on another day in the same order", async (app, t) => {
  const { folder, at } = study(t);
  const worklist = await worklistOf(app, { folder, at }, "Effusion\nMass");
  await assertAccessible(app);
  assert.deepEqual(Object.keys(JSON.parse(worklist.text).cases[0]), ["id", "patient", "images"]);

  await enter(app, [worklist.path, at("images"), at("truth.csv"), at("scores.csv")]);
  await app.waitForText("2 other files will stay shut");
  await assertBlind(app);
  await assertAccessible(app);
  assert.equal((await app.text()).match(/diagnostic workstation/g).length, 1);
  await begin(app, "Reader A");
  const honest = (grey) => [grey > 128 ? "y" : "n", "u"];
  const met = await read(app, 1, 2, honest);
  await film(app, 3);
  await keys(app, "x");
  await film(app, 4);
  await keys(app, "Backspace");
  await app.waitForText("Undid film 3: 2 findings, unreadable.");
  await assertBlind(app);
  await assertAccessible(app);

  await app.click("Stop reading");
  await app.waitForText("Your answers to 2 cases would be lost");
  await keys(app, "y");
  await app.click("Stay");
  const monday = await keep(app, "Save answers", folder, "monday.csv");
  assert.match(monday.text, /^\uFEFFid,patient,reader,arm,worklist,seconds,Effusion,Mass\n/);
  const answered = (grey) => `${grey > 128 ? "yes" : "no"},unsure`;
  assert.deepEqual(
    rowsOf(monday.text, "id", "Effusion", "Mass"),
    byId((grey) => (met.includes(grey) ? answered(grey) : ",")),
  );
  const asked = app.askedBeforeLeaving;

  await enter(app, [worklist.path, monday.path, at("images")]);
  assert.equal(app.askedBeforeLeaving, asked, "nothing was unsaved");
  await app.waitForText("2 of 6 read, in monday.csv");
  await app.click("Go on as Reader A");
  met.push(...(await read(app, 3, 6, honest)));
  await app.waitForText("You have read every case");
  const tuesday = await keep(app, "Save my answers", folder, "tuesday.csv");
  assert.deepEqual(
    rowsOf(tuesday.text, "id", "patient", "reader", "arm", "Effusion", "Mass"),
    byId((grey) => `secret-${grey},Reader A,unaided,${answered(grey)}`),
  );
  const timeOf = ({ text }) => parseCsv(text).find(({ id }) => id === idOf(met[0])).seconds;
  assert.match(timeOf(monday), /^\d+\.\d$/);
  assert.equal(timeOf(tuesday), timeOf(monday));

  await app.click("Stop reading");
  await app.addFiles([monday.path]);
  await app.waitForText(/monday\.csv is not needed: .* holds the same answers, or later ones/);
  await begin(app, "Reader B");
  const other = await read(app, 1, 6, () => ["r"]);
  assert.notDeepEqual(other, met);
  assert.deepEqual(
    other.toSorted((a, b) => a - b),
    GREYS,
  );
  if (app.browserName !== "chromium") return;
  await app.page.reload();
  assert.equal(app.askedBeforeLeaving, asked + 1, "the browser asks before answers are lost");
});

pageTest("a film has every pixel at actual size, and window, level, zoom, pan and invert act on it", async (app, t) => {
  // Columns one pixel wide, which blur to 100 when the film is fitted. The right third is bright.
  const side = 1800;
  const stripes = Uint8ClampedArray.from({ length: side ** 2 }, (_, at) =>
    at % side >= 1200 ? 240 : 50 + 100 * (at % 2),
  );
  const folder = scratch(t, { "stripes.png": encodePng(stripes, side, "synthetic") });
  await app.addFiles([join(folder, "stripes.png")]);
  await openRead(app);
  await app.fill("Findings", "Effusion", "textbox");
  await app.click("Read it here");
  await begin(app, "A");
  const row = () =>
    app.page.$eval(".film canvas", (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 20, 1);
      return [...new Set(data.filter((_, at) => at % 4 === 0))].sort((a, b) => a - b);
    });
  const shows = (...greys) => app.until(`the greys ${greys}`, async () => `${await row()}` === `${greys}`);
  assert.ok((await row()).every((grey) => Math.abs(grey - 100) < 20));

  await keys(app, "a");
  await shows(50, 150);
  await app.waitForText("Zoom 100%");
  await keys(app, "i");
  await shows(105, 205);
  await keys(app, "i");
  const slide = async (name, value) =>
    (await app.find(name, "slider")).evaluate((input, value) => {
      input.value = value;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }, value);
  // (50 - 0.4 x 255) / 0.5 + 127.5 is 23.5, and 150 gives 223.5: a level of 0.41 takes 5.1 from each.
  await slide("Window", 0.5);
  await slide("Level", 0.41);
  await shows(18, 218);

  await app.page.mouse.move(800, 400);
  await app.page.mouse.down();
  await app.page.mouse.move(100, 400, { steps: 5 });
  await app.page.mouse.up();
  await shows(255);
  await app.click("Reset");
  await app.until("the fitted film", async () => (await greyAt(app, 0.8)) === 240 && (await greyAt(app)) < 120);
});

pageTest(
  "missing, doubtful, damaged and mismatched files are each named, and no answer is lost",
  CHROMIUM,
  async (app, t) => {
    const { folder, at } = study(t, {
      [`theirs/${idOf(30)}`]: flat(30),
      [`theirs/${idOf(60)}`]: flat(60, 80),
      [`theirs/${idOf(90)}`]: flat(90).subarray(0, 60),
      [`theirs/${idOf(150).replace(".png", ".jpg")}`]: flat(150),
      [`theirs/${idOf(150).replace(".png", ".tif")}`]: flat(150),
    });
    const worklist = await worklistOf(app, { folder, at }, "Effusion");
    writeFileSync(at("edited.json"), worklist.text.replace("Effusion", "Mass"));
    await app.page.reload();
    await app.addFiles([at("edited.json"), at("truth.csv")]);
    await app.waitForText("edited.json: it was changed after it was saved. Ask the coordinator for the original.");
    assert.doesNotMatch(await app.text(), /truth\.csv/);

    await enter(app, [worklist.path, at("theirs"), fixture("saved/room-v1/answers.csv")]);
    await app.waitForText(/answers\.csv: It answers the worklist "w\w{10}", and the open one is "w\w{10}"/);
    await app.waitForText(/3 of 6 cases are here[^]*For 2 cases, no added image[^]*For 1 case, a file has the name/);
    await assertBlind(app);
    assert.match((await app.download("Save the list for the coordinator")).text, /sick-180[^]*too:\nsecret-sick-150/);

    await app.fill("Your name or initials", "A", "textbox");
    await app.click("Start reading");
    const notes = [];
    for (const number of [1, 2, 3]) {
      const text = await app.waitForText(new RegExp(`^(?![^]*Loading the film)[^]*Film ${number} of 3`));
      notes.push(/cannot be shown/.test(text) ? "damaged" : /may be another film/.test(text) ? "changed" : "sound");
      await assertBlind(app);
      await keys(app, "n");
      if (notes.at(-1) === "damaged") await keys(app, "x");
    }
    assert.deepEqual(notes.sort(), ["changed", "damaged", "sound"]);
    await app.waitForText("You have read 3 of 6 cases");

    const drop = (path) => app.drop([path]);
    await drop(fixture("saved/room-v1/worklist.json"));
    await app.waitForText("is another worklist. Save your answers first");
    await drop(at(`images/${idOf(210)}`));
    await app.click("Read the 1 unread film");
    await app.page.waitForSelector(".film canvas");
    await keys(app, "y");
    assert.deepEqual(
      rowsOf((await app.download("Save answers")).text, "id", "Effusion"),
      byId((grey) => ({ 30: "no", 60: "no", 90: "unreadable", 210: "yes" })[grey] ?? ""),
    );
  },
);

pageTest(
  "the assisted arm shows only the model's call, and a second look only its errors",
  CHROMIUM,
  async (app, t) => {
    const { folder, at } = study(t);
    await app.addFiles([at("images"), at("truth.csv"), at("scores.csv")]);
    await drawn(app);
    await press(app, /1 missed/);
    await app.click("Second look…");
    await app.waitForText(/This flatters the model[^]*disagree on 2 cases/);
    await assertAccessible(app);
    const again = await keep(app, "Save worklist", folder);
    await keys(app, "Escape");
    await app.until("the second look to close", async () => !(await app.text()).includes("This flatters"));
    await keys(app, "Escape");

    await openRead(app);
    await app.select("Scale", "1-5");
    await app.click("Assisted arm: show the model’s call", "checkbox");
    const assisted = await keep(app, "Save worklist", folder);
    await app.waitForText("6 cases, of which the model calls Effusion in 3");
    assert.doesNotMatch(assisted.text, /0\.\d{3}/);
    await app.select("Calls of", "scores.csv, at a threshold");
    await app.fill("Threshold of the calls", "0.8", "textbox");
    await app.download("Save worklist");
    await app.waitForText("of which the model calls Effusion in 2");

    await enter(app, [assisted.path, again.path, at("images")]);
    await app.waitForText("your answers are recorded as assisted");
    await begin(app, "A");
    await read(app, 1, 6, async () => [(await app.text()).includes("Model: present") ? "5" : "1"]);
    assert.deepEqual(
      rowsOf((await app.download("Save answers")).text, "id", "arm", "Effusion"),
      byId((grey) => `assisted,${SCORES[grey] >= 0.5 ? 5 : 1}`),
    );

    await app.click("Stop reading");
    const digest = `w${JSON.parse(readFileSync(again.path, "utf8")).checksum.slice(0, 10)}`;
    await app.select("Several worklists were added. Which is yours?", digest);
    await app.waitForText("You see neither the earlier label nor the model’s call");
    await begin(app, "A");
    assert.doesNotMatch(await app.text(), /Model:/);
    await read(app, 1, 2, () => ["u"]);
    assert.deepEqual(
      rowsOf((await app.download("Save answers")).text, "id", "arm", "worklist", "Effusion"),
      byId(() => `second-look,${digest},unsure`, [90, 150]),
    );
  },
);

pageTest(
  "a study's views are one case, and neither a held key nor a pause answers or counts",
  CHROMIUM,
  async (app, t) => {
    const folder = scratch(t, {
      "films/p1/s1/front.png": flat(30),
      "films/p1/s1/side.png": flat(60),
      "films/p2/s1/front.png": flat(150),
      "films/p2/s1/side.png": flat(180),
      "studies.csv": "study,Effusion\np1/s1,0\np2/s1,1\n",
    });
    await app.addFiles([join(folder, "studies.csv")]);
    await app.addFolder(join(folder, "films"), "Add a folder");
    await openRead(app);
    await app.waitForText("found, by the names of their folders");
    await app.click("Read it here");
    await app.waitForText("Whoever saw their labels or scores is not blinded");
    await app.page.evaluate(() => {
      globalThis.clock = 0;
      performance.now = () => globalThis.clock;
    });
    const pass = (seconds) => app.page.evaluate((ms) => (globalThis.clock += ms), 1000 * seconds);
    await begin(app, "A");

    const front = await greyAt(app);
    await pass(4);
    await keys(app, "p", "y");
    await app.waitForText("The clock is stopped");
    await pass(100);
    await keys(app, "p", "v");
    await app.until(
      "the second view",
      async () => (await app.page.$(".film canvas")) && (await greyAt(app)) === front + 30,
    );
    await pass(3);
    await app.page.keyboard.down("y");
    await film(app, 2);
    await app.page.keyboard.down("y");
    await app.page.keyboard.up("y");
    await pass(3600);
    await keys(app, "n");
    const [first, second] = front === 30 ? ["p1/s1", "p2/s1"] : ["p2/s1", "p1/s1"];
    assert.deepEqual(
      rowsOf((await app.download("Save answers")).text, "id", "seconds", "Effusion"),
      [`${first},7.0,yes`, `${second},300.0,no`].sort(),
    );
  },
);
