// A chain of kernels that share buffers, as it passes to the process that talks to the drivers.
import type { DeviceLaunch, Job } from "./job.js";
import type { DeviceKind } from "./driver.js";

export interface ChainStage {
  readonly side: DeviceKind;
  readonly job: Job;
  /** By region, the name under which stages share the buffer. */
  readonly names: ReadonlyMap<number, string>;
  /** The kernel that runs any slice, launched for the whole. */
  readonly sliced: DeviceLaunch;
}

export interface ChainCopy {
  readonly buffer: string;
  readonly offset: number;
  readonly bytes: number;
  readonly to: DeviceKind;
}

/** Launches that may run at the same time. One without a slice is the stage's plain launch. */
export interface Turn {
  readonly before: readonly ChainCopy[];
  readonly launches: readonly { readonly stage: number; readonly slice?: { first: number; end: number } }[];
  readonly after: readonly ChainCopy[];
}
