import type { Bytes, Seconds } from "../../../chip/chip.js";
import type { GroupRange } from "../../../workload/workload.js";
import { type ApplicationModel, type BufferUse, CPU, isConstant, type KernelModel } from "./model.js";

/** Each buffer is followed in this many equal cells. */
const CELLS = 2048;
const HOST = 1 << CPU;
const NOBODY = -1;

class Buffer {
  /** Per cell, one bit for each memory with a valid copy: the host's, or a discrete GPU's. */
  readonly holders = new Uint16Array(CELLS).fill(HOST);
  readonly producer = new Int8Array(CELLS).fill(NOBODY);
  readonly writtenAt = new Float64Array(CELLS);
  readonly readUntil = new Float64Array(CELLS);
  /** Per memory, when the last copy into it ends. */
  readonly arrival: number[] = [];
  readonly cellBytes: Bytes;

  constructor(bytes: Bytes) {
    this.cellBytes = Math.max(1, bytes) / CELLS;
  }
}

/** The cells of a buffer from `first` up to `end`. */
interface Span {
  readonly buffer: Buffer;
  readonly first: number;
  readonly end: number;
}

/** Some groups of a kernel, with the data they touch. */
export interface Task {
  readonly kernel: KernelModel;
  readonly groups: GroupRange;
  readonly reads: readonly Span[];
  readonly writes: readonly Span[];
  /** When the tasks that it depends on have ended. */
  readonly ready: Seconds;
}

export interface Totals {
  readonly seconds: Seconds;
  readonly toDeviceBytes: Bytes;
  readonly fromDeviceBytes: Bytes;
  readonly tasks: number;
}

/** A task runtime over devices with memories of their own: it moves what a task lacks, and keeps the time. */
export class Runtime {
  readonly #model: ApplicationModel;
  readonly #buffers: ReadonlyMap<string, Buffer>;
  readonly #linkFree: Seconds[];
  readonly #totals = { seconds: 0, toDeviceBytes: 0, fromDeviceBytes: 0, tasks: 0 };
  #running: { task: Task; device: number; end: Seconds }[] = [];
  #notBefore = 0;

  constructor(model: ApplicationModel) {
    this.#model = model;
    this.#buffers = new Map([...model.buffers].map(([name, bytes]) => [name, new Buffer(bytes)]));
    this.#linkFree = model.devices.map(() => 0);
  }

  get totals(): Totals {
    return { ...this.#totals };
  }

  task(kernel: KernelModel, groups: GroupRange, notBefore: Seconds): Task {
    const span = (use: BufferUse, marginBytes: Bytes): Span => {
      const buffer = this.#buffers.get(use.buffer)!;
      const cellAt = (group: number, margin: Bytes): number =>
        Math.round(Math.min(use.bytes, Math.max(0, (group / kernel.groups) * use.bytes + margin)) / buffer.cellBytes);
      // However thin, a halo reaches into the next cell.
      const margin = marginBytes > 0 ? Math.max(marginBytes, buffer.cellBytes) : 0;
      return { buffer, first: cellAt(groups.first, -margin), end: cellAt(groups.end, margin) };
    };
    const reads = kernel.uses
      .filter(({ read }) => read)
      .map((use) => span(use, use.need === "whole" ? use.bytes : use.haloBytes / 2));
    const writes = kernel.uses.filter(({ written }) => written).map((use) => span(use, 0));
    const ready = Math.max(
      notBefore,
      this.#notBefore,
      ...[...reads, ...writes].map((each) => latest(each.buffer.writtenAt, each)),
      ...writes.map((each) => latest(each.buffer.readUntil, each)),
    );
    return { kernel, groups, reads, writes, ready };
  }

  /** The device that wrote most of what the task reads since the last sync, if any did. */
  producerOf({ reads }: Task): number | undefined {
    const bytes = this.#model.devices.map(() => 0);
    for (const { buffer, first, end } of reads) {
      for (const device of buffer.producer.subarray(first, end))
        if (device !== NOBODY) bytes[device]! += buffer.cellBytes;
    }
    const most = Math.max(...bytes);
    return most > 0 ? bytes.indexOf(most) : undefined;
  }

  /** When the device would have the task's inputs, if it asked for them at `start`. */
  inputsAt(task: Task, device: number, start: Seconds): Seconds {
    const linkFree = [...this.#linkFree];
    return task.reads.reduce((at, span) => this.#copiesEnd(this.#copies(span, device), at, linkFree), start);
  }

  /** Fetches the task's inputs from `start` on, then computes for `seconds`. Gives the time at which it ends. */
  run(task: Task, device: number, start: Seconds, seconds: Seconds): Seconds {
    const end = task.reads.reduce((at, span) => this.#fetch(span, device, at), start) + seconds;
    this.#running.push({ task, device, end });
    this.#totals.tasks++;
    this.#totals.seconds = Math.max(this.#totals.seconds, end);
    return end;
  }

  /** Lets later tasks see what the kernel's tasks, which are independent of each other, have done. Gives their end. */
  closeKernel(): Seconds {
    let last = 0;
    for (const { task, device, end: time } of this.#running) {
      for (const { buffer, first, end } of task.reads) {
        for (let cell = first; cell < end; cell++) buffer.readUntil[cell] = Math.max(buffer.readUntil[cell]!, time);
      }
      for (const { buffer, first, end } of task.writes) {
        buffer.holders.fill(1 << this.#memoryOf(device), first, end);
        buffer.producer.fill(device, first, end);
        buffer.writtenAt.fill(time, first, end);
      }
      last = Math.max(last, time);
    }
    this.#running = [];
    return last;
  }

  /** The host takes back all results and waits. It may then change them, so the GPUs keep only what no kernel writes. */
  sync(): void {
    for (const [name, buffer] of this.#buffers) {
      if (isConstant(this.#model, name)) continue;
      this.#model.devices.forEach(({ link }, device) => {
        if (!link) return;
        const cells = [...buffer.holders.keys()].filter((cell) => buffer.holders[cell] === 1 << device);
        if (cells.length === 0) return;
        const written = Math.max(...cells.map((cell) => buffer.writtenAt[cell]!));
        const copy = { device, bytes: cells.length * buffer.cellBytes, toHost: true };
        this.#totals.seconds = Math.max(this.#totals.seconds, this.#copiesEnd([copy], written, this.#linkFree));
        this.#totals.fromDeviceBytes += copy.bytes;
      });
      buffer.holders.fill(HOST);
      buffer.producer.fill(NOBODY);
    }
    this.#notBefore = this.#totals.seconds;
  }

  #memoryOf(device: number): number {
    return this.#model.devices[device]!.link ? device : CPU;
  }

  /** What the device lacks of the span. Data goes from one GPU to another through the host. */
  #copies({ buffer, first, end }: Span, device: number): Copy[] {
    const memory = this.#memoryOf(device);
    const toHost = this.#model.devices.map(() => 0);
    let missing = 0;
    for (let cell = first; cell < end; cell++) {
      const holders = buffer.holders[cell]!;
      if (holders & (1 << memory)) continue;
      missing += buffer.cellBytes;
      if (!(holders & HOST)) toHost[Math.log2(holders)]! += buffer.cellBytes;
    }
    const copies = toHost.map((bytes, from) => ({ device: from, bytes, toHost: true }));
    if (memory !== CPU) copies.push({ device, bytes: missing, toHost: false });
    return copies.filter(({ bytes }) => bytes > 0);
  }

  #copiesEnd(copies: readonly Copy[], start: Seconds, linkFree: Seconds[]): Seconds {
    return copies.reduce((at, { device, bytes }) => {
      const { latency, bandwidth } = this.#model.devices[device]!.link!;
      return (linkFree[device] = Math.max(at, linkFree[device]!) + latency + bytes / bandwidth);
    }, start);
  }

  #fetch(span: Span, device: number, start: Seconds): Seconds {
    const { buffer, first, end } = span;
    const memory = this.#memoryOf(device);
    const copies = this.#copies(span, device);
    // Another worker of the device may have asked for the same data, which is then still on its way.
    if (copies.length === 0) return Math.max(start, this.#sharesWithRunning(span) ? (buffer.arrival[memory] ?? 0) : 0);
    for (const { bytes, toHost } of copies) this.#totals[toHost ? "fromDeviceBytes" : "toDeviceBytes"] += bytes;
    for (let cell = first; cell < end; cell++) {
      if (!(buffer.holders[cell]! & (1 << memory))) buffer.holders[cell]! |= HOST | (1 << memory);
    }
    return (buffer.arrival[memory] = this.#copiesEnd(copies, start, this.#linkFree));
  }

  #sharesWithRunning({ buffer, first }: Span): boolean {
    return this.#running.at(-1)?.task.reads.some((read) => read.buffer === buffer && read.end > first) ?? false;
  }
}

interface Copy {
  /** The GPU whose link it takes. */
  readonly device: number;
  readonly bytes: Bytes;
  readonly toHost: boolean;
}

function latest(times: Float64Array, { first, end }: Span): Seconds {
  let time = 0;
  for (let cell = first; cell < end; cell++) time = Math.max(time, times[cell]!);
  return time;
}
