import { type Chip, gpuLineBytes } from "../../chip/chip.js";
import type { Cache } from "./cache.js";
import type { MemoryLevel, Requester } from "./memory-level.js";
import { NANOSECONDS, Queue } from "./queue.js";
import { fetchBytes, LEAVES_GAPS, SECTOR_COUNT, SECTORS, widenings } from "./sectors.js";

/** The cache that a GPU's units share. */
export class GpuL2 implements MemoryLevel {
  readonly #port: Queue;
  readonly #writesThrough: boolean;
  readonly #latency: number;
  /** For each set of sectors: that set widened to what a miss fetches, and its time at the port. */
  readonly #fetched: Uint8Array;
  readonly #portTimes: Float64Array;

  constructor(
    chip: Chip,
    private readonly cache: Cache,
    slack: number,
    private readonly next: MemoryLevel,
  ) {
    const { line, writePolicy, latency, bandwidth } = chip.gpu.l2;
    const sector = gpuLineBytes(chip);
    this.#port = new Queue(slack);
    this.#writesThrough = writePolicy === "write-through";
    this.#latency = latency * NANOSECONDS;
    this.#fetched = widenings(fetchBytes(chip) / sector);
    // The port is half a line wide, so a lone sector leaves part of it unused.
    this.#portTimes = Float64Array.from(
      SECTOR_COUNT,
      (n) => (Math.max(n * sector, line / 2) * NANOSECONDS) / bandwidth,
    );
  }

  read(line: number, sectors: number, now: number, from: Requester): number {
    const wait = this.#enter(sectors, now, from);
    const slot = this.#slotOf(line, now, from);
    from.counters.l2Reads += SECTOR_COUNT[sectors]! * from.weight;
    this.#fill(slot, line, sectors, now, from);
    return Math.max(wait, this.cache.readyAt[slot]! - now) + this.#latency;
  }

  write(line: number, flags: number, now: number, from: Requester): number {
    const { valid, dirty } = this.cache;
    const sectors = flags & SECTORS;
    let wait = this.#enter(sectors, now, from);
    const slot = this.#slotOf(line, now, from);
    if (flags & LEAVES_GAPS) wait = Math.max(wait, this.#fill(slot, line, sectors, now, from));
    const fresh = sectors & ~dirty[slot]!;
    valid[slot]! |= sectors;
    dirty[slot]! |= sectors;
    // Writes to one sector in quick succession are combined, even on the way through.
    if (fresh !== 0 && from.warming) wait = Math.max(wait, from.warming.dirtied(line, fresh, now, from));
    if (fresh !== 0 && this.#writesThrough) wait = Math.max(wait, this.next.write(line, fresh, now, from));
    return wait + this.#latency;
  }

  #enter(sectors: number, now: number, { counters, weight, copies }: Requester): number {
    counters.l2Busy += this.#portTimes[sectors]! * weight;
    return this.#port.join(now, this.#portTimes[sectors]! * copies);
  }

  #slotOf(line: number, now: number, from: Requester): number {
    const { cache } = this;
    const slot = cache.slotOf(line);
    if (cache.evictedDirty !== 0 && !this.#writesThrough) this.next.write(cache.evicted, cache.evictedDirty, now, from);
    return slot;
  }

  #fill(slot: number, line: number, sectors: number, now: number, from: Requester): number {
    const { cache } = this;
    const present = cache.valid[slot]!;
    const missing = sectors & ~present;
    cache.valid[slot] = present | this.#fetched[missing]!;
    if (missing === 0 || from.warming?.supplies("l2", line, this.#fetched[missing]!, from)) return 0;
    from.counters.l2Misses += SECTOR_COUNT[missing]! * from.weight;
    from.missedIn = cache;
    const delay = this.next.read(line, this.#fetched[missing]!, now, from);
    cache.readyAt[slot] = now + delay;
    return delay;
  }
}
