import type { GroupRange } from "../../kernel/workload.js";
import { LeastLoaded } from "../../support/least-loaded.js";
import { type Side, waves } from "../forecast.js";

/** Only so many of a part's last groups are scheduled one by one; those before them are taken to fill all slots evenly. */
const SCHEDULED_GROUPS = 4096;

/** What a launch's groups cost one kind of device, in the order in which they are dispatched. */
export interface GroupCosts {
  readonly groups: number;
  /** The fraction of the whole cost. */
  share(range: GroupRange): number;
  /** The time of these groups on a side, in units of its own: only the ratio of two such times has a meaning. */
  duration(range: GroupRange, side: Pick<Side, "slots" | "loneGroupShare">): number;
}

/** For costs that change so slowly, if at all, that a part's groups count as alike. */
export function smoothCosts(
  groups: number,
  share = ({ first, end }: GroupRange) => (end - first) / groups,
): GroupCosts {
  return {
    groups,
    share,
    duration(range, side) {
      const count = range.end - range.first;
      return count > 0 ? (waves(count, side) * share(range)) / count : 0;
    },
  };
}

export function listedCosts(costs: Float64Array): GroupCosts {
  const before = new Float64Array(costs.length + 1);
  costs.forEach((cost, group) => (before[group + 1] = before[group]! + cost));
  return {
    groups: costs.length,
    share: ({ first, end }) => (before[end]! - before[first]!) / before[costs.length]!,
    duration({ first, end }, { slots, loneGroupShare }) {
      const from = Math.max(first, end - SCHEDULED_GROUPS - slots);
      const loads = new Float64Array(slots).fill((before[from]! - before[first]!) / slots);
      const idlest = new LeastLoaded(loads);
      for (let group = from; group < end; group++) idlest.raiseTo(idlest.load + costs[group]!);
      // Resident groups share the device equally, so they speed up as slots fall idle, to the pace of a lone group.
      return loads.sort().reduce((time, load, idle) => {
        const pace = Math.max(loneGroupShare, (slots - idle) / slots);
        return time + (load - (loads[idle - 1] ?? 0)) * pace;
      }, 0);
    },
  };
}
