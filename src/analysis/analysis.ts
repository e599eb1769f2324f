import type { Chip } from "../chip/chip.js";
import type { Space } from "../kernel/program.js";
import type { GroupRange, Workload } from "../kernel/workload.js";

/** A workload on a chip, analysed: what the formulas, the model and the simulator all start from. */
export interface Subject {
  readonly workload: Workload;
  readonly chip: Chip;
  readonly analysis: Analysis;
}

export type Pattern = "constant" | "continuous" | "strided" | "irregular";

export interface AccessFacts {
  readonly site: number;
  readonly buffer: string;
  readonly op: "read" | "write";
  readonly line: number;
  readonly space: Space;
  readonly pattern: Pattern;
  /** In elements; null when irregular. */
  readonly intraStride: number | null;
  readonly interStride: number | null;
  readonly intraEfficiency: number;
  readonly interEfficiency: number;
  readonly linesPerRequest: number;
  /** Averaged over the launch. */
  readonly executionsPerItem: number;
}

export interface BufferFacts {
  readonly region: number;
  readonly name: string;
  readonly read: boolean;
  readonly written: boolean;
  /** From the buffer's start to the last byte touched; for irregular accesses, an estimate. */
  readonly bytes: number;
  readonly footprintBytes: number;
  /** What a slice of the launch needs of the buffer. */
  readonly need: "slice" | "whole";
  readonly haloBytes: number;
}

export interface Occupancy {
  readonly groupsPerUnit: number;
  readonly warpsPerGroup: number;
  readonly limitedBy: "groups" | "warps" | "registers" | "local memory";
}

export interface Transfers {
  readonly toDeviceBytes: number;
  readonly fromDeviceBytes: number;
  /** Separate copies, each of which pays the link's latency. */
  readonly copies: number;
}

export interface Analysis {
  readonly accesses: readonly AccessFacts[];
  /** The global and constant regions that the launch touches. */
  readonly buffers: readonly BufferFacts[];
  readonly footprintBytes: number;
  /** Per block: its executions by one work-item, averaged over the launch. */
  readonly blockExecutions: readonly number[];
  /** Per loop: its iterations each time it is entered, averaged over the launch. */
  readonly loopTrips: readonly number[];
  /** Per work-group, static and dynamic together. */
  readonly localBytes: number;
  readonly registers: number;
  readonly occupancy: Occupancy;
  /** Why the launch cannot be split between devices, if it cannot. */
  readonly splitObstacle?: string;
  readonly assumptions: readonly string[];
  /**
   * Per region, the bytes of the distinct lines that a typical run of `items` work-items touches, consecutive in the
   * order of dispatch. Continuous and never decreasing in `items`; cheap enough to search over.
   */
  footprintOf(items: number, lineBytes: number): number[];
  /** The fraction of the launch's work that lies in these groups. */
  workShare(groups: GroupRange): number;
  /** What a discrete GPU must be sent, and send back, to run these groups. */
  transfers(groups: GroupRange): Transfers;
}
