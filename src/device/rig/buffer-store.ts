import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { sum } from "simple-statistics";
import { scalarBytes } from "../../kernel/scalars.js";
import { packageFile } from "../../support/package-files.js";
import { roundUp } from "../../support/round-up.js";
import { fillBuffer } from "../../trace/memory.js";
import type { Handle, Queue } from "../driver.js";
import type { FilledBuffer, KeptBuffer } from "../trial.js";

interface Held {
  readonly handle: Handle;
  readonly bytes: number;
  /** The initial contents of a buffer that a launch has written. */
  original?: Handle;
}

/** As data/fill.cl numbers them. */
const FILL_KINDS = { zeros: 0, iota: 0, integers: 1, floats: 2 };
const FILL_GROUP = 256;
const FILL_GROUPS_PER_UNIT = 8;
const WIDEST_ELEMENT = 8;

/** The buffers that stay on a device from one trial to the next. */
export class BufferStore {
  readonly #held = new Map<string, Held>();
  readonly #fillSource = readFileSync(packageFile("data", "fill.cl"), "utf8");

  constructor(private readonly queue: Queue) {}

  sizes(): Map<string, number> {
    return new Map([...this.#held].map(([key, { bytes }]) => [key, bytes]));
  }

  handleOf(key: string): Handle {
    return this.#held.get(key)!.handle;
  }

  /** Gives each buffer its place and its initial contents. Others stay while there is room for them. */
  provide(buffers: readonly (FilledBuffer | KeptBuffer)[]): void {
    const keys = new Set(buffers.map(({ key }) => key));
    const total = sum([...buffers.map(({ bytes }) => bytes), ...this.sizes().values()]);
    if (total > this.queue.facts.largestBufferBytes)
      for (const key of this.#held.keys()) if (!keys.has(key)) this.#drop(key);
    for (const buffer of buffers.toSorted((a, b) => b.bytes - a.bytes)) {
      if ((this.#held.get(buffer.key)?.bytes ?? -1) < buffer.bytes) this.#allocate(buffer);
    }
    this.restore(buffers);
    for (const buffer of buffers) {
      const held = this.#held.get(buffer.key)!;
      if ("fill" in buffer || !buffer.written || held.original !== undefined) continue;
      held.original = this.queue.buffer(held.bytes);
      this.queue.copy(held.handle, held.original, held.bytes);
    }
  }

  restore(buffers: readonly (FilledBuffer | KeptBuffer)[]): void {
    for (const buffer of buffers) {
      const { handle, original, bytes } = this.#held.get(buffer.key)!;
      if ("fill" in buffer) this.#fill(handle, buffer);
      else if (original !== undefined) this.queue.copy(original, handle, bytes);
    }
  }

  #allocate(buffer: FilledBuffer | KeptBuffer): void {
    if (this.#held.has(buffer.key)) this.#drop(buffer.key);
    const bytes = roundUp(Math.max(1, buffer.bytes), WIDEST_ELEMENT);
    const handle = this.queue.buffer(bytes);
    this.#held.set(buffer.key, { handle, bytes });
    if ("fill" in buffer) return;
    this.queue.write(handle, fillBuffer(buffer.region, buffer.contents!, bytes, buffer.seed));
    this.queue.finish();
  }

  #drop(key: string): void {
    const { handle, original } = this.#held.get(key)!;
    this.queue.release(original === undefined ? [handle] : [handle, original]);
    this.#held.delete(key);
  }

  #fill(handle: Handle, { key, bytes, fill }: FilledBuffer): void {
    const width = fill.kind === "zeros" ? WIDEST_ELEMENT : scalarBytes(fill.type ?? "i32");
    const scale = fill.kind === "iota" ? fill.step : fill.kind === "integers" ? fill.below : 0;
    const seed = createHash("sha256").update(key).digest().readUInt32LE();
    const longs = [Math.ceil(bytes / width), Math.trunc(scale)].map((value) => BigInt64Array.of(BigInt(value)));
    const words = [width, FILL_KINDS[fill.kind], seed].map((value) => Uint32Array.of(value));
    const kernel = this.queue.kernel({ language: "opencl", source: this.#fillSource, kernel: "fill" });
    const { units, maxGroupSize } = this.queue.facts;
    const local = Math.min(FILL_GROUP, maxGroupSize);
    this.queue.prepare(kernel, [handle, ...longs, ...words], {
      global: [units * FILL_GROUPS_PER_UNIT * local],
      local: [local],
    })(false);
  }
}
