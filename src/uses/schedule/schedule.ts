import type { Subject } from "../../analysis/analysis.js";
import type { Bytes } from "../../chip/chip.js";
import { LimitError } from "../../support/errors.js";
import type { Monitor } from "../../support/progress.js";
import { sum } from "../../support/sums.js";
import { workingSets } from "../../trace/working-sets.js";
import { groupCount, volume } from "../../workload/workload.js";
import { assumptionsOf, warningsOf } from "../subject.js";
import { checkGroupCount, type Schedule, scheduleGroups, type ScheduleProblem } from "./packing/steps.js";
import { type ScheduleRun, simulateBlindOrder, simulateSteps } from "./simulate.js";

export interface ScheduleOptions extends Partial<Omit<ScheduleProblem, "sizes" | "seed">>, Monitor {
  /** Runs the schedule and the blind order on the simulator. */
  readonly simulate?: boolean;
}

export interface KernelSchedule extends Schedule {
  readonly kernel: string;
  readonly chip: string;
  /** Per group. */
  readonly workingSets: readonly Bytes[];
  readonly simulated?: {
    readonly blind: ScheduleRun;
    readonly scheduled: ScheduleRun;
    /** Fractions of the blind order's; negative where the schedule is worse. */
    readonly missesSaved: number;
    readonly timeSaved: number;
  };
  readonly assumptions: readonly string[];
}

/** Accesses of single work-items. A regular kernel with more than `regular` is not traced, as its groups are alike. */
const MAX_ACCESSES = { regular: 1e8, simulated: 2e8, traced: 2e9 };

/** Orders a kernel's work-groups so that those running together fit the GPU's shared cache. */
export async function schedule(subject: Subject, options: ScheduleOptions = {}): Promise<KernelSchedule> {
  const { workload, chip, analysis } = subject;
  const { l2, units, warpWidth } = chip.gpu;
  const groups = groupCount(workload.launch);
  checkGroupCount(groups);
  const accesses = volume(workload.launch.global) * sum(analysis.accesses.map((each) => each.executionsPerItem));
  const isRegular = analysis.accesses.every(({ pattern }) => pattern !== "irregular");
  const isTraced = !isRegular || accesses <= MAX_ACCESSES.regular;
  const use = options.simulate ? "simulated" : "traced";
  if ((isTraced || options.simulate) && accesses > MAX_ACCESSES[use]) {
    throw new LimitError(
      `${workload.name} makes about ${accesses.toPrecision(2)} accesses, over the ${MAX_ACCESSES[use].toPrecision(1)} that can be ${use}. Schedule a part of it with a smaller --global.`,
    );
  }
  const sizes = isTraced
    ? await workingSets(workload, { warpWidth, lineBytes: l2.line }, options)
    : Array<Bytes>(groups).fill(Math.ceil(sum(analysis.footprintOf(volume(workload.launch.local), l2.line))));

  const resident = units * analysis.occupancy.groupsPerUnit;
  const { capacity = l2.size, maxConcurrent = resident, syncCost, algorithm } = options;
  const found = scheduleGroups({ sizes, capacity, maxConcurrent, syncCost, algorithm, seed: workload.seed });
  const crowded = `Only ${resident} groups fit the GPU at once, fewer than --max-concurrent.`;
  return {
    kernel: workload.name,
    chip: chip.name,
    ...found,
    workingSets: sizes,
    simulated: options.simulate ? simulated(subject, found) : undefined,
    warnings: [...warningsOf(subject), ...found.warnings, ...(maxConcurrent > resident ? [crowded] : [])],
    assumptions: [
      ...assumptionsOf(subject),
      "A line that several groups of a step share is counted once for each.",
      ...(isTraced
        ? []
        : ["Every group is assumed to touch as much as a typical one, as the launch is too large to trace."]),
    ],
  };
}

function simulated(subject: Subject, { steps }: Schedule): KernelSchedule["simulated"] {
  const [blind, scheduled] = [simulateBlindOrder(subject), simulateSteps(subject, steps)];
  const missesSaved = blind.misses > 0 ? 1 - scheduled.misses / blind.misses : 0;
  return { blind, scheduled, missesSaved, timeSaved: 1 - scheduled.seconds / blind.seconds };
}
