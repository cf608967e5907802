/** All that the npm package holds, in dist/: the page, the API with its modules and types, and the licences. */
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runScript } from "../setup/commands.mjs";
import { runPackage } from "../setup/packages.mjs";
import { builtPage, dist, generated } from "../setup/paths.mjs";
import { provideRust } from "../setup/rust.mjs";
import { thirdPartyLicences } from "./licences.mjs";
import { buildPage } from "./page.mjs";
import { MODULES } from "./wasm.mjs";

export const licencesFile = join(dist, "THIRD-PARTY-LICENSES.txt");

export async function buildPackage() {
  provideRust();
  runScript("build", ...MODULES);
  writeFileSync(licencesFile, thirdPartyLicences(await buildPage(builtPage)));

  const folder = join(dist, "npm");
  rmSync(folder, { recursive: true, force: true });
  runPackage("tsc", "--project", "www/api", "--outDir", folder);
  // The study module does all that the scoring module does.
  for (const name of ["study", "run"]) {
    for (const file of [`${name}.js`, `${name}.d.ts`, `${name}_bg.wasm`]) {
      cpSync(join(generated, name, file), join(folder, "generated", name, file));
    }
  }
}
