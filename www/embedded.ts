/** The WebAssembly modules that the build embeds in the page as compressed base64. */
import Compiler from "./embedded.worker.ts?worker&inline";

export type ModuleName = "score" | "study" | "run";

const compiled = new Map<ModuleName, Promise<WebAssembly.Module>>();

/**
 * Unpacks and compiles a module, once and off the main thread. Post the result to a worker, which
 * passes it to the `initSync` of `www/generated/<name>/<name>.js`.
 */
export function compileModule(name: ModuleName): Promise<WebAssembly.Module> {
  let module = compiled.get(name);
  if (!module) {
    module = compile(name);
    compiled.set(name, module);
    module.catch(() => compiled.delete(name));
  }
  return module;
}

/** The inert elements that match `selector`. They follow the page's script, so that it can paint first. */
export async function embeddedElements(selector: string): Promise<HTMLElement[]> {
  if (document.readyState === "loading") {
    await new Promise((parsed) => document.addEventListener("DOMContentLoaded", parsed, { once: true }));
  }
  return [...document.querySelectorAll<HTMLElement>(`script${selector}`)];
}

async function compile(name: ModuleName): Promise<WebAssembly.Module> {
  const compiler = new Compiler();
  try {
    return await new Promise((resolve, reject) => {
      const fail = (cause: string) =>
        reject(
          new Error(`Part of this page could not start (${cause}). The file may be incomplete: download it again.`),
        );
      compiler.onmessage = ({ data }: MessageEvent<WebAssembly.Module | string>) =>
        typeof data === "string" ? fail(data) : resolve(data);
      compiler.onerror = () => fail("its worker failed");
      void embeddedElements(`[data-module="${name}"]`).then(([element]) =>
        element ? compiler.postMessage(element.textContent) : fail(`the ${name} module is missing`),
      );
    });
  } finally {
    compiler.terminate();
  }
}
