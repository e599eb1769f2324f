import type { Chip, Cpu } from "../../chip/chip.js";
import { Cache } from "./cache.js";
import type { MemoryLevel, Requester } from "./memory-level.js";
import { Prefetcher } from "./prefetcher.js";
import { Mshrs, NANOSECONDS } from "./queue.js";

/** A core's L1, which reads a line before it writes it. */
export class CpuL1 implements MemoryLevel {
  readonly #cache: Cache;
  readonly #mshrs: Mshrs;

  constructor(
    cpu: Cpu,
    private readonly next: MemoryLevel,
  ) {
    this.#cache = new Cache(cpu.l1, false);
    this.#mshrs = new Mshrs(cpu.missesInFlight);
  }

  read(line: number, _: number, now: number, from: Requester): number {
    return this.#cache.readyAt[this.#fetch(line, now, from)]! - now;
  }

  write(line: number, _: number, now: number, from: Requester): number {
    const { dirty, readyAt } = this.#cache;
    const slot = this.#fetch(line, now, from);
    if (dirty[slot] === 0) from.warming?.dirtied(line, 1, now + from.stall, from);
    dirty[slot] = 1;
    return readyAt[slot]! - now;
  }

  #fetch(line: number, now: number, from: Requester): number {
    const cache = this.#cache;
    const slot = cache.slotOf(line);
    from.stall = from.latency = 0;
    from.counters.l1Reads += from.weight;
    if (cache.valid[slot] !== 0) return slot;
    cache.valid[slot] = 1;
    from.counters.l1Misses += from.weight;
    now += from.stall = Math.max(0, this.#mshrs.freeAt - now);
    if (cache.evictedDirty !== 0) this.next.write(cache.evicted, 1, now, from);
    this.#mshrs.holdUntil((cache.readyAt[slot] = now + this.next.read(line, 1, now, from)));
    return slot;
  }
}

/** One core's port and prefetcher on an L2 that its neighbours may share. */
export class CpuL2 implements MemoryLevel {
  readonly #prefetcher: Prefetcher;
  readonly #latency: number;
  readonly #portTime: number;
  readonly #evictsClean: boolean;
  #freeAt = 0.0;

  constructor(
    { cpu, llc }: Chip,
    private readonly cache: Cache,
    private readonly next: MemoryLevel,
  ) {
    this.#prefetcher = new Prefetcher(cpu);
    this.#latency = cpu.l2.latency * NANOSECONDS;
    this.#portTime = (cpu.l2.line / cpu.l2.bandwidth) * NANOSECONDS;
    this.#evictsClean = llc?.policy === "victim";
  }

  read(line: number, _: number, now: number, from: Requester): number {
    const { cache } = this;
    const slot = this.#enter(line, now, from);
    const followed = this.#prefetcher.follows(line);
    from.latency = this.#latency;
    from.counters.l2Reads += from.weight;
    if (cache.valid[slot] === 0 && !from.warming?.supplies("l2", line, 1, from)) {
      from.counters.l2Misses += from.weight;
      from.missedIn = cache;
      const latency = (from.latency = this.next.read(line, 1, now, from));
      cache.readyAt[slot] = followed ? this.#prefetcher.arrival(now, latency) : now + latency;
    }
    cache.valid[slot] = 1;
    return Math.max(this.#freeAt - this.#portTime + this.#latency, cache.readyAt[slot]!) - now;
  }

  write(line: number, _: number, now: number, from: Requester): number {
    this.cache.dirty[this.#enter(line, now, from)] = 1;
    return 0;
  }

  /** Takes a turn at the port, and gives the line's slot. */
  #enter(line: number, now: number, from: Requester): number {
    const { cache } = this;
    this.#freeAt = Math.max(this.#freeAt, now) + this.#portTime;
    from.counters.l2Busy += this.#portTime * from.weight;
    const slot = cache.slotOf(line);
    if (cache.evictedDirty !== 0 || (this.#evictsClean && cache.evicted >= 0))
      this.next.write(cache.evicted, cache.evictedDirty, now, from);
    return slot;
  }
}
