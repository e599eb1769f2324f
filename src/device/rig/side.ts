import type { MovedRange } from "../../analysis/analysis.js";
import { argumentsOf, boundArguments, rangeOf } from "../arguments.js";
import type { DeviceKind, Handle, Launcher, Queue } from "../driver.js";
import type { DeviceLaunch, Job, Part } from "../job.js";
import { programOf } from "../programs.js";
import { Prober } from "./prober.js";
import { Variables } from "./variables.js";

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
    const { start, variables } = this.#prepare(launch);
    start();
    variables.store();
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
    const { start } = this.#prepare(launch);
    if (evictedBytes > 0) this.#prober.evictCaches(evictedBytes);
    this.queue.finish();
    const commands = [...uploads, start, ...downloads];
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

  #prepare(launch: DeviceLaunch): { start: Launcher; variables: Variables } {
    const { job, queue } = this;
    const kernel = queue.kernel(programOf(job.workload, launch));
    const buffers = [...this.#buffers].map(
      ([region, buffer]) => [job.workload.kernel.regions[region]!, buffer] as const,
    );
    const variables = new Variables(queue, kernel, buffers);
    variables.load();
    const args = boundArguments(argumentsOf(job, launch), (region) => this.#buffers.get(region));
    return { start: queue.prepare(kernel, args, rangeOf(job, launch)), variables };
  }
}
