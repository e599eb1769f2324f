import { evenProblem, type LinearTime } from "../../plan/device-time.js";
import { Planner } from "../../plan/planner.js";
import { leastBy } from "../../support/least-by.js";

export interface Timing {
  readonly gpuShare: number;
  readonly seconds: number;
}

/** Shares nearer than this to one already timed tell nothing new. */
const RESOLUTION = 0.01;
const GROUPS = 10_000;

export function fastestTiming(timings: readonly Timing[]): Timing {
  return leastBy(timings, ({ seconds }) => seconds);
}

/**
 * The share to time next; nothing once the best is pinned down. The CPU's time only falls
 * with the share and the GPU's only rises, so the best share lies next to the fastest timing: above it if the CPU
 * ended last there, and below it if the GPU did. From the two end points alone, this is Glinda's formula.
 */
export function nextShare(timings: readonly Timing[], fixedTransferSeconds = 0): number | undefined {
  const best = fastestTiming(timings);
  if (best.seconds <= fixedTransferSeconds) return undefined;
  const at = timings.indexOf(best);
  // Each side goes on as its two nearest timings did, or else straight to where it has no work.
  const cpuFrom = (index: number): LinearTime =>
    lineThrough(timings[index]!, timings[index - 1] ?? { gpuShare: 1, seconds: 0 }, (share) => 1 - share);
  const gpuFrom = (index: number): LinearTime =>
    lineThrough(
      timings[index]!,
      timings[index + 1] ?? { gpuShare: 0, seconds: fixedTransferSeconds },
      (share) => share,
    );
  const gaps = [at - 1, at]
    .filter((left) => left >= 0 && left + 1 < timings.length)
    .map((left) => ({
      low: timings[left]!.gpuShare,
      high: timings[left + 1]!.gpuShare,
      meeting: crossing(cpuFrom(left), gpuFrom(left + 1)),
    }));
  const promising = gaps
    .filter(({ low, high, meeting }) => Math.min(meeting.gpuShare - low, high - meeting.gpuShare) >= RESOLUTION)
    .map(({ meeting }) => meeting)
    .filter(({ seconds }) => seconds < best.seconds);
  if (promising.length > 0) return fastestTiming(promising).gpuShare;
  if (gaps.some(({ meeting }) => Math.abs(meeting.gpuShare - best.gpuShare) < RESOLUTION)) return undefined;
  // The timings contradict straight lines, so only halving is left.
  const { low, high } = gaps.reduce((wider, gap) => (gap.high - gap.low > wider.high - wider.low ? gap : wider));
  return high - low > 4 * RESOLUTION ? (low + high) / 2 : undefined;
}

/** `partAt` gives a side's part of the work at a GPU share. */
function lineThrough(one: Timing, other: Timing, partAt: (gpuShare: number) => number): LinearTime {
  const seconds = (other.seconds - one.seconds) / (partAt(other.gpuShare) - partAt(one.gpuShare));
  return { seconds, fixedSeconds: one.seconds - seconds * partAt(one.gpuShare) };
}

function crossing(cpu: LinearTime, gpu: LinearTime): Timing {
  const { config, seconds } = new Planner(evenProblem(GROUPS, cpu, gpu)).using({ cpuThreads: 1, gpuLevel: 1 })!;
  return { gpuShare: config.gpuShare, seconds };
}
