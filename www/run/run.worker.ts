/** Takes the compiled module, then answers one call after another. */
import { initSync } from "../generated/run/run.js";
import { answer, type Request } from "./calls";

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Request>) => {
  if (data instanceof WebAssembly.Module) initSync({ module: data });
  else postMessage(answer(data));
};
