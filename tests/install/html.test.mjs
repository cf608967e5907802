/** The page of `npm run release`: alone in a folder, on a static host, and under `npm start`. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import xz from "xz-decompress";
import { BROWSERS } from "../../scripts/setup/browsers.mjs";
import { cache, cargoHome, release } from "../../scripts/setup/paths.mjs";
import { openPage } from "../support/browser.mjs";
import { root, scratch } from "../support/index.mjs";
import { assertMainJob, exampleFolder } from "./main-job.mjs";

const html = readFileSync(join(release, "cxr-eval.html"), "utf8");

async function doMainJob(t, browser, where) {
  const folder = exampleFolder(t);
  const app = await openPage(browser, where);
  t.after(() => app.close());
  await app.addFiles(["labels.csv", "model.onnx", "recipe.json", "images"].map((name) => join(folder, name)));
  await app.click("Run model");
  assertMainJob((await app.download("Results (CSV)")).text, folder);
  await app.assertQuiet();
}

for (const browser of BROWSERS) {
  test(`the HTML file alone does the main job (${browser})`, (t) =>
    doMainJob(t, browser, { path: join(scratch(t, { "renamed.html": html }), "renamed.html") }));

  test(`the policy keeps the page and its workers from reaching even their own host (${browser})`, async (t) => {
    const asked = [];
    const host = createServer((request, response) => {
      asked.push(request.url);
      response.writeHead(200, { "Content-Type": "text/html" }).end(html);
    });
    await once(host.listen(0, "127.0.0.1"), "listening");
    const app = await openPage(browser, { url: `http://127.0.0.1:${host.address().port}/` });
    t.after(() => app.close().then(() => host.close()));

    const outcomes = await app.page.evaluate(() => {
      const attempt = (address) =>
        fetch(address).then(
          () => "reached",
          () => "blocked",
        );
      const worker = new Worker(URL.createObjectURL(new Blob([`(${attempt})("${location}worker").then(postMessage)`])));
      const image = Object.assign(new Image(), { src: `${location}image` });
      return Promise.all([
        attempt(`${location}fetch`),
        new Promise((answered) => (worker.onmessage = ({ data }) => answered(data))),
        image.decode().then(
          () => "reached",
          () => "blocked",
        ),
      ]);
    });
    assert.deepEqual(outcomes, ["blocked", "blocked", "blocked"]);
    assert.deepEqual(asked, ["/"]);
    assert.notDeepEqual(await app.violations(), [], "the other tests would notice such an attempt");
  });
}

test("npm start prints a loopback address, where the page does the main job", async (t) => {
  const options = {
    cwd: root,
    env: { ...process.env, PORT: "0" },
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  };
  const started = spawn("npm", ["start", "--silent"], options);
  t.after(() => started.exitCode ?? process.kill(-started.pid));
  const [printed] = await Promise.race([once(started.stdout, "data"), once(started, "exit")]);
  const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(printed)?.[0];
  assert.ok(url, `npm start gave ${printed}`);
  await doMainJob(t, BROWSERS[0], { url });
});

test("the release states the page's SHA-256 and the licences of what it bundles", () => {
  const digest = createHash("sha256").update(html).digest("hex");
  assert.equal(readFileSync(join(release, "cxr-eval.html.sha256"), "utf8"), `${digest}  cxr-eval.html\n`);
  const licences = readFileSync(join(release, "THIRD-PARTY-LICENSES.txt"), "utf8");
  for (const name of ["tract-onnx", "calamine", "wasm-bindgen", "preact", "@preact/signals", "xz-decompress"]) {
    assert.match(licences, new RegExp(`^${name} \\d\\S*: \\S`, "m"));
  }
  assert.match(licences, /Permission is hereby granted/);
});

function packedModules() {
  return Object.fromEntries(
    [...html.matchAll(/<script [^>]*data-module="(\w+)">([^<]*)/g)].map(([, name, text]) => [
      name,
      Buffer.from(text, "base64"),
    ]),
  );
}

test("the scoring module is small enough", () => {
  const { length } = packedModules().score;
  assert.ok(length <= 1e6, `the scoring module has ${length} bytes, gzipped`);
});

test("the page is small enough, and holds no path of this machine", async () => {
  const packed = packedModules();
  assert.deepEqual(Object.keys(packed), ["score", "study", "run"]);
  assert.ok(Buffer.byteLength(html) <= 10e6, `the page has ${Buffer.byteLength(html)} bytes`);
  const expanded = async (bytes) => buffer(new xz.XzReadableStream(new Blob([bytes]).stream()));
  for (const contents of [html, gunzipSync(packed.score), await expanded(packed.study), await expanded(packed.run)]) {
    assert.deepEqual(
      [root, cache, cargoHome, homedir()].filter((path) => contents.includes(`${path}/`)),
      [],
    );
  }
});
