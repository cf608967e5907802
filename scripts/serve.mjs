/** A static file server on the loopback address. */
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/**
 * @param {Record<string, string>} mounts Address to file, or, for an address like `/name/`, to folder. Read on each request.
 * @param {{ port?: number, headers?: Record<string, string> }} [options] Port 0 is any free port.
 * @returns {Promise<{ url: string, close: () => void }>}
 */
export async function serve(mounts, { port = 0, headers = {} } = {}) {
  const server = createServer((request, response) => {
    const file = locate(mounts, request.url ?? "/");
    if (!file) return response.writeHead(404).end();
    response.writeHead(200, {
      "Content-Type": TYPES[extname(file)] ?? "application/octet-stream",
      "Cache-Control": "no-cache",
      ...headers,
    });
    createReadStream(file)
      .on("error", () => response.destroy())
      .pipe(response);
  });
  await new Promise((listening, failed) => server.once("error", failed).listen(port, "127.0.0.1", () => listening(0)));
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${address.port}/`, close: () => server.close().closeAllConnections() };
}

/**
 * @param {Record<string, string>} mounts
 * @param {string} address
 */
function locate(mounts, address) {
  try {
    const path = decodeURIComponent(address.replace(/\?.*/, ""));
    const [, mount = "", below = ""] = /^(\/[^/]+\/)(.*)/.exec(path) ?? [];
    const file = mounts[path] ?? join(mounts[mount], below);
    const inside = path in mounts || file.startsWith(join(mounts[mount], sep));
    return inside && statSync(file).isFile() ? file : undefined;
  } catch {
    // A malformed address, an unknown mount or a missing file.
    return undefined;
  }
}
