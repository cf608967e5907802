/** Runs in the browser: the picked files through a canvas and onnxruntime-web, decoding ahead of the model. */
const SIDE = 224;
const RUNTIME = "/ort/ort.wasm.min.mjs";

/** @param {File} file */
async function greyTensor(file) {
  const bitmap = await createImageBitmap(file, { resizeWidth: SIDE, resizeHeight: SIDE, resizeQuality: "high" });
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true })
  );
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  const { data } = context.getImageData(0, 0, SIDE, SIDE);
  const grey = new Float32Array(SIDE * SIDE);
  for (let at = 0; at < grey.length; at++)
    grey[at] = (0.299 * data[4 * at] + 0.587 * data[4 * at + 1] + 0.114 * data[4 * at + 2]) / 255;
  return grey;
}

/**
 * @param {string} model
 * @param {number} threads
 */
export async function run(model, threads) {
  const ort = await import(RUNTIME);
  ort.env.wasm.numThreads = threads;
  const session = await ort.InferenceSession.create(model, { executionProviders: ["wasm"] });
  const files = [...(document.querySelector("input")?.files ?? [])];
  /** @param {Float32Array} grey */
  const score = async (grey) => {
    const outputs = await session.run({ [session.inputNames[0]]: new ort.Tensor("float32", grey, [1, 1, SIDE, SIDE]) });
    return [...outputs[session.outputNames[0]].data].map((logit) => 1 / (1 + Math.exp(-logit)));
  };
  await score(await greyTensor(files[0]));

  /** @type {Record<string, number[]>} */
  const scores = {};
  const start = performance.now();
  let next = greyTensor(files[0]);
  for (const [at, file] of files.entries()) {
    const grey = await next;
    if (at + 1 < files.length) next = greyTensor(files[at + 1]);
    scores[file.name] = await score(grey);
  }
  const ms = performance.now() - start;
  await session.release();
  return { ms, result: { scores, version: ort.env.versions.web } };
}
