import type { Subject } from "../../analysis/analysis.js";
import { loadsFeeding } from "../../analysis/instructions.js";
import { sum } from "../../support/sums.js";
import type { CpuMisses } from "./cpu-traffic.js";
import { FITTED } from "./fitted.js";
import { anyOf } from "./side-estimate.js";
import type { Stream } from "./streams.js";

/** What reaching each level adds to the latency of a miss in the second. */
export interface Latencies {
  readonly llc: number;
  readonly dram: number;
}

/** The code of one loop, or that outside all loops, in the whole launch. */
export interface LoopWork {
  readonly instructions: number;
  readonly seconds: number;
}

/** How long a thread's misses keep it waiting. All times are for the whole launch on one thread. */
export class CpuStalls {
  /** Per stream, whether each load needs the one before. */
  readonly #chased: readonly boolean[];

  /** `executions` is per block, by vectors of `lanes` work-items. */
  constructor(
    private readonly subject: Subject,
    private readonly streams: readonly Stream[],
    private readonly executions: readonly number[],
    private readonly lanes: number,
  ) {
    const { kernel } = subject.workload;
    const feeding = loadsFeeding(kernel);
    this.#chased = streams.map(({ access: { site } }) => feeding[kernel.sites[site]!.value]!.has(site));
  }

  /** If the core's misses, or its prefetches, were all that it waited for, with as many in flight as it can have. */
  inFlight({ pastL1, pastL2, fromDram, unforeseen }: CpuMisses, latencies: Latencies): number {
    const { l2, missesInFlight, prefetchLines } = this.subject.chip.cpu;
    const all = sum(pastL1);
    let [demanded, prefetched] = [all * l2.latency, 0];
    for (const [level, latency] of [
      [pastL2, latencies.llc],
      [fromDram, latencies.dram],
    ] as const) {
      let [missed, independent] = [0, 0];
      this.streams.forEach(({ irregular }, at) => {
        const lines = level[at]! * unforeseen[at]!;
        missed += lines;
        independent += lines * (irregular ? FITTED.scatteredShare * missesInFlight : 1);
      });
      // Misses give up their places in order, so a round of them lasts as long as the furthest.
      if (missed > 0) demanded += all * anyOf(independent / missed, missed / all) * latency;
      prefetched += (sum(level) - missed) * latency;
    }
    return Math.max(demanded / missesInFlight, prefetched / (prefetchLines || 1));
  }

  /** A loop's loads overlap with the loads and the work in the reorder window behind them; a chased pointer with none. */
  exposed(loop: number | undefined, work: LoopWork, window: number, misses: CpuMisses, latencies: Latencies): number {
    const { l1, l2, missesInFlight } = this.subject.chip.cpu;
    let [pastL2, fromDram, burst, sustained, chain] = [0, 0, 0, 0, 0];
    this.streams.forEach(({ access, block, strides, loops }, at) => {
      if (access.loop !== loop || access.op !== "read") return;
      const executions = this.executions[block]!;
      const far = misses.pastL2[at]! * misses.unforeseen[at]!;
      const furthest = misses.fromDram[at]! * misses.unforeseen[at]!;
      pastL2 += far;
      fromDram += furthest;
      if (this.#chased[at]) {
        chain += Math.min(executions, misses.pastL1[at]!) * l2.latency;
        chain += Math.min(executions, far) * latencies.llc + Math.min(executions, furthest) * latencies.dram;
      }
      // Of the work-items or iterations that share a line the first misses, and it does so in all its streams at once.
      const inLoop = loops[0]?.stride ?? 0;
      const step = inLoop > 0 && inLoop < l1.line ? inLoop : strides.items[0]! * this.lanes;
      const sharers = Math.max(1, l1.line / (step || Infinity));
      burst += (far * sharers) / executions;
      sustained += inLoop >= l1.line ? far * sharers : far;
    });
    if (pastL2 === 0) return Math.max(0, chain - work.seconds);
    const together = Math.min(missesInFlight, Math.max(1, burst) + (window * sustained) / work.instructions);
    const wait = latencies.llc + anyOf(1 + FITTED.regularShare * (together - 1), fromDram / pastL2) * latencies.dram;
    const hidden = (window * work.seconds) / work.instructions;
    return Math.max(0, (pastL2 / together) * (wait - hidden), chain - work.seconds);
  }
}
