import { type Thresholds, whyNotWorthSplitting, whyTooSmall } from "../glinda.js";
import { costUnder, type SplitObjective } from "../objective.js";
import { bestPlan, cheapestPlan, planner, type SplitPlan, type SplitProblem } from "./plan.js";

export interface Rules extends Thresholds {
  /** Why the launch cannot be split, if it cannot. */
  readonly obstacle: string | undefined;
  /** Drops a device whose part cannot fill it. A narrow peak of uneven work is worth a device all the same. */
  readonly mustFill: boolean;
}

export interface Choice {
  readonly problem: SplitProblem;
  readonly plan: SplitPlan;
  /** Whether the plan is for one of the reordered problems. */
  readonly sorted: boolean;
  readonly reason?: string;
}

/** The simplest plan that no other clearly beats: one device, then a split, then a split of sorted groups. */
export function decide(
  problem: SplitProblem,
  reordered: readonly SplitProblem[],
  objective: SplitObjective,
  rules: Rules,
): Choice {
  const plain = decideInOrder(problem, objective, rules);
  if (rules.obstacle !== undefined || reordered.length === 0) return plain;
  const plans = reordered.map((each) => bestPlan(each, objective));
  const plan = cheapestPlan(plans, objective);
  if (whyNotPreferred(plan, plain.plan, objective, rules) !== undefined) return plain;
  return { problem: reordered[plans.indexOf(plan)]!, plan, sorted: true };
}

function decideInOrder(problem: SplitProblem, objective: SplitObjective, rules: Rules): Choice {
  const { groups } = problem.cpu.costs;
  const onOneGpu = problem.gpus.map((gpu) => planner(problem, [gpu])(groups));
  const single = cheapestPlan([planner(problem)(0), ...onOneGpu], objective);
  if (rules.obstacle !== undefined)
    return { problem, plan: single, sorted: false, reason: `It cannot be split: ${rules.obstacle}.` };

  const best = bestPlan(problem, objective);
  const underfilled = (plan: SplitPlan): string | undefined =>
    plan.parts
      .map(({ device, first, end }) => whyTooSmall(device.name.toUpperCase(), end - first, device.fill))
      .find((reason) => rules.mustFill && plan.parts.length > 1 && reason !== undefined);
  // Where the CPU's part is too small, several GPUs may still share the work.
  const allGpus = planner(problem)(groups);
  const plan = underfilled(best) && !underfilled(allGpus) ? allGpus : best;
  const reason = underfilled(plan) ?? whyNotPreferred(plan, single, objective, rules);
  return { problem, plan: reason === undefined ? plan : single, sorted: false, reason: underfilled(best) ?? reason };
}

function whyNotPreferred(
  plan: SplitPlan,
  simpler: SplitPlan,
  objective: SplitObjective,
  thresholds: Thresholds,
): string | undefined {
  if (objective === "time") return whyNotWorthSplitting(simpler.seconds, plan.seconds, thresholds);
  const gain = 1 - costUnder(objective, plan) / costUnder(objective, simpler);
  return gain > 0 && gain >= thresholds.minGain ? undefined : `No split saves enough ${objective}.`;
}
