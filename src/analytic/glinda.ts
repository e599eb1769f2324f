// Shen, Varbanescu and others, "Glinda": a static split under which all devices end together.
import { formatSeconds } from "../support/units.js";

/** Times for the whole workload. Work is taken to be even, so a part takes its share of each but the fixed transfer. */
export interface SplitTimes {
  readonly cpuSeconds: number;
  /** Without transfers. */
  readonly gpuSeconds: number;
  /** To move the data that is split with the work. */
  readonly transferSeconds?: number;
  /** To move what the GPU needs whatever its share. */
  readonly fixedTransferSeconds?: number;
}

export type Decision = "cpu" | "gpu" | "both";

export type Predictor = "no-transfers" | "split-transfers" | "whole-transfers" | "mixed";

export interface Split {
  readonly gpuShare: number;
  readonly seconds: number;
  readonly decision: Decision;
  /** Why a side is left out, if one is. */
  readonly reason?: string;
}

/** What a split must clear to be preferred to the better single device. */
export interface Thresholds {
  /** The least fraction of the time that it must save. */
  readonly minGain: number;
  /** The least time that it must save: what driving a second device costs. */
  readonly minSavingSeconds: number;
}

/**
 * Two co-runs of one launch differ by about 5%, so a smaller gain cannot be told from noise. Launching on a GPU and
 * waiting for it takes 30 to 50 µs however small its part, which the formula scales away with the share.
 */
export const DEFAULT_THRESHOLDS: Thresholds = { minGain: 0.05, minSavingSeconds: 50e-6 };

/** The work-groups of a launch, and how many of them each side needs to be kept busy. */
export interface Granularity {
  readonly groups: number;
  readonly cpuFill: number;
  readonly gpuFill: number;
}

/** A device on which a share `s` above zero takes `fixedSeconds + s * seconds`. */
export interface DeviceTimes {
  readonly seconds: number;
  readonly fixedSeconds: number;
}

/** The shares at which all devices end together. One whose fixed time alone is longer than that gets none. */
export function balancedShares(devices: readonly DeviceTimes[]): number[] {
  const shares = devices.map(() => 0);
  const waiting = devices.map((device, index) => ({ ...device, index }));
  waiting.sort((a, b) => a.fixedSeconds - b.fixedSeconds);
  const working: typeof waiting = [];
  let left = 1;
  // Time runs from one device's start to the next one's, and those at work take what they can do meanwhile.
  for (const [position, device] of waiting.entries()) {
    working.push(device);
    const least = Math.min(...working.map(({ seconds }) => seconds));
    // Speeds relative to the fastest device stay in [0, 1], whatever the magnitudes.
    const speeds = working.map(({ seconds }) => (seconds === least ? 1 : least / seconds));
    const speed = speeds.reduce((sum, each) => sum + each);
    const interval = (waiting[position + 1]?.fixedSeconds ?? Infinity) - device.fixedSeconds;
    const done = interval > 0 ? Math.min(left, (interval / least) * speed) : 0;
    working.forEach(({ index }, at) => (shares[index] = Math.min(1, shares[index]! + (done * speeds[at]!) / speed)));
    left -= done;
    if (left <= 0) break;
  }
  return shares;
}

/** β = (T_C − T_F) / (T_C + T_G + T_P), clamped to [0, 1]: the share at which both sides end together. */
export function glindaShare(times: SplitTimes): number {
  const { cpuSeconds, gpuSeconds, transferSeconds = 0, fixedTransferSeconds = 0 } = times;
  if (cpuSeconds <= fixedTransferSeconds) return 0;
  return (1 - fixedTransferSeconds / cpuSeconds) / (1 + gpuSeconds / cpuSeconds + transferSeconds / cpuSeconds);
}

export function splitSeconds(times: SplitTimes, gpuShare: number): number {
  const { cpuSeconds, gpuSeconds, transferSeconds = 0, fixedTransferSeconds = 0 } = times;
  const gpuSide = gpuShare > 0 ? fixedTransferSeconds + gpuShare * (gpuSeconds + transferSeconds) : 0;
  return Math.max((1 - gpuShare) * cpuSeconds, gpuSide);
}

/**
 * The split, or the better single device where a side's part is too small to fill it or saves too little. With a
 * granularity, the GPU's part is a whole number of groups. Blind to uneven work and to contention.
 */
export function glindaSplit(times: SplitTimes, granularity?: Granularity, thresholds = DEFAULT_THRESHOLDS): Split {
  const at = (gpuShare: number): Split => ({
    gpuShare,
    seconds: splitSeconds(times, gpuShare),
    decision: decisionOf(gpuShare),
  });
  const faster = (a: Split, b: Split): Split => (b.seconds < a.seconds ? b : a);
  const single = faster(at(0), at(1));
  let both = at(glindaShare(times));
  if (granularity) {
    const { groups, cpuFill, gpuFill } = granularity;
    const exact = both.gpuShare * groups;
    both = faster(at(Math.floor(exact) / groups), at(Math.ceil(exact) / groups));
    const onGpu = Math.round(both.gpuShare * groups);
    const reason = whyTooSmall("GPU", onGpu, gpuFill) ?? whyTooSmall("CPU", groups - onGpu, cpuFill);
    if (reason !== undefined) return { ...single, reason };
  }
  const reason = whyNotWorthSplitting(single.seconds, both.seconds, thresholds);
  return reason === undefined ? both : { ...single, reason };
}

/** Which of the published predictors the times call for, named by the transfers that it counts. */
export function predictorOf({ transferSeconds, fixedTransferSeconds }: SplitTimes): Predictor {
  if (transferSeconds) return fixedTransferSeconds ? "mixed" : "split-transfers";
  return fixedTransferSeconds ? "whole-transfers" : "no-transfers";
}

export function decisionOf(gpuShare: number): Decision {
  return gpuShare <= 0 ? "cpu" : gpuShare >= 1 ? "gpu" : "both";
}

export function whyNotWorthSplitting(single: number, split: number, thresholds: Thresholds): string | undefined {
  const saving = single - split;
  if (saving <= 0) return "No split is faster.";
  if (saving < thresholds.minGain * single) {
    return `A split would save ${percent(saving / single)} of the time, under the ${percent(thresholds.minGain)} asked of it.`;
  }
  if (saving < thresholds.minSavingSeconds) {
    return `A split would save ${formatSeconds(saving)}, under the ${formatSeconds(thresholds.minSavingSeconds)} that driving a second device costs.`;
  }
  return undefined;
}

export function whyTooSmall(side: string, groups: number, fill: number): string | undefined {
  if (groups >= fill) return undefined;
  return `The ${side}'s part would be ${groups} of the ${fill} work-groups that it takes to fill it.`;
}

const percent = (fraction: number): string => `${Number((100 * fraction).toPrecision(2))}%`;
