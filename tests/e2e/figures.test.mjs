import assert from "node:assert/strict";
import { pageTest } from "../support/browser.mjs";
import { assertClose } from "../support/index.mjs";
import { cases, tables } from "./report-steps.mjs";
import { drawn } from "./steps.mjs";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const names = (app) => app.page.$$eval("figure", (figures) => figures.map((figure) => figure.dataset.figure));

/** Where a symbol of the ROC plot lies, read off the diagonal, which runs from (0, 0) to (1, 1). */
function rocPlace(app, selector) {
  return app.page.$eval(
    "[data-figure=roc] svg[role=img]",
    (svg, selector) => {
      const [left, bottom, right, top] = svg
        .querySelector("g[stroke-dasharray='4 3'] path")
        .getAttribute("d")
        .match(/[\d.]+/g)
        .map(Number);
      const { e: x, f: y } = svg.querySelector(selector).transform.baseVal.getItem(0).matrix;
      return { falseAlarms: (x - left) / (right - left), sensitivity: (bottom - y) / (bottom - top) };
    },
    selector,
  );
}

function assertPlace(place, falseAlarms, sensitivity) {
  assertClose(place.falseAlarms, falseAlarms, 0.002, "1 - specificity");
  assertClose(place.sensitivity, sensitivity, 0.002, "sensitivity");
}

pageTest(
  "the ROC figure places a model and a reader, follows the slider, tells its values and saves",
  async (app, t) => {
    // Positives score 0.305 to 0.795 and negatives 0.105 to 0.595, in steps of 0.01. The reader finds 45 and flags 15 wrongly.
    const positive = (index) => index < 50;
    await app.addFiles(
      tables(t, {
        "truth.csv": [["id", "Effusion"], ...cases(100, (i) => [`c${i}`, Number(positive(i))])],
        "model.csv": [
          ["id", "prob_Effusion"],
          ...cases(100, (i) => [`c${i}`, ((positive(i) ? 305 : 105) + 10 * (i % 50)) / 1000]),
        ],
        "reader-predictions.csv": [
          ["id", "pred_Effusion"],
          ...cases(100, (i) => [`c${i}`, Number(i % 50 < (positive(i) ? 45 : 15))]),
        ],
      }),
    );
    await drawn(app);
    for (const name of ["roc", "precision-recall", "calibration", "scores", "decision", "models", "flow"])
      assert.ok((await names(app)).includes(name), name);
    assertPlace(await rocPlace(app, ".operating-point path"), 10 / 50, 30 / 50);
    assertPlace(await rocPlace(app, ":scope > path"), 15 / 50, 45 / 50);

    await app.page.$eval("[data-figure=roc] svg[role=img]", (svg) => (globalThis.before = svg));
    await (
      await app.find("Threshold slider")
    ).evaluate((slider) => {
      slider.value = 0.4;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    });
    await app.until("the point to move", async () => (await rocPlace(app, ".operating-point path")).sensitivity > 0.7);
    assertPlace(await rocPlace(app, ".operating-point path"), 20 / 50, 40 / 50);
    assert.ok(
      await app.page.evaluate(() => globalThis.before.isConnected),
      "the slider moves the point without drawing again",
    );

    await app.page.focus("[data-figure=roc] .figure-hints");
    await app.page.keyboard.press("ArrowRight");
    await app.waitForText(/operating point\s+Threshold 0\.5\s+Sensitivity 60\.0%\s+Specificity 80\.0%/);
    await app.assertAccessible();
    await app.page.keyboard.press("Escape");
    await app.page.waitForSelector(".figure-hint", { hidden: true });
    await app.page.hover("[data-figure=roc] svg[role=img] > path");
    await app.waitForText(/reader-predictions, operating point\s+Sensitivity 90\.0%\s+Specificity 70\.0%/);

    const svg = await app.download("Save as SVG: ROC curve");
    assert.equal(svg.name, "roc.svg");
    assert.match(svg.text, /^<svg xmlns="http:\/\/www\.w3\.org\/2000\/svg"/);
    // Of 2,500 pairs, the 30 x 30 that overlap hold 435 in the wrong order and 30 ties.
    assert.match(svg.text, /AUROC 0\.820/);
    assert.doesNotMatch(svg.text, /var\(|<style|NaN/);
    const png = await app.download("Save as PNG: ROC curve");
    assert.equal(png.bytes.subarray(1, 4).toString(), "PNG");
    assert.equal(png.bytes.readUInt32BE(16), 4 * Number(svg.text.match(/ width="(\d+)"/)[1]));
  },
);

pageTest(
  "the area under the drawn precision-recall curve is the average precision, thinned or not",
  { browsers: ["chromium"] },
  async (app, t) => {
    // Positives grow rarer down the ranking. One class has a score for each case, the other only four grades.
    const truth = cases(4000, (i) => Number((i * 0.618034) % 1 < (1 - i / 4000) ** 3));
    const scores = { Fine: (i) => (4000 - i) / 4001, Graded: (i) => 0.8 - 0.2 * Math.floor(i / 1000) };
    await app.addFiles(
      tables(t, {
        "truth.csv": [["id", "Fine", "Graded"], ...cases(4000, (i) => [`c${i}`, truth[i], truth[i]])],
        "model.csv": [["id", "Fine", "Graded"], ...cases(4000, (i) => [`c${i}`, scores.Fine(i), scores.Graded(i)])],
      }),
    );
    await drawn(app);
    for (const [name, score] of Object.entries(scores)) {
      const found = (threshold) => truth.filter((_, i) => score(i) >= threshold);
      const precisions = truth.flatMap((positive, i) => (positive ? [mean(found(score(i)))] : []));
      await app.select("Class", name);
      const svg = await app.page.waitForSelector(`[data-figure=precision-recall] svg[aria-label*="for ${name}"]`);
      const heights = await svg.evaluate((svg) => {
        const curve = svg.querySelector("g[stroke-width='2'] path");
        const corners = curve
          .getAttribute("d")
          .match(/[\d.]+,[\d.]+/g)
          .map((pair) => pair.split(",").map(Number));
        // The plot is square, and the curve starts at its top left and ends on its right edge.
        const [[left, top], side] = [corners[0], corners.at(-1)[0] - corners[0][0]];
        return corners.map(([x, y]) => [(x - left) / side, 1 - (y - top) / side]);
      });
      const area = heights
        .slice(1)
        .reduce((sum, [x, y], i) => sum + ((x - heights[i][0]) * (y + heights[i][1])) / 2, 0);
      assertClose(area, mean(precisions), 0.001, `the area for ${name}`);
    }
  },
);

pageTest(
  "with 40 classes and 10 models, no two labels of a figure overlap and none is cut off",
  { browsers: ["chromium"] },
  async (app, t) => {
    const classes = cases(
      40,
      (c) => `Finding ${"of a rather long name ".repeat(c % 4)}${String.fromCharCode(65 + (c % 26), 97 + (c % 7))}`,
    );
    const noise = (...keys) => Math.abs(Math.sin(keys.reduce((sum, key) => sum * 131 + key, 7)) * 1e4) % 1;
    const truth = (i, c) => Number(noise(i, c) < 0.4 * 0.94 ** c);
    const model = (m) => [
      ["id", ...classes],
      ...cases(200, (i) => [
        `c${i}`,
        ...classes.map((_, c) => (0.75 * noise(i, c, m) + (0.1 + m / 70) * truth(i, c)).toFixed(4)),
      ]),
    ];
    await app.addFiles(
      tables(t, {
        "truth.csv": [["id", ...classes], ...cases(200, (i) => [`c${i}`, ...classes.map((_, c) => truth(i, c))])],
        ...Object.fromEntries(cases(10, (m) => [`a-model-with-a-long-descriptive-name-${m}.csv`, model(m)])),
      }),
    );
    await drawn(app);
    for (const name of ["classes", "long-tail", "models", "differences", "first-place"])
      assert.ok((await names(app)).includes(name), name);
    const faults = await app.page.$$eval("figure svg[role=img]", (svgs) =>
      svgs.flatMap((svg) => {
        const edge = svg.getBoundingClientRect();
        const labels = [...svg.querySelectorAll("text")].map((text) => ({
          text: text.textContent,
          box: text.getBoundingClientRect(),
        }));
        // A label's box has some room around its letters.
        const overlap = (a, b) =>
          Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3 &&
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 5;
        const outside = (box) =>
          box.left < edge.left - 3 ||
          box.right > edge.right + 3 ||
          box.top < edge.top - 3 ||
          box.bottom > edge.bottom + 3;
        return labels.flatMap(({ text, box }, index) => [
          ...(outside(box) ? [`"${text}" is cut off`] : []),
          ...labels
            .slice(0, index)
            .filter((other) => overlap(box, other.box))
            .map((other) => `"${text}" overlaps "${other.text}"`),
        ]);
      }),
    );
    assert.deepEqual(faults, []);
  },
);
