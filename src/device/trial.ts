// One launch to be timed on one device, as it passes to the process that talks to the drivers.
import type { FloatType, IntegerType, Region } from "../kernel/program.js";
import type { BufferContents } from "../workload/workload.js";
import type { LaunchArgument } from "./arguments.js";
import type { Binary, KernelResources, Program, Range } from "./driver.js";
import type { OutputCheck } from "./outputs.js";

/** Contents that the device makes itself. Floats lie in [0, 1); integers are `i32` unless given, and `below` is at most 2^32. */
export type Fill =
  | { readonly kind: "zeros" }
  | { readonly kind: "floats"; readonly type: FloatType }
  | { readonly kind: "integers"; readonly below: number; readonly type?: IntegerType }
  | { readonly kind: "iota"; readonly step: number; readonly type?: IntegerType };

/** Buffers with one key share their memory. It is filled afresh for each launch, and the key seeds it. */
export interface FilledBuffer {
  readonly key: string;
  readonly bytes: number;
  readonly fill: Fill;
}

/** A workload's buffer, which the host fills once. Its key stands for its contents. */
export interface KeptBuffer {
  readonly key: string;
  readonly bytes: number;
  readonly region: Region;
  /** Left out when the device has them already. */
  readonly contents?: BufferContents;
  readonly seed: number;
  readonly written: boolean;
}

export interface Trial {
  readonly program: Program;
  readonly binary?: Binary;
  readonly range: Range;
  readonly args: readonly LaunchArgument[];
  readonly buffers: ReadonlyMap<number, FilledBuffer | KeptBuffer>;
  /** About how long the timed launches may take together. */
  readonly budgetSeconds: number;
  /** What the launch writes would steer the next, as a counter of appended items does, so none may follow it directly. */
  readonly runsOnce?: boolean;
  /** Its outputs become the reference, or are compared with that. */
  readonly outputs?: "keep" | "compare";
}

export interface TrialTime extends KernelResources {
  /** For one launch. */
  readonly seconds: number;
  readonly outputs?: OutputCheck;
}

export interface TrialFailure {
  readonly failure: string;
}
