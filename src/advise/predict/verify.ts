import type { Subject } from "../../analysis/analysis.js";
import { costUnder, type Objective } from "../../analytic/objective.js";
import { choosePlan, type Plan } from "../../analytic/split-planner.js";
import { atWholeRows, rowSizes } from "../../analytic/whole-rows.js";
import { type Configuration, gpuGroups, type Resources } from "../../chip/configuration.js";
import { groupCount } from "../../kernel/workload.js";
import { sameResources } from "../../learn/swept-workload.js";
import { fullResources } from "../../learn/training-grid.js";
import type { SimulationResult } from "../../sim/result.js";
import { Simulation } from "../../sim/simulation.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import type { Ranking } from "./ranking.js";

export interface Verification {
  /** Each at its best share, best first. */
  readonly plans: readonly Plan[];
  readonly chosen: Plan;
  readonly all: Plan;
}

const MOST_CANDIDATES = 8;

/** The choice, everything in use, and then the best of each level and thread count: neighbours tend to err alike. */
export function candidates({ plans, chosen, subject }: Ranking): Resources[] {
  const configs = plans.map(({ config }) => config);
  const isFirstOf = (field: keyof Resources, config: Configuration): boolean =>
    configs.find((other) => other[field] === config[field]) === config;
  const varied = configs.filter((config) => isFirstOf("gpuLevel", config) || isFirstOf("cpuThreads", config));
  return [chosen.config, fullResources(subject), ...varied]
    .filter((config, at, list) => list.findIndex((other) => sameResources(other, config)) === at)
    .slice(0, MOST_CANDIDATES);
}

/** A device that is given no work is off. */
function withoutIdleDevice({ cpuThreads, gpuLevel, gpuShare }: Configuration): Configuration {
  return { cpuThreads: gpuShare < 1 ? cpuThreads : 0, gpuLevel: gpuShare > 0 ? gpuLevel : 0, gpuShare };
}

function planOf({ config, seconds, joules }: SimulationResult, objective: Objective): Plan {
  return {
    config: withoutIdleDevice(config),
    seconds,
    joules,
    expectedCost: costUnder(objective, { seconds, joules }),
  };
}

/** Simulates the top few candidates of a ranking, and `all` on the workload as it was `given`. */
export async function verify(
  ranking: Ranking,
  given: Subject,
  objective: Objective,
  monitor: Monitor,
): Promise<Verification> {
  const { subject } = ranking;
  const simulation = new Simulation(subject);
  const wanted = candidates(ranking);
  const plans: Plan[] = [];
  for (const [done, resources] of wanted.entries()) {
    await checkpoint(monitor, { task: "Verifying", done, total: wanted.length });
    const plan = planOf(simulation.best(resources, objective), objective);
    if (!plans.some(({ config }) => sameResources(config, plan.config))) plans.push(plan);
  }
  plans.sort((a, b) => a.expectedCost - b.expectedCost);
  const all = planOf(
    (given === subject ? simulation : new Simulation(given)).best(fullResources(given), objective),
    objective,
  );
  const { config } = choosePlan(plans, subject.chip);
  const groups = groupCount(subject.workload.launch);
  const at = (cut: number): Plan => planOf(simulation.run({ ...config, gpuShare: cut / groups }), objective);
  const sizes = rowSizes(subject.workload.launch);
  const cut = atWholeRows(gpuGroups(config.gpuShare, groups), groups, sizes, (each) => at(each).expectedCost);
  return { plans, chosen: at(cut), all };
}
