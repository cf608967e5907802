/** Takes the compiled module, then answers one call after another. */
import { initSync } from "../generated/run/run.js";
import { calls, type Reply, type Request } from "./calls";

function answer({ method, values }: Request): Reply {
  try {
    return { kind: "value", value: (calls[method] as (...values: unknown[]) => unknown)(...values) };
  } catch (error) {
    // Rust refuses with plain objects. After anything else, such as a trap, the module's state is unsound.
    const refusal = error instanceof Error ? undefined : (error as { message?: string } | null)?.message;
    return refusal === undefined ? { kind: "trapped" } : { kind: "refused", message: refusal };
  }
}

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Request>) => {
  if (data instanceof WebAssembly.Module) initSync({ module: data });
  else postMessage(answer(data));
};
