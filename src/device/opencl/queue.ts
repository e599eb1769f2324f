import {
  buildFailure,
  type CommandTimes,
  type DeviceFacts,
  type Handle,
  type KernelArgument,
  type Launcher,
  type Program,
  type Queue,
  type Range,
} from "../driver.js";
import { viewOf } from "../native.js";
import { call, create, infoBigInt, infoText, sizes, statusOf } from "./api.js";

// From the OpenCL specification's cl.h.
const QUEUE_PROFILING = 2;
const MEMORY = { readWrite: 1, pinned: 1 << 4 };
const MAP_READ_WRITE = 3;
const BUILD_LOG = 0x1183;
const PROFILING_MOMENTS = [0x1280, 0x1282, 0x1283];
/** Drivers build OpenCL C 1.2 unless told otherwise. */
const LANGUAGE_OPTIONS = ["", "-cl-std=CL3.0", "-cl-std=CL2.0"];
const NO_WAIT_LIST = [0, null];

/** A queue with a context of its own. */
export class OpenClQueue implements Queue {
  readonly #context: Handle;
  readonly #queue: Handle;
  readonly #kernels = new Map<string, Handle>();
  /** A command's arguments are kept until it ends, so that no memory that the driver uses is collected. */
  readonly #pending: { readonly event: Handle; readonly args: readonly unknown[] }[] = [];
  readonly #releases = new Map<Handle, () => void>();
  #epoch?: bigint;

  constructor(
    private readonly device: Handle,
    readonly facts: DeviceFacts,
  ) {
    this.#context = create("clCreateContext", null, 1, BigUint64Array.of(device), null, null);
    this.#queue = create("clCreateCommandQueue", this.#context, device, QUEUE_PROFILING);
  }

  kernel(program: Program): Handle {
    const key = JSON.stringify(program);
    if (!this.#kernels.has(key)) {
      const built = this.#build(program);
      const kernel = create("clCreateKernel", built, program.kernel);
      this.#kernels.set(key, kernel);
      this.#releases.set(kernel, () => {
        this.#kernels.delete(key);
        call("clReleaseKernel", kernel);
        call("clReleaseProgram", built);
      });
    }
    return this.#kernels.get(key)!;
  }

  /** OpenCL's drivers keep such a cache themselves. */
  async cachedKernel(program: Program): Promise<Handle> {
    return this.kernel(program);
  }

  buffer(bytes: number, flags = MEMORY.readWrite): Handle {
    const buffer = create("clCreateBuffer", this.#context, flags, bytes, null);
    this.#releases.set(buffer, () => call("clReleaseMemObject", buffer));
    return buffer;
  }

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
    this.#releases.set(address, () =>
      call("clEnqueueUnmapMemObject", this.#queue, buffer, address, ...NO_WAIT_LIST, null),
    );
    return viewOf(address, bytes);
  }

  write(buffer: Handle, bytes: Uint8Array, offset = 0): void {
    this.#enqueue("clEnqueueWriteBuffer", [buffer, 0, offset, bytes.length, bytes]);
  }

  read(buffer: Handle, bytes: Uint8Array, offset = 0): void {
    this.#enqueue("clEnqueueReadBuffer", [buffer, 0, offset, bytes.length, bytes]);
  }

  copy(from: Handle, to: Handle, bytes: number): void {
    this.#enqueue("clEnqueueCopyBuffer", [from, to, 0, 0, bytes], false);
  }

  prepare(kernel: Handle, args: readonly KernelArgument[], { global, local, offset }: Range, firstIndex = 0): Launcher {
    args.forEach((argument, index) => {
      const value = typeof argument === "bigint" ? BigUint64Array.of(argument) : argument;
      const sizeAndValue = "localBytes" in value ? [value.localBytes, null] : [value.byteLength, value];
      call("clSetKernelArg", kernel, firstIndex + index, ...sizeAndValue);
    });
    const range = [global.length, offset ? sizes(offset) : null, sizes(global), sizes(local)];
    return (timed = true) => this.#enqueue("clEnqueueNDRangeKernel", [kernel, ...range], timed);
  }

  batchSeconds(launch: Launcher, count: number): number {
    this.finish();
    for (let index = 0; index < count; index++) launch(index === 0 || index === count - 1);
    const ends = this.finish();
    return ends.at(-1)!.ended - ends[0]!.started;
  }

  flush(): void {
    call("clFlush", this.#queue);
  }

  wait(): void {
    call("clFinish", this.#queue);
  }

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

  release(handles: readonly Handle[] = [...this.#releases.keys()].reverse()): void {
    this.finish();
    for (const handle of handles) {
      this.#releases.get(handle)!();
      this.#releases.delete(handle);
    }
    this.wait();
  }

  #enqueue(name: Parameters<typeof call>[0], args: readonly unknown[], timed = true): void {
    const event = timed ? new BigUint64Array(1) : null;
    call(name, this.#queue, ...args, ...NO_WAIT_LIST, event);
    if (event) this.#pending.push({ event: event[0]!, args });
  }

  #build({ source, includeFolders = [], tag, fastMath }: Program): Handle {
    const buildOptions = [
      ...includeFolders.map((folder) => `-I ${folder}`),
      ...(tag ? [`-D ${tag}`] : []),
      ...(fastMath ? ["-cl-fast-relaxed-math"] : []),
    ].join(" ");
    const logs: string[] = [];
    for (const options of LANGUAGE_OPTIONS) {
      const program = create("clCreateProgramWithSource", this.#context, 1, [source], null);
      if (statusOf("clBuildProgram", program, 0, null, `-w ${options} ${buildOptions}`, null, null) === 0)
        return program;
      logs.push(infoText("clGetProgramBuildInfo", program, this.device, BUILD_LOG));
      call("clReleaseProgram", program);
    }
    throw buildFailure(`The driver of ${this.facts.name}`, logs[0]!);
  }
}
