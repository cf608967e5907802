/** The npm package, installed into a new project from the release's tarball. */
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "vite";
import { serve } from "../../scripts/serve.mjs";
import { BROWSERS, launchBrowser } from "../../scripts/setup/browsers.mjs";
import { release } from "../../scripts/setup/paths.mjs";
import { fences } from "../support/fences.mjs";
import { assertClose, data, findRow, needsData, parseCsv, program, root } from "../support/index.mjs";
import { assertMainJob } from "./main-job.mjs";
import { assertWorksInNode, importPackage, mainJob, projectWith, reader } from "./project.mjs";

const tarball = join(
  release,
  readdirSync(release).find((name) => name.endsWith(".tgz")),
);

test("the packed package", async (t) => {
  const cwd = projectWith(t, tarball);
  const { Refusal, plan, run, score } = await importPackage(cwd);
  const file = reader(cwd);

  await t.test("does the main job in Node.js", () => assertWorksInNode(cwd));

  await t.test("does the main job from a bundler", async (t) => {
    writeFileSync(
      join(cwd, "index.html"),
      '<script type="module">import * as api from "cxr-eval"; window.api = api</script>',
    );
    await build({ root: cwd, configFile: false, logLevel: "warn" });
    const server = await serve({
      "/": join(cwd, "dist/index.html"),
      "/assets/": join(cwd, "dist/assets"),
      "/files/": cwd,
    });
    t.after(server.close);
    const browser = await launchBrowser(BROWSERS[0]);
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(server.url);
    const fetched = async (name) => ({
      name,
      content: new Uint8Array(await (await fetch(`files/${name}`)).arrayBuffer()),
    });
    const imageNames = JSON.stringify(readdirSync(join(cwd, "images")));
    assertMainJob(await page.evaluate(`(${mainJob})(api, ${fetched}, ${imageNames})`), cwd);
  });

  await t.test("runs the examples of docs/api.md, which its types accept", () => {
    const source = fences("docs/api.md")
      .flatMap(({ info, code }) => (info === "js" ? [code] : []))
      .join("\n");
    writeFileSync(join(cwd, "manual.js"), source);
    assert.match(program(process.execPath, ["manual.js"], { cwd }).stdout, /auroc/i);

    const wrong =
      '// @ts-expect-error\nscore({ truth, predictions: [], settings: { statistics: { resamples: "many" } } });';
    writeFileSync(join(cwd, "typed.js"), `${source}\n${wrong}\n`);
    const flags = "--noEmit --checkJs --strict --module nodenext --target esnext --types node --typeRoots".split(" ");
    program(join(root, "node_modules/.bin/tsc"), [...flags, join(root, "node_modules/@types"), "typed.js"], { cwd });
  });

  await t.test("plans Buderer's example", async () => {
    const { goals } = await plan({ prevalence: 0.2, sensitivity: 0.9, half_width: 0.1 });
    assert.equal(goals.find(({ method }) => method === "buderer").cases, 173);
    await assert.rejects(plan({ prevalence: 2, sensitivity: 0.9 }), Refusal);
  });

  await t.test("gives the CheXNet author's mean AUROC", needsData, async () => {
    const [truth, predictions] = ["truth.csv", "preds.csv"].map(reader(data("chexnet")));
    const settings = { statistics: { resamples: 0 } };
    const { files } = await score({ truth, predictions: [predictions], protocol: "cxr-lt-2026", settings });
    const row = findRow(parseCsv(files.results_csv), { scope: "macro", metric: "auroc" });
    assertClose(row.estimate, 0.8382671331804827, 1e-12);
  });

  await t.test("refuses bad input by name, and goes on working", async () => {
    const junk = { name: "junk.bin", content: Uint8Array.of(0, 255, 0, 1) };
    const tables = { truth: file("truth.csv"), predictions: [file("model-a.csv")] };
    const image = file("images/synthetic-01.png");
    const images = { model: file("model.onnx"), recipe: file("recipe.json"), images: [image] };
    for (const [attempt, message] of [
      [() => score({ ...tables, truth: junk }), /junk\.bin/],
      [() => score({ ...tables, truth: "truth.csv" }), /\{ name, content \}/],
      [() => score({ ...tables, protocol: "clinicl" }), /"clinicl".*clinical/],
      [() => score({ ...tables, protocl: "clinical" }), /"protocl"/],
      [() => score({ ...tables, settings: { statistics: { resample: 5 } } }), /resample/],
      [() => run({ ...images, model: junk }), /junk\.bin/],
      [() => run({ ...images, images: [image, image] }), /Two images/],
    ]) {
      await assert.rejects(
        attempt,
        (error) => error instanceof Refusal && message.test(error.message),
        String(attempt),
      );
    }
    const { scored, problems } = await run({ ...images, images: [junk, image] });
    assert.deepEqual([scored, problems.map(({ id }) => id)], [1, ["junk.bin"]]);
  });
});
