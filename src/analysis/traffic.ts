import { gpuLineBytes } from "../chip/chip.js";
import { sum } from "../support/sums.js";
import type { AccessFacts, Subject } from "./analysis.js";
import { globalAccesses, ratio } from "./features/feature.js";
import { lanesPerWarp } from "./probe.js";

/** The bytes that an access asks of the GPU's first cache for each work-item: whole lines, for every request. */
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
