import type { Gpu } from "../chip/chip.js";
import { mostRegisters } from "../chip/occupancy.js";
import type { Kernel } from "../kernel/program.js";
import { volume } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import { registerPressure } from "./liveness.js";

export interface Allocation {
  /** The 32-bit registers of a work-item. */
  readonly registers: number;
  readonly spills: readonly number[];
  readonly assumption?: string;
}

export function estimateRegisters(kernel: Kernel): number {
  return Math.max(kernel.loops.length > 0 ? 32 : 0, 10 + Math.max(...registerPressure(kernel).varying));
}

export function allocateRegisters(workload: Workload, gpu: Gpu): Allocation {
  const { kernel, launch } = workload;
  const registers =
    workload.registers ??
    Math.min(
      kernel.compiler.assembled?.registers ?? estimateRegisters(kernel),
      mostRegisters(gpu, volume(launch.local)),
    );
  return { registers, spills: [] };
}
