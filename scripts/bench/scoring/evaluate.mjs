/** Runs in the browser: two tables' bytes to an Evaluation, in a new instance of the scoring module. */

let instances = 0;

/**
 * @param {string[]} addresses The truth and the predictions.
 * @returns {Promise<{ ms: number, result: { csv: string, seed: number, bytes: number, steps: number[] } }>}
 * `bytes` is the module's memory at its largest; `steps` are the times to read, to join and to evaluate.
 */
export async function evaluate(addresses) {
  const tables = await Promise.all(addresses.map(async (address) => (await fetch(address)).bytes()));
  const bindings = await import(`/generated/score/score.js?${instances++}`);
  const { memory } = await bindings.default({ module_or_path: await compiled });
  const protocol = bindings.builtInProtocols().find((/** @type {any} */ each) => each.name === "cxr-lt-2026");

  const marks = [performance.now()];
  const scorer = new bindings.Scorer();
  const [truth, table] = tables.map((bytes, index) => scorer.add(`table-${index}.csv`, bytes));
  marks.push(performance.now());
  scorer.join({ truth, predictions: [{ table }] }, protocol);
  marks.push(performance.now());
  scorer.evaluate(true);
  marks.push(performance.now());

  const steps = marks.slice(1).map((mark, index) => mark - marks[index]);
  const result = {
    csv: scorer.export("results_csv"),
    seed: protocol.statistics.seed,
    bytes: memory.buffer.byteLength,
    steps,
  };
  return { ms: marks[3] - marks[0], result };
}

const compiled = WebAssembly.compileStreaming(fetch("/generated/score/score_bg.wasm"));
