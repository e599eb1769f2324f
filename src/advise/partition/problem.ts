import { idleWatts, linkSeconds } from "../../analytic/forecast.js";
import type { SplitTimes } from "../../analytic/glinda.js";
import { partTimer, type SplitProblem } from "../../analytic/partition/plan.js";
import type { DeviceTimes } from "./device-times.js";
import type { LaunchCosts, SideCosts } from "./launch-costs.js";

export function gpuName(index: number): string {
  return index === 0 ? "gpu" : `gpu${index + 1}`;
}

/** The launch in its own order, or else in that of `sorted`. */
export function splitProblem(
  { cpu, gpus, slowdowns }: DeviceTimes,
  natural: SideCosts,
  sorted?: SideCosts,
): SplitProblem {
  const costs = sorted ?? natural;
  const whole = { first: 0, end: costs.cpu.groups };
  const { chip } = gpus[0]!.subject;
  return {
    cpu: {
      name: "cpu",
      seconds: partTimer(cpu, natural.cpu, costs.cpu),
      transferSeconds: () => 0,
      costs: costs.cpu,
      watts: cpu.watts,
      fill: cpu.slots,
    },
    gpus: gpus.map(({ subject, ...side }, index) => ({
      name: gpuName(index),
      seconds: partTimer(side, natural.gpu, costs.gpu),
      // Sorted groups lie all over their buffers, which then have to move whole.
      transferSeconds: (range) => linkSeconds(subject, sorted && range.end > range.first ? whole : range),
      costs: costs.gpu,
      watts: side.watts,
      fill: subject.chip.gpu.units,
    })),
    slowdowns,
    idleWatts: chip.moreGpus.reduce(
      (sum, gpu) => sum + gpu.idlePower + gpu.discrete!.dram.backgroundPower,
      idleWatts(chip),
    ),
    cpuFirst: false,
  };
}

/** The groups in order of cost, with the costly peak on the CPU, and with it on the GPU. */
export function sortedProblems(times: DeviceTimes, costs: LaunchCosts): SplitProblem[] {
  if (!costs.sorted) return [];
  const problem = splitProblem(times, costs, costs.sorted);
  return [{ ...problem, cpuFirst: true }, problem];
}

/** The fixed transfer is what a straight line through half and all of the launch leaves at no share. */
export function splitTimesOf({ cpu, gpus }: SplitProblem): Required<SplitTimes> {
  const gpu = gpus[0]!;
  const { groups } = cpu.costs;
  const [half, whole] = [Math.ceil(groups / 2), groups].map((end) => ({ first: 0, end }));
  const all = gpu.transferSeconds(whole!);
  const split = groups > 1 ? Math.min(all, (all - gpu.transferSeconds(half!)) / (1 - half!.end / groups)) : 0;
  return {
    cpuSeconds: cpu.seconds(whole!),
    gpuSeconds: gpu.seconds(whole!),
    transferSeconds: split,
    fixedTransferSeconds: all - split,
  };
}
