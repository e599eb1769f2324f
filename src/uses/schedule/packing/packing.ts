import { leastBy } from "../../../support/least-by.js";

/** The groups that run together, as indices into `sizes`. */
export type Step = number[];

/** Bin packing with at most `maxConcurrent` items to a bin, and a price on each change in their number. */
export interface Packing {
  /** Whole numbers, largest first, none above the capacity. */
  readonly sizes: Float64Array;
  readonly capacity: number;
  readonly maxConcurrent: number;
  readonly syncCost: number;
  /** Further groups, larger than the capacity, each of which is a step of its own. */
  readonly oversized: number;
}

export function concurrencies(packing: Packing, steps: readonly Step[]): Set<number> {
  const used = new Set(steps.map((step) => step.length));
  return packing.oversized > 0 ? used.add(1) : used;
}

/** The cost once the steps are sorted by concurrency. */
export function costOf(packing: Packing, steps: readonly Step[]): number {
  return steps.length + packing.oversized + packing.syncCost * Math.max(0, concurrencies(packing, steps).size - 1);
}

export function cheapest(packing: Packing, candidates: readonly Step[][]): Step[] {
  return leastBy(candidates, (steps) => costOf(packing, steps));
}

export function loadOf({ sizes }: Packing, step: Step): number {
  return step.reduce((sum, group) => sum + sizes[group]!, 0);
}

/** All the groups in their order, `perStep` at a time. */
export function inOrder(groups: number, perStep: number): Step[] {
  return Array.from({ length: Math.ceil(groups / perStep) }, (_, step) =>
    Array.from({ length: Math.min(perStep, groups - step * perStep) }, (_, at) => step * perStep + at),
  );
}
