import type { Subject } from "../../analysis/analysis.js";
import type { Resources } from "../../chip/configuration.js";
import type { PartTimer } from "../../plan/refine.js";
import type { Groups } from "../../sim/machine.js";
import { Simulation } from "../../sim/simulation.js";

/**
 * Simulates every group of a plan, given the workload as examined for each GPU. The CPU runs beside the first GPU; each
 * further one has a machine to itself. With an `order`, the plan's ranges are places in it.
 */
export function exactTimer(subjects: readonly Subject[], resources: Resources, order?: readonly number[]): PartTimer {
  const simulations = subjects.map((subject) => new Simulation(subject));
  return ({ parts }) => {
    const groupsOf = (gpu: number | undefined): Groups => {
      const { first, end } = parts.find((part) => part.gpu === gpu) ?? { first: 0, end: 0 };
      return order?.slice(first, end) ?? { first, end };
    };
    const runs = simulations.map((simulation, gpu) =>
      simulation.runGroups(resources, { cpu: gpu === 0 ? groupsOf(undefined) : [], gpu: groupsOf(gpu) }),
    );
    return parts.map(({ gpu }) => (gpu === undefined ? runs[0]!.cpuSeconds : runs[gpu]!.gpuSeconds));
  };
}
