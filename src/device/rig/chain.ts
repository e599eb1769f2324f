import type { Region } from "../../kernel/program.js";
import { fillBuffer } from "../../trace/memory.js";
import { argumentsOf, bindingOf, boundArguments, rangeOf } from "../arguments.js";
import type { ChainCopy, ChainStage, Turn } from "../chain-job.js";
import type { DeviceKind, Handle, Launcher, Queue } from "../driver.js";
import type { DeviceLaunch } from "../job.js";
import { checkOutput, combinedCheck, type OutputCheck } from "../outputs.js";
import { programOf } from "../programs.js";
import { Variables } from "./variables.js";

interface SharedBuffer {
  readonly region: Region;
  readonly initial: Uint8Array;
  readonly handles: ReadonlyMap<DeviceKind, Handle>;
  /** Where its final contents are, if it is written. What both devices write is gathered on the host. */
  readonly holder?: DeviceKind;
  /** A run changes what the next would read. */
  readonly isSpent: boolean;
  staging?: Uint8Array;
}

/** A chain's stages on their devices, each of which has its own copy of the buffers. */
export class Chain {
  readonly #buffers = new Map<string, SharedBuffer>();
  readonly #reference: ReadonlyMap<string, Uint8Array>;

  /** The outputs of `plain` count as right. */
  constructor(
    private readonly stages: readonly ChainStage[],
    private readonly queues: ReadonlyMap<DeviceKind, Queue>,
    plain: readonly Turn[],
  ) {
    const uses = stages.flatMap(({ side, job: { workload, buffers }, names }) =>
      buffers.map((buffer) => {
        const region = workload.kernel.regions[buffer.region]!;
        return {
          ...buffer,
          ...bindingOf(workload, region),
          name: names.get(buffer.region)!,
          region,
          side,
          workload,
        };
      }),
    );
    for (const name of new Set(uses.map((use) => use.name))) {
      const own = uses.filter((use) => use.name === name);
      const { region, contents, assumed, read, workload } = own.find(({ assumed }) => !assumed) ?? own[0]!;
      const bytes = Math.ceil(Math.max(...own.map((use) => use.bytes)) / region.element.bytes) * region.element.bytes;
      const writers = new Set(own.flatMap(({ written, side }) => (written ? side : [])));
      const holder = writers.size > 1 ? "cpu" : [...writers][0];
      this.#buffers.set(name, {
        region,
        initial: assumed && !read ? new Uint8Array(bytes) : fillBuffer(region, contents, bytes, workload.seed),
        handles: new Map([...queues].map(([side, queue]) => [side, queue.buffer(bytes)])),
        holder,
        isSpent: own[0]!.read && holder !== undefined,
      });
    }
    this.#reference = this.#outputsOf(plain);
  }

  check(turns: readonly Turn[]): OutputCheck {
    const checks = [...this.#outputsOf(turns)].map(([name, bytes]) =>
      checkOutput({ ...this.#buffers.get(name)!.region, name }, bytes, [this.#reference.get(name)!]),
    );
    return combinedCheck(checks);
  }

  /** By the host's clock. */
  seconds(turns: readonly Turn[]): number {
    this.#restore(({ isSpent }) => isSpent);
    const launches = this.stages.map((_, index) => this.#launcher(index));
    const startedAt = performance.now();
    for (const { before, launches: own, after } of turns) {
      for (const copy of before) this.#copy(copy);
      for (const { stage, slice } of own) launches[stage]!(slice);
      // One queue keeps its own order.
      if (this.queues.size > 1) this.#finish();
      for (const copy of after) this.#copy(copy);
    }
    this.#finish();
    return (performance.now() - startedAt) / 1000;
  }

  #outputsOf(turns: readonly Turn[]): Map<string, Uint8Array> {
    this.#restore(() => true);
    this.seconds(turns);
    const outputs = new Map<string, Uint8Array>();
    for (const [name, { holder, handles, initial }] of this.#buffers) {
      if (!holder) continue;
      outputs.set(name, new Uint8Array(initial.length));
      this.queues.get(holder)!.read(handles.get(holder)!, outputs.get(name)!);
    }
    this.#finish();
    return outputs;
  }

  #restore(isWanted: (buffer: SharedBuffer) => boolean): void {
    for (const { handles, initial, staging } of [...this.#buffers.values()].filter(isWanted)) {
      for (const [side, handle] of handles) this.queues.get(side)!.write(handle, initial);
      staging?.set(initial);
    }
    this.#finish();
  }

  #launcher(index: number): (slice?: { first: number; end: number }) => void {
    const { side, job, names, sliced } = this.stages[index]!;
    const queue = this.queues.get(side)!;
    const bufferOf = (region: number): Handle | undefined => this.#buffers.get(names.get(region)!)?.handles.get(side);
    const { regions, parameters } = job.workload.kernel;
    // Stages with one source still need a kernel each, to keep their arguments.
    const kernelOf = (launch: DeviceLaunch): Handle =>
      queue.kernel({ ...programOf(job.workload, launch), tag: `${launch.tag ?? "COTUNE"}_STAGE_${index}` });
    const ready = (launch: DeviceLaunch): Launcher => {
      const buffers = job.buffers.map(({ region }) => [regions[region]!, bufferOf(region)!] as const);
      new Variables(queue, kernelOf(launch), buffers).load();
      return queue.prepare(kernelOf(launch), boundArguments(argumentsOf(job, launch), bufferOf), rangeOf(job, launch));
    };
    const [whole, kernel] = [ready(job.plain), kernelOf(sliced)];
    // A ragged plain launch is a slice too, and may be the same kernel.
    if (job.plain.kernel !== sliced.kernel) ready(sliced);
    const { local, sharedBytes } = rangeOf(job, sliced);
    return (slice) => {
      if (!slice) return whole(false);
      const range = { local, sharedBytes, global: local.with(0, local[0]! * (slice.end - slice.first)) };
      queue.prepare(kernel, [Uint32Array.of(slice.first), Uint32Array.of(slice.end)], range, parameters.length)(false);
    };
  }

  /** Through pinned memory, which is also the host's copy where no stage runs on the CPU. */
  #copy({ buffer: name, offset, bytes, to }: ChainCopy): void {
    const buffer = this.#buffers.get(name)!;
    if (!buffer.staging) (buffer.staging = this.queues.get("gpu")!.pinned(buffer.initial.length)).set(buffer.initial);
    const host = buffer.staging.subarray(offset, offset + bytes);
    const from = to === "gpu" ? "cpu" : "gpu";
    this.queues.get(from)?.read(buffer.handles.get(from)!, host, offset);
    if (this.queues.size > 1) this.#finish();
    this.queues.get(to)?.write(buffer.handles.get(to)!, host, offset);
    if (this.queues.size > 1) this.#finish();
  }

  #finish(): void {
    for (const queue of this.queues.values()) queue.flush();
    for (const queue of this.queues.values()) queue.finish();
  }
}
