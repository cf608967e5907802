/** npm test [-- SUITE...]: installs what is needed, builds, and runs the suites: by default all but `rebuild`. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { BROWSERS, findChromium, provideFirefox, provideWasmPack } from "./setup/browsers.mjs";
import { chosen, main, run, runScript } from "./setup/commands.mjs";
import { providePackages } from "./setup/packages.mjs";
import { root } from "./setup/paths.mjs";
import { providePython } from "./setup/python.mjs";
import { claimTarget, provideRust } from "./setup/rust.mjs";
import { WHEEL_TARGET } from "./setup/wheel.mjs";

/** Each suite prepares what it needs, and returns its command. @type {Record<string, () => Promise<string[]>>} */
const SUITES = {
  async native() {
    prepareNative();
    // Tests that lack the real data say so on standard error, which would otherwise be hidden.
    return ["cargo", "test", "--locked", "--workspace", "--no-fail-fast", "--", "--nocapture"];
  },
  async cli() {
    buildCommandLine();
    return nodeTests("cli");
  },
  async wasm() {
    await provideWasmPack();
    return ["wasm-pack", "test", "--headless", "--firefox"];
  },
  async workspace() {
    runScript("build", "score", "run");
    return nodeTests("workspace");
  },
  async e2e() {
    await provideBrowsers();
    // Tests of the page compare it with the command line.
    buildCommandLine();
    runScript("build");
    return nodeTests("e2e");
  },
  async docs() {
    buildCommandLine();
    return nodeTests("docs");
  },
  async scripts() {
    return nodeTests("scripts");
  },
  async install() {
    await provideBrowsers();
    provideRust();
    runScript("release");
    return nodeTests("install");
  },
  async python() {
    buildCommandLine();
    claimTarget(join(WHEEL_TARGET, "debug"));
    return nodeTests("python");
  },
  async rebuild() {
    provideRust();
    runScript("release");
    return nodeTests("rebuild");
  },
};

/** The closing lines of cargo's and Node's test runners. */
const COUNTS = {
  passed: /^test result: .*?(\d+) passed|^ℹ pass (\d+)/gm,
  failed: /^test result: .*?(\d+) failed|^ℹ (?:fail|cancelled) (\d+)/gm,
  skipped: /^test result: .*?(\d+) ignored|^ℹ skipped (\d+)/gm,
};

function prepareNative() {
  provideRust();
  claimTarget("debug");
  process.env.CXR_EVAL_PYTHON = providePython();
}

function buildCommandLine() {
  prepareNative();
  run("cargo", ["build", "--locked", "--workspace", "--bin", "cxr-eval"]);
}

async function provideBrowsers() {
  if (BROWSERS.includes("chromium")) findChromium();
  if (BROWSERS.includes("firefox")) await provideFirefox();
}

/** @param {string} folder */
function nodeTests(folder) {
  providePackages();
  const files = readdirSync(join(root, "tests", folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".test.mjs"))
    .map((name) => join("tests", folder, name));
  return [process.execPath, "--test", "--test-reporter=spec", "--test-concurrency=1", ...files.sort()];
}

/**
 * Runs a suite, showing its output. One that breaks before its tests can fail, or has none, counts as one failure.
 * @param {string} name
 */
async function runSuite(name) {
  let output = "";
  let succeeded = false;
  await main(async () => {
    const [program, ...args] = await SUITES[name]();
    const child = spawn(program, args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
      process.stdout.write(text);
    });
    succeeded = (await once(child, "close"))[0] === 0;
  });
  const [passed, failed, skipped] = Object.values(COUNTS).map((pattern) =>
    [...stripVTControlCharacters(output).matchAll(pattern)].reduce(
      (sum, match) => sum + Number(match[1] ?? match[2]),
      0,
    ),
  );
  return { passed, failed: Math.max(failed, Number(!succeeded || passed + skipped === 0)), skipped };
}

await main(async () => {
  // The rebuild tests try the command line with the user's own Rust, which need not build WebAssembly.
  process.env.CXR_EVAL_USER_PATH ??= process.env.PATH;
  const total = { passed: 0, failed: 0, skipped: 0 };
  const table = /** @type {Record<string, object>} */ ({});
  const asked = process.argv.slice(2);
  // That suite compiles the whole product twice more, so it is for releases.
  const names = chosen(asked, Object.keys(SUITES)).filter((name) => name !== "rebuild" || asked.length > 0);
  for (const name of names) {
    console.log(`\n=== ${name} ===`);
    const start = Date.now();
    const { passed, failed, skipped } = await runSuite(name);
    table[name] = { passed, failed, skipped, seconds: Math.round((Date.now() - start) / 1000) };
    total.passed += passed;
    total.failed += failed;
    total.skipped += skipped;
  }
  console.table(table);
  console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
  if (total.failed > 0) process.exitCode = 1;
});
