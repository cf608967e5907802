/** Chromium and Firefox: where they are, and how to start them without a window. */
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { StepError, isProgram, prependPath, which } from "./commands.mjs";
import { condaInstall } from "./conda.mjs";
import { providePackages } from "./packages.mjs";
import { cache, condaPrefix } from "./paths.mjs";
import { WASM_TARGET, cargoInstall, claimTarget, provideRust, provideWasmBindgen } from "./rust.mjs";

/** @typedef {"chromium" | "firefox"} BrowserName */

const CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_CHROMIUMS = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-component-update"];

/** The browsers to test in: both, unless CXR_EVAL_BROWSERS names fewer. */
export const BROWSERS = /** @type {BrowserName[]} */ ((process.env.CXR_EVAL_BROWSERS || "chromium,firefox").split(","));

export function findChromium() {
  const setting = process.env.CXR_EVAL_CHROMIUM;
  if (setting && !isProgram(setting)) throw new StepError(`CXR_EVAL_CHROMIUM is ${setting}, which is not a program.`);
  const found = setting || (CHROMIUM_NAMES.map(which).find(Boolean) ?? MAC_CHROMIUMS.find(isProgram));
  if (found) return found;
  throw new StepError(
    "Chromium was not found. Install it (Debian: apt-get install chromium; macOS: Google Chrome), " +
      "or set CXR_EVAL_CHROMIUM to its program.",
  );
}

/**
 * Finds or fetches Firefox, and returns its program. One from conda-forge comes before the system's,
 * which on Ubuntu is a snap that cannot read the temporary profile that a driver makes.
 */
export async function provideFirefox() {
  if (process.env.CXR_EVAL_FIREFOX) return process.env.CXR_EVAL_FIREFOX;
  const fromConda = join(condaPrefix, "bin", "firefox");
  if (isProgram(fromConda) || (condaInstall(condaPrefix, ["firefox"]) && isProgram(fromConda))) return fromConda;
  return which("firefox") ?? ["/Applications/Firefox.app/Contents/MacOS/firefox"].find(isProgram) ?? downloadFirefox();
}

async function downloadFirefox() {
  providePackages();
  const { Browser, detectBrowserPlatform, getInstalledBrowsers, install, resolveBuildId } =
    await import("@puppeteer/browsers");
  const cacheDir = join(cache, "browsers");
  const browser = Browser.FIREFOX;
  try {
    const [kept] = await getInstalledBrowsers({ cacheDir });
    if (kept) return kept.executablePath;
    const platform = /** @type {import("@puppeteer/browsers").BrowserPlatform} */ (detectBrowserPlatform());
    return (await install({ browser, cacheDir, buildId: await resolveBuildId(browser, platform, "stable") }))
      .executablePath;
  } catch (error) {
    throw new StepError(`Firefox could not be fetched (${error}). Install it, or set CXR_EVAL_FIREFOX to its program.`);
  }
}

/** Puts all that `wasm-pack test --headless --firefox` needs on PATH. */
export async function provideWasmPack() {
  provideRust();
  provideWasmBindgen();
  claimTarget(join(WASM_TARGET, "debug"));
  for (const tool of ["wasm-pack", "geckodriver"]) {
    if (which(tool)) continue;
    if (isProgram(join(condaPrefix, "bin", tool)) || condaInstall(condaPrefix, [tool]))
      prependPath(join(condaPrefix, "bin"));
    else cargoInstall(tool);
  }
  const firefox = await provideFirefox();
  if (which("firefox") !== firefox) prependPath(dirname(firefox));
}

/**
 * @param {BrowserName} name
 * @param {string} [downloads] The folder that receives downloaded files.
 * @param {import("puppeteer-core").LaunchOptions} [options]
 */
export async function launchBrowser(name, downloads, options = {}) {
  providePackages();
  const { launch } = await import("puppeteer-core");
  const shared = { headless: true, protocolTimeout: 1_800_000, timeout: 120_000, ...options };
  if (name === "firefox") {
    return launch({
      ...shared,
      browser: "firefox",
      executablePath: await provideFirefox(),
      extraPrefsFirefox: {
        "browser.download.dir": downloads ?? tmpdir(),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": false,
        ...options.extraPrefsFirefox,
      },
    });
  }
  return launch({
    ...shared,
    executablePath: findChromium(),
    // Chromium does not start as root with its sandbox on.
    args: process.getuid?.() === 0 ? [...CHROMIUM_FLAGS, "--no-sandbox"] : CHROMIUM_FLAGS,
    downloadBehavior: downloads ? { policy: "allow", downloadPath: downloads } : undefined,
  });
}
