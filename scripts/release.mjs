/** npm run release: writes the page, its SHA-256, the licences and the npm package to release/. */
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { buildPackage, licencesFile } from "./build/package.mjs";
import { installer, main, run } from "./setup/commands.mjs";
import { builtPage, release, root } from "./setup/paths.mjs";

await main(async () => {
  await buildPackage();
  rmSync(release, { recursive: true, force: true });
  mkdirSync(release, { recursive: true });
  for (const file of [builtPage, licencesFile, join(root, "LICENSE-MIT"), join(root, "LICENSE-APACHE")]) {
    copyFileSync(file, join(release, basename(file)));
  }
  const digest = createHash("sha256").update(readFileSync(builtPage)).digest("hex");
  writeFileSync(join(release, `${basename(builtPage)}.sha256`), `${digest}  ${basename(builtPage)}\n`);
  run("npm", ["pack", "--ignore-scripts", "--loglevel=warn", "--pack-destination", release], installer);
  for (const name of readdirSync(release)) console.log(join(release, name));
});
