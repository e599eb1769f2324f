import { groupCounts, type Launch, type Size3 } from "../../kernel/workload.js";
import type { ItemRun } from "./cache-traffic.js";

/** The first `count` cells of a box, dimension 0 fastest, as a smaller box whose sides need not be whole. */
function leadingCells(count: number, box: Size3): number[] {
  let left = count;
  return box.map((side) => {
    const taken = Math.max(1, Math.min(side, left));
    left /= taken;
    return taken;
  });
}

/** A work-group as one request of `lanes` work-items, and the repetitions of that request which make up the rest. */
export function groupInRequests({ local }: Launch, lanes: number): { request: ItemRun[]; rest: ItemRun[] } {
  const taken = leadingCells(lanes, local);
  const request = taken.map((count, axis) => ({ axis, count, step: 1 }));
  const rest = taken.map((step, axis) => ({ axis, count: local[axis]! / step, step }));
  return { request: request.filter(({ count }) => count > 1), rest: rest.filter(({ count }) => count > 1) };
}

/** `count` work-groups that are `apart` from each other in the order of dispatch. */
export function groupsApart(launch: Launch, count: number, apart: number): ItemRun[] {
  const counts = groupCounts(launch);
  const skipped = leadingCells(apart, counts);
  const spanned = leadingCells(count * apart, counts);
  return spanned
    .map((span, axis) => ({
      axis,
      count: span / skipped[axis]!,
      step: launch.local[axis]! * Math.ceil(skipped[axis]!),
    }))
    .filter((run) => run.count > 1);
}
