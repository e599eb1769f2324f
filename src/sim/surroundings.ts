import type { Subject } from "../analysis/analysis.js";
import { gpuLineBytes, sharesLastLevel } from "../chip/chip.js";
import { survivors } from "../chip/mechanisms.js";
import { volume } from "../kernel/workload.js";
import { sum } from "../support/sums.js";
import { log2, SLOTS } from "./addresses.js";
import type { BackdropOdds } from "./backdrop.js";
import { rowSpan } from "./dram.js";

import type { LineTable } from "./line-table.js";
import { fetchBytes, SECTOR_COUNT, widenings } from "./sectors.js";
import type { Slice } from "./slice.js";
import { tableHits } from "./table-hits.js";
import { dramOf } from "./usage.js";

/** Per slot, the bytes that a sample's measured part is first to touch, counted in granules and with its weights. */
interface FirstTouches {
  readonly granule: number;
  readonly bytes: Float64Array;
}

/** A cache, and the run of work-items that uses it: from those that run at once, up to all that it will serve. */
interface Tenancy {
  readonly capacity: number;
  readonly fromItems: number;
  readonly toItems: number;
}

const ROW_SEEN = 1 << 8;

const touches = (granule: number): FirstTouches => ({ granule, bytes: new Float64Array(SLOTS) });

/** A sample of lines tells no finer fraction from all or none. */
function stillCached(load: number): number {
  const fraction = survivors(load);
  return fraction > 0.99 ? 1 : fraction < 0.01 ? 0 : fraction;
}

/** How a slice's sample sits in the whole launch: which of its lines are shared with the rest, and what stays cached. */
export class Surroundings {
  readonly lineBytes: number;
  /** Bytes of distinct lines in the sample, and in what all the slice's copies touch meanwhile. */
  readonly sampleBytes: number;
  readonly deviceBytes: number;
  readonly #sectors: FirstTouches;
  readonly #fetches: FirstTouches;
  readonly #rows: FirstTouches;
  /** Per slot, the sample's requests, in bytes of whole lines. */
  readonly #asked = new Float64Array(SLOTS);
  /** Buffers with irregular accesses, whose lines no two work-items can be counted on to share in step. */
  readonly #scattered: ReadonlySet<string>;
  readonly #items: number;
  readonly #deviceItems: number;
  readonly #odds = new Map<number, BackdropOdds>();

  constructor(
    private readonly subject: Subject,
    private readonly slots: readonly number[],
    private readonly slice: Slice,
    scratch: LineTable,
  ) {
    const { chip, workload } = subject;
    const onCpu = slice.device === "cpu";
    const line = (this.lineBytes = chip[slice.device].l2.line);
    const sectors = (this.#sectors = touches(onCpu ? line : gpuLineBytes(chip)));
    const fetches = (this.#fetches = touches(onCpu ? line : fetchBytes(chip)));
    const rows = (this.#rows = touches(Math.max(line, 2 ** log2(rowSpan(dramOf(chip, slice.device))))));
    const widened = widenings(fetches.granule / sectors.granule);
    const [slotShift, rowShift] = [31 - log2(line), log2(rows.granule / line)];
    let lines = 0;
    scratch.clear();
    slice.visitLines((number, wanted, weight) => {
      const before = scratch.mark(number, wanted) & ~ROW_SEEN;
      const slot = number >>> slotShift;
      this.#asked[slot]! += line * weight;
      sectors.bytes[slot]! += SECTOR_COUNT[wanted & ~before]! * sectors.granule * weight;
      fetches.bytes[slot]! += SECTOR_COUNT[widened[wanted]! & ~widened[before]!]! * sectors.granule * weight;
      if (before !== 0) return;
      lines += Math.max(1, weight);
      if ((scratch.mark((number >>> rowShift) << rowShift, ROW_SEEN) & ROW_SEEN) === 0)
        rows.bytes[slot]! += rows.granule * weight;
    });
    this.sampleBytes = lines * line;
    this.#scattered = new Set(
      subject.analysis.accesses.filter(({ pattern }) => pattern === "irregular").map(({ buffer }) => buffer),
    );
    this.#items = volume(workload.launch.global);
    this.#deviceItems = Math.min(1, slice.share * slice.copies) * this.#items;
    this.deviceBytes = Math.min(
      Math.max(this.#lineFootprint(this.#deviceItems), this.sampleBytes),
      this.sampleBytes * slice.copies,
    );
  }

  /** `llcShare` is the fraction of the last level that the other device leaves. */
  odds(llcShare: number): BackdropOdds {
    if (!this.#odds.has(llcShare))
      this.#odds.set(llcShare, this.slice.device === "cpu" ? this.#cpuOdds(llcShare) : this.#gpuOdds(llcShare));
    return this.#odds.get(llcShare)!;
  }

  /**
   * Per slot, the fraction of the lines lost by a GPU slice's `sliceBytes` of the second level that the whole one keeps.
   * All units draw from the same tables, so a table competes for the whole cache.
   */
  keptByOthers(sliceBytes: number): Float64Array | undefined {
    if (this.slice.device === "cpu" || this.#scattered.size === 0) return undefined;
    const { analysis, workload, chip } = this.subject;
    const inUse = analysis.footprintOf(Math.max(this.slice.concurrentItems, this.#deviceItems), this.lineBytes);
    const traffic = analysis.buffers.map(({ region }) => {
      const slot = this.slots[region]!;
      return this.#scattered.has(workload.kernel.regions[region]!.name)
        ? { bytes: this.#asked[slot]!, tableBytes: Math.max(this.lineBytes, inUse[region]!) }
        : { bytes: this.#fetches.bytes[slot]!, tableBytes: Infinity };
    });
    const [inSlice, inWhole] = [sliceBytes, chip.gpu.l2.size].map((bytes) => tableHits(traffic, bytes));
    const kept = new Float64Array(SLOTS);
    analysis.buffers.forEach(({ region }, at) => {
      kept[this.slots[region]!] = Math.max(0, (inWhole![at]! - inSlice![at]!) / (1 - inSlice![at]!) || 0);
    });
    return kept;
  }

  #cpuOdds(llcShare: number): BackdropOdds {
    const { cpu, llc } = this.subject.chip;
    const caches = Math.ceil(this.slice.active / cpu.l2.sharedByCores);
    const own = { capacity: cpu.l2.size, fromItems: 1, toItems: this.#items / caches };
    const shared = this.#shared((llc?.size ?? 0) * llcShare + (llc?.policy === "inclusive" ? 0 : caches * cpu.l2.size));
    // The queue deals groups to other cores each time, so only a lone core finds its own lines from the launch before.
    const l2 = caches === 1 ? this.#fetched(own) : this.#needed(own, this.#fetches);
    return {
      fetched: { l2, llc: this.#fetched(shared) },
      writtenBack: this.#writtenBack(shared),
      // Threads work far apart, so each opens its own rows.
      rowOpened: new Float64Array(SLOTS).fill(1),
    };
  }

  #gpuOdds(llcShare: number): BackdropOdds {
    const { chip } = this.subject;
    const own = this.#shared(chip.gpu.l2.size);
    const last = sharesLastLevel(chip) ? this.#shared(Math.max(own.capacity, chip.llc!.size * llcShare)) : own;
    const writesThrough = chip.gpu.l2.writePolicy === "write-through" && last === own;
    const l2 = this.#fetched(own);
    return {
      fetched: { l2, llc: chip.llc?.gpu === "read-inclusive" && last !== own ? this.#fetched(last) : l2 },
      writtenBack: this.#writtenBack(writesThrough ? this.#shared(0) : last),
      rowOpened: this.#needed(this.#shared(0), this.#rows),
    };
  }

  #shared(capacity: number): Tenancy {
    return { capacity, fromItems: Math.min(this.#items, this.slice.concurrentItems), toItems: this.#items };
  }

  #fetched(tenancy: Tenancy): Float64Array {
    const kept = this.subject.workload.warm ? stillCached(this.#lineFootprint(tenancy.toItems) / tenancy.capacity) : 0;
    return this.#needed(tenancy, this.#fetches).map((needed) => needed * (1 - kept));
  }

  /** A cold launch leaves a cacheful of its lines dirty; a warm one also writes back those of the launch before. */
  #writtenBack(tenancy: Tenancy): Float64Array {
    const load = this.#lineFootprint(tenancy.toItems) / tenancy.capacity;
    const kept = this.subject.workload.warm ? stillCached(load) : Math.min(1, 1 / load);
    return this.#needed(tenancy, this.#sectors).map((needed) => needed * (1 - kept));
  }

  /**
   * The fraction of the sample's first touches that miss. A cache holds what the latest run of work-items touched, and
   * misses at the rate at which the footprint of such a run still grows (Xiang, Ding, Luo and Bao, "HOTL: a higher
   * order theory of locality", ASPLOS 2013).
   */
  #needed(tenancy: Tenancy, { granule, bytes }: FirstTouches): Float64Array {
    const { analysis, workload } = this.subject;
    const regular = this.#missedBytes(tenancy, granule);
    const scattered = this.#scattered.size > 0 ? this.#missedBytes({ ...tenancy, fromItems: 1 }, granule) : regular;
    const needed = new Float64Array(SLOTS);
    for (const { region } of analysis.buffers) {
      const missed = (this.#scattered.has(workload.kernel.regions[region]!.name) ? scattered : regular)[region]!;
      needed[this.slots[region]!]! += (missed * this.slice.measuredShare * this.#items) / tenancy.toItems;
    }
    return needed.map((amount, slot) => (amount > 0 && bytes[slot]! > 0 ? Math.min(1, amount / bytes[slot]!) : 1));
  }

  /** Per region, over all the work-items that the cache serves. */
  #missedBytes({ capacity, fromItems, toItems }: Tenancy, granule: number): number[] {
    // When the work-items that run at once overflow the cache, nothing is left for the next ones.
    const overflowing = this.#lineFootprint(fromItems) > capacity;
    let [fits, overflows] = overflowing
      ? [fromItems, fromItems]
      : [this.#lineFootprint(toItems) <= capacity ? toItems : fromItems, toItems];
    while (overflows > 1.2 * fits) {
      const middle = Math.sqrt(fits * overflows);
      if (this.#lineFootprint(middle) <= capacity) fits = middle;
      else overflows = middle;
    }
    const further = Math.min(toItems, 2 * fits);
    const [held, grown, whole] = [fits, further, toItems].map((items) =>
      this.subject.analysis.footprintOf(Math.max(1, items), granule),
    );
    return held!.map((bytes, region) => {
      const growth = overflowing ? bytes / fits : (grown![region]! - bytes) / (further - fits || 1);
      return Math.max(whole![region]!, bytes + growth * (toItems - fits));
    });
  }

  #lineFootprint(items: number): number {
    return sum(this.subject.analysis.footprintOf(Math.max(1, items), this.lineBytes));
  }
}
