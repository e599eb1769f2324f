import type { Subject } from "../../analysis/analysis.js";
import { gpuLineBytes, sharesLastLevel } from "../../chip/chip.js";
import { sum } from "../../support/sums.js";
import { groupCount } from "../../workload/workload.js";
import { FITTED } from "./fitted.js";
import type { GpuMisses } from "./gpu-traffic.js";
import type { RoundTrip } from "./round-trips.js";
import { anyOf } from "./side-estimate.js";
import { issuedExecutions, type Stream } from "./streams.js";

/** How long a GPU's loads take. */
export class GpuWaits {
  /** Per stream, the bytes of one line for each of its requests in the launch. */
  readonly #lineEach: readonly number[];

  constructor(
    private readonly subject: Subject,
    private readonly streams: readonly Stream[],
    private readonly roundTrips: readonly RoundTrip[],
  ) {
    const { workload, chip, analysis } = subject;
    const warps = groupCount(workload.launch) * analysis.occupancy.warpsPerGroup;
    this.#lineEach = streams.map(({ block }) => gpuLineBytes(chip) * warps * issuedExecutions(subject, block));
  }

  /** The time that a group's longest warp waits. A round trip lasts as long as its furthest load. */
  ofWarp(misses: GpuMisses, dramLatency: number, warpsPerUnit: number): number {
    const { l1, l2 } = this.subject.chip.gpu;
    const nearest = (l1 ?? l2).latency;
    const levels = [[misses.toL2, l2.latency - nearest] as const, ...this.#pastL2(misses, dramLatency)];
    // A L1 answers in order, so a warp also waits for the misses of some that came before it.
    const ahead = l1 ? Math.sqrt(warpsPerUnit) : 1;
    let total = 0;
    for (const { loads, count } of this.roundTrips) {
      total += count * nearest;
      for (const [bytes, latency] of levels) {
        let lines = 0;
        for (const at of loads) lines += (bytes[at]! * misses.sharers[at]!) / this.#lineEach[at]!;
        total += count * latency * anyOf(ahead, lines);
      }
    }
    return total;
  }

  /** The seconds for which the launch's misses hold their places, summed. */
  outstanding(misses: GpuMisses, dramLatency: number): number {
    const { l2 } = this.subject.chip.gpu;
    const further = this.#pastL2(misses, dramLatency);
    const held = misses.toL2.map((bytes, at) => {
      // Places are given up in order, so a miss that goes far keeps those behind it waiting.
      const draws = this.streams[at]!.irregular ? FITTED.scatteredMisses : FITTED.regularMisses;
      let latency = l2.latency;
      for (const [level, added] of further) latency += anyOf(draws, level[at]! / (bytes || 1)) * added;
      return bytes * latency;
    });
    return sum(held) / l2.line;
  }

  /** What reaches each level past the second, and what reaching it adds to a load's latency. */
  #pastL2({ pastL2, fromDram }: GpuMisses, dramLatency: number): (readonly [readonly number[], number])[] {
    const { chip } = this.subject;
    return [
      [pastL2, sharesLastLevel(chip) ? chip.llc!.latency : 0],
      [fromDram, dramLatency],
    ];
  }
}
