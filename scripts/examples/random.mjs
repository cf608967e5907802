/** Seeded draws, so that every build holds the same examples. */
import { createCipheriv, createHash } from "node:crypto";

const BLOCK = 4096;

export class Random {
  #stream;
  #block = Buffer.alloc(0);
  #used = BLOCK;

  /** @param {string} seed */
  constructor(seed) {
    this.#stream = createCipheriv("aes-256-ctr", createHash("sha256").update(seed).digest(), Buffer.alloc(16));
  }

  /** Uniform between two bounds, never at either. */
  uniform(low = 0, high = 1) {
    if (this.#used === BLOCK) [this.#block, this.#used] = [this.#stream.update(Buffer.alloc(BLOCK)), 0];
    this.#used += 4;
    return low + ((high - low) * (this.#block.readUInt32LE(this.#used - 4) + 0.5)) / 2 ** 32;
  }

  /** Normal with mean 0, by Box and Muller's method. */
  normal(sd = 1) {
    return sd * Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** @param {number} probability */
  chance(probability) {
    return this.uniform() < probability;
  }
}
