import { linearRegression } from "simple-statistics";
import type { Subject } from "../../analysis/analysis.js";
import { slowestDimension } from "../../analysis/launch-box.js";
import type { Slowdowns } from "../../analytic/co-run.js";
import { Estimate } from "../../analytic/estimate.js";
import { idleWatts, type Side } from "../../analytic/forecast.js";
import type { GroupCosts } from "../../analytic/partition/group-costs.js";
import type { Resources } from "../../chip/configuration.js";
import { groupCount, groupCounts, type Size3 } from "../../kernel/workload.js";
import { Simulation } from "../../sim/simulation.js";
import { InputError } from "../../support/errors.js";
import { examine } from "../examine.js";
import type { SideCosts } from "./launch-costs.js";

/** The formulas; or the simulator on the whole launch, on one part of it, or on several. */
export type TimeSource = "estimate" | "profile" | "partial" | "fit";

export interface DeviceTimes {
  readonly cpu: Side;
  /** Each with the workload as examined for it. */
  readonly gpus: readonly (Side & { readonly subject: Subject })[];
  readonly slowdowns: Slowdowns;
}

const PROFILED_FRACTIONS = { profile: [1], partial: [1 / 8], fit: [1 / 16, 1 / 8, 1 / 4] };

/** What the whole launch takes on each device alone. */
export function deviceTimes(subject: Subject, costs: SideCosts, resources: Resources, source: TimeSource): DeviceTimes {
  const { workload, chip } = subject;
  const first = new Profiler(subject, source);
  const further = chip.moreGpus.map((gpu) => new Profiler(examine(workload, { ...chip, gpu, moreGpus: [] }), source));
  return {
    cpu: first.side(costs.cpu, (timer) => timer.cpuAlone(resources.cpuThreads)),
    gpus: [first, ...further].map((profiler) => ({
      ...profiler.side(costs.gpu, (timer) => timer.gpuAlone(resources.gpuLevel)),
      subject: profiler.subject,
    })),
    slowdowns: first.slowdowns(resources),
  };
}

/** Picks one device out of a forecast or a simulation. */
type Alone = <Result>(timer: { cpuAlone(threads: number): Result; gpuAlone(level: number): Result }) => Result;

class Profiler {
  readonly subject: Subject;
  readonly #estimate: Estimate;
  /** Of the launch's first groups, fewest first. */
  readonly #profiles: readonly { readonly groups: number; readonly simulation: Simulation }[];

  constructor(subject: Subject, source: TimeSource) {
    this.subject = subject;
    this.#estimate = new Estimate(subject);
    this.#profiles = (source === "estimate" ? [] : PROFILED_FRACTIONS[source])
      .map((fraction) => firstPart(subject, fraction))
      .map((part) => ({ groups: groupCount(part.workload.launch), simulation: new Simulation(part) }));
  }

  side(costs: GroupCosts, alone: Alone): Side {
    const estimated = alone<Side>(this.#estimate);
    if (this.#profiles.length === 0) return estimated;
    const whole = costs.duration({ first: 0, end: costs.groups }, estimated);
    const runs = this.#profiles.map(({ groups, simulation }) => ({
      size: costs.duration({ first: 0, end: groups }, estimated) / whole,
      ...alone<{ seconds: number; joules: number }>(simulation),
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

  slowdowns(resources: Resources): Slowdowns {
    return (this.#profiles.at(-1)?.simulation ?? this.#estimate).slowdowns(resources);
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
