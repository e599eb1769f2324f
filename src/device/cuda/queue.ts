import { readFileSync } from "node:fs";
import { packageFile } from "../../support/package-files.js";
import type {
  Binary,
  CommandTimes,
  DeviceFacts,
  Handle,
  KernelArgument,
  KernelResources,
  Launcher,
  Program,
  Queue,
  Range,
} from "../driver.js";
import { viewOf } from "../native.js";
import { call, handleFrom } from "./api.js";
import { compile, compileCached } from "./compile.js";
import { CudaKernel } from "./kernel.js";

// From cuda.h.
const STREAM_NON_BLOCKING = 1;
const HOST_ALLOC_DEVICE_MAP = 2;
const EVENT_DEFAULT = 0;
const FLAG_BYTES = 4;

/** A stream in the device's primary context. A process uses one GPU, so that context stays current. */
export class CudaQueue implements Queue {
  readonly #stream: Handle;
  readonly #handles = new Map<string, Handle>();
  /** These outlast `release`, since the probes that empty the caches are wanted again for each workload. */
  readonly #compiled = new Map<string, Binary>();
  readonly #kernels = new Map<Handle, CudaKernel>();
  readonly #releases = new Map<Handle, () => void>();
  /** One before the first timed command and one after each. They are used again after `finish`. */
  readonly #events: Handle[] = [];
  #recorded = 0;
  /** What queued copies read and write, so that it is not collected. */
  #inUse: Uint8Array[] = [];
  #gate?: { readonly flag: Uint8Array; readonly close: () => void };

  constructor(
    device: number,
    readonly facts: DeviceFacts,
  ) {
    call("cuCtxSetCurrent", handleFrom("cuDevicePrimaryCtxRetain", device));
    this.#stream = handleFrom("cuStreamCreate", STREAM_NON_BLOCKING);
  }

  kernel(program: Program, binary?: Binary): Handle {
    const key = JSON.stringify(program);
    if (!this.#handles.has(key)) {
      if (!binary && !this.#compiled.has(key)) this.#compiled.set(key, compile(program, this.facts));
      const kernel = new CudaKernel(binary ?? this.#compiled.get(key)!, this.facts.name);
      this.#handles.set(key, kernel.handle);
      this.#kernels.set(kernel.handle, kernel);
      this.#releases.set(kernel.handle, () => {
        this.#handles.delete(key);
        this.#kernels.delete(kernel.handle);
        kernel.unload();
      });
    }
    return this.#handles.get(key)!;
  }

  async cachedKernel(program: Program): Promise<Handle> {
    return this.#handles.get(JSON.stringify(program)) ?? this.kernel(program, await compileCached(program, this.facts));
  }

  variable(kernel: Handle, name: string, bytes: number): Handle | undefined {
    return this.#kernels.get(kernel)!.variable(name, bytes);
  }

  resources(kernel: Handle, range: Range): KernelResources {
    return this.#kernels.get(kernel)!.resources(range);
  }

  buffer(bytes: number): Handle {
    const address = handleFrom("cuMemAlloc_v2", bytes);
    this.#releases.set(address, () => call("cuMemFree_v2", address));
    return address;
  }

  pinned(bytes: number): Uint8Array {
    const address = handleFrom("cuMemHostAlloc", bytes, 0);
    this.#releases.set(address, () => call("cuMemFreeHost", address));
    return viewOf(address, bytes);
  }

  write(buffer: Handle, bytes: Uint8Array, offset = 0): void {
    this.#inUse.push(bytes);
    this.#timed(() => call("cuMemcpyHtoDAsync_v2", buffer + BigInt(offset), bytes, bytes.length, this.#stream));
  }

  read(buffer: Handle, bytes: Uint8Array, offset = 0): void {
    this.#inUse.push(bytes);
    this.#timed(() => call("cuMemcpyDtoHAsync_v2", bytes, buffer + BigInt(offset), bytes.length, this.#stream));
  }

  copy(from: Handle, to: Handle, bytes: number): void {
    call("cuMemcpyDtoDAsync_v2", to, from, bytes, this.#stream);
  }

  prepare(kernel: Handle, args: readonly KernelArgument[], range: Range, firstIndex = 0): Launcher {
    const launch = this.#kernels.get(kernel)!.prepare(this.#stream, args, range, firstIndex);
    return (timed = true) => (timed ? this.#timed(launch) : launch());
  }

  /** The batch waits behind a gate until all of it is queued, so a slow or busy host adds nothing to its time. */
  batchSeconds(launch: Launcher, count: number): number {
    this.finish();
    const { flag, close } = (this.#gate ??= this.#newGate());
    flag[0] = 0;
    close();
    try {
      this.#timed(() => {
        for (let index = 0; index < count; index++) launch(false);
      });
    } finally {
      flag[0] = 1;
    }
    const [batch] = this.finish();
    return batch!.ended - batch!.started;
  }

  /** A stream holds nothing back. */
  flush(): void {}

  wait(): void {
    call("cuStreamSynchronize", this.#stream);
  }

  /** CUDA has no time of queueing, so a command counts from the end of the one before it. */
  finish(): CommandTimes[] {
    this.wait();
    const milliseconds = new Float32Array(1);
    const ends = this.#events.slice(1, this.#recorded).map((event) => {
      call("cuEventElapsedTime", milliseconds, this.#events[0], event);
      return milliseconds[0]! / 1000;
    });
    [this.#recorded, this.#inUse] = [0, []];
    return ends.map((ended, at) => ({ queued: ends[at - 1] ?? 0, started: ends[at - 1] ?? 0, ended }));
  }

  release(handles: readonly Handle[] = [...this.#releases.keys()]): void {
    this.finish();
    for (const handle of handles) {
      this.#releases.get(handle)!();
      this.#releases.delete(handle);
    }
  }

  #timed(enqueue: () => void): void {
    if (this.#recorded === 0) this.#record();
    enqueue();
    this.#record();
  }

  #record(): void {
    call(
      "cuEventRecord",
      (this.#events[this.#recorded++] ??= handleFrom("cuEventCreate", EVENT_DEFAULT)),
      this.#stream,
    );
  }

  #newGate(): { flag: Uint8Array; close: () => void } {
    const source = readFileSync(packageFile("data", "gate.ptx"), "utf8");
    const kernel = new CudaKernel(compile({ language: "ptx", source, kernel: "gate" }, this.facts), this.facts.name);
    const address = handleFrom("cuMemHostAlloc", FLAG_BYTES, HOST_ALLOC_DEVICE_MAP);
    const onDevice = handleFrom("cuMemHostGetDevicePointer_v2", address, 0);
    return {
      flag: viewOf(address, FLAG_BYTES).fill(0),
      close: kernel.prepare(this.#stream, [onDevice], { global: [1], local: [1] }, 0),
    };
  }
}
