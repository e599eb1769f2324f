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
