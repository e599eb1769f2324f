import { seededRandom } from "../../support/random.js";

/** Seeded random choices. */
export class Dice {
  readonly #next: () => number;

  constructor(seed: number) {
    this.#next = seededRandom(seed);
  }

  chance(probability: number): boolean {
    return this.#next() < probability;
  }

  /** Both ends included. */
  integer(least: number, most: number): number {
    return least + Math.floor(this.#next() * (most - least + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length - 1)]!;
  }

  weighted<T extends { readonly weight: number }>(choices: readonly T[]): T {
    let left = this.#next() * choices.reduce((total, { weight }) => total + weight, 0);
    return choices.find(({ weight }) => (left -= weight) < 0) ?? choices.at(-1)!;
  }

  /** Even on a logarithmic scale. Half are powers of two, as in real programs, where they crowd into few cache sets. */
  size(least: number, most: number): number {
    const exponent = Math.log2(least) + this.#next() * Math.log2(Math.max(1, most / least));
    return Math.round(2 ** (this.chance(0.5) ? Math.round(exponent) : exponent));
  }
}
