// What a driver, OpenCL's or CUDA's, offers to the rest of cotune.
import { InputError } from "../support/errors.js";

export const PLATFORMS = ["opencl", "cuda"] as const;
export type Platform = (typeof PLATFORMS)[number];
export type DeviceKind = "cpu" | "gpu";

/** A driver's object, or an address on its device. */
export type Handle = bigint;

/** What a driver says of its device. */
export interface DeviceFacts {
  readonly name: string;
  readonly vendor: string;
  /** The driver through which it is reached. */
  readonly api: Platform;
  readonly platform: string;
  readonly driver: string;
  /** Hardware threads, on a CPU. */
  readonly units: number;
  readonly clock: number;
  readonly maxGroupSize: number;
  readonly localBytes: number;
  readonly cacheBytes: number;
  readonly lineBytes: number;
  readonly largestBufferBytes: number;
  readonly vectorFloats: number;
  readonly hasDoubles: boolean;
  readonly sharesHostMemory: boolean;
  /** 0 unless one of NVIDIA's or AMD's extensions gives it. */
  readonly warpWidth: number;
  /** 0 unless Intel's cl_intel_device_attribute_query gives it. */
  readonly unitsPerSubslice: number;
  /** What CUDA compiles for, such as `sm_86`. */
  readonly architecture?: string;
}

/** A kernel, with what it takes to build it. */
export interface Program {
  readonly language: "opencl" | "cuda" | "ptx";
  readonly source: string;
  /** As the source spells it, with its namespace and template arguments. */
  readonly kernel: string;
  /** Absolute. */
  readonly includeFolders?: readonly string[];
  /** Sources that include this one, for a file that does not compile alone. */
  readonly includers?: readonly string[];
  /** A macro whose name tells this build from others of the same text. */
  readonly tag?: string;
  readonly fastMath?: boolean;
  /** The binary is to hold the source's other kernels too. */
  readonly withOthers?: boolean;
}

/** What a driver loads, and the kernel's name in it. */
export interface Binary {
  readonly image: Uint8Array;
  readonly symbol: string;
}

/** A buffer, the size of a `__local` parameter, or the bytes of a value. */
export type KernelArgument = Handle | { readonly localBytes: number } | ArrayBufferView;

/** In work-items. */
export interface Range {
  readonly global: readonly number[];
  readonly local: readonly number[];
  readonly offset?: readonly number[];
  /** CUDA's dynamic shared memory. */
  readonly sharedBytes?: number;
}

/** Queues a launch. The times of one that is not `timed` are left out of `finish`. */
export type Launcher = (timed?: boolean) => void;

/** When the driver queued a command, started it and ended it, in seconds on the device's clock. */
export interface CommandTimes {
  readonly queued: number;
  readonly started: number;
  readonly ended: number;
}

/** What the compiler gave a kernel, where the driver tells. */
export interface KernelResources {
  /** For each work-item. */
  readonly registers?: number;
  /** For each work-item: its spills, and its arrays that stayed in memory. */
  readonly stackBytes?: number;
  /** For each work-group, static and dynamic together. */
  readonly sharedBytes?: number;
}

/** An in-order queue on one device. Commands are queued, and `finish` waits for them. */
export interface Queue {
  readonly facts: DeviceFacts;
  /** Builds the kernel the first time that it is asked for, unless its binary is given. */
  kernel(program: Program, binary?: Binary): Handle;
  /** The same, through a cache on disk that other processes share. */
  cachedKernel(program: Program): Promise<Handle>;
  /** The memory of a `__constant__` or `__device__` variable, unless the compiler has dropped it. */
  variable?(kernel: Handle, name: string, bytes: number): Handle | undefined;
  resources?(kernel: Handle, range: Range): KernelResources;
  buffer(bytes: number): Handle;
  /** Host memory that a discrete GPU can reach without a staging copy. */
  pinned(bytes: number): Uint8Array;
  /** `bytes` must not change until `finish` returns. */
  write(buffer: Handle, bytes: Uint8Array, offset?: number): void;
  read(buffer: Handle, bytes: Uint8Array, offset?: number): void;
  /** Within the device, and not timed. */
  copy(from: Handle, to: Handle, bytes: number): void;
  /** Sets the arguments from `firstIndex` on, and gives a function that queues the launch with as little work as can be. */
  prepare(kernel: Handle, args: readonly KernelArgument[], range: Range, firstIndex?: number): Launcher;
  /** The device's seconds for `count` launches that are queued back to back. */
  batchSeconds(launch: Launcher, count: number): number;
  flush(): void;
  wait(): void;
  /** Waits for the commands queued since the last `finish`, and gives their times. */
  finish(): CommandTimes[];
  /** Frees these buffers and kernels, or else all that were made so far. The queue stays usable. */
  release(handles?: readonly Handle[]): void;
}

export interface Device {
  readonly facts: DeviceFacts;
  openQueue(): Queue;
  /** Parts of a CPU that share no hardware thread. */
  divide?(counts: readonly number[]): Device[];
}

export interface Driver {
  /** The languages of the kernels that it runs. */
  readonly languages: readonly string[];
  /** Every device of a kind. It refuses if the driver is not installed. */
  findDevices(kind: DeviceKind): Device[];
  /** For a driver whose compiler needs no device. */
  compile?(program: Program, device: DeviceFacts): Binary;
}

/** A build or a launch that a driver turned down, with no harm to what it holds. */
export class Declined extends InputError {}

const LOG_LINES_SHOWN = 6;

export function buildFailure(builder: string, log: string): Declined {
  return new Declined(
    `${builder} cannot build the kernel:\n${log.trim().split("\n").slice(0, LOG_LINES_SHOWN).join("\n")}`,
  );
}
