/** How set-up chooses its Rust, on pretend machines whose programs are small shell scripts. */
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, tryProgram } from "../support/index.mjs";

const rustc = (version, library) =>
  `case "$1" in --version) echo "rustc \${RUSTUP_TOOLCHAIN:-${version}} (0)";; *) echo "${library}";; esac`;

const WITH_WASM = rustc("1.96.0", "/");
const WITHOUT_WASM = rustc("1.95.0", "$HOME/wasm-library");
const MICROMAMBA = `while [ "$1" != --prefix ]; do shift; done
/bin/mkdir -p "$2/bin" "$2/lib/rustlib/wasm32-unknown-unknown"
printf '#!/bin/sh\\n%s\\n' '${WITH_WASM}' > "$2/bin/rustc"; /bin/chmod +x "$2/bin/rustc"`;
const RUSTUP = `/bin/mkdir "$HOME/wasm-library"`;

/** A machine with only these programs. Calling the result runs set-up there, and lists the installers that ran. */
function machine(t, programs) {
  const scripts = Object.entries(programs).map(([name, body]) => [
    `bin/${name}`,
    `#!/bin/sh\n${name === "rustc" ? "" : `echo "${name} $1" >> "$HOME/calls"`}\n${body}\n`,
  ]);
  const home = scratch(t, Object.fromEntries(scripts));
  for (const [path] of scripts) chmodSync(join(home, path), 0o755);
  const setUp = `import { main } from "./scripts/setup/commands.mjs";
    import { provideRust } from "./scripts/setup/rust.mjs";
    await main(provideRust);`;
  return () => {
    const env = { HOME: home, PATH: join(home, "bin"), CXR_EVAL_RUSTUP_SECONDS: "2" };
    const { status, stderr } = tryProgram(process.execPath, ["--input-type=module", "--eval", setUp], { env });
    const calls = existsSync(join(home, "calls")) ? readFileSync(join(home, "calls"), "utf8").trim().split("\n") : [];
    return { status, stderr, calls };
  };
}

for (const [name, programs, calls] of [
  ["a Rust that builds wasm is used as it is", { rustc: WITH_WASM, micromamba: MICROMAMBA, rustup: RUSTUP }, []],
  [
    "micromamba comes before rustup",
    { rustc: WITHOUT_WASM, micromamba: MICROMAMBA, rustup: RUSTUP },
    ["micromamba create"],
  ],
  ["micromamba needs no Rust", { micromamba: MICROMAMBA }, ["micromamba create"]],
  ["rustup adds the target", { rustc: WITHOUT_WASM, rustup: RUSTUP }, ["rustup target"]],
  [
    "rustup replaces an old Rust",
    { rustc: rustc("1.80.0", "$HOME/wasm-library"), rustup: RUSTUP },
    ["rustup toolchain"],
  ],
]) {
  test(`${name}, and a second start installs nothing`, (t) => {
    const setUp = machine(t, programs);
    for (const outcome of [setUp(), setUp()]) {
      assert.equal(outcome.status, 0, outcome.stderr);
      assert.deepEqual(outcome.calls, calls);
    }
  });
}

test("rustup follows a micromamba that fails", (t) => {
  const { status, calls } = machine(t, { rustc: WITHOUT_WASM, micromamba: "exit 1", rustup: RUSTUP })();
  assert.deepEqual({ status, calls }, { status: 0, calls: ["micromamba create", "rustup target"] });
});

test("a rustup that hangs is stopped, with advice", (t) => {
  const { status, stderr } = machine(t, { rustc: WITHOUT_WASM, rustup: "exec /bin/sleep 600" })();
  assert.equal(status, 1);
  assert.match(stderr, /did not finish in 2 s[^]*install micromamba/);
});

test("a machine with no installer is told what to install", (t) => {
  const { status, stderr } = machine(t, {})();
  assert.equal(status, 1);
  assert.match(stderr, /rustup toolchain install [\d.]+ --target wasm32-unknown-unknown[^]*install micromamba/);
  assert.doesNotMatch(stderr, /\n\s+at /);
});
