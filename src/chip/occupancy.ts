import { InputError } from "../support/errors.js";
import { roundUp } from "../support/round-up.js";
import type { Gpu } from "./chip.js";

export interface GroupNeeds {
  readonly groupSize: number;
  /** Per work-item. */
  readonly registers: number;
  readonly localBytes: number;
  /** Whether the kernel has a barrier. */
  readonly barriers?: boolean;
  /** A group that is to run only on the CPU need not fit, and counts as one to a unit if it does not. */
  readonly only?: "cpu" | "gpu";
}

export interface Occupancy {
  readonly groupsPerUnit: number;
  readonly warpsPerGroup: number;
  readonly limitedBy: "groups" | "warps" | "registers" | "local memory";
}

type Limits = Record<Occupancy["limitedBy"], number>;

/** The groups that one unit holds at once, by the rules of NVIDIA's, Intel's and AMD's occupancy calculators. */
export function occupancy(gpu: Gpu, needs: GroupNeeds): Occupancy {
  const { groupSize, registers, barriers = false, only } = needs;
  const warpsPerGroup = Math.ceil(groupSize / gpu.warpWidth);
  const isLimited = { all: true, barriers, "several-warps": warpsPerGroup > 1 }[gpu.groupLimitFor];
  const limits: Limits = {
    warps: Math.floor(gpu.residentWarps / warpsPerGroup),
    groups: isLimited ? gpu.residentGroups : Infinity,
    registers: Math.floor(warpsInRegisters(gpu, registers) / warpsPerGroup),
    "local memory": Math.floor(gpu.localMemory.size / allottedBytes(gpu, needs.localBytes)),
  };
  if (only !== "cpu") checkFit(gpu, needs, limits);
  // A GPU without local memory gives 0 / 0 for a kernel that needs none, which loses every comparison.
  const names = Object.keys(limits) as Occupancy["limitedBy"][];
  const limitedBy = names.reduce((tightest, name) => (limits[name] < limits[tightest] ? name : tightest));
  return { groupsPerUnit: Math.max(1, limits[limitedBy]), warpsPerGroup, limitedBy };
}

function allottedBytes({ localMemory: { reservedPerGroup, granule, powerOfTwo } }: Gpu, localBytes: number): number {
  const bytes = roundUp(localBytes + reservedPerGroup, granule);
  return powerOfTwo ? 2 ** Math.ceil(Math.log2(bytes)) : bytes;
}

function checkFit(gpu: Gpu, { groupSize, registers, localBytes }: GroupNeeds, limits: Limits): void {
  const largest = largestGroup(gpu);
  if (groupSize > largest) {
    throw new InputError(
      `A group of ${groupSize} work-items does not fit this chip's GPU, which takes ${largest}. Give a smaller --local or --block, another --chip, or --only cpu.`,
    );
  }
  if (registers > gpu.registers.maxPerItem || limits.registers === 0) {
    throw new InputError(
      `In a group of ${groupSize}, a work-item can have ${mostRegisters(gpu, groupSize)} registers on this GPU, not ${registers}. Lower --registers or --local.`,
    );
  }
  if (limits["local memory"] === 0) {
    const { size, reservedPerGroup, powerOfTwo } = gpu.localMemory;
    const most = (powerOfTwo ? 2 ** Math.floor(Math.log2(size)) : size) - reservedPerGroup;
    throw new InputError(
      `A group needs ${localBytes} bytes of local memory, but this GPU gives it ${most}. Use smaller tiles, another --chip, or --only cpu.`,
    );
  }
}

export function largestGroup(gpu: Gpu): number {
  return Math.min(gpu.maxGroupSize, gpu.residentWarps * gpu.warpWidth);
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
