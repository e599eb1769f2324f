// Kuo, Yen, Lai and Jou, "Cache capacity aware thread scheduling for irregular memory access on many-core GPGPUs",
// ASP-DAC 2013.
import { firstWhere } from "../../../support/bisect.js";
import { LeastLoaded } from "../../../support/least-loaded.js";
import { fewestSteps } from "./lower-bound.js";
import { costOf, inOrder, type Packing, type Step } from "./packing.js";

export type Heuristic = (packing: Packing) => Step[];

/** The highest concurrency at which even the largest groups fit together. */
export function fixedConcurrency({ sizes, capacity, maxConcurrent, oversized }: Packing): Step[] {
  const most = oversized > 0 ? 1 : Math.min(maxConcurrent, sizes.length);
  let concurrency = 1;
  for (let load = sizes[0]!; concurrency < most && load + sizes[concurrency]! <= capacity;)
    load += sizes[concurrency++]!;
  return inOrder(sizes.length, concurrency);
}

/** Packs, then lowers the highest concurrency for as long as the cost falls. */
export function variableConcurrency(packing: Packing, pack: Heuristic): Step[] {
  if (packing.sizes.length === 0) return [];
  for (let best = pack(packing); ;) {
    const maxConcurrent = best.reduce((most, step) => Math.max(most, step.length), 0) - 1;
    const lowered = { ...packing, maxConcurrent };
    if (maxConcurrent < 1 || fewestSteps(lowered) + packing.oversized >= costOf(packing, best)) return best;
    const steps = pack(lowered);
    if (costOf(packing, steps) >= costOf(packing, best)) return best;
    best = steps;
  }
}

/** Fills one step at a time with the largest groups that still fit. */
export function largestMemoryFirst({ sizes, capacity, maxConcurrent }: Packing): Step[] {
  // A placed group points on towards the next one that is not.
  const next = new Int32Array(sizes.length + 1).map((_, group) => group);
  const largestWithin = (room: number): number => {
    let group = firstWhere(0, sizes.length, (each) => sizes[each]! <= room);
    while (next[group] !== group) group = next[group] = next[next[group]!]!;
    return group;
  };
  const steps: Step[] = [];
  for (let placed = 0; placed < sizes.length; placed += steps.at(-1)!.length) {
    const step: Step = [];
    for (let room = capacity; step.length < maxConcurrent;) {
      const group = largestWithin(room);
      if (group === sizes.length) break;
      step.push(group);
      room -= sizes[group]!;
      next[group] = group + 1;
    }
    steps.push(step);
  }
  return steps;
}

/** Placements to spend on trying step counts one by one, before bisecting for the rest. */
const PLACEMENTS_IN_TURN = 200_000;

/** Gives each group to the emptiest step, and starts again with more steps until all fit. */
export function iteratedWorstFit(packing: Packing): Step[] {
  const groups = packing.sizes.length;
  const fits = (count: number): boolean => worstFit(packing, count, packing.capacity) !== undefined;
  let low = fewestSteps(packing);
  let high = low;
  for (let tries = 1, stride = 1; !fits(high); tries++) {
    if (tries * groups > PLACEMENTS_IN_TURN) stride *= 8;
    [low, high] = [high + 1, Math.min(groups, high + stride)];
  }
  return spreadOver(packing, firstWhere(low, high, fits));
}

/** The groups dealt over `count` steps as evenly as worst fit can, whether or not they fit. */
export function spreadOver(packing: Packing, count: number): Step[] {
  const steps = Array.from({ length: count }, (): Step => []);
  worstFit(packing, count, Infinity)!.forEach((step, group) => steps[step]!.push(group));
  return steps;
}

/** Each group's step, or nothing if a step's load passes `limit`. */
function worstFit({ sizes, maxConcurrent }: Packing, count: number, limit: number): Int32Array | undefined {
  // The largest groups open one step each.
  const emptiest = new LeastLoaded(sizes.slice(0, count).reverse());
  const members = new Int32Array(count).fill(1);
  const stepOf = new Int32Array(sizes.length);
  for (let group = 0; group < count; group++) stepOf[group] = count - 1 - group;
  for (let group = count; group < sizes.length; group++) {
    const load = emptiest.load + sizes[group]!;
    if (load > limit) return undefined;
    stepOf[group] = emptiest.bin;
    emptiest.raiseTo(++members[emptiest.bin]! < maxConcurrent ? load : Infinity);
  }
  return stepOf;
}
