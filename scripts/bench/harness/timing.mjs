/** Timing contenders in turn, so that a slow spell of the machine falls on all of them. */

/**
 * One run of a contender. It returns its own `ms` if only part of the call counts, and a `result` to be checked.
 * @typedef {() => Run | void | Promise<Run | void>} Contender
 * @typedef {{ ms?: number, result?: any }} Run
 * @typedef {{ ms: number, samples: number[], result: any }} Timing The median, all times, and the last result.
 */

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @param {number[]} values */
export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/**
 * @template {string} Name
 * @param {Record<Name, Contender>} contenders
 * @param {{ rounds: number, warmups: number }} options
 * @returns {Promise<Record<Name, Timing>>}
 */
export async function interleave(contenders, { rounds, warmups }) {
  const entries = /** @type {[Name, Contender][]} */ (Object.entries(contenders));
  const timings = /** @type {Record<Name, Timing>} */ ({});
  for (let round = -warmups; round < rounds; round++) {
    for (const [name, contender] of round % 2 === 0 ? entries : entries.toReversed()) {
      const start = performance.now();
      const run = (await contender()) ?? {};
      const ms = run.ms ?? performance.now() - start;
      if (round < 0) continue;
      const samples = [...(timings[name]?.samples ?? []), ms];
      timings[name] = { ms: median(samples), samples, result: run.result };
    }
  }
  return timings;
}

/**
 * A time for the table: "41.2 ms", "3.07 s".
 * @param {number} ms
 */
export function duration(ms) {
  return ms < 999.5 ? `${Number(ms.toPrecision(3))} ms` : `${Number((ms / 1000).toPrecision(3))} s`;
}

/**
 * A ratio for the table: "1.31×".
 * @param {number} ratio
 */
export function times(ratio) {
  return `${ratio < 100 ? ratio.toPrecision(3) : Math.round(ratio)}×`;
}
