import type { AccessFacts, Subject } from "../analysis/analysis.js";
import { cpuCode } from "../analysis/cpu-code.js";
import { type Feature, globalAccesses, meanOver, ratio } from "../analysis/features/feature.js";
import { dramLoad, type Estimate } from "../analytic/estimate.js";
import { type CacheEstimate, type Limit, LIMITS, type SideEstimate } from "../analytic/roofline/side-estimate.js";
import { hardwareThreads } from "../chip/chip.js";
import { FULL_GPU, type Resources } from "../chip/configuration.js";
import { groupCount, volume } from "../kernel/workload.js";
import { sum } from "../support/sums.js";

/** A feature of something other than a workload alone. All are without units. */
export interface FeatureOf<Thing> {
  readonly name: string;
  readonly meaning: string;
  of(thing: Thing): number;
}

/** One device at one setting, as the formulas see it. */
export interface Setting {
  readonly subject: Subject;
  readonly side: SideEstimate;
  /** The same device in full. */
  readonly full: SideEstimate;
  /** Its threads or level over the most. */
  readonly fraction: number;
}

export interface Pairing extends Resources {
  readonly subject: Subject;
  readonly estimate: Estimate;
}

/** Steps of this many bytes come back to the same set of a first-level cache at least every fourth time. */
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

const LIMIT_WORDS: Record<Limit, string> = {
  issue: "issuing instructions",
  latency: "waiting for results",
  misses: "its limit on misses in flight",
  cache: "cache bandwidth",
  dram: "DRAM",
};

const running = ({ seconds, launchSeconds }: SideEstimate): number => seconds - launchSeconds;

/** The features of one device's setting. The GPU's caches are counted outwards from the first that it has. */
export function settingFeatures(device: "cpu" | "gpu"): FeatureOf<Setting>[] {
  const the = `the ${device.toUpperCase()}`;
  const cache = (side: SideEstimate, level: number): CacheEstimate => side.caches[level] ?? side.caches.at(-1)!;
  const features: FeatureOf<Setting>[] = [
    { name: "used", meaning: `The part of ${the} that is used.`, of: ({ fraction }) => fraction },
    {
      name: "slotsOverFull",
      meaning: `Work-groups that ${the} runs at once, over those in full.`,
      of: ({ side, full }) => side.slots / full.slots,
    },
    {
      name: "waves",
      meaning: `The launch's work-groups over those that ${the} runs at once.`,
      of: ({ subject, side }) => groupCount(subject.workload.launch) / side.slots,
    },
    {
      name: "timeOverFull",
      meaning: `The formulas' time on ${the}, over that in full.`,
      of: ({ side, full }) => side.seconds / full.seconds,
    },
    {
      name: "dramOverFull",
      meaning: `DRAM traffic of ${the}, over that in full.`,
      of: ({ side, full }) => ratio(side.dramBytes, full.dramBytes),
    },
    {
      name: "dramOverFootprint",
      meaning: `DRAM traffic of ${the} over the launch's footprint.`,
      of: ({ subject, side }) => ratio(side.dramBytes, subject.analysis.footprintBytes),
    },
    {
      name: "launchShare",
      meaning: `The part of ${the}'s time that is launch latency.`,
      of: ({ side }) => side.launchSeconds / side.seconds,
    },
    ...LIMITS.flatMap((limit) => [
      {
        name: `${limit}Bound`,
        meaning: `How near ${the} is to being bound by ${LIMIT_WORDS[limit]}.`,
        of: ({ side }: Setting) => side.limits[limit] / running(side),
      },
      {
        name: `${limit}BoundInFull`,
        meaning: `How near all of ${the} is to being bound by ${LIMIT_WORDS[limit]}.`,
        of: ({ full }: Setting) => full.limits[limit] / running(full),
      },
    ]),
    ...["first", "second", "third"].flatMap((ordinal, level) => [
      {
        name: `${ordinal}MissRatio`,
        meaning: `Requests that miss ${the}'s ${ordinal} cache.`,
        of: ({ side }: Setting) => cache(side, level).missRatio,
      },
      {
        name: `${ordinal}Pressure`,
        meaning: `What loops must keep in ${the}'s ${ordinal} cache, over its size.`,
        of: ({ side }: Setting) => cache(side, level).loopPressure,
      },
    ]),
  ];
  return features.map((feature) => ({ ...feature, name: `${device}.${feature.name}` }));
}

function sides({ estimate, cpuThreads, gpuLevel }: Pairing): [cpu: SideEstimate, gpu: SideEstimate] {
  return [estimate.cpuAlone(cpuThreads), estimate.gpuAlone(gpuLevel)];
}

/** The features of both devices running together. */
export const PAIRING_FEATURES: readonly FeatureOf<Pairing>[] = [
  {
    name: "both.dramDemand",
    meaning: "What both devices ask of DRAM, over what it has.",
    of: (pairing) => sum(sides(pairing).map(dramLoad)),
  },
  {
    name: "both.powerDemand",
    meaning: "What both devices would draw, over the power limit.",
    of: (pairing) => pairing.estimate.powerDemand(sides(pairing)),
  },
  {
    name: "both.gpuOverCpu",
    meaning: "The GPU's speed over the CPU's.",
    of: (pairing) => sides(pairing)[0].seconds / sides(pairing)[1].seconds,
  },
  {
    name: "both.cpuSlowdown",
    meaning: "The formulas' slowdown of the CPU beside the GPU.",
    of: (pairing) => pairing.estimate.slowdowns(pairing).cpu,
  },
  {
    name: "both.gpuSlowdown",
    meaning: "The formulas' slowdown of the GPU beside the CPU.",
    of: (pairing) => pairing.estimate.slowdowns(pairing).gpu,
  },
];

export function cpuSetting(subject: Subject, estimate: Estimate, threads: number): Setting {
  const all = hardwareThreads(subject.chip);
  return { subject, side: estimate.cpuAlone(threads), full: estimate.cpuAlone(all), fraction: threads / all };
}

export function gpuSetting(subject: Subject, estimate: Estimate, level: number): Setting {
  return { subject, side: estimate.gpuAlone(level), full: estimate.gpuAlone(FULL_GPU), fraction: level / FULL_GPU };
}
