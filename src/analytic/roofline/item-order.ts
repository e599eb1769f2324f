import { greatestCommonDivisor } from "../../analysis/counting/lattice.js";
import { product } from "../../support/sums.js";
import { groupCounts, type Launch, type Size3 } from "../../workload/workload.js";

/** `count` work-items of a group, or `count` groups, `step` apart along one dimension of the launch. */
export interface ItemRun {
  readonly of: "items" | "groups";
  readonly axis: number;
  readonly count: number;
  readonly step: number;
  /** How far each step also goes along the next dimension, on average. */
  readonly climb?: number;
}

/** The order in which a device's work-items come to a cache. */
export interface ItemOrder {
  /** The work-items that make one request together: a warp or a vector. */
  readonly request: readonly ItemRun[];
  /** The requests that go through the kernel side by side. */
  readonly lockstep: readonly ItemRun[];
  /** Those that follow one another within a work-group, from one barrier to the next, fastest first. */
  readonly inTurn: readonly ItemRun[];
  /** The groups that follow. */
  readonly later: readonly ItemRun[];
}

export function itemsIn(runs: readonly ItemRun[]): number {
  return product(runs.map(({ count }) => count));
}

/** The first `count` cells of a box, dimension 0 fastest, as a smaller box whose sides need not be whole. */
function leadingCells(count: number, box: Size3): number[] {
  let left = count;
  return box.map((side) => {
    const taken = Math.max(1, Math.min(side, left));
    left /= taken;
    return taken;
  });
}

const repeats = ({ count }: ItemRun): boolean => count > 1;

/** A work-group as one request of `lanes` work-items, and the repetitions of that request which make up the rest. */
export function groupInRequests({ local }: Launch, lanes: number): { request: ItemRun[]; rest: ItemRun[] } {
  const taken = leadingCells(lanes, local);
  const request = taken.map((count, axis): ItemRun => ({ of: "items", axis, count, step: 1 }));
  const rest = taken.map((step, axis): ItemRun => ({ of: "items", axis, count: local[axis]! / step, step }));
  return { request: request.filter(repeats), rest: rest.filter(repeats) };
}

/** `count` work-groups that are `apart` from each other in the order of dispatch. */
export function groupsApart(launch: Launch, count: number, apart: number): ItemRun[] {
  const counts = groupCounts(launch);
  const [width, height] = counts;
  // Groups that are dealt round the units fall in other columns in each row of the launch.
  const columns = width / greatestCommonDivisor(width, apart);
  if (height > 1 && apart > 1 && count * apart > width && columns >= count)
    return [{ of: "groups", axis: 0, count, step: apart % width, climb: apart / width } as const].filter(repeats);
  const skipped = leadingCells(apart, counts);
  return leadingCells(count * apart, counts)
    .map((span, axis): ItemRun => ({
      of: "groups",
      axis,
      count: span / skipped[axis]!,
      step: Math.ceil(skipped[axis]!),
    }))
    .filter(repeats);
}
