import type { Subject } from "../analysis/analysis.js";
import type { Seconds } from "../chip/chip.js";
import type { GroupRange } from "../workload/workload.js";

/** The time to send a side what these groups need and to fetch their results. The side that holds the data pays none. */
export function linkSeconds({ workload, chip, analysis }: Subject, side: "cpu" | "gpu", groups: GroupRange): Seconds {
  const link = chip.gpu.discrete?.link;
  const holder = workload.dataOn === "device" ? "gpu" : "cpu";
  if (!link || side === holder || groups.end === groups.first) return 0;
  const { toDeviceBytes, fromDeviceBytes, copies } = analysis.transfers(groups);
  return (toDeviceBytes + fromDeviceBytes) / link.bandwidth + copies * link.latency;
}
