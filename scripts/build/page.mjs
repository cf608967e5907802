/** index.html, www/, the generated modules and the examples to one HTML file. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { examples } from "../examples/index.mjs";
import { StepError } from "../setup/commands.mjs";
import { providePackages } from "../setup/packages.mjs";
import { root } from "../setup/paths.mjs";
import { MODULES, packedModule } from "./wasm.mjs";

/**
 * Writes the page, and returns the source files that went into its script.
 * @param {string} out
 * @param {{ entry?: string, minify?: boolean }} [options]
 */
export async function buildPage(out, { entry = join(root, "index.html"), minify = true } = {}) {
  const payloads = [...MODULES.map(moduleElement), ...exampleElements()];
  const { html, css, script, sources } = await bundle(entry, minify);
  // Either sequence would change where the browser thinks that the script ends.
  const inline = script.replace(/<(\/script|!--)/gi, "\\x3C$1");
  const policy = `<meta http-equiv="Content-Security-Policy" content="${securityPolicy(inline)}">`;
  const page = html
    .replace(/\s*<script [^>]*src="[^>]*><\/script>|\s*<link rel="stylesheet"[^>]*>/g, "")
    .replace(/<head>(\s*<meta charset[^>]*>)?/, (start) => `${start}\n${policy}`)
    .split(/(?=<\/head>|<\/body>)/);
  const [head, body, end] = page;
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(
    `${out}.part`,
    `${head}<style>${css}</style>\n${body}<script>${inline}</script>\n${payloads.join("")}${end}`,
  );
  renameSync(`${out}.part`, out);
  return sources;
}

/**
 * Allows no connection at all, and no script but this one.
 * @param {string} script
 */
function securityPolicy(script) {
  return [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src blob: data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/**
 * @param {string} entry
 * @param {boolean} minify
 */
async function bundle(entry, minify) {
  providePackages();
  const { build } = await import("vite");
  /** @type {string[]} */
  const sources = [];
  /** @type {import("vite").Plugin} */
  const listSources = { name: "list-sources", renderChunk: (_, { moduleIds }) => void sources.push(...moduleIds) };
  const result = await build({
    plugins: [listSources],
    root,
    configFile: false,
    publicDir: false,
    logLevel: "warn",
    oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
    // Chromium refuses module workers on a page opened from a file.
    worker: { format: "iife", plugins: () => [listSources] },
    build: {
      write: false,
      minify,
      target: "es2022",
      cssCodeSplit: false,
      modulePreload: false,
      assetsInlineLimit: Infinity,
      chunkSizeWarningLimit: Infinity,
      reportCompressedSize: false,
      rolldownOptions: { input: entry, output: { format: "iife" } },
    },
  });
  const { output } = /** @type {import("vite").Rolldown.RolldownOutput} */ (result);
  const chunks = output.filter((file) => file.type === "chunk");
  const assets = output.filter((file) => file.type === "asset");
  const stray = assets.find(({ fileName }) => !/\.(html|css)$/.test(fileName));
  if (stray) throw new StepError(`${stray.fileName} cannot be inlined. Import workers with "?worker&inline".`);
  const text = (/** @type {string} */ extension) =>
    assets.flatMap(({ fileName, source }) => (fileName.endsWith(extension) ? [source] : [])).join("");
  return { html: text(".html"), css: text(".css"), script: chunks.map(({ code }) => code).join(""), sources };
}

/** @param {string} name */
function moduleElement(name) {
  if (!existsSync(packedModule(name))) throw new StepError(`The ${name} module is not built: npm run build -- ${name}`);
  return inertElement(`data-module="${name}"`, readFileSync(packedModule(name)));
}

function exampleElements() {
  return examples().map(({ route, path, bytes }) => {
    // Models are shown under their files' names, so each name says what it is.
    const name = basename(path).replace(/^(?!synthetic)/, "synthetic-");
    return inertElement(`data-example="${route}" data-name="${name}"`, gzipSync(bytes, { level: 9 }));
  });
}

/**
 * An element that www/embedded.ts reads, and that the browser never runs.
 * @param {string} attributes
 * @param {Buffer} compressed
 */
function inertElement(attributes, compressed) {
  return `<script type="application/octet-stream" ${attributes}>${compressed.toString("base64")}</script>\n`;
}
