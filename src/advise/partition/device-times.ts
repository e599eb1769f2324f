import { linearRegression } from "simple-statistics";
import type { Subject } from "../../analysis/analysis.js";
import { slowestDimension } from "../../analysis/launch-box.js";
import type { Slowdowns } from "../../analytic/co-run.js";
import { Estimate } from "../../analytic/estimate.js";
import { idleWatts, type Side } from "../../analytic/forecast.js";
import { partTimer } from "../../analytic/partition/plan.js";
import type { Resources } from "../../chip/configuration.js";
import { groupCount, groupCounts, type Size3 } from "../../kernel/workload.js";
import { launchCost } from "../../sim/effort.js";
import type { Device } from "../../sim/hardware.js";
import { type Alone, Simulation } from "../../sim/simulation.js";
import { firstWhere } from "../../support/bisect.js";
import { InputError } from "../../support/errors.js";
import { examine } from "../examine.js";
import type { LaunchCosts } from "./launch-costs.js";

/** The formulas; or the simulator on the whole launch, on one part of it, or on several. */
export type TimeSource = "estimate" | "profile" | "partial" | "fit";

export interface DeviceTimes {
  readonly cpu: Side;
  /** Each with the workload as examined for it. */
  readonly gpus: readonly (Side & { readonly subject: Subject })[];
  readonly slowdowns: Slowdowns;
}

const PROFILED_FRACTIONS = { profile: [1], partial: [1 / 8], fit: [1 / 16, 1 / 8, 1 / 4] };

/** Uneven work is hard to sample, so up to this cost, about five seconds, its profile runs every group. */
const EXACT_PROFILE_COST = 3e7;
const LONE_STEPS = 1000;

/** What the whole launch takes on each device alone. */
export function deviceTimes(
  subject: Subject,
  costs: LaunchCosts,
  resources: Resources,
  source: TimeSource,
): DeviceTimes {
  const { workload, chip } = subject;
  const further = chip.moreGpus.map((gpu) => examine({ ...workload, dataOn: "host" }, { ...chip, gpu, moreGpus: [] }));
  const profilers = [subject, ...further].map((each) => new Profiler(each, costs, resources, source));
  return {
    cpu: profilers[0]!.side("cpu"),
    gpus: profilers.map((profiler) => ({ ...profiler.side("gpu"), subject: profiler.subject })),
    slowdowns: profilers[0]!.slowdowns(),
  };
}

export function profilesExactly(subject: Subject, costs: LaunchCosts, source: TimeSource): boolean {
  return source === "profile" && costs.sorted !== undefined && launchCost(subject) <= EXACT_PROFILE_COST;
}

class Profiler {
  readonly #estimate: Estimate;
  /** Of the launch's first groups, fewest first. */
  readonly #profiles: readonly { readonly groups: number; readonly simulation: Simulation }[];
  /** Set when every group is simulated. */
  readonly #costliest: number | undefined;

  constructor(
    readonly subject: Subject,
    private readonly costs: LaunchCosts,
    private readonly resources: Resources,
    source: TimeSource,
  ) {
    const exact = profilesExactly(subject, costs, source);
    this.#costliest = exact ? costs.sorted?.order[0] : undefined;
    this.#estimate = new Estimate(subject);
    this.#profiles = (source === "estimate" ? [] : PROFILED_FRACTIONS[source])
      .map((fraction) => firstPart(subject, fraction))
      .map((part) => ({ groups: groupCount(part.workload.launch), simulation: new Simulation(part, { exact }) }));
  }

  side(device: Device): Side {
    const side = this.#scaledUp(device);
    return this.#costliest === undefined
      ? side
      : { ...side, loneGroupShare: this.#loneShare(device, side, this.#costliest) };
  }

  slowdowns(): Slowdowns {
    return (this.#profiles.at(-1)?.simulation ?? this.#estimate).slowdowns(this.resources);
  }

  #alone<Result>(device: Device, timer: Record<"cpuAlone" | "gpuAlone", (setting: number) => Result>): Result {
    return device === "cpu" ? timer.cpuAlone(this.resources.cpuThreads) : timer.gpuAlone(this.resources.gpuLevel);
  }

  /** The pace of a lone group at which the costliest one, which no split can shorten, takes what it does when simulated. */
  #loneShare(device: Device, side: Side, first: number): number {
    const costs = this.costs[device];
    const group = { first, end: first + 1 };
    const run = this.#profiles[0]!.simulation.runGroups(this.resources, { cpu: [], gpu: [], [device]: group });
    const reaches = (step: number): boolean =>
      partTimer({ ...side, loneGroupShare: step / LONE_STEPS }, costs)(group) >= run[`${device}Seconds`];
    return firstWhere(1, LONE_STEPS, reaches) / LONE_STEPS;
  }

  #scaledUp(device: Device): Side {
    const costs = this.costs[device];
    const estimated = this.#alone<Side>(device, this.#estimate);
    if (this.#profiles.length === 0) return estimated;
    const whole = costs.duration({ first: 0, end: costs.groups }, estimated);
    const runs = this.#profiles.map(({ groups, simulation }) => ({
      size: costs.duration({ first: 0, end: groups }, estimated) / whole,
      ...this.#alone<Alone>(device, simulation),
    }));
    const largest = runs.at(-1)!;
    const fitted = runs[0]!.size < largest.size && linearRegression(runs.map(({ size, seconds }) => [size, seconds]));
    // Where larger parts outgrow a cache, the fit starts below zero; the launch's latency is then the better guess.
    const start = Math.max(estimated.launchSeconds, fitted && fitted.m > 0 ? fitted.b : 0);
    const launchSeconds = Math.min(start, largest.seconds);
    return {
      ...estimated,
      launchSeconds,
      seconds: launchSeconds + (largest.size > 0 ? (largest.seconds - launchSeconds) / largest.size : 0),
      watts: Math.max(0, largest.joules / largest.seconds - idleWatts(this.subject.chip)),
    };
  }
}

function firstPart(subject: Subject, fraction: number): Subject {
  if (fraction === 1) return subject;
  const { workload, chip } = subject;
  const { kernel, launch } = workload;
  const slowest = slowestDimension(launch);
  const readsSize = kernel.values.some(
    (value) =>
      value.op === "launch" && value.dimension === slowest && ["globalSize", "groupCount"].includes(value.query),
  );
  if (readsSize) {
    throw new InputError(
      `${kernel.name} reads the size of its launch, so a smaller launch is not a part of it. Use --times profile.`,
    );
  }
  const items = Math.ceil(fraction * groupCounts(launch)[slowest]!) * launch.local[slowest]!;
  const cut = (dimension: 0 | 1 | 2): number =>
    Math.min(launch.global[dimension], dimension === slowest ? items : Infinity);
  const global: Size3 = [cut(0), cut(1), cut(2)];
  return examine({ ...workload, launch: { ...launch, global } }, chip);
}
