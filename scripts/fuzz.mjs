/** npm run fuzz [-- TARGET...]: runs each target of .ci/fuzz, all by default, starting from the test fixtures. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { chosen, main, prependPath, run, which } from "./setup/commands.mjs";
import { cache, cargoTools } from "./setup/paths.mjs";
import { cargoInstall, provideRust } from "./setup/rust.mjs";

const SECONDS = process.env.CXR_EVAL_FUZZ_SECONDS || "600";

/** Each target's first inputs, below tests/fixtures. @type {Record<string, string[]>} */
const SEEDS = {
  table: ["tables"],
  image: ["imaging/files", "runs/dicom"],
  recipe: ["saved/v1", "runs/hugging-face"],
  model: ["models"],
  saved: ["saved/v1", "runs"],
};

await main(async () => {
  provideRust();
  prependPath(join(cargoTools, "bin"));
  if (!which("cargo-fuzz")) cargoInstall("cargo-fuzz");
  // Sanitizers need a nightly Rust. Overflow checks and the targets' own assertions do not.
  const build = [
    "--fuzz-dir",
    ".ci/fuzz",
    "--target-dir",
    join(cache, "fuzz", "target"),
    "-O",
    "--codegen-units=16",
    "--sanitizer=none",
  ];
  for (const target of chosen(process.argv.slice(2), Object.keys(SEEDS))) {
    const corpus = join(cache, "fuzz", target);
    mkdirSync(corpus, { recursive: true });
    const seeds = SEEDS[target].map((folder) => join("tests", "fixtures", folder));
    const limits = [`-max_total_time=${SECONDS}`, "-timeout=60", "-rss_limit_mb=3000", "-print_final_stats=1"];
    await main(() => run("cargo", ["fuzz", "run", ...build, target, corpus, ...seeds, "--", ...limits]));
  }
});
