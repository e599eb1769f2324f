import { InputError } from "../../support/errors.js";
import { call, create, type Handle, infoBigInt, infoText, sizes, statusOf, viewOf } from "./api.js";
import type { Device } from "./devices.js";

/** A buffer, the size of a `__local` parameter, or the bytes of a value. */
export type KernelArgument = Handle | { readonly localBytes: number } | ArrayBufferView;

export interface Range {
  readonly global: readonly number[];
  readonly local: readonly number[];
  readonly offset?: readonly number[];
}

/** When the driver queued a command, started it and ended it, in seconds on the device's clock. */
export interface CommandTimes {
  readonly queued: number;
  readonly started: number;
  readonly ended: number;
}

// From the OpenCL specification's cl.h.
const QUEUE_PROFILING = 2;
const MEMORY = { readWrite: 1, pinned: 1 << 4 };
const MAP_READ_WRITE = 3;
const BUILD_LOG = 0x1183;
const PROFILING_MOMENTS = [0x1280, 0x1282, 0x1283];
/** Drivers build OpenCL C 1.2 unless told otherwise. */
const LANGUAGE_OPTIONS = ["", "-cl-std=CL3.0", "-cl-std=CL2.0"];
const NO_WAIT_LIST = [0, null];
const LOG_LINES_SHOWN = 6;

/** An in-order queue on one device, with a context of its own. Commands are queued, and `finish` waits for them. */
export class Queue {
  readonly #context: Handle;
  readonly #queue: Handle;
  readonly #kernels = new Map<string, Handle>();
  /** A command's arguments are kept until it ends, so that no memory that the driver uses is collected. */
  readonly #pending: { readonly event: Handle; readonly args: readonly unknown[] }[] = [];
  readonly #releases: (() => void)[] = [];
  #epoch?: bigint;

  constructor(readonly device: Device) {
    this.#context = create("clCreateContext", null, 1, BigUint64Array.of(device.handle), null, null);
    this.#queue = create("clCreateCommandQueue", this.#context, device.handle, QUEUE_PROFILING);
  }

  /** Builds the kernel, the first time that it is asked for. */
  kernel(source: string, name: string, buildOptions = ""): Handle {
    const key = `${name} ${buildOptions} ${source}`;
    if (!this.#kernels.has(key)) {
      const program = this.#build(source, buildOptions);
      const kernel = create("clCreateKernel", program, name);
      this.#kernels.set(key, kernel);
      this.#releases.push(() => (call("clReleaseKernel", kernel), call("clReleaseProgram", program)));
    }
    return this.#kernels.get(key)!;
  }

  buffer(bytes: number, flags = MEMORY.readWrite): Handle {
    const buffer = create("clCreateBuffer", this.#context, flags, bytes, null);
    this.#releases.push(() => call("clReleaseMemObject", buffer));
    return buffer;
  }

  /** Host memory that a discrete GPU can reach without a staging copy. */
  pinned(bytes: number): Uint8Array {
    const buffer = this.buffer(bytes, MEMORY.readWrite | MEMORY.pinned);
    const address = create(
      "clEnqueueMapBuffer",
      this.#queue,
      buffer,
      1,
      MAP_READ_WRITE,
      0,
      bytes,
      ...NO_WAIT_LIST,
      null,
    );
    this.#releases.push(() => call("clEnqueueUnmapMemObject", this.#queue, buffer, address, ...NO_WAIT_LIST, null));
    return viewOf(address, bytes);
  }

  /** `bytes` must not change until `finish` returns. */
  write(buffer: Handle, bytes: Uint8Array, offset = 0): void {
    this.#enqueue("clEnqueueWriteBuffer", [buffer, 0, offset, bytes.length, bytes]);
  }

  read(buffer: Handle, bytes: Uint8Array, offset = 0): void {
    this.#enqueue("clEnqueueReadBuffer", [buffer, 0, offset, bytes.length, bytes]);
  }

  /** Sets the arguments from `firstIndex` on, and gives a function that queues the launch with as little work as can be. */
  prepare(
    kernel: Handle,
    args: readonly KernelArgument[],
    { global, local, offset }: Range,
    firstIndex = 0,
  ): (timed?: boolean) => void {
    args.forEach((argument, index) => {
      const value = typeof argument === "bigint" ? BigUint64Array.of(argument) : argument;
      const sizeAndValue = "localBytes" in value ? [value.localBytes, null] : [value.byteLength, value];
      call("clSetKernelArg", kernel, firstIndex + index, ...sizeAndValue);
    });
    const range = [global.length, offset ? sizes(offset) : null, sizes(global), sizes(local)];
    return (timed = true) => this.#enqueue("clEnqueueNDRangeKernel", [kernel, ...range], timed);
  }

  flush(): void {
    call("clFlush", this.#queue);
  }

  wait(): void {
    call("clFinish", this.#queue);
  }

  /** Waits for the commands queued since the last `finish`, and gives their times. */
  finish(): CommandTimes[] {
    this.wait();
    return this.#pending.splice(0).map(({ event }) => {
      const [queued, started, ended] = PROFILING_MOMENTS.map((moment) => {
        const nanoseconds = infoBigInt("clGetEventProfilingInfo", event, moment);
        // Some drivers count from 1970, which leaves a double too few digits.
        return Number(nanoseconds - (this.#epoch ??= nanoseconds)) * 1e-9;
      });
      call("clReleaseEvent", event);
      return { queued: queued!, started: started!, ended: ended! };
    });
  }

  /** Frees every buffer and kernel made so far. The queue stays usable. */
  release(): void {
    this.finish();
    for (const release of this.#releases.splice(0).reverse()) release();
    this.#kernels.clear();
    this.wait();
  }

  #enqueue(name: Parameters<typeof call>[0], args: readonly unknown[], timed = true): void {
    const event = timed ? new BigUint64Array(1) : null;
    call(name, this.#queue, ...args, ...NO_WAIT_LIST, event);
    if (event) this.#pending.push({ event: event[0]!, args });
  }

  #build(source: string, buildOptions: string): Handle {
    const logs: string[] = [];
    for (const options of LANGUAGE_OPTIONS) {
      const program = create("clCreateProgramWithSource", this.#context, 1, [source], null);
      if (statusOf("clBuildProgram", program, 0, null, `-w ${options} ${buildOptions}`, null, null) === 0)
        return program;
      logs.push(infoText("clGetProgramBuildInfo", program, this.device.handle, BUILD_LOG));
      call("clReleaseProgram", program);
    }
    const log = logs[0]!.split("\n").slice(0, LOG_LINES_SHOWN).join("\n");
    throw new InputError(`The driver of ${this.device.facts.name} cannot build the kernel:\n${log}`);
  }
}
