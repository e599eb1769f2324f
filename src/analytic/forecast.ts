import type { Subject } from "../analysis/analysis.js";
import type { Chip, Seconds, Watts } from "../chip/chip.js";
import type { Resources } from "../chip/configuration.js";
import { groupCount, type GroupRange } from "../kernel/workload.js";
import type { Slowdowns } from "./co-run.js";

/** One device running the whole launch alone, its data in place. */
export interface Side {
  readonly seconds: Seconds;
  /** The part of `seconds` that no smaller share of the work reduces. */
  readonly launchSeconds: Seconds;
  /** Drawn above the idle chip's power. */
  readonly watts: Watts;
  /** The work-groups that run at once: a wave. */
  readonly slots: number;
  /** The time of one group with the device to itself, over that of a full wave. */
  readonly loneGroupShare: number;
  /** The expected absolute error in the logarithm of `seconds`; 0 when there is no telling. */
  readonly spread: number;
  /** How many times longer than `seconds` it takes on average, where its errors lean one way. */
  readonly lean?: number;
}

/** What is expected of a workload without running it, by the formulas or by a model. */
export interface Forecast {
  cpuAlone(threads: number): Side;
  gpuAlone(level: number): Side;
  slowdowns(resources: Resources): Slowdowns;
}

const cube = (value: number): number => value * value * value;

/** The time of `groups` groups, in waves. A last one takes as long as one group does, and nears a whole wave as it fills. */
export function waves(groups: number, { slots, loneGroupShare }: Pick<Side, "slots" | "loneGroupShare">): number {
  const filled = cube((groups % slots) / slots);
  return Math.floor(groups / slots) + (filled === 0 ? 0 : Math.cbrt(filled + (1 - filled) * cube(loneGroupShare)));
}

/** Some consecutive groups. Their work is counted in average groups of the launch. */
export interface Part {
  readonly groups: number;
  readonly meanWork: number;
  /** That of the first or the last: uneven work nearly always peaks at an end. */
  readonly heaviestWork: number;
}

export function partOf({ workload, analysis }: Subject, { first, end }: GroupRange): Part {
  const work = (from: number, to: number): number =>
    (analysis.workShare({ first: from, end: to }) * groupCount(workload.launch)) / (to - from);
  if (first === end) return { groups: 0, meanWork: 0, heaviestWork: 0 };
  const heaviestWork = Math.max(work(first, first + 1), work(end - 1, end));
  return { groups: end - first, meanWork: work(first, end), heaviestWork };
}

/** The time of a part, in waves of average groups. */
export function partWaves({ groups, meanWork, heaviestWork }: Part, side: Side): number {
  return Math.max(meanWork * waves(groups, side), heaviestWork * side.loneGroupShare);
}

/** The time to send a side what these groups need and to fetch their results. The side that holds the data pays none. */
export function linkSeconds({ workload, chip, analysis }: Subject, side: "cpu" | "gpu", groups: GroupRange): Seconds {
  const link = chip.gpu.discrete?.link;
  const holder = workload.dataOn === "device" ? "gpu" : "cpu";
  if (!link || side === holder || groups.end === groups.first) return 0;
  const { toDeviceBytes, fromDeviceBytes, copies } = analysis.transfers(groups);
  return (toDeviceBytes + fromDeviceBytes) / link.bandwidth + copies * link.latency;
}

export function idleWatts({ cpu, gpu, dram }: Chip): Watts {
  return cpu.idlePower + gpu.idlePower + dram.backgroundPower + (gpu.discrete?.dram.backgroundPower ?? 0);
}

/** Glinda's two kinds of transfer: what the first group needs counts as fixed, and the rest as split with the work. */
export function transferTimes(subject: Subject): { transferSeconds: Seconds; fixedTransferSeconds: Seconds } {
  const whole = linkSeconds(subject, "gpu", { first: 0, end: groupCount(subject.workload.launch) });
  const fixedTransferSeconds = Math.min(whole, linkSeconds(subject, "gpu", { first: 0, end: 1 }));
  return { transferSeconds: whole - fixedTransferSeconds, fixedTransferSeconds };
}
