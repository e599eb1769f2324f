/** Proves that one work-group reads what another writes. What cannot be proved at little cost goes unreported. */
import { groupCounts, type Launch } from "../kernel/workload.js";
import { exactSites } from "./check-launch.js";
import { endOf, greatestCommonDivisor, type Lattice, type Step } from "./counting/lattice.js";
import { Footprints } from "./footprints.js";
import { halves, type LaunchBox } from "./launch-box.js";
import type { KernelModel } from "./symbolic/kernel-model.js";
import { DIMENSIONS } from "./symbolic/slots.js";

/** Steps of the search for a shared byte: between two lattices, and between two sets of them. */
const PAIR_BUDGET = 200;
const SET_BUDGET = 5000;

/** Such a kernel's result depends on the order of its groups, and one device does not see what the other has written. */
export function findRace(model: KernelModel, executions: readonly number[]): string | undefined {
  const { kernel, launch } = model.workload;
  const exact = exactSites(model, executions);
  const lineOf = (site: number): number => kernel.values[model.sites[site]!.value]!.line;
  for (const [region, { name, space }] of kernel.regions.entries()) {
    if (space !== "global") continue;
    const sites = exact.filter((each) => each.region === region).map(({ site }) => site);
    const writes = sites.filter((site) => model.sites[site]!.op === "write");
    // The read of `a[i] += x` meets another group's write only where two writes meet, which is an obstacle already.
    const reads = sites.filter(
      (site) => model.sites[site]!.op === "read" && !writes.some((write) => isSameAccess(model, site, write)),
    );
    if (writes.length === 0 || reads.length === 0) continue;

    const [read, written] = [touchesOf(model, region, reads), touchesOf(model, region, writes)];
    for (const [readers, writers] of disjointBoxes(launch)) {
      if (!anyMeet(read(readers), written(writers))) continue;
      const culprit = reads.find((site) => anyMeet(touchesOf(model, region, [site])(readers), written(writers)));
      if (culprit === undefined) continue;
      return `line ${lineOf(culprit)} reads elements of ${name} that other work-groups write, so the result depends on their order`;
    }
  }
  return undefined;
}

function isSameAccess({ workload, sites, addresses, conditions }: KernelModel, a: number, b: number): boolean {
  const [first, second] = [a, b].map((site) => {
    const { value, bytes } = sites[site]!;
    return [addresses[site]!.id, bytes, conditions[workload.kernel.values[value]!.block]!.id].join();
  });
  return first === second;
}

/** What any box of work-items is known to touch through these sites alone. */
function touchesOf(model: KernelModel, region: number, chosen: readonly number[]): (box: LaunchBox) => Lattice[] {
  const sites = model.sites.map((site, index) => (chosen.includes(index) ? site : { ...site, regions: [] }));
  const footprints = new Footprints({ ...model, sites }, undefined);
  return (box) => footprints.touched(region, box).lattices.filter(({ rough }) => !rough);
}

/** The two sides of a cut, each way round. Each dimension is cut in the middle and after its first group. */
function disjointBoxes(launch: Launch): [LaunchBox, LaunchBox][] {
  return DIMENSIONS.filter((dimension) => groupCounts(launch)[dimension] > 1).flatMap((dimension) => {
    const cuts = new Set([Math.ceil(groupCounts(launch)[dimension] / 2), 1]);
    return [...cuts].flatMap((cut): [LaunchBox, LaunchBox][] => {
      const [before, after] = halves(launch, dimension, cut);
      return [
        [before, after],
        [after, before],
      ];
    });
  });
}

/** True only once a shared byte is found, since a count of the bytes in a union may be an estimate. */
function anyMeet(first: readonly Lattice[], second: readonly Lattice[]): boolean {
  const ends = second.map(endOf);
  let left = SET_BUDGET;
  for (const a of first) {
    const end = endOf(a);
    for (const [index, b] of second.entries()) {
      if (b.start >= end || ends[index]! <= a.start) continue;
      // Counting b's runs back from its last one makes the distance between two runs a sum of steps of both.
      const distance = ends[index]! - b.bytes - a.start;
      const budget = { left: PAIR_BUDGET };
      if (sumsTo(merged([...a.steps, ...b.steps]), distance - a.bytes + 1, distance + b.bytes - 1, budget)) return true;
      left -= PAIR_BUDGET - budget.left;
      if (left <= 0) return false;
    }
  }
  return false;
}

/** Steps with the same sums, the longest first. */
function merged(steps: readonly Step[]): Step[] {
  const kept: Step[] = [];
  for (const { stride, count } of steps.toSorted((a, b) => a.stride - b.stride)) {
    const inner = kept[0];
    if (inner && stride % inner.stride === 0 && stride <= inner.stride * inner.count) {
      kept[0] = { stride: inner.stride, count: inner.count + (stride / inner.stride) * (count - 1) };
    } else {
      kept.unshift({ stride, count });
    }
  }
  return kept;
}

/** Whether some multiples of the strides are found to add up to between `low` and `high`. */
function sumsTo(steps: readonly Step[], low: number, high: number, budget: { left: number }): boolean {
  budget.left--;
  const [step, ...inner] = steps;
  if (!step) return low <= 0 && high >= 0;
  const unit = steps.reduce((divisor, { stride }) => greatestCommonDivisor(stride, divisor), 0);
  if (Math.ceil(low / unit) * unit > high) return false;
  const reach = endOf({ start: 0, bytes: 0, steps: inner });
  const most = Math.min(step.count - 1, Math.floor(high / step.stride));
  for (let times = Math.max(0, Math.ceil((low - reach) / step.stride)); times <= most && budget.left > 0; times++) {
    if (sumsTo(inner, low - times * step.stride, high - times * step.stride, budget)) return true;
  }
  return false;
}
