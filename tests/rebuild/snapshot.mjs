/** A git repository outside the checkout that holds the working tree as one commit. */
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { program, root, scratch } from "../support/index.mjs";

/** Makes the repository for test `t`, and returns its `file:` URL. */
export function snapshotUrl(t) {
  const cwd = scratch(t);
  const files = program("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).stdout.split("\0");
  for (const file of files.filter((file) => file && existsSync(join(root, file))))
    cpSync(join(root, file), join(cwd, file));
  const settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "--all"], ["commit", "--message", "Snapshot"]]) {
    program("git", [...settings, ...args], { cwd });
  }
  return pathToFileURL(cwd).href;
}
