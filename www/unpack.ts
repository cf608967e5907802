type Bytes = ReadableStream<Uint8Array<ArrayBuffer>>;

const gunzip = (packed: Bytes): ReadableStream => packed.pipeThrough(new DecompressionStream("gzip"));

/** The bytes that the build stored compressed, as base64. */
export function unpack(base64: string, expand = gunzip): Promise<ArrayBuffer> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) packed[index] = text.charCodeAt(index);
  return new Response(expand(new Blob([packed]).stream())).arrayBuffer();
}
