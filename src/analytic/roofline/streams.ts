import type { AccessFacts, Subject } from "../../analysis/analysis.js";
import { globalAccesses } from "../../analysis/features/feature.js";
import { gpuLineBytes } from "../../chip/chip.js";
import { groupCount, volume } from "../../kernel/workload.js";

/** An access to global memory, with what the cache formulas need of it. Strides are in bytes and never negative. */
export interface Stream {
  readonly access: AccessFacts;
  readonly region: number;
  readonly block: number;
  /** Executions by one work-item, counting those that it sits out while its warp runs them. */
  readonly issued: number;
  /** Per launch dimension. */
  readonly idStrides: readonly number[];
  /** The loops around it, innermost first. */
  readonly loops: readonly { readonly loop: number; readonly stride: number; readonly trips: number }[];
  readonly irregular: boolean;
}

/** Further than any line, and odd, so that irregular steps neither share lines nor crowd into sets. */
const FAR = 1_000_003;

export function streamsOf(subject: Subject): Stream[] {
  const { workload, chip, analysis } = subject;
  const { kernel, launch } = workload;
  const lanes = Math.min(chip.gpu.warpWidth, volume(launch.local));
  return globalAccesses(subject).map((access) => {
    const { regions, value } = kernel.sites[access.site]!;
    const { block } = kernel.values[value]!;
    const sharesRequests = access.linesPerRequest < lanes / 2;
    const acrossItems = sharesRequests ? (gpuLineBytes(chip) * access.linesPerRequest) / lanes : FAR;
    const loops = [];
    for (let loop = access.loop; loop !== undefined; loop = kernel.loops[loop]!.parent) {
      const stride: number = Math.abs(access.loopStrides.at(-1 - loops.length) ?? FAR);
      loops.push({ loop, stride, trips: Math.max(1, analysis.loopTrips[loop]!) });
    }
    return {
      access,
      region: regions[0] ?? -1,
      block,
      issued: warpExecutions(subject, block),
      idStrides: access.idStrides.map((stride, axis) => Math.abs(stride ?? (axis === 0 ? acrossItems : FAR))),
      loops,
      irregular: access.pattern === "irregular",
    };
  });
}

/** How often a warp runs a block: as often as any of its lanes needs to. */
export function warpExecutions({ analysis }: Subject, block: number): number {
  return analysis.blockExecutions[block]! / (analysis.activeLanes[block] || 1);
}

/** The work of the first or the last group over that of an average one. Uneven work nearly always peaks at an end. */
export function heaviestGroup({ workload, analysis }: Subject): number {
  const groups = groupCount(workload.launch);
  return groups * Math.max(...[0, groups - 1].map((first) => analysis.workShare({ first, end: first + 1 })));
}
