import type { Subject } from "../../analysis/analysis.js";
import { SharedGpu } from "../../sim/shared-gpu.js";
import { product, sum } from "../../support/sums.js";
import { breakEvenTrips, nestedBound } from "./bound.js";
import type { InnerLoop } from "./find-loops.js";
import type { Host } from "./host.js";
import type { Nest } from "./nest.js";
import { childLoops } from "./openmp/program.js";

const GROUP_SIZE = 64;

/** An inner loop as a GPU kernel. Its seconds are for one run of the loop. */
export interface Offload {
  readonly loop: InnerLoop;
  /** The lines of the loops whose iterations are the kernel's work-items, and how many those are. */
  readonly spread: readonly number[];
  readonly workItems: number;
  readonly trips: number;
  /** For each iteration of the parallel loop. */
  readonly calls: number;
  readonly share: number;
  readonly cpuSeconds: number;
  readonly latencySeconds: number;
  readonly gpu: SharedGpu;
  breakEvenTrips(): number | undefined;
}

/** Absent for a loop that cannot be offloaded, that the compiler removes, or that never runs. */
export function offloadOf(nest: Nest, host: Host, loop: InnerLoop, launchLatency: number): Offload | undefined {
  const linesOf = (independent: boolean): number[] =>
    loop.fission?.loops.flatMap((part) => (part.independent === independent ? part.lines : [])) ?? [];
  const fission = loop.fission && { serialLines: linesOf(false), freedLines: linesOf(true) };
  const cost = host.cost(loop.key, fission?.serialLines);
  const [index] = nest.copiesOf(loop.key);
  if (loop.verdict === "dependent" || !cost || !(cost.freedShare > 0) || index === undefined) return undefined;

  // An independent loop whose only inner loop is independent too makes a launch of two dimensions.
  const [child, ...others] = loop.inner;
  const isPlane = others.length === 0 && [loop, child].every((each) => each?.verdict === "independent");
  const row = isPlane
    ? nest
        .copiesOf(child!.key)
        .filter((copy) => childLoops(nest.code, index).includes(copy))
        .slice(0, 1)
    : [];
  const width = row.length > 0 ? [Math.max(1, Math.round(host.cost(child!.key)?.trips ?? 1))] : [];
  const kernelFor = (trips: number): Subject => {
    const global = [...width, trips];
    const local = global.map((size, dimension) => (dimension === 0 ? Math.min(GROUP_SIZE, size) : 1));
    return nest.subject(
      { loop: index, spread: [index, ...row], fission, reduces: loop.reductions.length > 0 },
      global,
      local,
    );
  };
  const trips = Math.max(1, Math.round(cost.trips));
  const cpuSeconds = (host.seconds(1) * cost.freedShare) / host.iterations / cost.calls;
  const latencySeconds = launchLatency * (loop.fission?.loops.filter(({ independent }) => independent).length ?? 1);
  const offloadSeconds = (count: number): number => new SharedGpu(kernelFor(count)).cycleSeconds(1, latencySeconds);
  return {
    loop,
    spread: [index, ...row].map((each) => nest.code.loops[each]!.line),
    workItems: product([...width, trips]),
    trips,
    calls: cost.calls,
    share: cost.freedShare,
    cpuSeconds,
    latencySeconds,
    gpu: new SharedGpu(kernelFor(trips)),
    breakEvenTrips: () => breakEvenTrips(cpuSeconds / trips, offloadSeconds),
  };
}

/** What one thread saves on an iteration of the parallel loop, with the GPU to itself. */
export function savedSeconds({ calls, cpuSeconds, latencySeconds, gpu }: Offload): number {
  return calls * (cpuSeconds - gpu.cycleSeconds(1, latencySeconds));
}

/** Over one CPU thread, when each of `threads` offloads these loops, of which none lies in another. */
export function simulatedSpeedUp(host: Host, offloads: readonly Offload[], threads: number): number {
  if (offloads.length === 0) return host.seconds(1) / host.seconds(threads);
  const busy = Math.min(threads, host.iterations);
  const rounds = Math.ceil(host.iterations / busy);
  const iteration = host.seconds(1) / host.iterations;
  // Threads slow each other's host code as they do without the GPU, through shared cores, caches and memory.
  const slowdown = Math.max(1, host.seconds(threads) / rounds / iteration);
  const share = sum(offloads.map((offload) => offload.share));
  const cycles = offloads.map(({ calls, latencySeconds, gpu, share: own }) => {
    const between = (iteration * Math.max(0, 1 - share) * own) / share / calls;
    return calls * gpu.cycleSeconds(busy, slowdown * (between + latencySeconds));
  });
  return host.seconds(1) / (rounds * sum(cycles));
}

/** The published bound, with its terms. */
export function boundOf(
  host: Host,
  offloads: readonly Offload[],
  threads: number,
): { share: number; loopSpeedUp: number; bound: number } {
  const share = Math.min(1, sum(offloads.map((offload) => offload.share)));
  const onCpu = sum(offloads.map(({ calls, cpuSeconds }) => calls * cpuSeconds));
  const loopSpeedUp =
    offloads.length > 0 ? onCpu / sum(offloads.map(({ calls, gpu }) => calls * gpu.kernelSeconds)) : 1;
  return { share, loopSpeedUp, bound: nestedBound(host.seconds(1) / host.seconds(threads), loopSpeedUp, share) };
}
