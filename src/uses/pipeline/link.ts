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

/** A stage on a discrete GPU copies its buffers in and out, but for those that pass from one GPU stage to the next. */
export function linkCosts({ chip, stages, groups }: Pipeline): LinkCost[] {
  const link = chip.gpu.discrete?.link;
  return stages.map(({ device, subject: { workload, analysis }, names }, index) => {
    if (!link || device === "cpu") return { perChunk: 0, perGroup: 0 };
    const { ranges } = analysis.transfers({ first: 0, end: groupCount(workload.launch) });
    const copies = ranges.flatMap(({ region, bytes, toDevice, fromDevice }) => {
      const { name } = workload.kernel.regions[region]!;
      const users = stages.map((stage) => bufferUses(stage).has(names.get(name) ?? name) && stage.device);
      const arrives = toDevice && users.slice(0, index).findLast(Boolean) !== "gpu";
      const later = users.slice(index + 1);
      const leaves = fromDevice && (later.includes("cpu") || !later.includes("gpu"));
      return [arrives, leaves].filter(Boolean).map(() => bytes);
    });
    return { perChunk: copies.length * link.latency, perGroup: sum(copies) / link.bandwidth / groups };
  });
}
