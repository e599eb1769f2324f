import type { Subject } from "../analysis/analysis.js";
import { cpuCode } from "../analysis/cpu-code.js";
import type { BlockCost } from "../analysis/instruction-costs.js";
import { issuedExecutions } from "../analytic/roofline/streams.js";
import { holds } from "../kernel/uniformity.js";
import { groupCount, volume } from "../kernel/workload.js";
import { LimitError } from "../support/errors.js";
import { sum } from "../support/sums.js";

/** Long enough that a window holds several lines of each stream and many batches of loads. */
const SHORTEST_INNER_WINDOW = 32;
const SHORTEST_OUTER_WINDOW = 2;

/** What tracing and replaying one warp or vector costs, in units of about one line through the caches. */
export class TraceCost {
  readonly #perBlock: readonly number[];
  readonly #enclosing: readonly (readonly number[])[];

  constructor(
    private readonly subject: Subject,
    device: "cpu" | "gpu",
    private readonly skippable: readonly boolean[] = [],
  ) {
    const { kernel } = subject.workload;
    const lanes = device === "cpu" ? cpuCode(subject).itemsPerVector : 1;
    const perBlock = kernel.blocks.map((): number => (device === "gpu" ? 0.4 : 0.1));
    for (const { site, space, linesPerRequest, intraEfficiency, intraStride } of subject.analysis.accesses) {
      const { block } = kernel.values[kernel.sites[site]!.value]!;
      const inMemory = space === "global" || space === "constant";
      // The recorders leave out a line that the site has only just touched.
      const fresh = !inMemory
        ? 0
        : kernel.blocks[block]!.loop === undefined || intraStride === null
          ? 1
          : Math.min(1, 0.25 / intraEfficiency);
      const linesPerVector = 1 + ((linesPerRequest - 1) * (lanes - 1)) / subject.chip.gpu.warpWidth;
      perBlock[block]! +=
        device === "gpu" ? 1.5 + 0.7 * linesPerRequest * fresh : 0.1 * lanes + 0.7 * linesPerVector * fresh;
    }
    this.#perBlock = perBlock;
    this.#enclosing = kernel.blocks.map((_, block) =>
      [...kernel.loops.keys()].filter((loop) => holds(kernel.loops[loop]!, block)),
    );
  }

  of(windows: readonly number[] = []): number {
    const { blockExecutions, loopTrips } = this.subject.analysis;
    // Beside its window, a loop runs its first and last iterations.
    const kept = (loop: number): number =>
      this.skippable[loop] ? Math.min(1, ((windows[loop] ?? Infinity) + 2) / Math.max(1, loopTrips[loop]!)) : 1;
    return this.#perBlock.reduce(
      (sum, cost, block) =>
        sum + this.#enclosing[block]!.reduce((left, loop) => left * kept(loop), cost * blockExecutions[block]!),
      0.1,
    );
  }

  /** The longest loop windows that cost no more than `budget`. Outer loops give way first: inner ones hold the reuse. */
  windowsWithin(budget: number): number[] {
    const { loops } = this.subject.workload.kernel;
    const { loopTrips } = this.subject.analysis;
    const isOuter = loops.map((_, loop) => loops.some(({ parent }) => parent === loop));
    // With room to spare, since the trip counts are means.
    const windows = loopTrips.map((trips) =>
      Math.max(SHORTEST_INNER_WINDOW, 2 ** Math.ceil(Math.log2(4 * Math.max(1, trips)))),
    );
    for (const outer of [true, false]) {
      const shortest = outer ? SHORTEST_OUTER_WINDOW : SHORTEST_INNER_WINDOW;
      while (this.of(windows) > budget) {
        const longest = Math.max(...windows.filter((_, loop) => isOuter[loop] === outer));
        if (longest <= shortest) break;
        windows.forEach(
          (window, loop) => isOuter[loop] === outer && window === longest && (windows[loop] = window / 2),
        );
      }
    }
    return windows;
  }
}

/** The instructions that the analysis expects of one warp or vector in a group, for a trace that was cut short. */
export function expectedWork(subject: Subject, costs: readonly BlockCost[], lanes: number, group: number): number {
  const perItem = sum(costs.map(({ instructions }, block) => instructions * issuedExecutions(subject, block, lanes)));
  return perItem * subject.analysis.workShare({ first: group, end: group + 1 }) * groupCount(subject.workload.launch);
}

/** A sample lets a warp start at least this many loop iterations, which is more than any nest of windows holds. */
export const LEAST_ALLOWANCE = 2048;

/** Admitting and retiring a warp. */
export const WARP_COST = 6;

/** What simulating every group and iteration would cost on the dearer device. */
export function launchCost(subject: Subject): number {
  const { launch } = subject.workload;
  const warps = groupCount(launch) * subject.analysis.occupancy.warpsPerGroup;
  return Math.max(
    warps * (new TraceCost(subject, "gpu").of() + WARP_COST),
    (volume(launch.global) / cpuCode(subject).itemsPerVector) * new TraceCost(subject, "cpu").of(),
  );
}

/** About five minutes. */
const EXACT_LIMIT = 2e9;

export function checkExactLimit(subject: Subject): void {
  const excess = launchCost(subject) / EXACT_LIMIT;
  if (excess <= 1) return;
  throw new LimitError(
    `${subject.workload.name} is about ${Math.ceil(excess)} times too long to simulate in full. Shrink the launch, or leave it to sampling.`,
  );
}
