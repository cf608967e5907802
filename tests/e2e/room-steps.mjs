/** Steps of a coordinator and of a reader. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Downloads a file into a folder, and gives its path and text. */
export async function keep(app, trigger, folder, as) {
  const { name, text } = await app.download(trigger);
  writeFileSync(join(folder, as ?? name), text);
  return { path: join(folder, as ?? name), text };
}

/** Opens the page afresh, as a reader would, and adds the files. */
export async function enter(app, files) {
  await app.assertQuiet();
  await app.page.reload();
  await app.addFiles(files);
  await app.waitForText("Your task");
}

/** Waits until a film is on show. */
export const film = (app, number) => app.page.waitForSelector(`canvas[aria-label^="Film ${number} of"]`);

/** Gives a name at the door, and waits for the first film. */
export async function begin(app, name) {
  await app.fill("Your name or initials", name, "textbox");
  await app.click("Start reading");
  await film(app, 1);
}

export async function keys(app, ...pressed) {
  for (const key of pressed) await app.page.keyboard.press(key);
}

/** The grey level at a point of the stage, which is given in fractions. */
export function greyAt(app, x = 0.5, y = 0.5) {
  const read = (canvas, x, y) =>
    canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data[0];
  return app.page.$eval(".film canvas", read, x, y);
}

/** Goes to the step in which worklists are made, once the added files are read. */
export async function openRead(app) {
  await app.waitForText(/\d files?\b/);
  if ((await app.findAll("Read", "button")).length === 0) await app.click("Study steps");
  await app.click("Read", "button");
}
