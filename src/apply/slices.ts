import type { Subject, WrittenRange } from "../analysis/analysis.js";
import { gpuGroups } from "../chip/configuration.js";
import { groupCount, type GroupRange } from "../workload/workload.js";

export interface DeviceGroups extends GroupRange {
  readonly device: string;
}

/** One device's part of a split, with what must be taken from its copy of the buffers afterwards. */
export interface Slice extends DeviceGroups {
  readonly writes: readonly WrittenRange[];
}

/** Nothing when one device does all. `sorted` ranges count places in an order, and so may hold any groups. */
export function slicesOf({ analysis }: Subject, ranges: readonly DeviceGroups[], sorted = false): Slice[] | undefined {
  const used = ranges.filter(({ first, end }) => end > first);
  if (used.length < 2) return undefined;
  const anywhere = (): WrittenRange[] =>
    analysis
      .writes({ first: 0, end: Math.max(...used.map(({ end }) => end)) })
      .map((range) => ({ ...range, merge: "changed-bytes", filled: false }));
  return used.map(({ device, first, end }) => ({
    device,
    first,
    end,
    writes: sorted ? anywhere() : analysis.writes({ first, end }),
  }));
}

/** The GPU's slice, and then the CPU's. */
export function slicesAt(subject: Subject, gpuShare: number): Slice[] | undefined {
  const groups = groupCount(subject.workload.launch);
  const boundary = gpuGroups(gpuShare, groups);
  return slicesOf(subject, [
    { device: "gpu", first: 0, end: boundary },
    { device: "cpu", first: boundary, end: groups },
  ]);
}
