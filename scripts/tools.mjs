/** eval "$(npm run --silent tools)": installs Rust, wasm-pack and what they need, and puts them on the shell's PATH. */
import { provideWasmPack } from "./setup/browsers.mjs";
import { main } from "./setup/commands.mjs";

await main(async () => {
  await provideWasmPack();
  for (const name of ["PATH", "CARGO_TARGET_DIR", "RUSTUP_TOOLCHAIN"]) {
    const value = process.env[name];
    if (value) console.log(`export ${name}='${value.replaceAll("'", "'\\''")}'`);
  }
});
