/** How many times longer each side takes while the other runs beside it. */
export interface Slowdowns {
  readonly cpu: number;
  readonly gpu: number;
}

export const NO_SLOWDOWN: Slowdowns = { cpu: 1, gpu: 1 };

/** When each side ends, given its time alone. Once one ends, the other runs on uncontended. */
export function coRunSeconds(cpuAlone: number, gpuAlone: number, slowdowns: Slowdowns): { cpu: number; gpu: number } {
  const together = Math.min(cpuAlone * slowdowns.cpu, gpuAlone * slowdowns.gpu);
  return {
    cpu: together + cpuAlone - together / slowdowns.cpu,
    gpu: together + gpuAlone - together / slowdowns.gpu,
  };
}

const COARSE_STEPS = 32;

/** The number of groups, from `least` to `most`, that costs least: a scan, refined around its best point. */
export function cheapestCount(least: number, most: number, cost: (count: number) => number): number {
  let [best, bestCost] = [least, Infinity];
  for (let [low, high] = [least, most]; ;) {
    const step = Math.max(1, (high - low) / COARSE_STEPS);
    for (let index = 0; index * step <= high - low; index++) {
      const count = Math.round(low + index * step);
      const value = cost(count);
      if (value < bestCost) [best, bestCost] = [count, value];
    }
    if (step === 1) return best;
    [low, high] = [Math.max(least, Math.floor(best - step)), Math.min(most, Math.ceil(best + step))];
  }
}
