import { type Chip, hardwareThreads } from "../chip/chip.js";
import { FULL_GPU, type Resources } from "../chip/configuration.js";
import { bestSeconds, type SweptWorkload } from "./swept-workload.js";

/** Park's classes: all of the CPU with part of the GPU or none, the reverse, both in full, and neither. */
export const CLASSES = ["ALL", "CPU", "GPU", "MIX"] as const;
export type ConfigClass = (typeof CLASSES)[number];

/** Times this close to the best count as the best. */
const TIE = 1.02;

export function classOf({ cpuThreads, gpuLevel }: Resources, chip: Chip): ConfigClass {
  const [wholeCpu, wholeGpu] = [cpuThreads >= hardwareThreads(chip), gpuLevel === FULL_GPU];
  return wholeCpu ? (wholeGpu ? "ALL" : "CPU") : wholeGpu ? "GPU" : "MIX";
}

/** The first class that reaches the workload's best. */
export function bestClass(workload: SweptWorkload, chip: Chip): ConfigClass {
  const best = workload.rows.filter(({ seconds }) => seconds <= TIE * bestSeconds(workload));
  return CLASSES.find((name) => best.some(({ config }) => classOf(config, chip) === name))!;
}
