import { firstWhere } from "../../../support/bisect.js";
import type { Packing } from "./packing.js";

/** No packing has fewer steps, the oversized groups apart. */
export function fewestSteps(packing: Packing): number {
  return Math.max(stepsByVolume(packing), stepsByCompany(packing));
}

/** No schedule costs less. */
export function lowestCost(packing: Packing): number {
  const groups = packing.sizes.length + packing.oversized;
  const least = fewestSteps(packing) + packing.oversized;
  const most = packing.oversized > 0 ? 1 : companies(packing)(0);
  // With no change of concurrency, the steps divide the groups evenly, and the largest group has that much company.
  return groups % least === 0 && groups / least <= most ? least : least + packing.syncCost;
}

/** Per group, the most groups that a step holding it can have. */
function companies({ sizes, capacity, maxConcurrent }: Packing): (group: number) => number {
  const smallest = new Float64Array(sizes.length + 1);
  for (let count = 1; count <= sizes.length; count++)
    smallest[count] = smallest[count - 1]! + sizes[sizes.length - count]!;
  const limit = Math.min(maxConcurrent, sizes.length);
  return (group) =>
    firstWhere(1, limit, (others) => Math.max(sizes[group]! + smallest[others]!, smallest[others + 1]!) > capacity);
}

/** The largest group left opens a step, which at best takes the next largest ones as its company. */
function stepsByCompany(packing: Packing): number {
  const companyOf = companies(packing);
  let steps = 0;
  for (let group = 0; group < packing.sizes.length; group += companyOf(group)) steps++;
  return steps;
}

/** The bound L2 of Martello and Toth, Discrete Applied Mathematics 28(1), 1990. */
function stepsByVolume({ sizes, capacity }: Packing): number {
  const large = firstWhere(0, sizes.length, (group) => 2 * sizes[group]! <= capacity);
  let steps = large;
  let [small, room, closed] = [0, 0, large];
  for (let group = large; group < sizes.length; group++) {
    // Only the room beside a large group that this small one fits into can take any of the small ones so far.
    while (closed > 0 && sizes[closed - 1]! + sizes[group]! <= capacity) room += capacity - sizes[--closed]!;
    small += sizes[group]!;
    steps = Math.max(steps, large + Math.ceil((small - room) / capacity));
  }
  return steps;
}
