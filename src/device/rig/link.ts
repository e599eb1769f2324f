import type { MovedRange } from "../../analysis/analysis.js";
import type { Handle, Queue } from "../driver.js";

/**
 * The copies that a CPU's slice needs when the data lives on a discrete GPU. They have a queue of their own, so that
 * they overlap the GPU's kernel, and they are there to be timed: what they carry is not used.
 */
export class Link {
  readonly #copies: { readonly range: MovedRange; readonly device: Handle; readonly host: Uint8Array }[];

  constructor(
    private readonly queue: Queue,
    ranges: readonly MovedRange[],
  ) {
    queue.release();
    this.#copies = ranges
      .filter(({ bytes }) => bytes > 0)
      .map((range) => ({ range, device: queue.buffer(range.bytes), host: queue.pinned(range.bytes) }));
    // A driver places a buffer on its device when it is first written.
    for (const { device, host } of this.#copies) queue.write(device, host);
    queue.finish();
  }

  /** Brings the slice's inputs from the GPU, and gives the seconds that it took. */
  fetch(): number {
    for (const { range, device, host } of this.#copies) if (range.toDevice) this.queue.read(device, host);
    return this.#seconds();
  }

  /** Returns the slice's outputs to the GPU. */
  giveBack(): number {
    for (const { range, device, host } of this.#copies) if (range.fromDevice) this.queue.write(device, host);
    return this.#seconds();
  }

  #seconds(): number {
    const commands = this.queue.finish();
    return commands.length === 0 ? 0 : commands.at(-1)!.ended - commands[0]!.queued;
  }
}
