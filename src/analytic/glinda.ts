// Shen, Varbanescu and others, "Glinda": a static split under which all devices end together.
import type { Subject } from "../analysis/analysis.js";
import { DEFAULT_THRESHOLDS, whyNotWorthSplitting } from "../plan/decide.js";
import { linkSeconds } from "../plan/link.js";
import { groupCount } from "../workload/workload.js";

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

/** The two kinds of transfer: what a straight line through one group and all of them leaves at no share is fixed. */
export function transferTimes(subject: Subject): { transferSeconds: number; fixedTransferSeconds: number } {
  const groups = groupCount(subject.workload.launch);
  const [one, all] = [1, groups].map((end) => linkSeconds(subject, "gpu", { first: 0, end })) as [number, number];
  const transferSeconds = groups > 1 ? Math.min(all, Math.max(0, ((all - one) * groups) / (groups - 1))) : 0;
  return { transferSeconds, fixedTransferSeconds: all - transferSeconds };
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

/** The split, or the better single device where it saves too little. Blind to uneven work and to contention. */
export function glindaSplit(times: SplitTimes, thresholds = DEFAULT_THRESHOLDS): Split {
  const at = (gpuShare: number): Split => ({
    gpuShare,
    seconds: splitSeconds(times, gpuShare),
    decision: decisionOf(gpuShare),
  });
  const [single, both] = [at(1).seconds < at(0).seconds ? at(1) : at(0), at(glindaShare(times))];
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
