/** All that a test needs except a browser, which is in ./browser.mjs. */
export * from "./csv.mjs";
export * from "./data.mjs";
export * from "./programs.mjs";
