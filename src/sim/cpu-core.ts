import type { Chip } from "../chip/chip.js";
import { PAGE_BYTES, PREFETCHER } from "../chip/mechanisms.js";
import { ABSENT, Cache } from "./cache.js";
import { InFlight, NANOSECONDS } from "./queue.js";
import type { Requester } from "./requester.js";
import type { Uncore } from "./uncore.js";

const { pages: STREAMS, longestStep: LONGEST_STEP } = PREFETCHER;

/** What the threads of one core share: its caches, its misses in flight and its prefetcher. */
export class CpuCore {
  busyThreads = 0;
  /** After `access`: when the thread could send it, which is later than asked if no miss was free. */
  sentAt = 0.0;
  /** After `access`: what the level that held the line takes to answer. */
  latency = 0.0;
  readonly #l1: Cache;
  readonly #misses: InFlight;
  readonly #prefetches: InFlight | undefined;
  readonly #streams = new Cache({ size: STREAMS, line: 1, ways: 8 }, false);
  readonly #streamHeads = new Int32Array(STREAMS);
  readonly #line: number;
  readonly #l2Latency: number;
  readonly #l2Time: number;
  readonly #victimLlc: boolean;
  #l2FreeAt = 0.0;

  constructor(
    { cpu, llc }: Chip,
    private readonly l2: Cache,
    private readonly uncore: Uncore,
    private readonly requester: Requester,
  ) {
    this.#l1 = new Cache(cpu.l1, false);
    this.#misses = new InFlight(cpu.missesInFlight);
    this.#prefetches = cpu.prefetchLines > 0 ? new InFlight(cpu.prefetchLines) : undefined;
    this.#line = cpu.l1.line;
    this.#l2Latency = cpu.l2.latency * NANOSECONDS;
    this.#l2Time = (cpu.l2.line / cpu.l2.bandwidth) * NANOSECONDS;
    this.#victimLlc = llc?.policy === "victim";
  }

  /** Gives the time at which the line is in the first cache. */
  access(line: number, writes: boolean, now: number): number {
    const l1 = this.#l1;
    const { tally, weight } = this.requester;
    this.sentAt = now;
    this.latency = 0;
    tally.l1Reads += weight;
    let slot = l1.find(line);
    if (slot === ABSENT) {
      tally.l1Misses += weight;
      slot = l1.allocate(line);
      this.sentAt = now = Math.max(now, this.#misses.freeAt);
      if (l1.evictedDirty !== 0) {
        const held = this.#inL2(l1.evicted, now);
        this.l2.dirty[held] = 1;
      }
      this.#misses.holdUntil((l1.readyAt[slot] = this.#fromL2(line, now)));
    }
    if (writes && l1.dirty[slot] === 0) {
      l1.dirty[slot] = 1;
      if (this.requester.backdrop?.writeBackDue(line, 1))
        this.uncore.dram.write(line * this.#line, this.#line, now, this.requester);
    }
    return l1.readyAt[slot]!;
  }

  /** Takes a turn at the second level, and gives the line's slot there, making room if need be. */
  #inL2(line: number, now: number): number {
    const { l2, requester } = this;
    this.#l2FreeAt = Math.max(this.#l2FreeAt, now) + this.#l2Time;
    requester.tally.l2Busy += this.#l2Time * requester.weight;
    const found = l2.find(line);
    if (found !== ABSENT) return found;
    const slot = l2.allocate(line);
    if (l2.evictedDirty !== 0 || (this.#victimLlc && l2.evicted !== ABSENT))
      this.uncore.accept(l2.evicted, l2.evictedDirty !== 0, now, requester);
    return slot;
  }

  #fromL2(line: number, now: number): number {
    const { l2, requester } = this;
    const slot = this.#inL2(line, now);
    this.latency = this.#l2Latency;
    const followed = this.#continuesStream(line);
    requester.tally.l2Reads += requester.weight;
    const missed = l2.valid[slot] === 0;
    l2.valid[slot] = 1;
    if (missed && !requester.backdrop?.supplies("l2", line, false)) {
      requester.tally.l2Misses += requester.weight;
      const latency = (this.latency = this.uncore.read(line, now, requester, !this.#victimLlc, l2));
      const prefetches = followed ? this.#prefetches : undefined;
      // The prefetcher asked for this line as soon as it had a request free, which may be long before it was needed.
      const readyAt = (prefetches ? Math.max(prefetches.freeAt, now - latency) : now) + latency;
      prefetches?.holdUntil(readyAt);
      l2.readyAt[slot] = readyAt;
    }
    return Math.max(this.#l2FreeAt - this.#l2Time + this.#l2Latency, l2.readyAt[slot]!);
  }

  #continuesStream(line: number): boolean {
    const page = ((line * this.#line) / PAGE_BYTES) | 0;
    const key = Math.imul(page, 0x9e3779b1) >>> 2;
    let stream = this.#streams.find(key ^ (key >>> 20));
    if (stream === ABSENT) stream = this.#streams.allocate(key ^ (key >>> 20));
    const step = Math.abs(line - this.#streamHeads[stream]!);
    this.#streamHeads[stream] = line;
    return step <= LONGEST_STEP;
  }
}
