import type { Seconds } from "../../chip/chip.js";
import { sum } from "../../support/sums.js";
import { groupCount } from "../../workload/workload.js";
import { bufferUses } from "./join.js";
import type { Pipeline } from "./pipeline.js";

/** The link's part in one stage: a latency for each chunk, and a time for each group of the pipeline. */
export interface LinkCost {
  readonly perChunk: Seconds;
  readonly perGroup: Seconds;
}

/** Whether a stage's buffer must come from the other device's memory before it runs, and go there afterwards. */
export function crossings(
  { stages, dataOn }: Pipeline,
  index: number,
  buffer: string,
): { arrives: boolean; leaves: boolean } {
  const { device } = stages[index]!;
  const home = dataOn === "device" ? "gpu" : "cpu";
  const users = stages.map((stage) => (bufferUses(stage).has(buffer) ? stage.device : undefined));
  const [before, later] = [users.slice(0, index).findLast(Boolean), users.slice(index + 1)];
  // Between stages it is the GPU's that copies; at either end, the one that is away from home.
  if (device === "cpu") return { arrives: !before && home === "gpu", leaves: !later.some(Boolean) && home === "gpu" };
  return {
    arrives: (before ?? home) === "cpu",
    leaves: later.includes("cpu") || (!later.includes("gpu") && home === "cpu"),
  };
}

/** A stage beside a discrete GPU copies what its own device does not hold, and what the other one needs. */
export function linkCosts(pipeline: Pipeline): LinkCost[] {
  const { chip, stages, groups } = pipeline;
  const link = chip.gpu.discrete?.link;
  return stages.map(({ subject: { workload, analysis }, names }, index) => {
    if (!link) return { perChunk: 0, perGroup: 0 };
    const { ranges } = analysis.transfers({ first: 0, end: groupCount(workload.launch) });
    const copies = ranges.flatMap(({ region, bytes, toDevice, fromDevice }) => {
      const { name } = workload.kernel.regions[region]!;
      const { arrives, leaves } = crossings(pipeline, index, names.get(name) ?? name);
      return [toDevice && arrives, fromDevice && leaves].filter(Boolean).map(() => bytes);
    });
    return { perChunk: copies.length * link.latency, perGroup: sum(copies) / link.bandwidth / groups };
  });
}
