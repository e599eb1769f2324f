import { loadOf, type Packing, type Step } from "./packing.js";

export interface Repair {
  /** Some may still be over capacity, if `mended` is false. */
  readonly steps: Step[];
  readonly mended: boolean;
  readonly trials: number;
}

/**
 * A random walk of swaps and moves towards steps that all fit and all have an `allowed` concurrency. It takes every
 * change that leaves the two steps no further from that, so room drifts to where it is needed.
 */
export function repair(
  packing: Packing,
  start: readonly Step[],
  allowed: ReadonlySet<number>,
  { maxTrials, random }: { maxTrials: number; random: () => number },
): Repair {
  const { sizes, capacity, maxConcurrent } = packing;
  const steps = start.map((step) => [...step]);
  const loads = Float64Array.from(steps, (step) => loadOf(packing, step));
  // A group too many or too few weighs as much as an average group's bytes over capacity.
  const weight = Math.ceil((1 + loads.reduce((sum, load) => sum + load, 0)) / sizes.length);
  const distance = distancesTo(allowed, maxConcurrent);
  const fault = (load: number, count: number): number => Math.max(0, load - capacity) + weight * distance[count]!;
  const faultOf = (step: number): number => fault(loads[step]!, steps[step]!.length);
  const below = (count: number): number => Math.floor(random() * count);

  const faulty = steps.map((_, step) => step).filter((step) => faultOf(step) > 0);
  const listed = new Uint8Array(steps.length);
  for (const step of faulty) listed[step] = 1;
  const list = (step: number): void => {
    if (listed[step] || faultOf(step) === 0) return;
    listed[step] = 1;
    faulty.push(step);
  };

  let trials = 0;
  while (faulty.length > 0 && trials < maxTrials) {
    const entry = below(faulty.length);
    if (faultOf(faulty[entry]!) === 0) {
      listed[faulty[entry]!] = 0;
      faulty[entry] = faulty.at(-1)!;
      faulty.pop();
      continue;
    }
    // Every fourth trial stirs any two steps, and every eighth runs towards the faulty one.
    const one = ++trials % 4 === 0 ? below(steps.length) : faulty[entry]!;
    const other = below(steps.length);
    if (one === other) continue;
    const from = trials % 8 === 1 ? other : one;
    const to = one + other - from;
    const giver = steps[from]!;
    const taker = steps[to]!;
    const given = below(giver.length);
    const moved = trials % 2 === 1 && giver.length > 1 && taker.length < maxConcurrent ? 1 : 0;
    const returned = below(taker.length);
    const bytes = sizes[giver[given]!]! - (moved ? 0 : sizes[taker[returned]!]!);
    const after = fault(loads[from]! - bytes, giver.length - moved) + fault(loads[to]! + bytes, taker.length + moved);
    if (after > faultOf(from) + faultOf(to)) continue;
    if (moved) taker.push(...giver.splice(given, 1));
    else [giver[given], taker[returned]] = [taker[returned]!, giver[given]!];
    loads[from]! -= bytes;
    loads[to]! += bytes;
    list(from);
    list(to);
  }
  return { steps, mended: faulty.every((step) => faultOf(step) === 0), trials };
}

/** Per concurrency, how far it is from the nearest allowed one. */
function distancesTo(allowed: ReadonlySet<number>, most: number): Float64Array {
  const distance = new Float64Array(most + 1).map((_, count) => (allowed.has(count) ? 0 : most));
  for (let count = 1; count <= most; count++) distance[count] = Math.min(distance[count]!, distance[count - 1]! + 1);
  for (let count = most; count > 0; count--) distance[count - 1] = Math.min(distance[count - 1]!, distance[count]! + 1);
  return distance;
}
