import { type GroupRange, groupCount, groupCounts } from "../kernel/workload.js";
import { sum } from "../support/sums.js";
import { listed } from "../support/wording.js";
import type { BufferFacts, Sample, Transfers } from "./analysis.js";
import { type Extent, extentOf, joinTouched, type Touched, touchedBytes } from "./counting/touched.js";
import { origins } from "./faults.js";
import type { Footprints } from "./footprints.js";
import { halves, slowestDimension } from "./launch-box.js";
import { Certainty } from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";
import { DIMENSIONS } from "./symbolic/slots.js";

/** When the two halves of a launch share more of a buffer than this, each is given all of it. */
const LARGEST_HALO = 0.4;
/** A written range with more gaps than this must be on the device beforehand, or copying it back would fill them. */
const LARGEST_GAPS = 0.2;

export interface BufferUse extends BufferFacts {
  readonly sentToDevice: boolean;
}

function length({ start, end }: Extent): number {
  return end - start;
}

function isEmpty({ lattices, scatters }: Touched): boolean {
  return lattices.length + scatters.length === 0;
}

export function bufferUses({ workload }: KernelModel, footprints: Footprints, lineBytes: number): BufferUse[] {
  const { kernel, launch } = workload;
  const parts = halves(launch, slowestDimension(launch));
  return kernel.regions.flatMap(({ name, space, bytes: declared }, region) => {
    if (space !== "global" && space !== "constant") return [];
    const [reads, writes] = [
      footprints.touched(region, footprints.launch, "read"),
      footprints.touched(region, footprints.launch, "write"),
    ];
    const touched = joinTouched([reads, writes]);
    if (isEmpty(touched)) return [];

    const contents = workload.buffers.get(name)?.contents;
    const size = declared ?? (contents?.kind === "data" ? contents.bytes.length : Infinity);
    const { start, end: reach } = extentOf(touched);
    const end = touched.scatters.length > 0 ? Math.max(start, Math.min(reach, size)) : reach;
    const [first, second] = parts.map((part) => length(extentOf(footprints.touched(region, part))));
    const halo = Math.max(0, first! + second! - (reach - start));
    const need = halo > LARGEST_HALO * (reach - start) ? "whole" : "slice";
    const read = !isEmpty(reads) || kernel.sites.some(({ op, regions }) => op === "atomic" && regions.includes(region));
    return {
      region,
      name,
      read,
      written: !isEmpty(writes),
      bytes: end,
      firstByte: start,
      footprintBytes: Math.min(touchedBytes(touched, lineBytes), Math.ceil(end / lineBytes) * lineBytes),
      need,
      haloBytes: need === "slice" ? halo : 0,
      sentToDevice: read || touchedBytes(writes, 1) < (1 - LARGEST_GAPS) * (end - start),
    };
  });
}

/** Names the buffers whose lines were not counted. Those that data indexes have an assumption of their own. */
export function estimatedFootprints(
  { sites, addresses }: KernelModel,
  footprints: Footprints,
  buffers: readonly BufferFacts[],
): string[] {
  const names = buffers
    .filter(({ region }) => {
      const { lattices, scatters } = footprints.touched(region, footprints.launch);
      if (scatters.length === 0 && !lattices.some(({ rough }) => rough)) return false;
      return !sites.some(
        ({ regions }, site) => regions.includes(region) && addresses[site]!.certainty === Certainty.data,
      );
    })
    .map(({ name }) => name);
  if (names.length === 0) return [];
  return [`The footprint and size of ${listed(names)} are estimated: the indices are too irregular to count exactly.`];
}

/** Each buffer moves as one contiguous range. */
export function transfersFor(
  { workload }: KernelModel,
  buffers: readonly BufferUse[],
  { first, end }: GroupRange,
): Transfers {
  const groups = groupCount(workload.launch);
  const ranges = buffers
    .filter(({ region }) => end > first && !workload.kernel.regions[region]!.initial)
    .map(({ region, bytes, firstByte, need, haloBytes, sentToDevice, written }) => {
      const sliced = need === "slice" ? bytes - firstByte - haloBytes : 0;
      const [before, after] = [first, Math.max(0, groups - end)].map((left) => Math.floor((sliced * left) / groups));
      const offset = firstByte + before!;
      return { region, offset, bytes: bytes - after! - offset, toDevice: sentToDevice, fromDevice: written };
    });
  const [sent, returned] = [ranges.filter(({ toDevice }) => toDevice), ranges.filter(({ fromDevice }) => fromDevice)];
  return {
    toDeviceBytes: sum(sent.map(({ bytes }) => bytes)),
    fromDeviceBytes: sum(returned.map(({ bytes }) => bytes)),
    copies: sent.length + returned.length,
    ranges,
  };
}

/** Why two devices cannot each run some of the groups. `runs` says which sites execute at all. */
export function findSplitObstacle(
  model: KernelModel,
  footprints: Footprints,
  runs: (site: number) => boolean,
  sample: Sample | undefined,
): string | undefined {
  const { kernel, launch } = model.workload;
  const writes = model.sites
    .map((site, index) => ({ ...site, index, line: kernel.values[site.value]!.line }))
    .filter(({ op, space, index }) => op !== "read" && space === "global" && runs(index));
  const nameOf = (regions: readonly number[]): string => kernel.regions[regions[0] ?? -1]?.name ?? "global memory";

  const atomic = writes.find(({ op }) => op === "atomic");
  if (atomic)
    return `line ${atomic.line} updates ${nameOf(atomic.regions)} atomically, and devices do not share atomics`;
  if (groupCount(launch) < 2) return undefined;

  const scattered = writes.find(
    ({ index }) => model.addresses[index]!.certainty !== Certainty.known && mayCollide(model, index, sample),
  );
  if (scattered) {
    return `line ${scattered.line} writes ${nameOf(scattered.regions)} at irregular places, where work-groups may overlap`;
  }
  const cuts = DIMENSIONS.filter((dimension) => groupCounts(launch)[dimension] > 1).map((dimension) =>
    halves(launch, dimension),
  );
  for (const region of new Set(writes.flatMap(({ regions }) => regions))) {
    if (!cuts.some((cut) => overlap(cut.map((part) => footprints.touched(region, part, "write"))))) continue;
    const { line } = writes.find(({ regions }) => regions.includes(region))!;
    return `different work-groups write the same elements of ${nameOf([region])} (line ${line})`;
  }
  return undefined;
}

/** A sample in which no two groups collide clears a scatter, unless our own guess at the data is all that kept them apart. */
function mayCollide({ workload, sites }: KernelModel, site: number, sample: Sample | undefined): boolean {
  const measured = sample?.sites[site];
  if (!measured || measured.writesCollide) return true;
  const { buffers } = origins(workload, [sites[site]!.value]);
  return measured.spansOverlap && buffers.some((name) => workload.buffers.get(name)?.assumed);
}

/** Only what is known exactly counts as evidence. */
function overlap(parts: readonly Touched[]): boolean {
  const certain = parts.map(({ lattices }) => ({ lattices: lattices.filter(({ rough }) => !rough), scatters: [] }));
  const apart = certain.reduce((sum, part) => sum + touchedBytes(part, 1), 0);
  return touchedBytes(joinTouched(certain), 1) < apart;
}
