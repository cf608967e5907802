/** The synthetic examples: embedded in the page, and written as files for the command line and the docs. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { IMAGE_SIDE, drawChest } from "./chest.mjs";
import { cohortTables } from "./cohort.mjs";
import { encodeModel, recipe } from "./model.mjs";
import { encodePng } from "./png.mjs";
import { Random } from "./random.mjs";
import { studyTables } from "./study.mjs";

const IMAGES = 60;
/** @type {Record<string, string>} */
const STEP_OF = { "report-labels": "sample", reader: "agree", exports: "monitor", "other-hospitals": "pool" };

/** @typedef {{ route: string, path: string, bytes: Buffer }} ExampleFile */

/** @returns {ExampleFile[]} */
export function examples() {
  const tables = Object.entries(cohortTables()).map(([stem, rows]) => [`${stem}.csv`, csv(rows)]);
  const study = Object.entries(studyTables(cohortTables().truth)).map(([stem, rows]) => ({
    route: STEP_OF[stem.replace(/[-/][\d-]+$/, "")],
    path: `study/${stem}.csv`,
    bytes: csv(rows),
  }));
  return [...onRoute("predictions", Object.fromEntries(tables)), ...onRoute("images", imageFiles()), ...study];
}

/** @param {string} folder */
export function writeExamples(folder) {
  for (const { path, bytes } of examples()) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
}

function imageFiles() {
  const random = new Random("images");
  const cases = Array.from({ length: IMAGES }, (_, index) => {
    const patient = `synthetic-${String(index + 1).padStart(2, "0")}`;
    const hasOpacity = random.chance(0.45);
    const png = encodePng(drawChest(random, hasOpacity), IMAGE_SIDE, "Synthetic: drawn by a script, of no patient.");
    return { image: `${patient}.png`, patient, label: recipe.output.classes[Number(hasOpacity)], png };
  });
  return {
    "labels.csv": csv([
      ["image", "patient", "label"],
      ...cases.map(({ image, patient, label }) => [image, patient, label]),
    ]),
    "model.onnx": encodeModel(),
    "recipe.json": Buffer.from(`${JSON.stringify(recipe, null, 2)}\n`),
    ...Object.fromEntries(cases.map(({ image, png }) => [`images/${image}`, png])),
  };
}

/**
 * @param {ExampleFile["route"]} route
 * @param {Record<string, Buffer>} files
 */
function onRoute(route, files) {
  return Object.entries(files).map(([path, bytes]) => ({ route, path, bytes }));
}

/** @param {(string | number)[][]} rows */
function csv(rows) {
  return Buffer.from(rows.map((row) => `${row.join(",")}\n`).join(""));
}
