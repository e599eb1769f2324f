import type { Configuration } from "../chip/configuration.js";

export interface DramUse {
  readonly readBytes: number;
  readonly writeBytes: number;
  readonly joules: number;
}

export interface CacheUse {
  /** Such as `gpu.l2` or `llc`: the cache's field in the chip file. */
  readonly name: string;
  readonly accesses: number;
  readonly misses: number;
}

export type Bound = "latency" | "compute" | "memory";

/** Why one device took as long as it did on its part. */
export interface SideReport {
  readonly bound: Bound;
  /** The busiest resource, such as `dram` or `gpu.l1`, and the fraction of the time that it was busy. */
  readonly busiest: string;
  readonly utilization: number;
  readonly dramBytesPerSecond: number;
  readonly caches: readonly CacheUse[];
}

export interface GpuReport extends SideReport {
  /** Resident warps over the most that the units can hold. */
  readonly occupancy: number;
  readonly cyclesPerWarpInstruction: number;
  readonly sectorsPerLoadRequest: number;
}

export interface SimulationResult {
  readonly config: Configuration;
  readonly seconds: number;
  readonly cpuSeconds: number;
  /** Without transfers. */
  readonly gpuSeconds: number;
  readonly transferSeconds: number;
  readonly dram: DramUse;
  /** DRAM and both devices, active and idle. */
  readonly joules: number;
  /** False when every work-group and iteration was simulated. */
  readonly sampled: boolean;
  readonly cpu?: SideReport;
  readonly gpu?: GpuReport;
}
