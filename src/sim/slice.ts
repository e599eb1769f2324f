import type { Subject } from "../analysis/analysis.js";
import { groupCount, type GroupRange } from "../kernel/workload.js";
import { firstWhere } from "../support/bisect.js";
import type { Device, Hardware } from "./hardware.js";
import type { Requester } from "./requester.js";
import type { Tally } from "./tally.js";
import type { LineVisitor } from "./tape.js";

/** What one piece of a slice took, in nanoseconds; `stretch` scales it up to the skipped iterations. */
export interface PieceTime {
  readonly elapsed: number;
  readonly stretch: number;
}

export interface SliceRun {
  /** Nanoseconds from the start of the timeline to the slice's end. */
  readonly makespan: number;
  readonly times: readonly PieceTime[];
  /** Scaled up to the whole launch. */
  readonly tally: Tally;
}

/** A few units or cores with a sample of the launch, which stand for the whole device on all of it. */
export interface Slice {
  readonly device: Device;
  /** How many such slices the device is. */
  readonly copies: number;
  /** The units or cores of the whole device that have work. */
  readonly active: number;
  /** Work-items that run at once, in step closely enough to share the lines of regular accesses. */
  readonly concurrentItems: number;
  /** The fraction of the launch's work in the sample, and in the part of it that is measured. */
  readonly share: number;
  readonly measuredShare: number;
  /** Lines that are only warm-up have weight 0. */
  visitLines(visit: LineVisitor): void;
  /** Runs the sample `repeats` times over, on fresh addresses each time. */
  start(
    hardware: Hardware,
    requester: Requester,
    repeats: number,
    now: number,
    ended: (now: number, times: PieceTime[]) => void,
  ): void;
}

/** Seconds for a part of the launch, without the launch's own latency. */
export type PartTime = (groups: GroupRange) => number;

/** A group's fraction of the work, never quite 0: even one that its guards turn away is dispatched. */
export function groupShare({ analysis, workload }: Subject, group: number): number {
  return Math.max(analysis.workShare({ first: group, end: group + 1 }), 1e-3 / groupCount(workload.launch));
}

/** The group at which the work done so far reaches `fraction`. */
export function groupAtWork({ analysis, workload }: Subject, fraction: number): number {
  const isPast = (group: number): boolean => analysis.workShare({ first: 0, end: group + 1 }) > fraction;
  return firstWhere(0, groupCount(workload.launch) - 1, isPast);
}

/** The larger share of the groups at a part's two ends, which is where work that rises or falls has its peak. */
export function heaviestEnd(subject: Subject, { first, end }: GroupRange): number {
  return Math.max(groupShare(subject, first), groupShare(subject, end - 1));
}

/** Odd, and large: repeats, and the two devices' samples, meet neither the same lines nor the same sets in step. */
export const DISPLACEMENT = 1_299_709;
