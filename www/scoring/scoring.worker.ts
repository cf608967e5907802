/** Holds one `Scorer` and answers calls to it in the order that they come. Each reply is its pieces, then null. */
import * as bindings from "../generated/score/score.js";
import type { Reply, Request } from "./messages";
import { cut } from "./pieces";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

type Callable = Record<string, (...values: unknown[]) => unknown>;

let scorer: bindings.Scorer;

/** Files cross to the worker as handles and are read here, so the page never holds their bytes. */
function read(file: Blob): Uint8Array {
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
}

function answer({ method, values }: Request): Reply {
  try {
    const owner = (method in scorer ? scorer : bindings) as unknown as Callable;
    return {
      kind: "value",
      value: owner[method]?.(...values.map((value) => (value instanceof Blob ? read(value) : value))),
    };
  } catch (error) {
    if (error instanceof DOMException) return { kind: "unreadable" };
    // After a trap or a lack of memory the module's state is unsound.
    const fatal = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    return fatal ? { kind: "trapped" } : { kind: "refused", error };
  }
}

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Request>) => {
  if (data instanceof WebAssembly.Module) {
    bindings.initSync({ module: data });
    scorer = new bindings.Scorer();
  } else {
    for (const piece of cut(answer(data))) postMessage(piece);
    postMessage(null);
  }
};
