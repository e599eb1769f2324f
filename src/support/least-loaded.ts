/** Bins numbered from 0, in a heap by load, so that the emptiest is always at hand. */
export class LeastLoaded {
  readonly #bins: Int32Array;
  readonly #loads: Float64Array;

  /** Takes over the bins' first loads, which ascend. */
  constructor(loads: Float64Array) {
    this.#bins = new Int32Array(loads.length);
    for (let bin = 0; bin < loads.length; bin++) this.#bins[bin] = bin;
    this.#loads = loads;
  }

  get bin(): number {
    return this.#bins[0]!;
  }

  get load(): number {
    return this.#loads[0]!;
  }

  /** Gives the emptiest bin a new load; `Infinity` closes it. */
  raiseTo(load: number): void {
    const bins = this.#bins;
    const loads = this.#loads;
    const bin = bins[0]!;
    let at = 0;
    for (let child = 1; child < loads.length; child = 2 * at + 1) {
      if (child + 1 < loads.length && loads[child + 1]! < loads[child]!) child++;
      if (loads[child]! >= load) break;
      bins[at] = bins[child]!;
      loads[at] = loads[child]!;
      at = child;
    }
    bins[at] = bin;
    loads[at] = load;
  }
}
