/** Building the Python package, which is a cargo workspace of its own. */
import { join } from "node:path";
import { cargoTarget } from "./paths.mjs";
import { providePython } from "./python.mjs";

/** Its folder in the target directory. Its dependencies have other features than the program's. */
export const WHEEL_TARGET = "wheel";

/** The environment in which cargo checks it and pip builds it. Optimising would show nothing more. */
export const wheelEnvironment = () => ({
  ...process.env,
  CARGO_TARGET_DIR: join(cargoTarget, WHEEL_TARGET),
  MATURIN_PEP517_ARGS: "--profile dev --locked",
  PYO3_PYTHON: providePython(),
});
