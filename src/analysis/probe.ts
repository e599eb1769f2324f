/** Picks a few points of a launch at which to evaluate its expressions. */
import { randomAt } from "../support/random.js";
import { groupCounts, type Launch, volume } from "../workload/workload.js";
import { evaluate, type Point } from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";
import { counterSlot } from "./symbolic/slots.js";

/** Where the `probe`th of `probes` lies along one slot, in [0, 1). The probes fall in different equal parts of it. */
export function placeOf(probe: number, probes: number, slot: number): number {
  const stratum = (probe * (2 * slot + 1) + slot) % probes;
  return (stratum + randomAt(slot, probe)) / probes;
}

/** A work-item. `probes` is a power of two. */
export function probeItem(launch: Launch, probe: number, probes: number): Point {
  return [...launch.local, ...groupCounts(launch)].map((count, slot) =>
    Math.floor(placeOf(probe, probes, slot) * count),
  );
}

export function moveToItem(point: Point, [width, height]: Launch["local"], item: number): Point {
  point[0] = item % width;
  point[1] = Math.floor(item / width) % height;
  point[2] = Math.floor(item / (width * height));
  return point;
}

export function lanesPerWarp({ local }: Launch, warpWidth: number): number {
  return Math.min(warpWidth, volume(local));
}

/** Sets the counters of the loops around a block, and gives the number of iterations that this one stands for. */
export function probeIteration(model: KernelModel, block: number, point: Point, probe: number, probes: number): number {
  return model.flow.nests[block]!.reduce((iterations, loop, depth) => {
    const trips = Math.max(0, evaluate(model.loops[loop]!.last, point) + 1);
    point[counterSlot(depth)] = Math.floor(placeOf(probe, probes, counterSlot(depth)) * trips);
    return iterations * trips;
  }, 1);
}
