/** Compressed DICOM: one radiograph against Cornerstone's codecs, and a folder against pydicom. */
import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeModel, recipe } from "../examples/model.mjs";
import { run } from "../setup/commands.mjs";
import { root } from "../setup/paths.mjs";
import { commandLine } from "./folder.mjs";
import { browserTitle } from "./harness/bench.mjs";
import { duration, times } from "./harness/timing.mjs";

const CODECS = [
  ["j2k", "JPEG 2000", "OpenJPEG"],
  ["htj2k", "HTJ2K", "OpenJPH"],
  ["jpeg-ls", "JPEG-LS", "CharLS"],
  ["jpeg-lossless", "lossless JPEG", "jpeg-lossless-decoder-js"],
];
const FILMS = 6;

/** @param {import("./harness/bench.mjs").Bench} bench */
export async function measure(bench) {
  const folder = bench.folder("dicom");
  if (!existsSync(join(folder, "written"))) {
    const images = bench.data("nih", "images");
    const sources = readdirSync(images).sort().slice(0, FILMS);
    const script = join(root, "scripts/bench/dicom/films.py");
    run(bench.python(), ["-B", script, folder, ...sources.map((name) => join(images, name))]);
  }
  writeFileSync(join(folder, "model.onnx"), encodeModel());
  writeFileSync(join(folder, "recipe.json"), JSON.stringify(recipe));

  for (const browser of bench.browsers) {
    const codecs = CODECS.filter(([, title]) => bench.wants(`${title}, ${browser}`));
    if (codecs.length === 0) continue;
    const page = await bench.blankPage(browser, { "/films/": folder, "/packages/": join(root, "node_modules") });
    for (const [name, title, library] of codecs) {
      /** @type {(contender: string) => () => Promise<any>} */
      const timed = (contender) => () =>
        page.evaluate(`import("/bench/dicom/contenders.mjs").then(({ time }) => time("${contender}", "${name}"))`);
      const { ours, peer } = await bench.interleave({ ours: timed("ours"), peer: timed("peer") }, { warmups: 2 });
      assert.deepEqual([ours.result, peer.result], [true, true], `${title} is not decoded exactly`);
      bench.report({
        work: `3,000 × 3,000 to a tensor, ${title}, ${browserTitle(browser)}`,
        ours: duration(ours.ms),
        peer: `${library} ${duration(peer.ms)}`,
        ratio: times(peer.ms / ours.ms),
        target: "1×",
        met: ours.ms <= peer.ms,
      });
    }
    await bench.closeAll();
  }
  if (bench.wants("folder, command line")) {
    await commandLine(bench, join(folder, "films"), { files: "such DICOM files", reader: "pydicom", target: 1.5 });
  }
}
