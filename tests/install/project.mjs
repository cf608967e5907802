/** A project outside the checkout that has installed the npm package. */
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { program } from "../support/index.mjs";
import { assertMainJob, exampleFolder } from "./main-job.mjs";

/** A project with the example files, that has installed the package from `source`. */
export function projectWith(t, source) {
  const cwd = exampleFolder(t, { "package.json": '{ "type": "module" }' });
  program("npm", ["install", "--no-audit", "--no-fund", source], { cwd });
  return cwd;
}

export function importPackage(project) {
  writeFileSync(join(project, "entry.js"), 'export * from "cxr-eval";');
  return import(pathToFileURL(join(project, "entry.js")));
}

export const reader = (folder) => (name) => ({ name, content: readFileSync(join(folder, name)) });

/** Runs in Node.js and, as text, in a browser. */
export async function mainJob({ run, score }, file, imageNames) {
  const images = await Promise.all(imageNames.map((name) => file(`images/${name}`)));
  const predictions = await run({ model: await file("model.onnx"), recipe: await file("recipe.json"), images });
  return (await score({ truth: await file("labels.csv"), predictions: [predictions] })).files.results_csv;
}

export async function assertWorksInNode(project) {
  const imageNames = readdirSync(join(project, "images"));
  assertMainJob(await mainJob(await importPackage(project), reader(project), imageNames), project);
}
