/**
 * Builds the package when npm installs it from git into another project. npm also runs this on every install or
 * pack in the checkout itself, which must not cost a build.
 */
import { sep } from "node:path";
import { buildPackage } from "./build/package.mjs";
import { main } from "./setup/commands.mjs";
import { root } from "./setup/paths.mjs";

const calledFrom = process.env.INIT_CWD ?? root;
if (!`${calledFrom}${sep}`.startsWith(`${root}${sep}`)) await main(buildPackage);
