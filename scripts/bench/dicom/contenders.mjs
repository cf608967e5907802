/** Runs in the benchmark's page: one compressed radiograph to a tensor, in our module and with Cornerstone's codecs. */

/** @type {(path: string) => Promise<any>} */
const served = (path) => import(path);
/** @type {(path: string) => Promise<Uint8Array<ArrayBuffer>>} */
const fetched = async (path) => (await fetch(path)).bytes();

const ours = await served("/generated/run/run.js");
await ours.default({ module_or_path: "/generated/run/run_bg.wasm" });
const recipe = ours.readRecipe("recipe.json", await fetched("/films/recipe.json"));
// The example's model takes under a millisecond.
const runner = new ours.Runner(new ours.ModelFiles("model.onnx", await fetched("/films/model.onnx")), recipe);
const plain = await fetched("/films/plain.dcm");
const SIDE = 3000;
const pixels = new Uint16Array(plain.slice(-2 * SIDE * SIDE).buffer);

/** @type {(bytes: Uint8Array) => string} */
const hashOf = (bytes) => JSON.parse(runner.record("film", bytes).line).pixel_hash;
const plainHash = hashOf(plain);

/**
 * One of Cornerstone's Emscripten builds, as a function from a stream to its pixels.
 * @param {string} path
 * @param {string} decoder
 */
async function codec(path, decoder) {
  const [module, base] = [{ exports: /** @type {any} */ ({}) }, `/packages/@cornerstonejs/codec-${path}`];
  new Function("module", "exports", await (await fetch(`${base}.js`)).text())(module, module.exports);
  const library = await module.exports({ wasmBinary: await fetched(`${base}.wasm`), print() {} });
  const own = new library[decoder]();
  return (/** @type {Uint8Array} */ stream) => {
    own.getEncodedBuffer(stream.length).set(stream);
    own.decode();
    return new Uint16Array(own.getDecodedBuffer().slice().buffer);
  };
}

const { Decoder } = await served("/packages/jpeg-lossless-decoder-js/release/lossless.js");
/** @type {Record<string, (stream: Uint8Array) => Uint16Array>} */
const PEERS = {
  j2k: await codec("openjpeg/dist/openjpegwasm_decode", "J2KDecoder"),
  htj2k: await codec("openjph/dist/openjphjs", "HTJ2KDecoder"),
  "jpeg-ls": await codec("charls/dist/charlswasm_decode", "JpegLSDecoder"),
  "jpeg-lossless": (stream) => new Decoder().decode(stream.buffer, 0, stream.length, 2),
};

/**
 * The least that a tensor needs: the mean of each block of pixels.
 * @param {Uint16Array} decoded
 */
function tensorOf(decoded) {
  const [side, tensor] = [recipe.width, new Float32Array(recipe.width ** 2)];
  const cell = Int32Array.from({ length: SIDE }, (_, at) => (at * side) / SIDE);
  for (let y = 0; y < SIDE; y++) {
    for (let x = 0; x < SIDE; x++) tensor[cell[y] * side + cell[x]] += decoded[y * SIDE + x];
  }
  return tensor;
}

/**
 * The result is whether the pixels are exact.
 * @param {"ours" | "peer"} contender
 * @param {string} name
 */
export async function time(contender, name) {
  const bytes = await fetched(contender === "ours" ? `/films/films/${name}-0.dcm` : `/films/${name}.stream`);
  const start = performance.now();
  if (contender === "ours") return { result: hashOf(bytes) === plainHash, ms: performance.now() - start };
  const decoded = PEERS[name](bytes);
  const isFilled = tensorOf(decoded)[0] > 0;
  return { ms: performance.now() - start, result: isFilled && pixels.every((value, at) => value === decoded[at]) };
}
