import { gpuLineBytes } from "../../chip/chip.js";
import { sum } from "../../support/sums.js";
import { volume } from "../../workload/workload.js";
import type { Subject } from "../analysis.js";
import { type Feature, globalAccesses, meanOver, ratio } from "./feature.js";
import { requestedBytesPerItem } from "./work.js";

/** The GPU's lines that a run of work-items touches, in all buffers. */
function runFootprint({ analysis, chip }: Subject, items: number): number {
  return sum(analysis.footprintOf(items, gpuLineBytes(chip)));
}

function groupFootprint(subject: Subject): number {
  return runFootprint(subject, volume(subject.workload.launch.local));
}

export const footprintFeatures: readonly Feature[] = [
  {
    name: "dataBytes",
    unit: "bytes",
    meaning: "The size of the buffers, up to the last byte touched in each.",
    of: ({ analysis }) => sum(analysis.buffers.map(({ bytes }) => bytes)),
  },
  {
    name: "loopRangeBytes",
    unit: "bytes",
    meaning: "The widest range of addresses that one access steps through in its innermost loop.",
    published: true,
    of: (subject) =>
      globalAccesses(subject).reduce(
        (widest, { loop, loopStrides }) =>
          Math.max(widest, Math.abs(loopStrides.at(-1) ?? 0) * (subject.analysis.loopTrips[loop ?? -1] ?? 0)),
        0,
      ),
  },
  {
    name: "itemFootprintBytes",
    unit: "bytes",
    meaning: "The distinct lines that a typical work-item touches.",
    of: (subject) => runFootprint(subject, 1),
  },
  {
    name: "groupFootprintBytes",
    unit: "bytes",
    meaning: "The distinct lines that a typical work-group touches.",
    of: groupFootprint,
  },
  {
    name: "footprintOverLastCache",
    unit: "ratio",
    meaning: "The launch's footprint over the CPU's last cache.",
    of: ({ analysis, chip }) => analysis.footprintBytes / (chip.llc ?? chip.cpu.l2).size,
  },
  {
    name: "residentFootprintOverGpuCache",
    unit: "ratio",
    meaning: "The footprint of the work-groups that the full GPU holds at once, over its second-level cache.",
    of(subject) {
      const { workload, analysis, chip } = subject;
      const items = chip.gpu.units * analysis.occupancy.groupsPerUnit * volume(workload.launch.local);
      return runFootprint(subject, items) / chip.gpu.l2.size;
    },
  },
  {
    name: "occupancy",
    unit: "fraction",
    meaning: "The warps that fit a GPU unit, over the most that it can hold.",
    of: ({ analysis: { occupancy }, chip }) =>
      (occupancy.groupsPerUnit * occupancy.warpsPerGroup) / chip.gpu.residentWarps,
  },
];

export const reuseFeatures: readonly Feature[] = [
  {
    name: "groupReuse",
    unit: "ratio",
    meaning: "Bytes that a work-group requests for each byte of its footprint.",
    of: (subject) =>
      ratio(requestedBytesPerItem(subject) * volume(subject.workload.launch.local), groupFootprint(subject)),
  },
  {
    name: "launchReuse",
    unit: "ratio",
    meaning: "Bytes that the launch requests for each byte of its footprint.",
    of: (subject) =>
      ratio(requestedBytesPerItem(subject) * volume(subject.workload.launch.global), subject.analysis.footprintBytes),
  },
  {
    name: "laggedReuseShare",
    unit: "fraction",
    meaning: "Executed global accesses whose element another work-item of the group touches in another iteration.",
    of: (subject) => meanOver(globalAccesses(subject), ({ reuseLag }) => Number(reuseLag !== null), 0),
  },
  {
    name: "sharedLineShare",
    unit: "fraction",
    meaning: "Executed global accesses whose lines an earlier access of the kernel touches too.",
    of: (subject) => meanOver(globalAccesses(subject), ({ sharesLines }) => Number(sharesLines), 0),
  },
];
