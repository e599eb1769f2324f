import type { Subject } from "../../analysis/analysis.js";
import type { PartTimer } from "../../analytic/partition/refine.js";
import type { Seconds } from "../../chip/chip.js";
import type { Resources } from "../../chip/configuration.js";
import type { Groups } from "../../sim/machine.js";
import { Simulation } from "../../sim/simulation.js";
import { gpuName } from "./problem.js";

/**
 * Simulates every group of a plan, given the workload as examined for each GPU. The CPU runs beside the first GPU; each
 * further one has a machine to itself. The ranges of a sorted plan are places in `order`.
 */
export function exactTimer(subjects: readonly Subject[], resources: Resources, order?: readonly number[]): PartTimer {
  const simulations = subjects.map((subject) => new Simulation(subject));
  return ({ plan: { parts }, sorted }) => {
    const groupsOf = (name: string | undefined): Groups => {
      const { first, end } = parts.find(({ device }) => device.name === name) ?? { first: 0, end: 0 };
      return sorted ? order!.slice(first, end) : { first, end };
    };
    const seconds = new Map<string, Seconds>();
    simulations.forEach((simulation, index) => {
      const groups = { cpu: groupsOf(index === 0 ? "cpu" : undefined), gpu: groupsOf(gpuName(index)) };
      const { cpuSeconds, gpuSeconds } = simulation.runGroups(resources, groups);
      seconds.set(gpuName(index), gpuSeconds);
      if (index === 0) seconds.set("cpu", cpuSeconds);
    });
    return parts.map(({ device }) => seconds.get(device.name)!);
  };
}
