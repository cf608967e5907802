/** The npm package, built from git in another folder. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { release } from "../../scripts/setup/paths.mjs";
import { assertWorksInNode, projectWith } from "../install/project.mjs";
import { snapshotUrl } from "./snapshot.mjs";

test("npm install from a git URL", async (t) => {
  const project = projectWith(t, `git+${snapshotUrl(t)}`);

  await t.test("does the main job", () => assertWorksInNode(project));

  await t.test("builds, in another folder, the same HTML bytes as the release", () => {
    const digest = (folder) =>
      createHash("sha256")
        .update(readFileSync(join(folder, "cxr-eval.html")))
        .digest("hex");
    assert.equal(digest(join(project, "node_modules/cxr-eval/dist")), digest(release));
  });
});
