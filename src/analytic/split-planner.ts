import type { Subject } from "../analysis/analysis.js";
import { type Chip, hardwareThreads, type Joules, type Seconds } from "../chip/chip.js";
import { type Configuration, FULL_GPU, gpuGroups, type Resources } from "../chip/configuration.js";
import { groupCount } from "../kernel/workload.js";
import { coRunSeconds, NO_SLOWDOWN, type Slowdowns } from "./co-run.js";
import { type Forecast, idleWatts, linkSeconds, type Part, partOf, partWaves, type Side } from "./forecast.js";
import type { Objective } from "./objective.js";
import { atWholeRows, rowSizes } from "./whole-rows.js";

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
  readonly cpu: Part;
  readonly gpu: Part;
  readonly transferSeconds: Readonly<Record<"cpu" | "gpu", Seconds>>;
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

/** One device at one setting, with its running time alone under each of the divisions that are tried. */
interface Runner {
  readonly side: Side;
  readonly seconds: readonly Seconds[];
}

interface Pairing {
  readonly resources: Resources;
  readonly cpu: Runner;
  readonly gpu: Runner;
  readonly slowdowns: Slowdowns;
  /** How much longer each side may really take. */
  readonly factors: readonly Slowdowns[];
}

const OFF: Side = { seconds: 0, launchSeconds: 0, watts: 0, slots: 1, loneGroupShare: 1, spread: 0 };

/** Turns a forecast of each side into the time and energy of any split, and finds the best one. */
export class SplitPlanner {
  readonly #groups: number;
  readonly #whole: Part;
  readonly #idleWatts: number;
  readonly #divisions: readonly Division[];
  /** The indices of those that give each device some groups. */
  readonly #splits: readonly number[];
  readonly #runners: Record<"cpu" | "gpu", Runner[]> = { cpu: [], gpu: [] };

  /** `shares` are those to try; by default, enough to find the best. */
  constructor(
    private readonly subject: Subject,
    private readonly forecast: Forecast,
    private readonly objective: Objective,
    shares = everyShare(),
  ) {
    const groups = (this.#groups = groupCount(subject.workload.launch));
    this.#whole = partOf(subject, { first: 0, end: groups });
    this.#idleWatts = idleWatts(subject.chip);
    this.#divisions = [...new Set(shares.map((share) => gpuGroups(share, groups)))].map((end) => ({
      cpu: partOf(subject, { first: end, end: groups }),
      gpu: partOf(subject, { first: 0, end }),
      transferSeconds: {
        cpu: linkSeconds(subject, "cpu", { first: end, end: groups }),
        gpu: linkSeconds(subject, "gpu", { first: 0, end }),
      },
    }));
    this.#splits = [...this.#divisions.keys()].slice(1, -1);
  }

  at(config: Configuration): Plan {
    const planner = new SplitPlanner(this.subject, this.forecast, this.objective, [config.gpuShare]);
    return planner.#plan(planner.#pair(config), 0);
  }

  /** The same resources, cut at whole rows of groups where that costs next to nothing. */
  aligned({ config }: Plan): Plan {
    const groups = this.#groups;
    const at = (cut: number): Plan => this.at({ ...config, gpuShare: cut / groups });
    const sizes = rowSizes(this.subject.workload.launch);
    return at(atWholeRows(gpuGroups(config.gpuShare, groups), groups, sizes, (cut) => at(cut).expectedCost));
  }

  /** At every share that is tried, rising. */
  curve(resources: Resources): Plan[] {
    const pairing = this.#pair(resources);
    return this.#legal(resources).map((division) => this.#plan(pairing, division));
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
    const bounds = divisions.map((division) => this.#cost(this.objective, pairing, division, NO_ERROR));
    let best = divisions[bounds.indexOf(Math.min(...bounds))]!;
    let least = this.#expectedCost(pairing, best);
    divisions.forEach((division, at) => {
      const cost = bounds[at]! < least ? this.#expectedCost(pairing, division) : Infinity;
      if (cost < least) [best, least] = [division, cost];
    });
    return this.#plan(pairing, best);
  }

  /** The indices of the divisions in which a device that is on gets at least one group. */
  #legal({ cpuThreads, gpuLevel }: Resources): readonly number[] {
    if (gpuLevel === 0) return [0];
    return cpuThreads === 0 ? [this.#divisions.length - 1] : this.#splits;
  }

  #runner(device: "cpu" | "gpu", setting: number): Runner {
    if (!this.#runners[device][setting]) {
      const side = setting > 0 ? this.forecast[`${device}Alone`](setting) : OFF;
      const perWave = (side.seconds - side.launchSeconds) / partWaves(this.#whole, side);
      const seconds = this.#divisions.map((division) =>
        Math.min(side.seconds - side.launchSeconds, perWave * partWaves(division[device], side)),
      );
      this.#runners[device][setting] = { side, seconds };
    }
    return this.#runners[device][setting];
  }

  #pair(resources: Resources): Pairing {
    const [cpu, gpu] = [this.#runner("cpu", resources.cpuThreads), this.#runner("gpu", resources.gpuLevel)];
    const lean = { cpu: cpu.side.lean ?? 1, gpu: gpu.side.lean ?? 1 };
    if (cpu.side === OFF || gpu.side === OFF) return { resources, cpu, gpu, slowdowns: NO_SLOWDOWN, factors: [lean] };
    const factors = ERRORS.map(([cpuError, gpuError]) => ({
      cpu: lean.cpu * Math.exp(cpuError * OWN_ERROR * cpu.side.spread),
      gpu: lean.gpu * Math.exp(gpuError * OWN_ERROR * gpu.side.spread),
    }));
    return { resources, cpu, gpu, slowdowns: this.forecast.slowdowns(resources), factors };
  }

  #plan(pairing: Pairing, division: number): Plan {
    const { cpuThreads, gpuLevel } = pairing.resources;
    return {
      config: { cpuThreads, gpuLevel, gpuShare: this.#divisions[division]!.gpu.groups / this.#groups },
      seconds: this.#cost("time", pairing, division, NO_ERROR),
      joules: this.#cost("energy", pairing, division, NO_ERROR),
      expectedCost: this.#expectedCost(pairing, division),
    };
  }

  #expectedCost(pairing: Pairing, division: number): number {
    let product = 1;
    for (const factor of pairing.factors) product *= this.#cost(this.objective, pairing, division, factor);
    return product ** (1 / pairing.factors.length);
  }

  #cost(objective: Objective, { cpu, gpu, slowdowns }: Pairing, division: number, factor: Slowdowns): number {
    const cpuSeconds = cpu.seconds[division]! * factor.cpu;
    const gpuSeconds = gpu.seconds[division]! * factor.gpu;
    // Launch latencies and transfers are known, and the other device does not stretch them.
    const [cpuLaunch, gpuLaunch] = [cpu.side.launchSeconds, gpu.side.launchSeconds];
    const ends = coRunSeconds(cpuSeconds, gpuSeconds, slowdowns);
    const moving = this.#divisions[division]!.transferSeconds;
    const seconds = Math.max(cpuLaunch + moving.cpu + ends.cpu, gpuLaunch + moving.gpu + ends.gpu);
    if (objective === "time") return seconds;
    const active = cpu.side.watts * (cpuLaunch + cpuSeconds) + gpu.side.watts * (gpuLaunch + gpuSeconds);
    return active + this.#idleWatts * seconds;
  }
}

function everyShare(): number[] {
  const logOdds = Array.from({ length: SHARE_STEPS + 1 }, (_, step) => MOST_LOG_ODDS * ((2 * step) / SHARE_STEPS - 1));
  return [0, ...logOdds.map((odds) => 1 / (1 + Math.exp(-odds))), 1];
}

/** Plans whose costs are this close count as tied. */
const NEAR_TIE = 1.002;

/** Of plans in order of cost, the one with the fewest resources among those that tie with the first. */
export function choosePlan(plans: readonly Plan[], chip: Chip): Plan {
  const used = ({ config }: Plan): number => config.cpuThreads / hardwareThreads(chip) + config.gpuLevel / FULL_GPU;
  return plans
    .filter(({ expectedCost }) => expectedCost <= NEAR_TIE * plans[0]!.expectedCost)
    .reduce((fewest, plan) => (used(plan) < used(fewest) ? plan : fewest));
}
