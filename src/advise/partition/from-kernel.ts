import type { Subject } from "../../analysis/analysis.js";
import {
  type Decision,
  decisionOf,
  DEFAULT_THRESHOLDS,
  glindaShare,
  type Predictor,
  predictorOf,
  type SplitTimes,
  type Thresholds,
} from "../../analytic/glinda.js";
import type { SplitObjective } from "../../analytic/objective.js";
import { type Choice, decide } from "../../analytic/partition/decide.js";
import { planner } from "../../analytic/partition/plan.js";
import { type PartTimer, refined, timed } from "../../analytic/partition/refine.js";
import { hardwareThreads, type Joules, type Seconds } from "../../chip/chip.js";
import { checkConfiguration, FULL_GPU, gpuGroups, type Resources } from "../../chip/configuration.js";
import { checkOnly, type GroupRange } from "../../kernel/workload.js";
import { InputError } from "../../support/errors.js";
import type { Monitor } from "../../support/progress.js";
import { type Slice, slicesOf } from "../slices.js";
import { assumptionsOf, warningsOf } from "../subject.js";
import { type DeviceTimes, deviceTimes, profilesExactly, type TimeSource } from "./device-times.js";
import { type LaunchCosts, launchCosts } from "./launch-costs.js";
import { sortedProblems, splitProblem, splitTimesOf } from "./problem.js";
import { exactTimer } from "./simulate-plan.js";

export interface PartitionOptions extends Partial<Resources>, Partial<Thresholds>, Monitor {
  readonly times?: TimeSource;
  /** The user's own times for the whole launch, without transfers, in place of those from `times`. */
  readonly cpuSeconds?: Seconds;
  readonly gpuSeconds?: Seconds;
  readonly objective?: SplitObjective;
  /** Whether the groups may be put in order of cost. They may by default. */
  readonly sort?: boolean;
  /** Simulates every group of the split and balances it anew, a few times over. The default for a short, uneven profile. */
  readonly refine?: boolean;
  /** Simulates every group of the split, and of the split by count. */
  readonly verify?: boolean;
}

export interface DeviceRange extends GroupRange {
  /** `cpu`, `gpu`, or `gpu2` and so on for a chip's further GPUs. */
  readonly device: string;
  /** The fraction of the launch's work-items' instructions. */
  readonly work: number;
  readonly seconds: Seconds;
  readonly transferSeconds: Seconds;
}

export interface Outcome {
  /** Of all GPUs together. */
  readonly gpuShare: number;
  readonly seconds: Seconds;
  readonly joules: Joules;
  readonly decision: Decision;
  /** Why a side is left out, if one is. */
  readonly reason?: string;
  /** Whether `ranges` count places in the order of cost. */
  readonly sorted: boolean;
  readonly ranges: readonly DeviceRange[];
  /** With `verify`, the time when every group is simulated. */
  readonly simulatedSeconds?: Seconds;
}

export interface KernelPartition extends Outcome, Resources {
  readonly kernel: string;
  readonly chip: string;
  readonly groups: number;
  readonly objective: SplitObjective;
  /** When `sorted`, the group at each place. */
  readonly order?: readonly number[];
  /** When several devices have work: the bytes that each writes, and how to merge them. */
  readonly slices?: readonly Slice[];
  /** The inputs of Glinda's formula for the CPU and the first GPU, and what it gives. */
  readonly times: Required<SplitTimes> & { readonly source: TimeSource };
  readonly predictor: Predictor;
  readonly formulaShare: number;
  readonly costs: LaunchCosts["source"];
  /** For uneven work, what comes of giving the GPU the formula's share of the groups. */
  readonly byCount?: Outcome;
  readonly objectives: Record<SplitObjective, Outcome>;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

const MAX_OWN_SECONDS = 1e9;
const SCALED_UP = "The rest of the launch is assumed to use the caches as its profiled part does.";

/** Divides a kernel's work-groups between the CPU and the GPUs. */
export async function partition(subject: Subject, options: PartitionOptions = {}): Promise<KernelPartition> {
  const { workload, chip, analysis } = subject;
  const { times: source = "estimate", objective = "time", sort = true } = options;
  const resources = resourcesOf(subject, options);
  const costs = await launchCosts(subject, options);
  const times = withOwnTimes(deviceTimes(subject, costs, resources, source), options);
  const problem = splitProblem(times, costs);
  const rules = {
    minGain: options.minGain ?? DEFAULT_THRESHOLDS.minGain,
    minSavingSeconds: options.minSavingSeconds ?? chip.gpu.launchLatency,
    obstacle: analysis.splitObstacle,
    mustFill: costs.source === "even",
  };
  const reordered = sort ? sortedProblems(times, costs) : [];
  const choices = perObjective((each) => decide(problem, reordered, each, rules));

  const timer = (): PartTimer =>
    exactTimer(
      times.gpus.map((gpu) => gpu.subject),
      resources,
      costs.sorted?.order,
    );
  const ownTimes = options.cpuSeconds ?? options.gpuSeconds;
  const { refine = ownTimes === undefined && profilesExactly(subject, costs, source) } = options;
  if (refine && rules.obstacle === undefined) choices[objective] = refined(choices[objective], timer(), objective);
  const verified = (choice: Choice): Outcome => ({
    ...outcomeOf(choice),
    simulatedSeconds: options.verify ? timed(choice, timer()).plan.seconds : undefined,
  });
  const { plan, sorted } = choices[objective];
  const whole = splitTimesOf(problem);
  const byCount = planner(problem)(gpuGroups(glindaShare(whole), costs.cpu.groups));
  return {
    kernel: workload.name,
    chip: chip.name,
    groups: costs.cpu.groups,
    ...resources,
    objective,
    ...verified(choices[objective]),
    slices: slicesOf(subject, outcomeOf(choices[objective]).ranges, sorted),
    times: { source, ...whole },
    predictor: predictorOf(whole),
    formulaShare: glindaShare(whole),
    costs: costs.source,
    byCount:
      costs.source === "even" || rules.obstacle ? undefined : verified({ problem, plan: byCount, sorted: false }),
    objectives: perObjective((each) => outcomeOf(choices[each])),
    order: sorted ? plan.parts.flatMap(({ first, end }) => costs.sorted!.order.slice(first, end)) : undefined,
    assumptions: [...assumptionsOf(subject), ...(source === "partial" || source === "fit" ? [SCALED_UP] : [])],
    warnings: warningsOf(subject),
  };
}

function perObjective<Value>(valueFor: (objective: SplitObjective) => Value): Record<SplitObjective, Value> {
  return { time: valueFor("time"), energy: valueFor("energy"), "energy-delay": valueFor("energy-delay") };
}

function resourcesOf({ chip, workload }: Subject, options: Partial<Resources>): Resources {
  const { cpuThreads = hardwareThreads(chip), gpuLevel = FULL_GPU } = options;
  checkConfiguration(chip, { cpuThreads, gpuLevel });
  if (cpuThreads === 0 || gpuLevel === 0) throw new InputError("A split needs both devices. Raise --cpu or --gpu.");
  checkOnly(workload, { cpuThreads, gpuLevel });
  return { cpuThreads, gpuLevel };
}

function withOwnTimes(times: DeviceTimes, { cpuSeconds, gpuSeconds }: PartitionOptions): DeviceTimes {
  const timed = <Timed extends DeviceTimes["cpu"]>(side: Timed, seconds: Seconds): Timed => {
    if (seconds > 0 && seconds <= MAX_OWN_SECONDS)
      return { ...side, seconds, launchSeconds: Math.min(seconds, side.launchSeconds) };
    throw new InputError(`A launch cannot take ${seconds} s. Give a time above 0 and up to ${MAX_OWN_SECONDS} s.`);
  };
  return {
    ...times,
    cpu: cpuSeconds === undefined ? times.cpu : timed(times.cpu, cpuSeconds),
    gpus: gpuSeconds === undefined ? times.gpus : times.gpus.with(0, timed(times.gpus[0]!, gpuSeconds)),
  };
}

function outcomeOf({ problem, plan, sorted, reason }: Choice): Outcome {
  let placed = 0;
  const ranges = plan.parts.map(({ device, first, end, seconds, transferSeconds }) => ({
    device: device.name,
    first: placed,
    end: (placed += end - first),
    work: problem.cpu.costs.share({ first, end }),
    seconds,
    transferSeconds,
  }));
  const gpuShare = plan.gpuGroups / placed;
  return {
    gpuShare,
    seconds: plan.seconds,
    joules: plan.joules,
    decision: decisionOf(gpuShare),
    reason,
    sorted,
    ranges,
  };
}
