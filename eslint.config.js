import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["dist", "release", "target", "www/generated", ".ci/fuzz"]),
  js.configs.recommended,
  {
    // Scripts and tests run in Node and also hand functions to a browser.
    files: ["**/*.{js,mjs}"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  { files: ["**/*.{ts,tsx}"], extends: [typescript.configs.recommended] },
  {
    // The content security policy cannot stop these ways of leaking patient data.
    files: ["www/**/*.{ts,tsx}"],
    rules: { "no-console": "error", "no-restricted-globals": ["error", "RTCPeerConnection", "open"] },
  },
);
