import { firstWhere } from "../support/bisect.js";
import { leastBy } from "../support/least-by.js";

/** The search ends when both neighbours of a cut cost this little more than it does. */
const FLAT = 1.0005;

/** With more waves than this, a last one that is part empty costs too little to look for. */
const MANY_WAVES = 100;

export interface CutOutcome {
  readonly expectedCost: number;
  readonly gpuEndsLast: boolean;
}

/** How many groups each side runs at once. */
export type Slots = Readonly<Record<"cpu" | "gpu", number>>;

/** The number of groups for the GPU, from 1 to `groups - 1`, that costs least. */
export function cheapestCut(
  groups: number,
  slots: Slots,
  guess: number,
  outcomeOf: (cut: number) => CutOutcome,
): number {
  const known = new Map<number, CutOutcome>();
  const legal = (cut: number): number => Math.min(groups - 1, Math.max(1, Math.round(cut)));
  const at = (cut: number): CutOutcome => known.get(cut) ?? known.set(cut, outcomeOf(cut)).get(cut)!;
  const costAt = (cut: number): number => at(cut).expectedCost;
  const gpuEndsLast = (cut: number): boolean => at(cut).gpuEndsLast;

  // One side's time only rises with the cut and the other's only falls, however uneven the work.
  let [low, high] = [legal(guess), legal(guess)];
  for (let step = 1; low > 1 && gpuEndsLast(low); step *= 8) [low, high] = [legal(low - step), low];
  for (let step = 1; high < groups - 1 && !gpuEndsLast(high); step *= 8) [low, high] = [high, legal(high + step)];
  const balanced = firstWhere(low, high, gpuEndsLast);

  // Doubt, contention and energy move the best cut away from there. A side with 2% of the work minds a step of 1%.
  let best = leastBy([balanced - 1, balanced, 1, groups].map(legal), costAt);
  for (let step = Math.max(2, Math.min(best, groups - best) / 2); step > 0.5;) {
    const sides = [legal(best - step), legal(best + step)];
    const next = leastBy([best, ...sides], costAt);
    if (next === best && sides.every((cut) => costAt(cut) <= FLAT * costAt(best))) break;
    if (next === best) step /= 2;
    best = next;
  }

  // Cost is a sawtooth in the cut, with its low points where a side's last wave is full.
  const fullWaves = (cut: number): number[] => [
    ...nearMultiples(cut, slots.gpu),
    ...nearMultiples(groups - cut, slots.cpu).map((onCpu) => groups - onCpu),
  ];
  for (let last = 0; last !== best;) [last, best] = [best, leastBy([best, ...fullWaves(best).map(legal)], costAt)];
  return best;
}

function nearMultiples(groups: number, slots: number): number[] {
  const waves = groups / slots;
  return waves > MANY_WAVES ? [] : [(Math.ceil(waves) - 1) * slots, (Math.floor(waves) + 1) * slots];
}
