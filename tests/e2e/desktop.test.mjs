// A folder dragged with the mouse from another program, onto a browser's window on a screen of the test's own.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BROWSERS } from "../../scripts/setup/browsers.mjs";
import { counts, image } from "../cli/run.fixtures.mjs";
import { openPage } from "../support/browser.mjs";
import { program, root, scratch } from "../support/index.mjs";

const PYTHON = "/usr/bin/python3";
const NEEDS = [
  ["Xvfb", "-help"],
  ["which", "xdotool"],
  [PYTHON, "-c", "import gi; gi.require_version('Gtk', '3.0')"],
];
const skip =
  NEEDS.some(([name, ...args]) => spawnSync(name, args).status !== 0) &&
  "needs xvfb, xdotool, python3-gi and gir1.2-gtk-3.0";
/** More than a browser gives of a folder at one time. */
const IMAGES = 120;

/** Starts a program that ends with the test, and gives the first thing that it prints. */
async function started(t, name, args, env) {
  const child = spawn(name, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => child.kill());
  return String((await once(child.stdout, "data"))[0]).trim();
}

for (const browser of BROWSERS) {
  test(`a real drop of nested folders is read to the end (${browser})`, { skip }, async (t) => {
    const folder = scratch(t, {
      "study/truth.csv": "id,Effusion\na,1\nb,0\nc,0\n",
      "study/vendor/scores.csv": "id,Effusion\nc,0.7\nb,0.2\na,0.9\n",
      ...Object.fromEntries(Array.from({ length: IMAGES }, (_, at) => [`study/films/deep/${at}.png`, image(at)])),
    });
    const env = {
      ...process.env,
      DISPLAY: `:${await started(t, "Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1500x1000x24"])}`,
    };
    const app = await openPage(browser, { width: 1000, height: 600, launch: { headless: false, env } });
    try {
      await app.waitForText("Drop files or folders here");
      await started(t, PYTHON, [join(root, "tests/e2e/drag_source.py"), join(folder, "study")], env);
      const mouse = (...args) => (program("xdotool", args, { env }), sleep(100));
      await mouse("mousemove", 1350, 50, "mousedown", 1);
      for (let x = 1330; x > 500; x -= 80) await mouse("mousemove", x, 50 + Math.round((1350 - x) / 2));
      let nudge = 0;
      await app.until(
        "the drag",
        async () => (await mouse("mousemove", 500 + (nudge++ % 9), 450), app.page.$(".drop-veil")),
      );
      await mouse("mouseup", 1);
      await app.waitForText(`${IMAGES} files`);
      assert.deepEqual(counts((await app.download("Results (CSV)")).text), { tp: 1, fp: 1, tn: 1, fn: 0 });
      await app.assertQuiet();
    } finally {
      await app.close();
    }
  });
}
