import type { Subject } from "../../analysis/analysis.js";
import { glindaRules } from "../../analytic/formula-plan.js";
import {
  type Decision,
  decisionOf,
  glindaShare,
  type Predictor,
  predictorOf,
  type SplitTimes,
  transferTimes,
} from "../../analytic/glinda.js";
import { type Slice, slicesOf } from "../../apply/slices.js";
import { hardwareThreads, type Joules, type Seconds } from "../../chip/chip.js";
import { checkConfiguration, FULL_GPU, gpuGroups, type Resources } from "../../chip/configuration.js";
import type { ModelOptions } from "../../learn/choose-model.js";
import { type Choice, decide, deviceName, type Rules, type Thresholds } from "../../plan/decide.js";
import { totalSeconds } from "../../plan/device-time.js";
import { type Forecast, type Forecasted, forecastProblem, type Side } from "../../plan/forecast.js";
import type { SplitObjective } from "../../plan/objective.js";
import { Planner } from "../../plan/planner.js";
import { afterRun, type PartTimer, refined } from "../../plan/refine.js";
import { InputError } from "../../support/errors.js";
import type { Monitor } from "../../support/progress.js";
import { checkOnly, type GroupRange } from "../../workload/workload.js";
import { assumptionsOf, warningsOf } from "../subject.js";
import { type LaunchCosts, launchCosts } from "./launch-costs.js";
import { forecasts, profilesExactly, type TimeSource } from "./profile.js";
import { exactTimer } from "./simulate-plan.js";

export interface PartitionOptions extends Partial<Resources>, Partial<Thresholds>, ModelOptions, Monitor {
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
  const { workload, chip } = subject;
  const { times: source = "estimate", objective = "time", sort = true } = options;
  const resources = resourcesOf(subject, options);
  const costs = await launchCosts(subject, options);
  const gpus = withOwnTimes(await forecasts(subject, costs, source, options), options);
  const problem = forecastProblem(gpus, costs);
  // The costly peak is tried on the CPU, and on the GPU.
  const sortedProblem = sort && costs.sorted && forecastProblem(gpus, costs, costs.sorted);
  const reordered = sortedProblem ? [{ ...sortedProblem, cpuFirst: true }, sortedProblem] : [];
  const rules = rulesOf(subject, costs, options);
  const choices = perObjective((each) =>
    decide(
      new Planner(problem, each),
      resources,
      rules,
      reordered.map((other) => new Planner(other, each)),
    ),
  );

  const timer = ({ sorted }: Choice): PartTimer =>
    exactTimer(
      gpus.map((gpu) => gpu.subject),
      resources,
      sorted ? costs.sorted!.order : undefined,
    );
  const ownTimes = options.cpuSeconds ?? options.gpuSeconds;
  const { refine = ownTimes === undefined && profilesExactly(subject, costs, source) } = options;
  if (refine && problem.obstacle === undefined) {
    const choice = choices[objective];
    const plan = await refined(choice.planner, resources, choice.plan, timer(choice));
    choices[objective] = { ...choice, plan, reason: plan.parts.length > 1 ? undefined : choice.reason };
  }
  const verified = async (choice: Choice): Promise<Outcome> => {
    const known = options.verify ? await afterRun(choice.planner, choice.plan, timer(choice)) : undefined;
    return { ...outcomeOf(choice), simulatedSeconds: known?.of(resources, choice.plan.parts).seconds };
  };
  const { plan, sorted } = choices[objective];
  const all = { first: 0, end: problem.groups };
  const whole = {
    cpuSeconds: totalSeconds(problem.cpu.seconds(all, resources.cpuThreads)),
    gpuSeconds: totalSeconds({ ...problem.gpus[0]!.seconds(all, resources.gpuLevel), transferSeconds: 0 }),
    ...transferTimes(subject),
  };
  const planner = new Planner(problem);
  const byCount = planner.at(resources, gpuGroups(glindaShare(whole), problem.groups));
  return {
    kernel: workload.name,
    chip: chip.name,
    groups: costs.cpu.groups,
    ...resources,
    objective,
    ...(await verified(choices[objective])),
    slices: slicesOf(subject, outcomeOf(choices[objective]).ranges, sorted),
    times: { source, ...whole },
    predictor: predictorOf(whole),
    formulaShare: glindaShare(whole),
    costs: costs.source,
    byCount:
      costs.source === "even" || problem.obstacle
        ? undefined
        : await verified({ planner, plan: byCount, sorted: false }),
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

/** A model's times come with their spread, so the expected cost decides alone. A narrow peak of uneven work need not fill a device. */
function rulesOf(subject: Subject, costs: LaunchCosts, options: PartitionOptions): Rules {
  const usual = options.times === "learned" ? { minGain: 0, minSavingSeconds: 0 } : glindaRules(subject);
  const { minGain = usual.minGain, minSavingSeconds = usual.minSavingSeconds } = options;
  return { ...(costs.source === "even" && usual), minGain, minSavingSeconds };
}

function withOwnTimes(gpus: readonly Forecasted[], { cpuSeconds, gpuSeconds }: PartitionOptions): Forecasted[] {
  const timed = (side: Side, seconds: Seconds | undefined): Side => {
    if (seconds === undefined) return side;
    if (seconds > 0 && seconds <= MAX_OWN_SECONDS)
      return { ...side, seconds, launchSeconds: Math.min(seconds, side.launchSeconds), spread: 0 };
    throw new InputError(`A launch cannot take ${seconds} s. Give a time above 0 and up to ${MAX_OWN_SECONDS} s.`);
  };
  const { subject, forecast } = gpus[0]!;
  const own: Forecast = {
    cpuAlone: (threads) => timed(forecast.cpuAlone(threads), cpuSeconds),
    gpuAlone: (level) => timed(forecast.gpuAlone(level), gpuSeconds),
    slowdowns: (resources) => forecast.slowdowns(resources),
  };
  return gpus.with(0, { subject, forecast: own });
}

function outcomeOf({ planner, plan, sorted, reason }: Choice): Outcome {
  let placed = 0;
  const ranges = plan.parts.map(({ gpu, first, end, seconds, transferSeconds }) => ({
    device: deviceName(gpu),
    first: placed,
    end: (placed += end - first),
    work: planner.problem.workShare({ first, end }),
    seconds,
    transferSeconds,
  }));
  const { gpuShare } = plan.config;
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
