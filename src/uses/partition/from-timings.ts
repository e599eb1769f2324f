import {
  decisionOf,
  glindaShare,
  glindaSplit,
  type Predictor,
  predictorOf,
  type Split,
  splitSeconds,
  type SplitTimes,
} from "../../analytic/glinda.js";
import { DEFAULT_THRESHOLDS, type Thresholds } from "../../plan/decide.js";
import { InputError } from "../../support/errors.js";
import { listed } from "../../support/wording.js";
import { fastestTiming, nextShare, type Timing } from "./next-share.js";

export interface OwnTimings extends Partial<SplitTimes>, Partial<Thresholds> {
  /** Whole runs, transfers included, at several shares. Those at 0 and 1 stand for `cpuSeconds` and `gpuSeconds`. */
  readonly timings?: readonly Timing[];
}

export interface TimedPartition extends Split {
  /** `formula` assumes even work; `interpolation` follows the timings. */
  readonly method: "formula" | "interpolation";
  readonly predictor: Predictor;
  /** Glinda's β, before the decision. */
  readonly formulaShare: number;
  /** By share, the two devices alone included. */
  readonly timings: readonly Timing[];
  /** The share to time next; absent once the best is pinned down. */
  readonly nextShare?: number;
  readonly assumptions: readonly string[];
}

const EVEN_WORK =
  "The work is assumed to be even, and the two sides not to slow each other. To check, time a split and add --timing SHARE=TIME.";

/** The split between CPU and GPU that follows from the user's own timings. */
export function partitionFromTimings(own: OwnTimings): TimedPartition {
  checkNumbers(own);
  const given = own.timings ?? [];
  const times = wholeTimes(own, given);
  const ends = [0, 1].map((gpuShare) => ({ gpuShare, seconds: splitSeconds(times, gpuShare) }));
  const between = given.filter(({ gpuShare }) => gpuShare > 0 && gpuShare < 1);
  const timings = medians([...ends, ...between]);
  const common = {
    predictor: predictorOf(times),
    formulaShare: glindaShare(times),
    timings,
    nextShare: nextShare(timings, times.fixedTransferSeconds),
  };
  if (between.length === 0) {
    const { minGain = DEFAULT_THRESHOLDS.minGain, minSavingSeconds = DEFAULT_THRESHOLDS.minSavingSeconds } = own;
    const split = glindaSplit(times, { minGain, minSavingSeconds });
    return { ...split, method: "formula", ...common, assumptions: [EVEN_WORK] };
  }
  // The lowest point of straight lines between timings is one of the timings.
  const best = fastestTiming(timings);
  const assumptions = ["Between two timed shares, the time is assumed to follow a straight line."];
  if (new Set(given.map(({ gpuShare }) => gpuShare)).size < given.length) {
    assumptions.push("A share that was timed several times is taken at its median.");
  }
  return { ...best, decision: decisionOf(best.gpuShare), method: "interpolation", ...common, assumptions };
}

function wholeTimes(own: OwnTimings, given: readonly Timing[]): SplitTimes {
  const { transferSeconds = 0, fixedTransferSeconds = 0 } = own;
  const timedAt = (share: number, flag: string, flagged: number | undefined): number | undefined => {
    const timed = medians(given).find(({ gpuShare }) => gpuShare === share)?.seconds;
    if (timed === undefined || flagged === undefined) return timed;
    throw new InputError(`${flag} and the timing at share ${share} say the same thing twice. Keep one.`);
  };
  const cpuSeconds = timedAt(0, "--cpu-seconds", own.cpuSeconds) ?? own.cpuSeconds;
  const gpuRun = timedAt(1, "--gpu-seconds", own.gpuSeconds);
  const gpuSeconds = gpuRun === undefined ? own.gpuSeconds : gpuRun - transferSeconds - fixedTransferSeconds;
  if (cpuSeconds === undefined || gpuSeconds === undefined) {
    const missing = Object.entries({ "--cpu-seconds": cpuSeconds, "--gpu-seconds": gpuSeconds })
      .filter(([, seconds]) => seconds === undefined)
      .map(([flag]) => flag);
    throw new InputError(
      `A split needs each device's time for the whole workload. Give ${listed(missing)}, or a kernel.`,
    );
  }
  if (gpuSeconds < 0) throw new InputError("The timing at share 1 is shorter than the transfers, which it includes.");
  if (cpuSeconds === 0 && gpuSeconds === 0) throw new InputError("Both devices take no time. Time a longer run.");
  return { cpuSeconds, gpuSeconds, transferSeconds, fixedTransferSeconds };
}

/** Far beyond any run, and low enough that sums of times stay finite. */
const MAX_SECONDS = 1e300;

function checkNumbers({ timings = [], minGain = 0, ...own }: OwnTimings): void {
  const { cpuSeconds, gpuSeconds, transferSeconds, fixedTransferSeconds, minSavingSeconds } = own;
  const times = [cpuSeconds, gpuSeconds, transferSeconds, fixedTransferSeconds, minSavingSeconds];
  const bad = [...times, ...timings.map(({ seconds }) => seconds)].find(
    (seconds) => seconds !== undefined && !(seconds >= 0 && seconds <= MAX_SECONDS),
  );
  if (bad !== undefined) throw new InputError(`${bad} is not a time. Give seconds from 0 to ${MAX_SECONDS}.`);
  const share = [minGain, ...timings.map(({ gpuShare }) => gpuShare)].find((each) => !(each >= 0 && each <= 1));
  if (share !== undefined)
    throw new InputError(`${share} is not a fraction. Give a number from 0 to 1, or a percentage such as 40%.`);
}

/** One timing for each share, in order. */
function medians(timings: readonly Timing[]): Timing[] {
  const byShare = new Map<number, number[]>();
  for (const { gpuShare, seconds } of timings.toSorted((a, b) => a.gpuShare - b.gpuShare || a.seconds - b.seconds)) {
    if (!byShare.get(gpuShare)?.push(seconds)) byShare.set(gpuShare, [seconds]);
  }
  return [...byShare].map(([gpuShare, all]) => ({
    gpuShare,
    seconds: (all[(all.length - 1) >> 1]! + all[all.length >> 1]!) / 2,
  }));
}
