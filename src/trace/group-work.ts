import { instructionsIn } from "../analysis/executions.js";
import type { Workload } from "../workload/workload.js";
import type { ActiveLanes, TraceObserver } from "./observer.js";

/** Adds up what a group asks of each kind of device, in instructions. */
export class WorkCounter implements TraceObserver {
  /** A CPU pays for every work-item's instructions. */
  cpu = 0;
  /** A GPU pays once for a warp's, however few lanes take part, and again for each further line that it requests. */
  gpu = 0;
  readonly #instructions: readonly number[];
  readonly #lineBytes: number;
  #weight = 1;

  constructor({ kernel }: Workload, lineBytes: number) {
    this.#instructions = kernel.blocks.map((_, block) => instructionsIn(kernel, block));
    this.#lineBytes = lineBytes;
  }

  warp(): void {
    this.#weight = 1;
  }

  block(block: number, { count }: ActiveLanes): void {
    const instructions = this.#weight * this.#instructions[block]!;
    this.cpu += count * instructions;
    this.gpu += instructions;
  }

  access(_site: number, pointers: Float64Array, { count }: ActiveLanes): void {
    for (let lane = 1; lane < count; lane++) {
      const line = Math.floor(pointers[lane]! / this.#lineBytes);
      if (line !== Math.floor(pointers[lane - 1]! / this.#lineBytes)) this.gpu += this.#weight;
    }
  }

  barrier(): void {}

  weigh(weight: number): void {
    this.#weight = weight;
  }
}
