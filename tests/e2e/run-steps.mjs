/** Steps of the route from images and a model to predictions. */
import { runs } from "../cli/run.fixtures.mjs";
import { press } from "./steps.mjs";

/** Adds files and chooses the preprocessing that the fixture's models expect. */
export async function prepare(app, files = [runs("images"), runs("three.onnx")], recipe = "imagenet") {
  await app.addFiles(files);
  await app.select("Preprocessing", recipe);
}

/** The predictions, once they can be downloaded. */
export const predictions = async (app) => (await app.download("Predictions (CSV)")).text;

/** Runs the model to the end. */
export async function run(app) {
  await app.click("Run model");
  return predictions(app);
}

/** Opens one of the panel's disclosures, once the preview above them has taken its place. */
export async function unfold(app, summary) {
  await app.waitForText("What the model gets");
  await press(app, summary);
}
