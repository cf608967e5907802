/**
 * npm run build [-- STEP... OPTION...]
 *
 * Steps, all by default: `score`, `study` and `run` (the WebAssembly modules), `page`, and `examples` (as files in dist/).
 * --out FILE    where the page goes
 * --entry FILE  another HTML file of the project to build in place of index.html
 * --readable    keep function names, and do not minify
 */
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildPage } from "./build/page.mjs";
import { MODULES, buildModule } from "./build/wasm.mjs";
import { writeExamples } from "./examples/index.mjs";
import { chosen, main } from "./setup/commands.mjs";
import { builtPage, dist } from "./setup/paths.mjs";

const STEPS = [...MODULES, "page", "examples"];

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { out: { type: "string" }, entry: { type: "string" }, readable: { type: "boolean" } },
  });
  for (const step of chosen(positionals, STEPS)) {
    if (MODULES.includes(step)) {
      await buildModule(step, { keepNames: values.readable });
    } else if (step === "page") {
      const out = resolve(values.out ?? builtPage);
      await buildPage(out, { entry: values.entry && resolve(values.entry), minify: !values.readable });
      console.error(`Wrote ${out} (${(statSync(out).size / 1e6).toFixed(2)} MB)`);
    } else {
      writeExamples(join(dist, "examples"));
    }
  }
});
