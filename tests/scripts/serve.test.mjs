import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "../../scripts/serve.mjs";
import { scratch } from "../support/index.mjs";

test("the server gives what is mounted, on loopback, and nothing else", async (t) => {
  const folder = scratch(t, { "page.html": "page", "open/a b.js": "script", "open-not/other.txt": "other" });
  const { url, close } = await serve({ "/": join(folder, "page.html"), "/open/": join(folder, "open") });
  t.after(close);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  for (const [path, status, text] of [
    ["?query", 200, "page"],
    ["open/a%20b.js", 200, "script"],
    ["open/", 404, ""],
    ["open/missing", 404, ""],
    ["open/%", 404, ""],
    ["open/..%2Fopen-not%2Fother.txt", 404, ""],
    ["page.html", 404, ""],
  ]) {
    const response = await fetch(url + path);
    assert.deepEqual([path, response.status, await response.text()], [path, status, text]);
  }
});
