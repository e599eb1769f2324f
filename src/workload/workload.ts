import type { Kernel } from "../kernel/program.js";
import type { KernelSource } from "../kernel/source.js";
import { InputError } from "../support/errors.js";

export type Size3 = readonly [number, number, number];

/** Sizes in work-items. Groups are numbered with dimension 0 fastest; the last of a dimension may be ragged. */
export interface Launch {
  readonly dimensions: 1 | 2 | 3;
  readonly global: Size3;
  readonly local: Size3;
  readonly offset: Size3;
}

/** What a buffer holds. Generated contents have no end; `iota` counts scalars, and `random` excludes `high`. */
export type BufferContents =
  | { readonly kind: "constant"; readonly value: number | bigint }
  | { readonly kind: "iota"; readonly step?: number }
  | { readonly kind: "random"; readonly low: number; readonly high: number }
  | { readonly kind: "data"; readonly bytes: Uint8Array; readonly origin: string };

export interface BufferBinding {
  readonly contents: BufferContents;
  /** True when the user did not say, and the contents are our guess. */
  readonly assumed: boolean;
}

/** A kernel with everything that a launch needs. Plain data. */
export interface Workload {
  readonly name: string;
  readonly source: KernelSource;
  readonly kernel: Kernel;
  readonly launch: Launch;
  /** One for each of `kernel.arguments`. */
  readonly argumentValues: readonly (number | bigint)[];
  /** The names of the arguments whose values are our guess. */
  readonly assumedArguments: readonly string[];
  /** By region name, for every global or constant region that has no initialiser. */
  readonly buffers: ReadonlyMap<string, BufferBinding>;
  /** By region name, the sizes given for `__local` parameters and dynamic shared memory. Analysis infers the rest. */
  readonly localBytes: ReadonlyMap<string, number>;
  /** Per work-item, when the user overrides our estimate. */
  readonly registers?: number;
  /** The caches hold what an identical launch left. */
  readonly warm: boolean;
  /** Where buffers start and end when the GPU is discrete. */
  readonly dataOn: "host" | "device";
  /** The one device that may be used, if the user said so. */
  readonly only?: "cpu" | "gpu";
  /** The user's word that no work-group depends on another. */
  readonly independent: boolean;
  readonly seed: number;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** Groups from `first` up to but excluding `end`. */
export interface GroupRange {
  readonly first: number;
  readonly end: number;
}

/** Refuses a device that the user has left out. */
export function checkOnly(
  { only }: Workload,
  { cpuThreads, gpuLevel }: { cpuThreads: number; gpuLevel: number },
): void {
  if (!only || (only === "cpu" ? gpuLevel : cpuThreads) === 0) return;
  const other = only === "cpu" ? "GPU" : "CPU";
  throw new InputError(
    `This uses the ${other}, which --only ${only} or the chip leaves out. Drop one of the two, or give another --chip.`,
  );
}

export function groupCounts({ global, local }: Launch): Size3 {
  return [Math.ceil(global[0] / local[0]), Math.ceil(global[1] / local[1]), Math.ceil(global[2] / local[2])];
}

export function volume([x, y, z]: Size3): number {
  return x * y * z;
}

export function groupCount(launch: Launch): number {
  return volume(groupCounts(launch));
}

/** The coordinates of the `index`th cell of a box, dimension 0 fastest. */
export function coordinates(index: number, [width, height]: Size3): Size3 {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / (width * height))];
}
