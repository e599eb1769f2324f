import { gpuLineBytes } from "../chip/chip.js";
import { sum } from "../support/sums.js";
import { volume } from "../workload/workload.js";
import type { AccessFacts, Subject } from "./analysis.js";
import { globalAccesses, ratio } from "./features/feature.js";
import { lanesPerWarp } from "./probe.js";

/** The bytes that an access asks of the GPU's L1 for each work-item: whole lines, for every request. */
function trafficBytes({ workload, chip }: Subject, access: AccessFacts): number {
  if (access.space === "local") return 0;
  return (
    (access.executionsPerItem * access.linesPerRequest * gpuLineBytes(chip)) /
    lanesPerWarp(workload.launch, chip.gpu.warpWidth)
  );
}

/** Each access's part of the kernel's traffic to global memory. */
export function trafficShares(subject: Subject): (access: AccessFacts) => number {
  const total = sum(globalAccesses(subject).map((access) => trafficBytes(subject, access)));
  return (access) => ratio(trafficBytes(subject, access), total);
}

/** A cache merges partial writes by byte, and reads a sector only if gaps remain when all have arrived. */
export function writtenSparsely({ workload, analysis }: Subject, region: number): boolean {
  const { sites } = workload.kernel;
  const bytesPerItem = analysis.accesses
    .filter(({ site, op }) => op === "write" && sites[site]!.regions.includes(region))
    .reduce((sum, { site, executionsPerItem }) => sum + sites[site]!.bytes * executionsPerItem, 0);
  const footprint = analysis.buffers.find((buffer) => buffer.region === region)?.footprintBytes ?? 0;
  return bytesPerItem * volume(workload.launch.global) < 0.9 * footprint;
}
