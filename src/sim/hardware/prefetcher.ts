import { PAGE_BYTES, PREFETCHER } from "../../chip/mechanisms.js";
import { Cache } from "./cache.js";
import { Mshrs } from "./queue.js";

/** A core's stream prefetcher, which follows short steps within pages and has `depth` lines in flight. */
export class Prefetcher {
  readonly #streams = new Cache({ size: PREFETCHER.pages, line: 1, ways: 8 }, false);
  readonly #heads = new Int32Array(PREFETCHER.pages);
  readonly #mshrs: Mshrs;

  constructor(
    private readonly lineBytes: number,
    private readonly depth: number,
  ) {
    this.#mshrs = new Mshrs(depth);
  }

  /** Sees a request, and says whether it continues a stream. */
  follows(line: number): boolean {
    const page = Math.imul(((line * this.lineBytes) / PAGE_BYTES) | 0, 0x9e3779b1) >>> 2;
    const stream = this.#streams.slotOf(page ^ (page >>> 20));
    const step = Math.abs(line - this.#heads[stream]!);
    this.#heads[stream] = line;
    return this.depth > 0 && step <= PREFETCHER.longestStep;
  }

  /** When a stream's line arrives: it was asked for as soon as a request was free, which may be long before `neededAt`. */
  arrival(neededAt: number, latency: number): number {
    const arrival = Math.max(this.#mshrs.freeAt, neededAt - latency) + latency;
    this.#mshrs.holdUntil(arrival);
    return arrival;
  }
}
