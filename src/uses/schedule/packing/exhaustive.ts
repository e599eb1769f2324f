import { costOf, type Packing, type Step } from "./packing.js";

const MAX_NODES = 2_000_000;

/** Branch and bound for a schedule cheaper than `known`. `complete` says that no cheaper one than the result exists. */
export function searchExhaustively(packing: Packing, known: Step[]): { steps: Step[]; complete: boolean } {
  const { sizes, capacity, maxConcurrent, syncCost, oversized } = packing;
  let [best, bestCost] = [known, costOf(packing, known)];
  const steps: Step[] = [];
  const placed = new Uint8Array(sizes.length);
  const stepsOfConcurrency = new Int32Array(maxConcurrent + 1);
  stepsOfConcurrency[1] = oversized;
  let distinct = Math.min(1, oversized);
  let groupsLeft = sizes.length;
  let bytesLeft = sizes.reduce((sum, size) => sum + size, 0);
  let nodes = 0;

  function openStep(): void {
    const stepsLeft = Math.max(Math.ceil(bytesLeft / capacity), Math.ceil(groupsLeft / maxConcurrent));
    const bound = steps.length + stepsLeft + oversized + syncCost * Math.max(0, distinct - 1);
    if (bound >= bestCost) return;
    if (groupsLeft === 0) {
      [best, bestCost] = [steps.map((step) => [...step]), bound];
      return;
    }
    steps.push([]);
    place(placed.indexOf(0), capacity);
    steps.pop();
  }

  /** Adds the group to the open step, then tries each smaller companion, and last closes the step as it is. */
  function place(group: number, room: number): void {
    if (++nodes > MAX_NODES) return;
    const step = steps.at(-1)!;
    const size = sizes[group]!;
    step.push(group);
    placed[group] = 1;
    groupsLeft--;
    bytesLeft -= size;
    // Of equal groups only the first is tried.
    for (let next = group + 1, tried = -1; next < sizes.length && step.length < maxConcurrent; next++) {
      if (placed[next] || sizes[next] === tried || sizes[next]! > room - size) continue;
      tried = sizes[next]!;
      place(next, room - size);
    }
    if (stepsOfConcurrency[step.length]!++ === 0) distinct++;
    openStep();
    if (--stepsOfConcurrency[step.length]! === 0) distinct--;
    bytesLeft += size;
    groupsLeft++;
    placed[group] = 0;
    step.pop();
  }

  openStep();
  return { steps: best, complete: nodes <= MAX_NODES };
}
