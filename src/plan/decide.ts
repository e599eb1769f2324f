import type { Resources } from "../chip/configuration.js";
import { formatSeconds } from "../support/units.js";
import { cheapest, type Plan, type Planner } from "./planner.js";

/** What a split must clear to be preferred to the better single device, when its times come with no spread. */
export interface Thresholds {
  /** The least fraction of the time that it must save. */
  readonly minGain: number;
  /** The least time that it must save: what driving a second device costs. */
  readonly minSavingSeconds: number;
}

/**
 * Two co-runs of one launch differ by about 5%, so a smaller gain cannot be told from noise. Launching on a GPU and
 * waiting for it takes 30 to 50 µs however small its part, which the formula scales away with the share.
 */
export const DEFAULT_THRESHOLDS: Thresholds = { minGain: 0.05, minSavingSeconds: 50e-6 };

export interface Rules extends Thresholds {
  /** The groups that keep each GPU's units busy. When given, a device whose part cannot fill it is dropped. */
  readonly gpuFills?: readonly number[];
}

export interface Choice {
  readonly planner: Planner;
  readonly plan: Plan;
  /** Whether the plan is for one of the reordered problems. */
  readonly sorted: boolean;
  readonly reason?: string;
}

/** `cpu`, `gpu`, or `gpu2` and so on for a chip's further GPUs. */
export function deviceName(gpu: number | undefined): string {
  return gpu === undefined ? "cpu" : gpu === 0 ? "gpu" : `gpu${gpu + 1}`;
}

/** Glinda's decision: the simplest plan that no other clearly beats. One device, then a split, then a split of sorted groups. */
export function decide(
  planner: Planner,
  resources: Resources,
  rules: Rules,
  reordered: readonly Planner[] = [],
): Choice {
  const { obstacle, groups } = planner.problem;
  const single = cheapest(planner.singles(resources));
  if (obstacle !== undefined)
    return { planner, plan: single, sorted: false, reason: `It cannot be split: ${obstacle}.` };

  const whyNot = (plan: Plan, simpler: Plan): string | undefined => {
    if (planner.objective === "time") return whyNotWorthSplitting(simpler.expectedCost, plan.expectedCost, rules);
    const gain = 1 - plan.expectedCost / simpler.expectedCost;
    return gain > 0 && gain >= rules.minGain ? undefined : `No split saves enough ${planner.objective}.`;
  };
  const underfilled = ({ parts }: Plan): string | undefined => {
    for (const { gpu, first, end } of rules.gpuFills && parts.length > 1 ? parts : []) {
      const fill = gpu === undefined ? resources.cpuThreads : rules.gpuFills![gpu]!;
      const name = deviceName(gpu).toUpperCase();
      if (end - first < fill)
        return `The ${name}'s part would be ${end - first} of the ${fill} work-groups that it takes to fill it.`;
    }
    return undefined;
  };
  const best = planner.best(resources);
  // Where the CPU's part is too small, several GPUs may still share the work.
  const split = underfilled(best) ? planner.at(resources, groups) : best;
  const objection = underfilled(split) ?? whyNot(split, single);
  const plan = objection === undefined ? planner.aligned(split) : single;

  const inOrder = reordered.map((each) => ({ planner: each, plan: each.best(resources), sorted: true }));
  const sorted = inOrder.toSorted((a, b) => a.plan.expectedCost - b.plan.expectedCost)[0];
  if (sorted && whyNot(sorted.plan, plan) === undefined) return sorted;
  return { planner, plan, sorted: false, reason: underfilled(best) ?? objection };
}

export function whyNotWorthSplitting(single: number, split: number, thresholds: Thresholds): string | undefined {
  const saving = single - split;
  if (saving <= 0) return "No split is faster.";
  if (saving < thresholds.minGain * single) {
    return `A split would save ${percent(saving / single)} of the time, under the ${percent(thresholds.minGain)} asked of it.`;
  }
  if (saving < thresholds.minSavingSeconds) {
    return `A split would save ${formatSeconds(saving)}, under the ${formatSeconds(thresholds.minSavingSeconds)} that driving a second device costs.`;
  }
  return undefined;
}

const percent = (fraction: number): string => `${Number((100 * fraction).toPrecision(2))}%`;
