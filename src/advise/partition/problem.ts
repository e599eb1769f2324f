import type { Subject } from "../../analysis/analysis.js";
import { idleWatts, linkSeconds } from "../../analytic/forecast.js";
import type { SplitTimes } from "../../analytic/glinda.js";
import { partTimer, type SplitProblem } from "../../analytic/partition/plan.js";
import { rowSizes } from "../../analytic/whole-rows.js";
import type { GroupRange } from "../../kernel/workload.js";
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
  const home = gpus[0]!.subject;
  const { chip } = home;
  // Sorted groups lie all over their buffers, which then have to move whole.
  const moving = (subject: Subject, side: "cpu" | "gpu", range: GroupRange): number =>
    linkSeconds(subject, side, sorted && range.end > range.first ? whole : range);
  return {
    cpu: {
      name: "cpu",
      seconds: partTimer(cpu, natural.cpu, costs.cpu),
      transferSeconds: (range) => moving(home, "cpu", range),
      costs: costs.cpu,
      watts: cpu.watts,
      fill: cpu.slots,
    },
    gpus: gpus.map(({ subject, ...side }, index) => ({
      name: gpuName(index),
      seconds: partTimer(side, natural.gpu, costs.gpu),
      // What the first GPU holds reaches a further one through the host.
      transferSeconds: (range) => moving(subject, "gpu", range) + (index > 0 ? moving(home, "cpu", range) : 0),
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
    rowSizes: sorted ? [] : rowSizes(home.workload.launch),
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
    cpuSeconds: cpu.seconds(whole!) + cpu.transferSeconds(whole!),
    gpuSeconds: gpu.seconds(whole!),
    transferSeconds: split,
    fixedTransferSeconds: all - split,
  };
}
