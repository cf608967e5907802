/** Programs from conda-forge, through micromamba. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { installer, run, which } from "./commands.mjs";

/**
 * Installs packages below `prefix`, and says whether that worked.
 * @param {string} prefix
 * @param {string[]} packages
 */
export function condaInstall(prefix, packages) {
  const micromamba = which("micromamba") ?? process.env.MAMBA_EXE;
  if (!micromamba) return false;
  const verb = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  console.error(`Installing ${packages.join(", ")} from conda-forge`);
  try {
    run(micromamba, [verb, "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", ...packages], installer);
    return true;
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    return false;
  }
}
