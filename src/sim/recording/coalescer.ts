import type { Gpu } from "../../chip/chip.js";
import { log2, placeInSlot } from "../hardware/addresses.js";

const MOST_LINES = 1024;

/** Turns the addresses of one warp's request into lines and sectors, and finds its bank conflicts. */
export class Coalescer {
  /** The outcome of the latest `gather`: `count` distinct lines, and the sectors wanted of each. */
  readonly lines = new Int32Array(MOST_LINES);
  readonly sectors = new Int32Array(MOST_LINES);
  count = 0;
  readonly #lineShift: number;
  readonly #sectorShift: number;
  readonly #bankWidth: number;
  readonly #bankLoad: Int32Array;
  readonly #words = new Int32Array(MOST_LINES);

  constructor(line: number, sector: number, { banks, bankWidth }: Gpu["localMemory"]) {
    this.#bankWidth = bankWidth;
    this.#lineShift = log2(line);
    this.#sectorShift = log2(sector);
    this.#bankLoad = new Int32Array(banks);
  }

  gather(pointers: Float64Array, lanes: number, bytes: number, slot: number): void {
    const { lines, sectors } = this;
    const sectorShift = this.#sectorShift;
    const perLineShift = this.#lineShift - sectorShift;
    const inLine = (1 << perLineShift) - 1;
    const firstLine = slot << (31 - this.#lineShift);
    let count = 0;
    let previous = -1;
    let highest = -1;
    for (let lane = 0; lane < lanes; lane++) {
      const place = placeInSlot(pointers[lane]!, slot);
      for (let sector = place >>> sectorShift, last = (place + bytes - 1) >>> sectorShift; sector <= last; sector++) {
        if (sector === previous) continue;
        previous = sector;
        const line = firstLine | (sector >>> perLineShift);
        // Addresses mostly rise, and then there is nothing to search.
        let at = line > highest ? -1 : count - 1;
        while (at >= 0 && lines[at] !== line) at--;
        if (at < 0) {
          if (count === MOST_LINES) break;
          lines[(at = count++)] = line;
          sectors[at] = 0;
          if (line > highest) highest = line;
        }
        sectors[at]! |= 1 << (sector & inLine);
      }
    }
    this.count = count;
  }

  /** The turns that the request takes at the banks: the most distinct words that any one bank is asked for. */
  bankTurns(pointers: Float64Array, lanes: number, bytes: number): number {
    const load = this.#bankLoad.fill(0);
    const words = this.#words;
    const wordsEach = Math.min(load.length, Math.ceil(bytes / this.#bankWidth));
    const wordShift = log2(this.#bankWidth);
    let [distinct, highest, most] = [0, -1, 1];
    for (let lane = 0; lane < lanes; lane++) {
      const word = placeInSlot(pointers[lane]!, 0) >>> wordShift;
      let at = word > highest ? -1 : distinct - 1;
      while (at >= 0 && words[at] !== word) at--;
      if (at >= 0) continue;
      words[distinct++] = word;
      highest = Math.max(highest, word);
      for (let part = 0; part < wordsEach; part++) most = Math.max(most, ++load[(word + part) % load.length]!);
    }
    return most;
  }
}
