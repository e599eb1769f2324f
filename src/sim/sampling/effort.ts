import type { Subject } from "../../analysis/analysis.js";
import { type Runnable, runnable } from "../../analysis/runnable.js";
import { holds } from "../../kernel/uniformity.js";
import { LimitError } from "../../support/errors.js";
import { groupCount, volume } from "../../workload/workload.js";
import { proberOf } from "./probe.js";

/** Long enough that a window holds several lines of each stream and many batches of loads. */
const SHORTEST_INNER_WINDOW = 32;
const SHORTEST_OUTER_WINDOW = 2;

/** What tracing and replaying one warp or vector costs, in units of about one line through the caches. */
export class TraceCost {
  readonly #perBlock: readonly number[];
  readonly #enclosing: readonly (readonly number[])[];

  constructor(
    private readonly launch: Runnable,
    device: "cpu" | "gpu",
    private readonly skippable: readonly boolean[] = [],
  ) {
    const { kernel } = launch.workload;
    const lanes = device === "cpu" ? launch.cpuCode.itemsPerVector : 1;
    const perBlock = kernel.blocks.map((): number => (device === "gpu" ? 0.4 : 0.1));
    kernel.sites.forEach(({ space, value }, site) => {
      if (space === "private") return;
      const { block } = kernel.values[value]!;
      const { requests, lines, freshLines } = proberOf(launch).typical.sites[site] ?? {
        requests: 1,
        lines: 1,
        freshLines: 1,
      };
      // The recorders leave out most lines that the site has only just touched.
      const fresh = space === "local" ? 0 : 0.25 + (0.75 * freshLines) / lines;
      const linesPerVector = 1 + ((lines / requests - 1) * (lanes - 1)) / launch.chip.gpu.warpWidth;
      perBlock[block]! +=
        device === "gpu" ? 1.5 + (0.7 * lines * fresh) / requests : 0.1 * lanes + 0.7 * linesPerVector * fresh;
    });
    this.#perBlock = perBlock;
    this.#enclosing = kernel.blocks.map((_, block) =>
      [...kernel.loops.keys()].filter((loop) => holds(kernel.loops[loop]!, block)),
    );
  }

  of(windows: readonly number[] = []): number {
    const { blockExecutions, loopTrips } = this.launch;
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
    const { loops } = this.launch.workload.kernel;
    const { loopTrips } = this.launch;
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

/** Admitting and retiring a warp. */
export const WARP_COST = 6;

/** What simulating every group and iteration would cost on the dearer device. */
export function launchCost(subject: Subject): number {
  const launch = runnable(subject);
  const shape = launch.workload.launch;
  return Math.max(
    groupCount(shape) * launch.occupancy.warpsPerGroup * (new TraceCost(launch, "gpu").of() + WARP_COST),
    (volume(shape.global) / launch.cpuCode.itemsPerVector) * new TraceCost(launch, "cpu").of(),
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
