import type { Subject } from "../analysis/analysis.js";
import { type Chip, hardwareThreads, type Joules, type Seconds } from "../chip/chip.js";
import { type Configuration, FULL_GPU, type Resources } from "../chip/configuration.js";
import { groupCount } from "../kernel/workload.js";
import { product } from "../support/sums.js";
import { coRunSeconds, NO_SLOWDOWN, type Slowdowns } from "./co-run.js";
import { type Forecast, idleWatts, linkSeconds, partSeconds, type Side } from "./forecast.js";
import type { Objective } from "./objective.js";

/** A configuration and what is expected of it. */
export interface Plan {
  readonly config: Configuration;
  readonly seconds: Seconds;
  readonly joules: Joules;
  /** The objective's geometric mean over the forecast's possible errors. Plans are ranked by it. */
  readonly expectedCost: number;
}

/** One way to divide the groups, with all about it that does not depend on the resources. */
interface Division {
  readonly gpuGroups: number;
  readonly gpuWork: number;
  readonly transferSeconds: Seconds;
}

/** Shares are tried evenly in log-odds, since a side with 2% of the work minds a 1% change. */
const SHARE_STEPS = 96;
const MOST_LOG_ODDS = 5.5;

/**
 * Equally likely errors of the CPU's and the GPU's forecast, in units of their spreads: the octiles of a Laplace
 * distribution, paired so that the two are uncorrelated.
 */
// prettier-ignore
const ERRORS = [
  [-2.39, -0.14], [-1, 0.48], [-0.48, 2.39], [-0.14, -1], [0.14, 1], [0.48, -2.39], [1, 0.14], [2.39, -0.48],
] as const;

/** Half the variance is taken to be common to both sides, as a misjudged footprint is, and that moves no share. */
const OWN_ERROR = Math.SQRT1_2;

const NO_ERROR = { cpu: 1, gpu: 1 };

interface Pairing {
  readonly cpu: Side | undefined;
  readonly gpu: Side | undefined;
  readonly slowdowns: Slowdowns;
  /** How much longer each side may really take. */
  readonly factors: readonly Slowdowns[];
}

/** Turns a forecast of each side into the time and energy of any split, and finds the best one. */
export class SplitPlanner {
  readonly #subject: Subject;
  readonly #forecast: Forecast;
  readonly #objective: Objective;
  readonly #groups: number;
  readonly #divisions: readonly Division[];

  constructor(subject: Subject, forecast: Forecast, objective: Objective) {
    this.#subject = subject;
    this.#forecast = forecast;
    this.#objective = objective;
    this.#groups = groupCount(subject.workload.launch);
    const shares = Array.from({ length: SHARE_STEPS + 1 }, (_, step) => {
      return 1 / (1 + Math.exp(MOST_LOG_ODDS * (1 - (2 * step) / SHARE_STEPS)));
    });
    const counts = new Set([0, ...shares, 1].map((share) => Math.round(share * this.#groups)));
    this.#divisions = [...counts].map((count) => this.#divide(count));
  }

  at(config: Configuration): Plan {
    return this.#plan(config, this.#pair(config), this.#divide(Math.round(config.gpuShare * this.#groups)));
  }

  /** At every share that is tried, rising. */
  curve(resources: Resources): Plan[] {
    const pairing = this.#pair(resources);
    return this.#legal(resources).map((division) => this.#plan(resources, pairing, division));
  }

  /**
   * At the share with the least expected cost, which spares the slower side, since overloading it costs more.
   * Undefined when the launch has too few groups to divide.
   */
  best(resources: Resources): Plan | undefined {
    const pairing = this.#pair(resources);
    const divisions = this.#legal(resources);
    if (divisions.length === 0) return undefined;
    // Errors only add to the cost on average, so a share that loses even without them need not be weighed.
    const bounds = divisions.map((division) => this.#cost(this.#objective, pairing, division, NO_ERROR));
    let best = this.#plan(resources, pairing, divisions[bounds.indexOf(Math.min(...bounds))]!);
    divisions.forEach((division, at) => {
      if (bounds[at]! < best.expectedCost && this.#expectedCost(pairing, division) < best.expectedCost) {
        best = this.#plan(resources, pairing, division);
      }
    });
    return best;
  }

  /** A device that is on gets at least one group. */
  #legal({ cpuThreads, gpuLevel }: Resources): readonly Division[] {
    if (gpuLevel === 0) return this.#divisions.slice(0, 1);
    return cpuThreads === 0 ? this.#divisions.slice(-1) : this.#divisions.slice(1, -1);
  }

  #divide(gpuGroups: number): Division {
    const range = { first: 0, end: gpuGroups };
    const gpuWork = gpuGroups % this.#groups === 0 ? gpuGroups / this.#groups : this.#subject.analysis.workShare(range);
    return { gpuGroups, gpuWork, transferSeconds: linkSeconds(this.#subject, range) };
  }

  #pair(resources: Resources): Pairing {
    const cpu = resources.cpuThreads > 0 ? this.#forecast.cpuAlone(resources.cpuThreads) : undefined;
    const gpu = resources.gpuLevel > 0 ? this.#forecast.gpuAlone(resources.gpuLevel) : undefined;
    if (!cpu || !gpu) return { cpu, gpu, slowdowns: NO_SLOWDOWN, factors: [NO_ERROR] };
    const factors = ERRORS.map(([cpuError, gpuError]) => ({
      cpu: Math.exp(cpuError * OWN_ERROR * cpu.spread),
      gpu: Math.exp(gpuError * OWN_ERROR * gpu.spread),
    }));
    return { cpu, gpu, slowdowns: this.#forecast.slowdowns(resources), factors };
  }

  #plan({ cpuThreads, gpuLevel }: Resources, pairing: Pairing, division: Division): Plan {
    return {
      config: { cpuThreads, gpuLevel, gpuShare: division.gpuGroups / this.#groups },
      seconds: this.#cost("time", pairing, division, NO_ERROR),
      joules: this.#cost("energy", pairing, division, NO_ERROR),
      expectedCost: this.#expectedCost(pairing, division),
    };
  }

  #expectedCost(pairing: Pairing, division: Division): number {
    const { factors } = pairing;
    const costs = factors.map((factor) => this.#cost(this.#objective, pairing, division, factor));
    return product(costs) ** (1 / factors.length);
  }

  #cost(objective: Objective, { cpu, gpu, slowdowns }: Pairing, division: Division, factor: Slowdowns): number {
    const { gpuGroups, gpuWork, transferSeconds } = division;
    const cpuPart = cpu ? partSeconds(cpu, this.#groups - gpuGroups, this.#groups, 1 - gpuWork) : 0;
    const gpuPart = gpu ? partSeconds(gpu, gpuGroups, this.#groups, gpuWork) : 0;
    // Launch latencies and transfers are known, and the other device does not stretch them.
    const cpuLaunch = cpu?.launchSeconds ?? 0;
    const gpuLaunch = gpu?.launchSeconds ?? 0;
    const ends = coRunSeconds((cpuPart - cpuLaunch) * factor.cpu, (gpuPart - gpuLaunch) * factor.gpu, slowdowns);
    const seconds = Math.max(cpuLaunch + ends.cpu, gpuLaunch + transferSeconds + ends.gpu);
    if (objective === "time") return seconds;
    const active = (cpu?.watts ?? 0) * cpuPart * factor.cpu + (gpu?.watts ?? 0) * gpuPart * factor.gpu;
    return active + idleWatts(this.#subject.chip) * seconds;
  }
}

/** Plans whose costs are this close count as tied. */
const NEAR_TIE = 1.005;

/** Of plans in order of cost, the one with the fewest resources among those that tie with the first. */
export function choosePlan(plans: readonly Plan[], chip: Chip): Plan {
  const used = ({ config }: Plan): number => config.cpuThreads / hardwareThreads(chip) + config.gpuLevel / FULL_GPU;
  return plans
    .filter(({ expectedCost }) => expectedCost <= NEAR_TIE * plans[0]!.expectedCost)
    .reduce((fewest, plan) => (used(plan) < used(fewest) ? plan : fewest));
}
