import { seededRandom } from "../../../support/random.js";
import { searchExhaustively } from "./exhaustive.js";
import { fewestSteps, lowestCost } from "./lower-bound.js";
import { cheapest, concurrencies, costOf, loadOf, type Packing, type Step } from "./packing.js";
import {
  fixedConcurrency,
  iteratedWorstFit,
  largestMemoryFirst,
  spreadOver,
  variableConcurrency,
} from "./published.js";
import { type Repair, repair } from "./repair.js";

const EXHAUSTIVE_GROUPS = 40;
const NEGLIGIBLE_GAP = 0.001;
/** The work is counted in trials, not in time, so that the same input always gives the same schedule. */
const TRIALS = { inAll: 3_000_000, perGroup: 1500 };
/** Beyond this many groups a trial misses the processor's cache, so fewer are made. */
const CHEAP_TRIAL_GROUPS = 15_000;

/** The best of the published schedules, improved by repairs and, for few groups, by branch and bound. */
export function searchSchedule(packing: Packing, seed: number): { steps: Step[]; lowerBound: number } {
  const lowerBound = lowestCost(packing);
  let best = fixedConcurrency(packing);
  const gap = (): number => costOf(packing, best) / lowerBound - 1;
  for (const heuristic of [largestMemoryFirst, iteratedWorstFit]) {
    if (gap() > 0) best = cheapest(packing, [best, variableConcurrency(packing, heuristic)]);
  }
  if (gap() > NEGLIGIBLE_GAP) best = new RepairSearch(packing, best, seed).run();
  if (gap() <= 0 || packing.sizes.length > EXHAUSTIVE_GROUPS) return { steps: best, lowerBound };
  const { steps, complete } = searchExhaustively(packing, best);
  return { steps, lowerBound: complete ? costOf(packing, steps) : lowerBound };
}

class RepairSearch {
  readonly #packing: Packing;
  readonly #random: () => number;
  #best: Step[];
  readonly #trialsPerRepair: number;
  #trialsLeft: number;

  constructor(packing: Packing, best: Step[], seed: number) {
    this.#packing = packing;
    this.#best = best;
    this.#random = seededRandom(seed);
    const groups = packing.sizes.length;
    this.#trialsLeft = TRIALS.inAll * Math.min(1, CHEAP_TRIAL_GROUPS / groups);
    this.#trialsPerRepair = Math.min(this.#trialsLeft / 3, TRIALS.perGroup * groups);
  }

  /** Tries step counts from the fewest possible upwards, and rids each packing found of what concurrencies it can. */
  run(): Step[] {
    const packing = this.#packing;
    const any = new Set(Array.from({ length: packing.maxConcurrent }, (_, index) => index + 1));
    const start = this.#best;
    let count = fewestSteps(packing);
    const promising = (): boolean =>
      count <= packing.sizes.length && count + packing.oversized < costOf(packing, this.#best);
    while (this.#trialsLeft > 0 && promising()) {
      const { steps, mended } = this.#repair(spreadOver(packing, count), any);
      if (mended) this.#dropConcurrencies(steps);
      else this.#offer(withOverflowRepacked(packing, steps));
      count = Math.max(count + 1, Math.floor((count + this.#best.length) / 2));
    }
    for (const steps of new Set([this.#best, start])) this.#dropConcurrencies(steps);
    return this.#best;
  }

  #dropConcurrencies(start: Step[]): void {
    const packing = this.#packing;
    let steps = start;
    this.#offer(steps);
    const stepsWith = (concurrency: number): number => start.filter((step) => step.length === concurrency).length;
    const rarestFirst = [...concurrencies(packing, start)]
      .map((concurrency) => ({ concurrency, steps: stepsWith(concurrency) }))
      .sort((a, b) => a.steps - b.steps);
    for (const { concurrency } of rarestFirst) {
      if (this.#trialsLeft <= 0 || steps.length + packing.oversized >= costOf(packing, this.#best)) return;
      const allowed = concurrencies(packing, steps);
      if (!allowed.delete(concurrency) || (concurrency === 1 && packing.oversized > 0)) continue;
      const mean = packing.sizes.length / steps.length;
      if (mean < Math.min(...allowed) || mean > Math.max(...allowed)) continue;
      const repaired = this.#repair(steps, allowed);
      if (repaired.mended) this.#offer((steps = repaired.steps));
    }
  }

  #repair(steps: Step[], allowed: ReadonlySet<number>): Repair {
    const groups = this.#packing.sizes.length;
    const maxTrials = Math.min(this.#trialsLeft, this.#trialsPerRepair);
    const result = repair(this.#packing, steps, allowed, { maxTrials, random: this.#random });
    this.#trialsLeft -= result.trials + groups;
    return result;
  }

  #offer(steps: Step[]): void {
    this.#best = cheapest(this.#packing, [this.#best, steps]);
  }
}

/** Takes the smallest groups out of each step that is over capacity, and packs them into new steps. */
function withOverflowRepacked(packing: Packing, steps: Step[]): Step[] {
  const evicted: number[] = [];
  for (const step of steps) {
    let load = loadOf(packing, step);
    if (load > packing.capacity) step.sort((a, b) => a - b);
    for (; load > packing.capacity; load -= packing.sizes[evicted.at(-1)!]!) evicted.push(step.pop()!);
  }
  evicted.sort((a, b) => a - b);
  const sizes = Float64Array.from(evicted, (group) => packing.sizes[group]!);
  return [...steps, ...largestMemoryFirst({ ...packing, sizes }).map((step) => step.map((at) => evicted[at]!))];
}
