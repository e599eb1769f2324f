import type { Chip } from "../chip/chip.js";
import type { Occupancy } from "../chip/occupancy.js";
import type { Space } from "../kernel/program.js";
import type { GroupRange, Workload } from "../workload/workload.js";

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
  /** The size of the type accessed. */
  readonly bytes: number;
  /** An atomic counts as a write. */
  readonly atomic: boolean;
  /** The innermost loop around it. */
  readonly loop?: number;
  /** In elements; null when irregular. Outside a loop, `intraStride` is 0. */
  readonly intraStride: number | null;
  readonly interStride: number | null;
  readonly intraEfficiency: number;
  readonly interEfficiency: number;
  readonly linesPerRequest: number;
  /** In local memory, the turns that one request takes because its words share banks; otherwise 1. */
  readonly bankConflicts: number;
  /** In bytes, per step of each launch dimension; null when irregular. */
  readonly idStrides: readonly (number | null)[];
  /** The same from one work-group to the next. */
  readonly groupStrides: readonly (number | null)[];
  /** The constant part of its address, in bytes. */
  readonly offset: number;
  /** In bytes, per iteration of each loop around it, outermost first; null when irregular. */
  readonly loopStrides: readonly (number | null)[];
  /** Whether an earlier access touches the same lines nearby, as in a stencil or with neighbouring fields. */
  readonly sharesLines: boolean;
  /** The iterations after which another work-item of the group touches the same element; null if none does. */
  readonly reuseLag: number | null;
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
  /** The offset of the first byte touched. */
  readonly firstByte: number;
  readonly footprintBytes: number;
  /** Whether those three are estimates, since data or an irregular index decides them. */
  readonly estimated: boolean;
  /** What a slice of the launch needs of the buffer. */
  readonly need: "slice" | "whole";
  readonly haloBytes: number;
}

export interface Transfers {
  readonly toDeviceBytes: number;
  readonly fromDeviceBytes: number;
  /** Separate copies, each of which pays the link's latency. */
  readonly copies: number;
  readonly ranges: readonly MovedRange[];
}

export interface MovedRange {
  readonly region: number;
  readonly offset: number;
  readonly bytes: number;
  readonly toDevice: boolean;
  readonly fromDevice: boolean;
}

/** The bytes of one buffer within which some groups make all their writes, whatever the data. */
export interface WrittenRange {
  readonly region: number;
  readonly name: string;
  readonly offset: number;
  readonly bytes: number;
  /**
   * `copy`: no other group writes in the range, so copying it back merges it. `changed-bytes`: other groups may write
   * in between, so only the bytes that differ from the buffer's original contents are to be taken.
   */
  readonly merge: "copy" | "changed-bytes";
  /** Whether these groups surely write every byte, and read none. If not, their device needs the range's original contents first. */
  readonly filled: boolean;
  /** Whether the writes may go on past the size that was inferred for the buffer, so that the range ends where it does. */
  readonly toEnd: boolean;
}

export interface Analysis {
  /** In the order of the kernel's sites, leaving out those in private memory. */
  readonly accesses: readonly AccessFacts[];
  /** The global and constant regions that the launch touches. */
  readonly buffers: readonly BufferFacts[];
  readonly footprintBytes: number;
  /** Per block: its executions by one work-item, averaged over the launch. */
  readonly blockExecutions: readonly number[];
  /** Per block: the fraction of a warp's lanes that are active when the warp runs it. */
  readonly activeLanes: readonly number[];
  /** Per loop: its iterations each time it is entered, averaged over the launch. */
  readonly loopTrips: readonly number[];
  /** Per work-group, static and dynamic together. */
  readonly localBytes: number;
  /** By name, the size of every region: declared, given or inferred. */
  readonly regionBytes: ReadonlyMap<string, number>;
  readonly registers: number;
  /** Per block: the words that a work-item stores or loads for want of registers. */
  readonly spills: readonly number[];
  readonly occupancy: Occupancy;
  /** Why the launch may not be split between devices. Absent when every cut is shown to be safe, or the user says so. */
  readonly splitObstacle?: string;
  /** Whether data decides an address, a branch or the length of a loop, so that a sample would say more. */
  readonly dependsOnData: boolean;
  /** Whether every loop has a bound that holds whatever the data. */
  readonly surelyEnds: boolean;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
  /**
   * Per region, the bytes of the distinct lines that a typical run of `items` work-items touches, consecutive in the
   * order of dispatch. Continuous and never decreasing in `items`; cheap enough to search over.
   */
  footprintOf(items: number, lineBytes: number): number[];
  /** The fraction of the launch's work that lies in these groups. */
  workShare(groups: GroupRange): number;
  /** What a discrete GPU must be sent, and send back, to run these groups. */
  transfers(groups: GroupRange): Transfers;
  /** One range for each buffer that these groups may write. */
  writes(groups: GroupRange): WrittenRange[];
}

/** What running a few work-groups showed. It stands in for the static figures wherever they depend on data. */
export interface Sample {
  readonly groups: number;
  readonly blockExecutions: readonly number[];
  readonly activeLanes: readonly number[];
  readonly loopTrips: readonly number[];
  /** By site; absent for one that did not run. */
  readonly sites: readonly (SiteSample | undefined)[];
  /** The work in each of some equal parts of the launch. */
  readonly work: readonly number[];
}

export interface SiteSample {
  readonly linesPerRequest: number;
  readonly interEfficiency: number;
  readonly intraEfficiency: number;
  readonly bankConflicts: number;
  /** The offsets of the first byte touched, and of the one past the last. */
  readonly start: number;
  readonly end: number;
  /** The same distance within one work-group, on average. */
  readonly groupSpan: number;
  /** The size of the distinct lines that one work-group touches, on average. */
  groupBytes(lineBytes: number): number;
}
