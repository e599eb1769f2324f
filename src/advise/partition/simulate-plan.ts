import type { Subject } from "../../analysis/analysis.js";
import type { Part, SplitPlan } from "../../analytic/partition/plan.js";
import type { Seconds } from "../../chip/chip.js";
import type { Resources } from "../../chip/configuration.js";
import { Machine } from "../../sim/machine.js";
import { gpuName } from "./problem.js";

/**
 * Simulates every group of a plan, given the workload as examined for each GPU. The CPU and the first GPU share a
 * machine; each further GPU has one to itself. With an `order`, the plan's ranges are places in it.
 */
export function simulatePlan(
  subjects: readonly Subject[],
  resources: Resources,
  plan: SplitPlan,
  order?: readonly number[],
): Seconds {
  const ends = subjects.flatMap((subject, index) => {
    const isHere = ({ device }: Part): boolean =>
      device.name === gpuName(index) || (index === 0 && device.name === "cpu");
    const machine = new Machine(subject.chip, { footprintBytes: subject.analysis.footprintBytes, coherent: false });
    const task = machine.load(subject);
    const jobs = plan.parts.filter(isHere).map(({ device, first, end, transferSeconds }) => ({
      transferSeconds,
      job: machine.submit({
        task,
        device: device.name === "cpu" ? "cpu" : "gpu",
        groups: order?.slice(first, end) ?? { first, end },
        ...resources,
      }),
    }));
    machine.run();
    return jobs.map(({ job, transferSeconds }) => job.endedAt + transferSeconds);
  });
  return Math.max(...ends);
}
