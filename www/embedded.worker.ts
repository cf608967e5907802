/** Answers gzipped base64 with the compiled module, or with the reason why there is none. */
import { unpack } from "./unpack.ts";

onmessage = async ({ data }: MessageEvent<string>) => {
  try {
    postMessage(await WebAssembly.compile(await unpack(data)));
  } catch (error) {
    postMessage(String(error));
  }
};
