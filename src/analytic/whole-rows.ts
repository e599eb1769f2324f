import { groupCounts, type Launch } from "../kernel/workload.js";
import { leastBy } from "../support/least-by.js";

/** What a cut between whole rows may cost. Each slice is then a plain launch, and writes one block of a row-major buffer. */
const ROW_ALLOWANCE = 1.01;

/** The groups in a plane and in a row of a launch that has several. */
export function rowSizes(launch: Launch): number[] {
  const [x, y, z] = groupCounts(launch);
  return [...(z > 1 ? [x * y] : []), ...(y > 1 ? [x] : [])];
}

/** The nearest cut between planes, or else between rows, that costs hardly more than `cut` and is still a split. */
export function atWholeRows(
  cut: number,
  groups: number,
  sizes: readonly number[],
  cost: (cut: number) => number,
): number {
  for (const size of cut % groups === 0 ? [] : sizes) {
    const cuts = [Math.floor, Math.ceil].map((round) => round(cut / size) * size).filter((each) => each % groups !== 0);
    const best = leastBy(cuts, cost);
    if (cost(best) <= ROW_ALLOWANCE * cost(cut)) return best;
  }
  return cut;
}
