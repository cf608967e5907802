/** A whole study on real films. The readers are scripts that answer from the collection's labels. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pageTest } from "../support/browser.mjs";
import { assertClose, data, findRow, needsData, parseCsv, scratch } from "../support/index.mjs";
import { openReport } from "./report-steps.mjs";
import { begin, enter, film, keep, keys } from "./room-steps.mjs";
import { prepare } from "./run-steps.mjs";
import { drawn, press, results } from "./steps.mjs";

const byFile = (...path) => new Map(parseCsv(readFileSync(data(...path))).map((row) => [row.filename, row]));

/** The ids in the order that the manual gives for a reader, since the room never shows them. */
function orderOf(worklist, reader) {
  const { checksum, cases } = JSON.parse(worklist);
  const rank = (id) =>
    createHash("sha256")
      .update(`w${checksum.slice(0, 10)}\n${reader}\n${id}`)
      .digest("hex");
  return cases.map(({ id }) => id).sort((one, other) => (rank(one) < rank(other) ? -1 : 1));
}

/** Reads a whole worklist from the room's door, and saves the answers. */
async function readAll(app, folder, worklist, reader, isPositive) {
  await begin(app, reader);
  for (const [at, id] of orderOf(worklist.text, reader).entries()) {
    await film(app, at + 1);
    await keys(app, isPositive(id) ? "y" : "n");
  }
  const answers = await keep(app, "Save my answers", folder);
  for (const { id, covid } of parseCsv(answers.text)) assert.equal(covid, isPositive(id) ? "yes" : "no");
  await app.click("Stop reading");
  return answers;
}

/** The coordinator's own page turns into the room, and gets the answers afterwards. */
async function readHere(app, ...reading) {
  await app.click("Read it here");
  await readAll(app, ...reading);
  await app.click("Leave the room");
  await app.click("Leave");
}

pageTest("from films to a report that says how its truth was made", needsData, async (app, t) => {
  const [folder, images] = [scratch(t), data("cohen", "images")];
  const [labels, logits] = [byFile("cohen", "labels.csv"), byFile("covid3-cnn", "reference-logits.csv")];
  const isSick = (id) => labels.get(id).covid === "1";

  await prepare(app, [data("cohen", "labels.csv"), images, data("covid3-cnn", "model.onnx")], "covid-xray-pilot");
  await app.fill("Output names", "covid, normal, pneumonia");
  await app.click("Run model");
  await drawn(app);
  await app.click("Study steps");
  await app.click("Sample", "button");
  await press(app, /^Use model\.csv/);
  await press(app, /^Use labels\.csv/);
  await app.fill("Films that can be read", 64, "textbox");
  const sample = parseCsv((await app.download(() => press(app, /^Sample \(CSV\)/))).text);
  await app.click("Read these cases");
  await app.waitForText("The images of all cases were found");
  const worklist = await keep(app, "Save worklist", folder);
  const ids = JSON.parse(worklist.text).cases.map(({ id }) => id);
  assert.deepEqual(ids, sample.map(({ id }) => id).sort());
  assert.ok(new Set(sample.map(({ weight }) => weight)).size > 1, "the strata weigh differently");
  assert.doesNotMatch(worklist.text, /stratum|weight/);
  const workspace = await keep(app, "Save workspace", folder);

  // The second reader is wrong about three films.
  const disputed = ids.slice(0, 3);
  await enter(app, [worklist.path, images]);
  const first = await readAll(app, folder, worklist, "zq1", isSick);
  const second = await readAll(app, folder, worklist, "zq2", (id) => isSick(id) !== disputed.includes(id));

  await app.page.reload();
  await app.addFiles([workspace.path, images]);
  await app.waitForText("is open");
  await app.addFiles([first.path, second.path]);
  const agreement = await results(app);
  assert.equal(
    Number(findRow(agreement, { scope: "class", metric: "percent_agreement" }).estimate),
    (ids.length - 3) / ids.length,
  );
  const slips = [
    ["again.csv", first.text, /again\.csv[^]*(twice|the same)/],
    [
      "other.csv",
      second.text.replaceAll("zq2", "zq9").replace(/,w\w{10},/g, ",w0123456789,"),
      /worklists?\b.*other\.csv|other\.csv.*worklist/,
    ],
    [
      "unfinished.csv",
      second.text.replaceAll("zq2", "zq9").replace(/(yes|no)\n$/, "\n"),
      /Readings are missing: 1 answer/,
    ],
  ];
  for (const [name, text, message] of slips) {
    writeFileSync(join(folder, name), text);
    await app.addFiles([join(folder, name)]);
    await app.waitForText(message);
    await app.click(`Remove ${name}`);
  }
  assert.deepEqual(await results(app), agreement);

  await app.click("Adjudicate the disputed cases");
  const toSettle = await keep(app, "Save worklist", folder);
  assert.deepEqual(orderOf(toSettle.text, "").sort(), disputed);
  await readHere(app, folder, toSettle, "zq3", isSick);

  await app.waitForText("of which 3 adjudicated");
  await app.click("Score against this truth");
  await drawn(app);
  const isCalled = (id) => ["normal", "pneumonia"].every((other) => +logits.get(id).covid > +logits.get(id)[other]);
  const scored = await results(app);
  for (const [metric, sick, called] of [
    ["tp", true, true],
    ["fn", true, false],
    ["fp", false, true],
    ["tn", false, false],
  ]) {
    const expected = ids.filter((id) => isSick(id) === sick && isCalled(id) === called).length;
    assert.equal(Number(findRow(scored, { scope: "class", subgroup: "", metric }).estimate), expected, metric);
  }

  const total = (rows) => rows.reduce((sum, { weight }) => sum + Number(weight), 0);
  const right = sample.filter(({ id }) => isSick(id) === isCalled(id));
  assertClose(
    findRow(scored, { scope: "class", subgroup: "", metric: "accuracy" }).estimate,
    total(right) / total(sample),
    1e-9,
  );
  const { text: html } = await app.download("Report (HTML)");

  writeFileSync(join(folder, "stranger.csv"), `id,patient,stratum,weight\nx.png,x,all,2\ny.png,y,all,2\n`);
  await app.addFiles([join(folder, "stranger.csv")]);
  await app.waitForText(/stranger\.csv.*predictions/);
  await app.click("Undo");
  await drawn(app);

  // A second look that sides with the model.
  await press(app, /false alarm/);
  await app.click("Second look…");
  const discordant = await keep(app, "Save worklist", folder);
  assert.deepEqual(
    orderOf(discordant.text, "").sort(),
    ids.filter((id) => isSick(id) !== isCalled(id)),
  );
  await readHere(app, folder, discordant, "zq4", isCalled);
  await app.click("Use the new truth");
  await app.click("Score", "button");
  await app.waitForText("The truth flatters the model");
  assert.match((await app.download("Report (HTML)")).text, /The truth flatters the model: a second look/);

  for (const secret of ["zq1", "zq2", "zq3", ...ids]) assert.ok(!html.includes(secret), `the report holds ${secret}`);
  const report = await openReport(app, t, html);
  assert.match(report, new RegExp(`made by 2 readers.* 3 of ${ids.length}, of which 3 adjudicated`));
  assert.match(report, new RegExp(`${ids.length} cases was drawn from a population of 103`));
  const flow = `Given to 2 readers, ${ids.length} cases, 3 not settled, 3 disputed`;
  assert.ok(await app.page.$(`svg[aria-label^="${flow}"]`), "the flow of cases is drawn");
  assert.doesNotMatch(report, /flatters the model/);
});
