import type { Chip } from "../chip/chip.js";
import { memoized } from "../support/memoized.js";
import { sum } from "../support/sums.js";
import type { Workload } from "../workload/workload.js";
import type { Analysis, Subject } from "./analysis.js";
import { type CpuCode, cpuCode } from "./cpu-code.js";
import { instructionsIn } from "./executions.js";
import { type GpuBlockCost, gpuBlockCosts } from "./instruction-costs.js";

/**
 * All that the simulator is told of a launch: its sizes, its compiled code and how often that runs. It holds no estimate
 * of locality, so that the simulator can judge the formulas, which do.
 */
export interface Runnable extends Pick<
  Analysis,
  "occupancy" | "localBytes" | "blockExecutions" | "activeLanes" | "loopTrips" | "workShare"
> {
  readonly workload: Workload;
  readonly chip: Chip;
  /** By region. */
  readonly regionBytes: readonly number[];
  readonly cpuCode: CpuCode;
  readonly gpuCode: readonly GpuBlockCost[];
  /** Per block, what `workShare` counts for each work-item that runs it; and that count over a mean work-item. */
  readonly blockWork: readonly number[];
  readonly itemWork: number;
  /** By site: an atomic whose word neighbouring items share. */
  readonly contended: readonly boolean[];
}

export const runnable = memoized((subject: Subject): Runnable => {
  const { workload, chip, analysis } = subject;
  const { occupancy, localBytes, blockExecutions, activeLanes, loopTrips, workShare } = analysis;
  const { kernel } = workload;
  const blockWork = kernel.blocks.map((_, block) => instructionsIn(kernel, block));
  return {
    ...{ workload, chip, occupancy, localBytes, blockExecutions, activeLanes, loopTrips, workShare, blockWork },
    regionBytes: kernel.regions.map(({ name }) => analysis.regionBytes.get(name)!),
    cpuCode: cpuCode(subject),
    gpuCode: gpuBlockCosts(kernel, chip.gpu, analysis.spills),
    itemWork: sum(blockWork.map((work, block) => work * blockExecutions[block]!)),
    contended: kernel.sites.map(
      ({ op }, site) =>
        op === "atomic" && analysis.accesses.some((access) => access.site === site && access.interStride === 0),
    ),
  };
});
