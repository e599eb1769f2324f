import type { Subject } from "../../analysis/analysis.js";
import type { Bytes, Seconds } from "../../chip/chip.js";
import { type Job, type JobSpec, Machine } from "../../sim/machine.js";
import { groupCount } from "../../workload/workload.js";

/** The GPU alone, its data in place and its caches cold. */
export interface ScheduleRun {
  readonly seconds: Seconds;
  /** Of the GPU's shared cache, in sectors. */
  readonly misses: number;
  readonly dramBytes: Bytes;
}

/** The groups in their own order, as many at once as fit the units. */
export function simulateBlindOrder(subject: Subject): ScheduleRun {
  return simulateLaunches(subject, [{ groups: { first: 0, end: groupCount(subject.workload.launch) } }]);
}

/** Steps of one concurrency are one launch that keeps so many groups resident, so only a change drains the GPU. */
export function simulateSteps(subject: Subject, steps: readonly (readonly number[])[]): ScheduleRun {
  const launches: { groups: number[]; residentGroups: number }[] = [];
  for (const step of steps) {
    if (launches.at(-1)?.residentGroups !== step.length) launches.push({ groups: [], residentGroups: step.length });
    for (const group of step) launches.at(-1)!.groups.push(group);
  }
  return simulateLaunches(subject, launches);
}

function simulateLaunches(
  subject: Subject,
  launches: readonly Pick<JobSpec, "groups" | "residentGroups">[],
): ScheduleRun {
  const { chip } = subject;
  const machine = new Machine(chip);
  const task = machine.load(subject);
  let after: Job[] = [];
  for (const launch of launches) {
    const latency = after.length === 0 ? chip.gpu.launchLatency : chip.gpu.queuedLaunchLatency;
    after = [machine.submit({ task, device: "gpu", ...launch, after, launch: latency })];
  }
  const { seconds, dram, gpu } = machine.run();
  return { seconds, misses: gpu.l2Misses, dramBytes: dram.readBytes + dram.writeBytes };
}
