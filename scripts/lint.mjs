/** npm run lint [-- CHECK...]: formatters, linters and type checks, all by default. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { StepError, chosen, main, run, runScript, which } from "./setup/commands.mjs";
import { condaInstall } from "./setup/conda.mjs";
import { runPackage } from "./setup/packages.mjs";
import { cache, root } from "./setup/paths.mjs";
import { providePython } from "./setup/python.mjs";
import { WASM_TARGET, claimTarget, provideRust } from "./setup/rust.mjs";
import { WHEEL_TARGET, wheelEnvironment } from "./setup/wheel.mjs";

/** @type {Record<string, () => void>} */
const CHECKS = {
  rust() {
    provideRust();
    claimTarget("debug");
    claimTarget(join(WASM_TARGET, "debug"));
    run("cargo", ["fmt", "--all", "--check"]);
    const strict = ["--locked", "--workspace", "--", "-D", "warnings"];
    run("cargo", ["clippy", "--all-targets", ...strict]);
    run("cargo", [
      "clippy",
      "--target",
      WASM_TARGET,
      "--lib",
      "--test",
      "browser_*",
      "--exclude",
      "cxr-eval",
      ...strict,
    ]);
  },
  wheel() {
    provideRust();
    claimTarget(join(WHEEL_TARGET, "debug"));
    const options = { cwd: join(root, "python"), env: wheelEnvironment() };
    run("cargo", ["fmt", "--check"], options);
    run("cargo", ["clippy", "--locked", "--", "-D", "warnings"], options);
  },
  packer() {
    provideRust();
    const manifest = ["--manifest-path", "scripts/build/xz/Cargo.toml"];
    run("cargo", ["fmt", "--check", ...manifest]);
    run("cargo", ["clippy", "--locked", "--all-targets", ...manifest, "--", "-D", "warnings"]);
  },
  types() {
    // The page's types are generated from the Rust ones.
    runScript("build", "score", "run");
    // Only the last of these looks inside the generated declarations, where a missing type would pass for `any`.
    for (const project of [".", "scripts", "www/api"]) runPackage("tsc", "--project", project, "--noEmit");
  },
  prettier() {
    runPackage("prettier", "--check", "**/*.{ts,tsx,js,mjs}");
  },
  eslint() {
    runPackage("eslint", "--max-warnings", "0", ".");
  },
  python() {
    run(providePython(), ["-m", "ruff", "check", "."]);
  },
  workflow() {
    const prefix = join(cache, "actionlint");
    const fromConda = join(prefix, "bin", "actionlint");
    const actionlint =
      which("actionlint") ?? ((existsSync(fromConda) || condaInstall(prefix, ["actionlint"])) && fromConda);
    if (!actionlint) throw new StepError("Checking the GitHub workflow needs actionlint, or micromamba to fetch it.");
    run(actionlint, []);
  },
};

await main(async () => {
  for (const name of chosen(process.argv.slice(2), Object.keys(CHECKS))) {
    console.error(`Checking: ${name}`);
    await main(CHECKS[name]);
  }
});
