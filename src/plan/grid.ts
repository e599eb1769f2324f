import type { Subject } from "../analysis/analysis.js";
import { hardwareThreads } from "../chip/chip.js";
import { FULL_GPU, resourceGrid, type Resources } from "../chip/configuration.js";

/** Each device in full, but for one that the user left out. */
export function fullResources({ chip, workload: { only } }: Subject): Resources {
  return { cpuThreads: only === "gpu" ? 0 : hardwareThreads(chip), gpuLevel: only === "cpu" ? 0 : FULL_GPU };
}

/** The whole grid, less a device that is left out and the co-runs of a launch that cannot be split. */
export function legalGrid(subject: Subject): Resources[] {
  const full = fullResources(subject);
  return resourceGrid(subject.chip).filter(
    ({ cpuThreads, gpuLevel }) =>
      cpuThreads <= full.cpuThreads &&
      gpuLevel <= full.gpuLevel &&
      (cpuThreads * gpuLevel === 0 || !subject.analysis.splitObstacle),
  );
}
