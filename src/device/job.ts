import type { MovedRange, WrittenRange } from "../analysis/analysis.js";
import type { KernelLaunch } from "../apply/rewrite/rewrite.js";
import type { Kernel } from "../kernel/program.js";
import type { Workload } from "../workload/workload.js";
import type { DeviceFacts, DeviceKind, Platform, Program } from "./driver.js";
import type { OutputCheck } from "./outputs.js";

// What passes between cotune and the process that talks to the drivers.

/** Parts of the devices' names. Without one, the first device of its kind is used. */
export interface DeviceChoice {
  readonly cpuDevice?: string;
  readonly gpuDevice?: string;
  /** The GPU's driver. By default it is OpenCL for an OpenCL kernel, if that lists a GPU, and otherwise CUDA. */
  readonly platform?: Platform;
}

export type Language = Kernel["language"];

export interface Devices {
  readonly cpu?: DeviceFacts;
  readonly gpu?: DeviceFacts;
  /** With no GPU, this many of the CPU's last threads play its part. */
  readonly standInThreads?: number;
}

export type DeviceLaunch = KernelLaunch &
  Pick<Program, "includeFolders" | "includers" | "tag"> & { readonly offset?: readonly number[] };

export interface JobBuffer {
  readonly region: number;
  readonly bytes: number;
  readonly read: boolean;
  readonly written: boolean;
}

/** A workload with all that was inferred about it. */
export interface Job {
  readonly workload: Workload;
  /** One for each buffer among the parameters, and for each CUDA variable that is filled or written. */
  readonly buffers: readonly JobBuffer[];
  /** By name; `__local` parameters take their sizes from here. */
  readonly regionBytes: ReadonlyMap<string, number>;
  /** The launch whose outputs count as right. */
  readonly plain: DeviceLaunch;
}

/** What one device does in a run. */
export interface Part {
  readonly side: DeviceKind;
  /** For the CPU. */
  readonly threads?: number;
  readonly launch: DeviceLaunch;
  /** In a split: what is taken from this device's copy of the buffers. */
  readonly writes?: readonly WrittenRange[];
  /** Over the link, before and after the kernel. They are timed with it. */
  readonly copies: readonly MovedRange[];
  /** For the CPU, when the data lives on a discrete GPU: what it fetches from there and gives back. */
  readonly borrowed?: readonly MovedRange[];
  /** This much other data is read before each run, to empty the caches. */
  readonly evictedBytes: number;
}

export interface Sample {
  /** By the host's clock, from the first command's queueing to the last one's end. */
  readonly seconds: number;
  readonly cpuSeconds: number;
  /** Without transfers. */
  readonly gpuSeconds: number;
  readonly transferSeconds: number;
}

export interface Runs {
  readonly samples: readonly Sample[];
  readonly outputs: OutputCheck;
}
