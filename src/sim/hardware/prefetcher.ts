import type { Cpu } from "../../chip/chip.js";
import { Cache } from "./cache.js";
import { Mshrs } from "./queue.js";

/** A core's stream prefetcher, which follows short steps within pages. */
export class Prefetcher {
  readonly #streams: Cache;
  readonly #heads: Int32Array;
  readonly #mshrs: Mshrs;

  constructor(private readonly cpu: Cpu) {
    this.#streams = new Cache({ size: cpu.prefetchPages, line: 1, ways: 8 }, false);
    this.#heads = new Int32Array(this.#streams.valid.length);
    this.#mshrs = new Mshrs(cpu.prefetchLines);
  }

  /** Sees a request, and says whether it continues a stream. */
  follows(line: number): boolean {
    const page = Math.imul(((line * this.cpu.l2.line) / this.cpu.page) | 0, 0x9e3779b1) >>> 2;
    const stream = this.#streams.slotOf(page ^ (page >>> 20));
    const step = Math.abs(line - this.#heads[stream]!);
    this.#heads[stream] = line;
    return this.cpu.prefetchLines > 0 && step <= this.cpu.prefetchStep;
  }

  /** When a stream's line arrives: it was asked for as soon as a request was free, which may be long before `neededAt`. */
  arrival(neededAt: number, latency: number): number {
    const arrival = Math.max(this.#mshrs.freeAt, neededAt - latency) + latency;
    this.#mshrs.holdUntil(arrival);
    return arrival;
  }
}
