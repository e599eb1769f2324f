import type { Seconds } from "../chip/chip.js";
import type { Resources } from "../chip/configuration.js";
import type { DeviceTime } from "./device-time.js";
import { cheapest, type Plan, Planner } from "./planner.js";

/** Runs a plan, simulated or on real devices, and gives each part's `seconds`. */
export type PartTimer = (plan: Plan) => Promise<readonly Seconds[]> | readonly Seconds[];

const MOST_RUNS = 4;

/** A planner whose devices are as fast as they were in a run of the plan. That counts their contention already. */
export async function afterRun(planner: Planner, plan: Plan, timer: PartTimer): Promise<Planner> {
  const { problem, objective } = planner;
  const seconds = await timer(plan);
  const corrected = (device: DeviceTime, gpu?: number): DeviceTime => {
    const at = plan.parts.findIndex((part) => part.gpu === gpu);
    if (at < 0) return device;
    const believed = device.seconds(plan.parts[at]!, gpu === undefined ? plan.config.cpuThreads : plan.config.gpuLevel);
    const factor = seconds[at]! / (believed.launchSeconds + believed.runningSeconds || 1);
    return {
      seconds(groups, setting, beside) {
        const time = device.seconds(groups, setting, plan.parts.length > 1 ? undefined : beside);
        return {
          ...time,
          launchSeconds: factor * time.launchSeconds,
          runningSeconds: factor * time.runningSeconds,
          spread: 0,
        };
      },
    };
  };
  return new Planner({ ...problem, cpu: corrected(problem.cpu), gpus: problem.gpus.map(corrected) }, objective);
}

/** Glinda's online profiling: runs a split, balances it anew by what its parts took, and keeps the best that was run. */
export async function refined(planner: Planner, resources: Resources, plan: Plan, timer: PartTimer): Promise<Plan> {
  const runs: Plan[] = [];
  while (runs.length < MOST_RUNS && !runs.some(({ config }) => config.gpuShare === plan.config.gpuShare)) {
    planner = await afterRun(planner, plan, timer);
    runs.push(planner.of(resources, plan.parts));
    plan = planner.aligned(planner.best(resources));
  }
  return cheapest(runs);
}
