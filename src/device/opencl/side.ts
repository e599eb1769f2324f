import type { MovedRange } from "../../analysis/analysis.js";
import { writeScalar } from "../../trace/memory.js";
import type { DeviceLaunch, Job, Part } from "../job.js";
import type { Handle } from "./api.js";
import type { DeviceKind } from "./devices.js";
import { Prober } from "./prober.js";
import type { KernelArgument, Queue } from "./queue.js";

/** Buffers' contents by region. */
export type Contents = ReadonlyMap<number, Uint8Array>;

/** One device with its own copy of a job's buffers. */
export class Side {
  readonly #buffers = new Map<number, Handle>();
  readonly #pinned = new Map<string, Uint8Array>();
  readonly #prober: Prober;

  constructor(
    readonly queue: Queue,
    kind: DeviceKind,
    private readonly job: Job,
    private readonly initial: Contents,
  ) {
    this.#prober = new Prober(queue, kind);
    for (const { region, bytes } of job.buffers) {
      this.#buffers.set(region, queue.buffer(bytes));
      queue.write(this.#buffers.get(region)!, initial.get(region)!);
    }
    queue.finish();
  }

  /** Runs a launch on the initial data, and gives the buffers that the kernel writes. */
  outputsOf(launch: DeviceLaunch): Contents {
    const written = this.job.buffers.filter((buffer) => buffer.written);
    const outputs = new Map(written.map(({ region, bytes }) => [region, new Uint8Array(bytes)]));
    for (const { region } of written) this.queue.write(this.#buffers.get(region)!, this.initial.get(region)!);
    this.#prepare(launch)();
    for (const [region, bytes] of outputs) this.queue.read(this.#buffers.get(region)!, bytes);
    this.queue.finish();
    return outputs;
  }

  /** Puts back what the last run changed of its own inputs, and gives a function that starts the next. */
  ready({ launch, copies, evictedBytes }: Part): () => void {
    for (const { region, read, written } of this.job.buffers) {
      if (read && written) this.queue.write(this.#buffers.get(region)!, this.initial.get(region)!);
    }
    const uploads = copies.filter(({ toDevice }) => toDevice).map((range) => this.#prepareCopy("write", range));
    const downloads = copies.filter(({ fromDevice }) => fromDevice).map((range) => this.#prepareCopy("read", range));
    if (evictedBytes > 0) this.#prober.evictCaches(evictedBytes);
    this.queue.finish();
    const commands = [...uploads, this.#prepare(launch), ...downloads];
    return () => {
      for (const enqueue of commands) enqueue();
      this.queue.flush();
    };
  }

  /** Waits for a started part, and tells its kernel's time from its copies'. */
  finish({ copies }: Part): { kernelSeconds: number; transferSeconds: number } {
    const commands = this.queue.finish();
    const uploads = copies.filter(({ toDevice }) => toDevice).length;
    const start = commands[uploads - 1]?.ended ?? commands[0]!.queued;
    const kernelSeconds = commands[uploads]!.ended - start;
    return { kernelSeconds, transferSeconds: commands.at(-1)!.ended - commands[0]!.queued - kernelSeconds };
  }

  #prepareCopy(direction: "read" | "write", { region, offset, bytes }: MovedRange): () => void {
    const key = `${direction} ${region}`;
    if (!this.#pinned.has(key)) {
      const initial = this.initial.get(region)!;
      this.#pinned.set(key, this.queue.pinned(initial.length));
      this.#pinned.get(key)!.set(initial);
    }
    const host = this.#pinned.get(key)!.subarray(offset, offset + bytes);
    return () => this.queue[direction](this.#buffers.get(region)!, host, offset);
  }

  #prepare(launch: DeviceLaunch): () => void {
    const own = kernelArguments(this.job, (region) => this.#buffers.get(region));
    const added = Object.values(launch.addedArgs).map((value) => Uint32Array.of(value));
    return this.queue.prepare(
      this.queue.kernel(launch.source, launch.kernel, launch.buildOptions),
      [...own, ...added],
      launch,
    );
  }
}

export function kernelArguments(job: Job, bufferOf: (region: number) => Handle | undefined): KernelArgument[] {
  const { kernel, argumentValues } = job.workload;
  return kernel.parameters.map(({ name, kind, bytes }, index) => {
    if (kind === "local") return { localBytes: job.regionBytes.get(name) || 1 };
    if (kind !== "value") return bufferOf(kernel.regions.findIndex((each) => each.parameter === index)) ?? 0n;
    const value = new DataView(new ArrayBuffer(bytes!));
    kernel.arguments.forEach(({ parameter, type, offset }, argument) => {
      if (parameter === index) writeScalar(value, type, offset, argumentValues[argument]!);
    });
    return value;
  });
}
