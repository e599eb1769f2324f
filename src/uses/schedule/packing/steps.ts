import { InputError, LimitError } from "../../../support/errors.js";
import { lowestCost } from "./lower-bound.js";
import { inOrder, type Packing, type Step } from "./packing.js";
import { fixedConcurrency, iteratedWorstFit, largestMemoryFirst, variableConcurrency } from "./published.js";
import { searchSchedule } from "./search.js";

export const SCHEDULE_ALGORITHMS = ["search", "variable-lmf", "variable-iwfd", "fixed", "blind"] as const;
export type ScheduleAlgorithm = (typeof SCHEDULE_ALGORITHMS)[number];

const MAX_GROUPS = 2_000_000;
const DEFAULT_SYNC_COST = 0.5;

export interface ScheduleProblem {
  /** Each group's working set, in the unit of `capacity`. */
  readonly sizes: readonly number[];
  readonly capacity: number;
  readonly maxConcurrent: number;
  /** What a change of concurrency costs, in steps: above 0 and at most 1. */
  readonly syncCost?: number;
  readonly algorithm?: ScheduleAlgorithm;
  readonly seed?: number;
}

export interface Schedule {
  readonly algorithm: ScheduleAlgorithm;
  readonly capacity: number;
  readonly maxConcurrent: number;
  /** The groups that run together, counted from 0. */
  readonly steps: readonly (readonly number[])[];
  /** Changes of concurrency from one step to the next. */
  readonly syncs: number;
  readonly cost: number;
  /** No schedule that fits the capacity costs less. */
  readonly lowerBound: number;
  readonly warnings: readonly string[];
}

const PUBLISHED = {
  "variable-lmf": (packing: Packing) => variableConcurrency(packing, largestMemoryFirst),
  "variable-iwfd": (packing: Packing) => variableConcurrency(packing, iteratedWorstFit),
  fixed: fixedConcurrency,
};

/** Packs groups into steps whose working sets fit the capacity, at the least `steps + syncCost · syncs`. */
export function scheduleGroups(problem: ScheduleProblem): Schedule {
  const { capacity, syncCost = DEFAULT_SYNC_COST, algorithm = "search", seed = 1 } = problem;
  check({ ...problem, syncCost });
  const { sizes, wholeCapacity } = inWholeUnits(problem);
  const groups = sizes.map((_, group) => group);
  const oversized = groups.filter((group) => sizes[group]! > wholeCapacity);
  const fitting = groups.filter((group) => sizes[group]! <= wholeCapacity).sort((a, b) => sizes[b]! - sizes[a]!);
  const maxConcurrent = Math.min(problem.maxConcurrent, sizes.length);
  const packing: Packing = {
    sizes: Float64Array.from(fitting.map((group) => sizes[group]!)),
    capacity: wholeCapacity,
    maxConcurrent,
    syncCost,
    oversized: oversized.length,
  };
  const priced = (steps: Step[], lowerBound: number, warnings: string[]): Schedule => {
    const syncs = steps.filter((step, index) => index > 0 && step.length !== steps[index - 1]!.length).length;
    const cost = steps.length + syncCost * syncs;
    return { algorithm, capacity, maxConcurrent: problem.maxConcurrent, steps, syncs, cost, lowerBound, warnings };
  };

  if (algorithm === "blind") {
    const steps = inOrder(sizes.length, maxConcurrent);
    const over = steps.filter((step) => step.reduce((sum, group) => sum + sizes[group]!, 0) > wholeCapacity).length;
    const warning = `The blind order is over capacity in ${over} of its ${steps.length} steps.`;
    return priced(steps, lowestCost(packing), over > 0 ? [warning] : []);
  }
  const found =
    algorithm === "search"
      ? searchSchedule(packing, seed)
      : { steps: PUBLISHED[algorithm](packing), lowerBound: lowestCost(packing) };
  const steps = found.steps
    .map((step) => step.map((at) => fitting[at]!).sort((a, b) => a - b))
    .concat(oversized.map((group) => [group]))
    .sort((a, b) => b.length - a.length || a[0]! - b[0]!);
  return priced(steps, found.lowerBound, oversized.length > 0 ? [oversizedWarning(oversized, capacity)] : []);
}

export function checkGroupCount(groups: number): void {
  if (groups <= MAX_GROUPS) return;
  throw new LimitError(
    `${groups} groups are over the ${MAX_GROUPS} that can be put in order. Use larger groups or a smaller launch.`,
  );
}

function check({ sizes, capacity, maxConcurrent, syncCost }: ScheduleProblem & { syncCost: number }): void {
  if (sizes.length === 0) throw new InputError("There are no groups to schedule. Give sizes, as in --sizes 1,8,3.");
  checkGroupCount(sizes.length);
  const bad = sizes.findIndex((size) => !(size >= 0 && size < Infinity));
  if (bad >= 0) throw new InputError(`Group ${bad} has a size of ${sizes[bad]}. Give sizes of 0 or more.`);
  if (!(capacity > 0 && capacity < Infinity)) {
    throw new InputError(`A capacity of ${capacity} holds nothing. Give --capacity a size above 0.`);
  }
  if (!Number.isInteger(maxConcurrent) || maxConcurrent < 1) {
    throw new InputError(`${maxConcurrent} groups cannot make a step. Give --max-concurrent a whole number from 1.`);
  }
  if (!(syncCost > 0 && syncCost <= 1)) {
    throw new InputError(`A sync cannot cost ${syncCost} steps. Give --sync-cost a number above 0 and at most 1.`);
  }
}

/** Loads are added and taken away many times, which only whole numbers survive. Fractions keep nine digits, rounded up. */
function inWholeUnits({ sizes, capacity }: ScheduleProblem): { sizes: readonly number[]; wholeCapacity: number } {
  if (Number.isSafeInteger(capacity) && sizes.every(Number.isInteger)) return { sizes, wholeCapacity: capacity };
  const unit = 10 ** (Math.ceil(Math.log10(capacity)) - 9);
  const noise = 1e-6;
  const wholeCapacity = Math.floor(capacity / unit + noise);
  const whole = (size: number): number => Math.min(wholeCapacity, Math.abs(Math.ceil(size / unit - noise)));
  return { sizes: sizes.map((size) => (size > capacity ? Infinity : whole(size))), wholeCapacity };
}

function oversizedWarning(groups: readonly number[], capacity: number): string {
  if (groups.length === 1) return `Group ${groups[0]} is larger than the capacity of ${capacity}, so it runs alone.`;
  const named = groups.slice(0, 5).join(", ") + (groups.length > 5 ? ", ..." : "");
  return `${groups.length} groups (${named}) are larger than the capacity of ${capacity}, so each runs alone.`;
}
