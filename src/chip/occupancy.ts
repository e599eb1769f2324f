import { InputError } from "../support/errors.js";
import { roundUp } from "../support/round-up.js";
import type { Gpu } from "./chip.js";

export interface GroupNeeds {
  readonly groupSize: number;
  /** Per work-item. */
  readonly registers: number;
  readonly localBytes: number;
}

export interface Occupancy {
  readonly groupsPerUnit: number;
  readonly warpsPerGroup: number;
  readonly limitedBy: "groups" | "warps" | "registers" | "local memory";
}

/** The groups that one unit holds at once, by the rules of CUDA's occupancy calculator. */
export function occupancy(gpu: Gpu, { groupSize, registers, localBytes }: GroupNeeds): Occupancy {
  const { localMemory } = gpu;
  const warpsPerGroup = Math.ceil(groupSize / gpu.warpWidth);
  const limits: Record<Occupancy["limitedBy"], number> = {
    warps: Math.floor(gpu.residentWarps / warpsPerGroup),
    groups: gpu.residentGroups,
    registers: Math.floor(warpsInRegisters(gpu, registers) / warpsPerGroup),
    "local memory": Math.floor(
      localMemory.size / roundUp(localBytes + localMemory.reservedPerGroup, localMemory.granule),
    ),
  };

  const largest = Math.min(gpu.maxGroupSize, gpu.residentWarps * gpu.warpWidth);
  if (groupSize > largest) {
    throw new InputError(
      `A group of ${groupSize} work-items does not fit this GPU, which takes ${largest}. Give a smaller --local.`,
    );
  }
  if (registers > gpu.registers.maxPerItem || limits.registers === 0) {
    throw new InputError(
      `In a group of ${groupSize}, a work-item can have ${mostRegisters(gpu, groupSize)} registers on this GPU, not ${registers}. Lower --registers or --local.`,
    );
  }
  if (limits["local memory"] === 0) {
    throw new InputError(
      `A group needs ${localBytes} bytes of local memory, but this GPU gives it ${localMemory.size - localMemory.reservedPerGroup}. Use smaller tiles or another --chip.`,
    );
  }
  // A GPU without local memory gives 0 / 0 for a kernel that needs none, which loses every comparison.
  const names = Object.keys(limits) as Occupancy["limitedBy"][];
  const limitedBy = names.reduce((tightest, name) => (limits[name] < limits[tightest] ? name : tightest));
  return { groupsPerUnit: limits[limitedBy], warpsPerGroup, limitedBy };
}

/** The most registers per work-item with which one group still fits: a compiler spills rather than use more. */
export function mostRegisters(gpu: Gpu, groupSize: number): number {
  let registers = gpu.registers.maxPerItem;
  while (registers > 1 && warpsInRegisters(gpu, registers) * gpu.warpWidth < groupSize) registers--;
  return registers;
}

function warpsInRegisters({ registers: file, warpWidth }: Gpu, registers: number): number {
  const warps = Math.floor(file.count / roundUp(registers * warpWidth, file.granule));
  return Math.floor(warps / file.warpGranule) * file.warpGranule;
}
