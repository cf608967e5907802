/** The bytes that the build stored as gzipped base64. */
export function unpack(base64: string): Promise<ArrayBuffer> {
  const text = atob(base64);
  const gzipped = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) gzipped[index] = text.charCodeAt(index);
  return new Response(new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
