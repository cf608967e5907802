/** Answers a packed module with the compiled one, or with the reason why there is none. */
import { XzReadableStream } from "xz-decompress";
import { unpack } from "./unpack.ts";

/** How base64 writes the start of an xz file. */
const XZ = "/Td6WFoA";

onmessage = async ({ data }: MessageEvent<string>) => {
  try {
    const bytes = await unpack(data, data.startsWith(XZ) ? (packed) => new XzReadableStream(packed) : undefined);
    postMessage(await WebAssembly.compile(bytes));
  } catch (error) {
    postMessage(String(error));
  }
};
