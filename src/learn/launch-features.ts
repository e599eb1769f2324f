import type { AccessFacts, Subject } from "../analysis/analysis.js";
import { cpuCode } from "../analysis/cpu-code.js";
import { type Feature, globalAccesses, meanOver, ratio } from "../analysis/features/feature.js";
import { hasBarriers } from "../analysis/instructions.js";
import { sum } from "../support/sums.js";
import { volume } from "../workload/workload.js";

/** Steps of this many bytes come back to the same set of a L1 at least every fourth time. */
const CONFLICTING_STRIDE = 1024;

function accessMean(
  name: string,
  meaning: string,
  of: (access: AccessFacts, subject: Subject) => number | boolean,
): Feature {
  return {
    name,
    unit: "ratio",
    meaning,
    of: (subject) => meanOver(globalAccesses(subject), (access) => Number(of(access, subject)), 0),
  };
}

function footprintOver(
  name: string,
  meaning: string,
  items: (subject: Subject) => number,
  cache: (subject: Subject) => number,
): Feature {
  const of = (subject: Subject): number =>
    sum(subject.analysis.footprintOf(items(subject), subject.chip.cpu.l1.line)) / cache(subject);
  return { name, unit: "ratio", meaning, of };
}

const conflicts = (stride: number | null | undefined): boolean => Boolean(stride) && stride! % CONFLICTING_STRIDE === 0;
const groupSize = ({ workload }: Subject): number => volume(workload.launch.local);
const executed = (accesses: readonly AccessFacts[]): number =>
  sum(accesses.map(({ executionsPerItem }) => executionsPerItem));

/** What the model sees of a workload besides the catalogue's features. */
export const LAUNCH_FEATURES: readonly Feature[] = [
  {
    name: "warm",
    unit: "fraction",
    meaning: "Whether the caches start warm.",
    of: ({ workload }) => Number(workload.warm),
  },
  {
    name: "hasBarriers",
    unit: "fraction",
    meaning: "Whether the work-items of a group meet at barriers.",
    of: ({ workload }) => Number(hasBarriers(workload.kernel)),
  },
  {
    name: "warpsPerGroup",
    unit: "ratio",
    meaning: "A work-group's size over a warp's.",
    of: (subject) => groupSize(subject) / subject.chip.gpu.warpWidth,
  },
  {
    name: "rowsPerWarp",
    unit: "ratio",
    meaning: "A warp's size over the width of a work-group.",
    of: ({ workload, chip }) => chip.gpu.warpWidth / workload.launch.local[0],
  },
  {
    name: "localAccessShare",
    unit: "fraction",
    meaning: "Executed accesses that go to local memory.",
    of: (subject) => 1 - ratio(executed(globalAccesses(subject)), executed(subject.analysis.accesses)),
  },
  {
    name: "accessesInFlight",
    unit: "ratio",
    meaning: "Global accesses of one work-item, over the loads that a warp can have in flight.",
    of: (subject) => executed(globalAccesses(subject)) / subject.chip.gpu.loadsInFlight,
  },
  accessMean(
    "irregularShare",
    "Executed global accesses that are irregular.",
    ({ pattern }) => pattern === "irregular",
  ),
  accessMean("stridedShare", "Executed global accesses that are strided.", ({ pattern }) => pattern === "strided"),
  accessMean(
    "broadcastShare",
    "Executed global accesses at which neighbouring work-items meet.",
    ({ interStride }) => interStride === 0,
  ),
  accessMean("loopShare", "Executed global accesses that are in a loop.", ({ loop }) => loop !== undefined),
  accessMean(
    "loopStoreShare",
    "Executed global accesses that write in a loop.",
    ({ op, loop }) => op === "write" && loop !== undefined,
  ),
  {
    name: "itemsPerVector",
    unit: "ratio",
    meaning: "Work-items that the CPU runs as one vector.",
    of: (subject) => cpuCode(subject).itemsPerVector,
  },
  accessMean("atomicShare", "Executed global accesses that are atomic.", ({ atomic }) => atomic),
  accessMean(
    "linesPerLane",
    "Lines of a request for each lane of the warp.",
    ({ linesPerRequest }, { chip }) => linesPerRequest / chip.gpu.warpWidth,
  ),
  accessMean(
    "elementOverLine",
    "The size of an element over a line's.",
    ({ bytes }, { chip }) => bytes / chip.cpu.l1.line,
  ),
  accessMean(
    "loopConflictShare",
    "Executed global accesses whose loop steps by a multiple of 1 KiB.",
    ({ loopStrides }) => conflicts(loopStrides.at(-1)),
  ),
  accessMean(
    "itemConflictShare",
    "Executed global accesses whose work-items are a multiple of 1 KiB apart.",
    ({ idStrides }) => idStrides.some(conflicts),
  ),
  footprintOver(
    "itemFootprintOverCpuL1",
    "A work-item's footprint over the CPU's first cache.",
    () => 1,
    ({ chip }) => chip.cpu.l1.size,
  ),
  footprintOver(
    "groupFootprintOverCpuL2",
    "A work-group's footprint over the CPU's second cache.",
    groupSize,
    ({ chip }) => chip.cpu.l2.size,
  ),
  footprintOver(
    "footprintOverGpuCache",
    "The launch's footprint over the GPU's second cache.",
    () => Infinity,
    ({ chip }) => chip.gpu.l2.size,
  ),
];
