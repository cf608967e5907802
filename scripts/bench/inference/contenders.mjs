/** Runs in the benchmark's page: one model in our module and in onnxruntime-web, on one thread each. */

/** @type {(path: string) => Promise<any>} */
const served = (path) => import(path);

const ours = await served("/generated/run/run.js");
await ours.default({ module_or_path: "/generated/run/run_bg.wasm" });
const ort = await served("/ort/ort.wasm.min.mjs");
ort.env.wasm.numThreads = 1;

export const peerVersion = ort.env.versions.web;

/** @type {{ ours: () => Float32Array, peer: () => Promise<Float32Array>, release: () => Promise<void> } | undefined} */
let loaded;

/**
 * Replaces the loaded model, and returns how long ours took to load.
 * @param {string} url
 * @param {number[]} shape
 */
export async function load(url, shape) {
  await loaded?.release();
  const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
  // Stripes, in whole numbers until the end so that every browser starts from the same bits.
  const image = Float32Array.from({ length: shape[0] * shape[1] * shape[2] }, (_, index) => (index % 251) / 251);

  const start = performance.now();
  const files = new ours.ModelFiles(url, bytes);
  const model = new ours.Model(files, shape);
  const ms = performance.now() - start;
  files.free();

  const session = await ort.InferenceSession.create(bytes, { executionProviders: ["wasm"] });
  const feeds = { [session.inputNames[0]]: new ort.Tensor("float32", image, [1, ...shape]) };
  loaded = {
    ours: () => model.run(image),
    peer: async () => (await session.run(feeds))[session.outputNames[0]].data,
    release: () => (model.free(), session.release()),
  };
  return ms;
}

/** @param {"ours" | "peer"} contender */
export async function time(contender) {
  const start = performance.now();
  const outputs = (await loaded?.[contender]()) ?? [];
  return { ms: performance.now() - start, result: [...outputs] };
}
