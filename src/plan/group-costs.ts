import type { Subject } from "../analysis/analysis.js";
import { LeastLoaded } from "../support/least-loaded.js";
import { groupCount, type GroupRange } from "../workload/workload.js";

/** How many groups a device runs at once, and the time of one with the device to itself over that of such a wave. */
export interface Waves {
  readonly slots: number;
  readonly loneGroupShare: number;
}

const cube = (value: number): number => value * value * value;

/** The time of `groups` groups, in waves. A last one takes as long as one group does, and nears a whole wave as it fills. */
export function waves(groups: number, { slots, loneGroupShare }: Waves): number {
  const filled = cube((groups % slots) / slots);
  return Math.floor(groups / slots) + (filled === 0 ? 0 : Math.cbrt(filled + (1 - filled) * cube(loneGroupShare)));
}

/** Only so many of a part's last groups are scheduled one by one; those before them are taken to fill all slots evenly. */
const SCHEDULED_GROUPS = 4096;

/** What a launch's groups cost one kind of device, in the order in which they are dispatched. */
export interface GroupCosts {
  readonly groups: number;
  /** The fraction of the whole cost. */
  share(range: GroupRange): number;
  /** The time of these groups on a side, in units of its own: only the ratio of two such times has a meaning. */
  duration(range: GroupRange, side: Waves): number;
}

export type SideCosts = Readonly<Record<"cpu" | "gpu", GroupCosts>>;

/** The work of the heavier of a range's first and last group: uneven work nearly always peaks at an end. */
export function heaviestEnd(share: GroupCosts["share"], { first, end }: GroupRange): number {
  return Math.max(share({ first, end: first + 1 }), share({ first: end - 1, end }));
}

/** For costs that change so slowly, if at all, that a part's groups count as alike. */
export function smoothCosts(groups: number, share: GroupCosts["share"]): GroupCosts {
  return {
    groups,
    share,
    duration(range, side) {
      const count = range.end - range.first;
      return Math.max((waves(count, side) * share(range)) / count, heaviestEnd(share, range) * side.loneGroupShare);
    },
  };
}

export function analysedCosts({ workload, analysis }: Subject): SideCosts {
  const costs = smoothCosts(groupCount(workload.launch), (range) => analysis.workShare(range));
  return { cpu: costs, gpu: costs };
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
