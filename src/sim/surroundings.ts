import type { Subject } from "../analysis/analysis.js";
import { volume } from "../kernel/workload.js";
import { log2, SLOTS } from "./addresses.js";
import type { BackdropOdds } from "./backdrop.js";
import { sharesLastLevel } from "./hardware.js";
import type { LineTable } from "./line-table.js";
import type { Slice } from "./slice.js";

const sum = (numbers: Iterable<number>): number => [...numbers].reduce((total, value) => total + value, 0);

/** How a slice's sample sits in the whole launch: which of its lines are shared with the rest, and what stays cached. */
export class Surroundings {
  readonly lineBytes: number;
  /** Bytes of distinct lines in the sample, and in what all the slice's copies touch meanwhile. */
  readonly sampleBytes: number;
  readonly deviceBytes: number;
  /** Per slot: the bytes that the measured part is first to touch, with its weights. */
  readonly #firstTouched = new Float64Array(SLOTS);
  readonly #items: number;
  readonly #deviceItems: number;

  constructor(
    private readonly subject: Subject,
    private readonly slots: readonly number[],
    private readonly slice: Slice,
    scratch: LineTable,
  ) {
    const { cpu, gpu } = subject.chip;
    const lineBytes = (this.lineBytes = slice.device === "cpu" ? cpu.l2.line : gpu.l2.line);
    const slotShift = 31 - log2(lineBytes);
    let lines = 0;
    scratch.clear();
    slice.visitLines((line, weight) => {
      if (scratch.mark(line, 1) === 0) return;
      lines += Math.max(1, weight);
      this.#firstTouched[line >>> slotShift]! += weight * lineBytes;
    });
    this.sampleBytes = lines * lineBytes;
    this.#items = volume(subject.workload.launch.global);
    this.#deviceItems = Math.min(1, slice.share * slice.copies) * this.#items;
    this.deviceBytes = Math.min(
      Math.max(sum(this.#footprint(this.#deviceItems)), this.sampleBytes),
      this.sampleBytes * slice.copies,
    );
  }

  /** `llcShare` is the fraction of the last level that the other device leaves. */
  odds(llcShare: number): BackdropOdds {
    const { chip, workload } = this.subject;
    const { cpu, gpu, llc } = chip;
    const onCpu = this.slice.device === "cpu";
    const secondLevels = cpu.l2.size * Math.ceil(this.slice.active / cpu.l2.sharedByCores);
    const lastLevel = (llc?.size ?? 0) * llcShare;
    const capacity = onCpu
      ? lastLevel + (llc?.policy === "inclusive" ? 0 : secondLevels)
      : Math.max(gpu.l2.size, sharesLastLevel(chip) ? lastLevel : 0);
    const keepsReads = onCpu || llc?.gpu === "read-inclusive";
    const footprint = sum(this.#footprint(this.#items));
    const writesThrough = !onCpu && gpu.l2.writePolicy === "write-through" && !sharesLastLevel(chip);
    const staysCached = writesThrough
      ? 0
      : workload.warm
        ? survivors(footprint, capacity)
        : Math.min(1, capacity / footprint);
    const inL2 = onCpu ? new Float64Array(SLOTS).fill(1) : this.#fetched(gpu.l2.size, footprint);
    return {
      fetched: { l2: inL2, llc: keepsReads ? this.#fetched(capacity, footprint) : inL2 },
      writtenBack: this.#fetched(capacity, Infinity).map((fetched) => fetched * (1 - staysCached)),
    };
  }

  /**
   * A cache holds what the latest run of work-items touched, so it fetches each line once per run that fills it
   * (Xiang, Ding, Luo and Bao, "HOTL: a higher order theory of locality", ASPLOS 2013).
   */
  #fetched(capacity: number, footprint: number): Float64Array {
    let [fits, overflows] = [this.#deviceItems, this.#items];
    if (sum(this.#footprint(overflows)) <= capacity) fits = overflows;
    while (overflows > 1.1 * fits) {
      const middle = Math.sqrt(fits * overflows);
      if (sum(this.#footprint(middle)) <= capacity) fits = middle;
      else overflows = middle;
    }
    const kept = this.subject.workload.warm ? survivors(footprint, capacity) : 0;
    const needed = new Float64Array(SLOTS);
    // Once the cache is full, a run fetches only what the run before it did not hold.
    const further = Math.min(this.#items, 2 * fits);
    const [held, grown] = [this.#footprint(fits), this.#footprint(further)];
    const whole = this.#footprint(this.#items);
    held.forEach((bytes, region) => {
      const { space } = this.subject.workload.kernel.regions[region]!;
      if (space === "local" || space === "private") return;
      const later = further > fits ? ((grown[region]! - bytes) / (further - fits)) * (this.#items - fits) : 0;
      needed[this.slots[region]!]! += Math.max(whole[region]!, bytes + later) * this.slice.measuredShare;
    });
    return needed.map((bytes, slot) => Math.min(1, bytes / (this.#firstTouched[slot] || Infinity) || 1) * (1 - kept));
  }

  #footprint(items: number): number[] {
    return this.subject.analysis.footprintOf(Math.max(1, items), this.lineBytes);
  }
}

/**
 * The fraction of a launch's lines that are still cached when it runs again. A set keeps all its lines or, cycling
 * through too many, none; hashing loads the sets unevenly, which softens the step.
 */
function survivors(footprint: number, capacity: number): number {
  const fraction = 1 / (1 + (footprint / capacity) ** 10);
  return fraction > 0.99 ? 1 : fraction < 0.01 ? 0 : fraction;
}
