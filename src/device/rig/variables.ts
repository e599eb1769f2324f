import type { Region } from "../../kernel/program.js";
import type { Handle, Queue } from "../driver.js";

/** A kernel's `__constant__` and `__device__` variables. Each has a buffer that stands for it, as a parameter has. */
export class Variables {
  readonly #twins: readonly { readonly buffer: Handle; readonly variable: Handle; readonly bytes: number }[];

  /** Of `buffers`, those of parameters are passed over. */
  constructor(
    private readonly queue: Queue,
    kernel: Handle,
    buffers: readonly (readonly [Region, Handle])[],
  ) {
    this.#twins = buffers.flatMap(([{ name, parameter, bytes = 0 }, buffer]) => {
      const variable = parameter === undefined ? queue.variable?.(kernel, name.replace(/#\d+$/, ""), bytes) : undefined;
      return variable === undefined ? [] : { buffer, variable, bytes };
    });
  }

  /** Gives each variable its buffer's contents. */
  load(): void {
    for (const { buffer, variable, bytes } of this.#twins) this.queue.copy(buffer, variable, bytes);
  }

  store(): void {
    for (const { buffer, variable, bytes } of this.#twins) this.queue.copy(variable, buffer, bytes);
  }
}
