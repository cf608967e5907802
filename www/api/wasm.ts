/** Starting a WebAssembly module, and calling into it, in Node.js and in a browser. */
import { Refusal } from "./refusal.js";

interface NodeProcess {
  getBuiltinModule(name: "node:fs"): { readFileSync(url: URL): Uint8Array<ArrayBuffer> };
}

type Initialise = (options: { module_or_path: URL | Uint8Array<ArrayBuffer> }) => Promise<unknown>;

/** Hands an object to the caller, and frees its WebAssembly memory when the caller's work ends. */
export type Own = <T extends { free(): void }>(object: T) => T;

/** Gives a function that does work with the module at `url`, starting it first if need be. */
export function moduleAt(url: URL, initialise: Initialise): <T>(work: (own: Own) => T | Promise<T>) => Promise<T> {
  let started: Promise<unknown> | undefined;

  return async (work) => {
    started ??= initialise({ module_or_path: source(url) }).catch((error: unknown) => {
      started = undefined;
      throw error;
    });
    await started;
    let owned: { free(): void }[] = [];
    try {
      return await work((object) => (owned.push(object), object));
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) {
        // After a trap, as from a lack of memory, the module's state is unsound: nothing may call it again.
        owned = [];
        const message = "cxr-eval stopped, most likely for lack of memory. Use a new process or worker.";
        started = Promise.reject(new Error(message, { cause: error }));
        await started;
      }
      throw isBindingsError(error) ? new Refusal(error) : error;
    } finally {
      for (const object of owned) object.free();
    }
  };
}

/** The bindings throw plain objects. */
function isBindingsError(error: unknown): error is { message: string } {
  return error instanceof Object && !(error instanceof Error) && "message" in error;
}

/** Node.js cannot fetch a file. Its file system is reached without an import, which a bundler would try to follow. */
function source(url: URL): URL | Uint8Array<ArrayBuffer> {
  const node = (globalThis as { process?: NodeProcess }).process;
  return url.protocol === "file:" && node ? node.getBuiltinModule("node:fs").readFileSync(url) : url;
}
