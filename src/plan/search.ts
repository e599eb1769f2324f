import { leastBy } from "../support/least-by.js";

/** Uneven work can make a second dip far from the first guess. */
const SCANNED = [0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98];
/** The search ends when both neighbours of a cut cost this little more than it does. */
const FLAT = 1.0005;

/** The cut from 1 to `groups - 1` that costs least: a compass search from the best of a guess and a scan. */
export function cheapestCut(groups: number, guess: number, cost: (cut: number) => number): number {
  const known = new Map<number, number>();
  const costAt = (cut: number): number => known.get(cut) ?? known.set(cut, cost(cut)).get(cut)!;
  const legal = (cut: number): number => Math.min(groups - 1, Math.max(1, Math.round(cut)));
  let best = leastBy([guess, 1, groups, ...SCANNED.map((share) => share * groups)].map(legal), costAt);
  // A side with 2% of the work minds a step of 1%, so the steps go by the smaller side.
  for (let step = Math.max(2, Math.min(best, groups - best) / 4); step > 0.5;) {
    const sides = [legal(best - step), legal(best + step)];
    const next = leastBy([best, ...sides], costAt);
    if (next === best && sides.every((cut) => costAt(cut) <= FLAT * costAt(best))) break;
    if (next === best) step /= 2;
    best = next;
  }
  return best;
}
