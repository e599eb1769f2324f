import { type Chip, sharesLastLevel } from "../chip/chip.js";
import { ABSENT, Cache } from "./cache.js";
import { Dram } from "./dram.js";
import { NANOSECONDS, Queue } from "./queue.js";
import type { Requester } from "./requester.js";
import { fetchBytes, SECTOR_COUNT, widenings } from "./sectors.js";
import { burstSlack, type Scale, type Uncore } from "./uncore.js";

/** The GPU's second-level cache, and its way on: to its own DRAM, the host's, or the shared last level. */
export class GpuMemory {
  readonly l2: Cache;
  /** Lanes that update one word take turns here. */
  readonly atomics = new Queue();
  readonly #port: Queue;
  readonly #dram: Dram;
  readonly #shared: Uncore | undefined;
  readonly #keepsReads: boolean;
  readonly #writesThrough: boolean;
  readonly #line: number;
  readonly #sector: number;
  readonly #latency: number;
  readonly #perByte: number;
  /** For each set of sectors, that set widened to whole DRAM bursts. */
  readonly #inBursts: Uint8Array;

  constructor(chip: Chip, uncore: Uncore, scale: Scale) {
    const { gpu, llc } = chip;
    const { l2, discrete } = gpu;
    const slack = burstSlack(scale, l2.latency);
    this.l2 = new Cache({ ...l2, size: scale.gpuL2Bytes ?? l2.size }, true);
    this.#port = new Queue(slack);
    this.#dram = discrete ? new Dram(discrete.dram, scale.copies, slack) : uncore.dram;
    this.#shared = sharesLastLevel(chip) ? uncore : undefined;
    this.#keepsReads = llc?.gpu === "read-inclusive";
    this.#writesThrough = l2.writePolicy === "write-through";
    this.#line = l2.line;
    this.#sector = (gpu.l1 ?? l2).sector;
    this.#latency = l2.latency * NANOSECONDS;
    this.#perByte = NANOSECONDS / l2.bandwidth;
    this.#inBursts = widenings(fetchBytes(chip) / this.#sector);
  }

  /** Gives the time at which the sectors reach the unit. */
  read(line: number, sectors: number, now: number, from: Requester): number {
    const { l2 } = this;
    const wait = this.#enter(sectors, now, from);
    const slot = this.#slotOf(line, now, from);
    from.tally.l2Reads += SECTOR_COUNT[sectors]! * from.weight;
    if (sectors & ~l2.valid[slot]!) this.#fill(slot, line, sectors, now, from);
    return Math.max(now + wait, l2.readyAt[slot]!) + this.#latency;
  }

  /** Gives the time at which the write is acknowledged. One that leaves gaps in its sectors needs their old contents. */
  write(line: number, sectors: number, leavesGaps: boolean, now: number, from: Requester): number {
    const { l2 } = this;
    let wait = this.#enter(sectors, now, from);
    const slot = this.#slotOf(line, now, from);
    if (leavesGaps && sectors & ~l2.valid[slot]!) wait = Math.max(wait, this.#fill(slot, line, sectors, now, from));
    const fresh = sectors & ~l2.dirty[slot]!;
    l2.valid[slot]! |= sectors;
    l2.dirty[slot]! |= sectors;
    // Writes to one sector in quick succession are combined, even on the way through.
    if (fresh !== 0) {
      const due = from.backdrop?.writeBackDue(line, this.#shared ? 1 : fresh);
      if (due)
        wait = Math.max(
          wait,
          this.#dram.write(line * this.#line, this.#shared ? this.#line : this.#bytes(due), now, from),
        );
      if (this.#writesThrough) wait = Math.max(wait, this.#writeOn(line, fresh, now, from));
    }
    return now + wait + this.#latency;
  }

  #bytes(sectors: number): number {
    return SECTOR_COUNT[sectors]! * this.#sector;
  }

  /** The port is half a line wide, so a lone sector leaves part of it unused. */
  #enter(sectors: number, now: number, { tally, weight, copies }: Requester): number {
    const time = Math.max(this.#bytes(sectors), this.#line / 2) * this.#perByte;
    tally.l2Busy += time * weight;
    return this.#port.join(now, time * copies);
  }

  #slotOf(line: number, now: number, from: Requester): number {
    const { l2 } = this;
    const found = l2.find(line);
    if (found !== ABSENT) return found;
    const slot = l2.allocate(line);
    if (l2.evictedDirty !== 0 && !this.#writesThrough) this.#writeOn(l2.evicted, l2.evictedDirty, now, from);
    return slot;
  }

  #fill(slot: number, line: number, sectors: number, now: number, from: Requester): number {
    const { l2 } = this;
    const present = l2.valid[slot]!;
    const wanted = this.#inBursts[sectors & ~present]!;
    l2.valid[slot] = present | wanted;
    if (from.backdrop?.supplies("l2", line, present !== 0)) return 0;
    from.tally.l2Misses += SECTOR_COUNT[sectors & ~present]! * from.weight;
    const delay = this.#shared
      ? this.#shared.read(line, now, from, this.#keepsReads, l2)
      : this.#dram.read(line * this.#line, this.#bytes(wanted), now, from);
    l2.readyAt[slot] = now + delay;
    return delay;
  }

  #writeOn(line: number, sectors: number, now: number, from: Requester): number {
    if (this.#shared) return this.#shared.accept(line, true, now, from);
    const unpaid = from.backdrop?.[this.#writesThrough ? "unpaid" : "unpaidAtEviction"](line, sectors) ?? sectors;
    return unpaid === 0 ? 0 : this.#dram.write(line * this.#line, this.#bytes(unpaid), now, from);
  }
}
