import type { Subject } from "../analysis/analysis.js";
import { instructionsIn } from "../analysis/executions.js";
import { volume } from "../kernel/workload.js";
import { sum } from "../support/sums.js";

/** The few groups of a sample may be far from typical. This counts the instructions that their work-items ran. */
export class TracedWork {
  readonly #perBlock: readonly number[];
  readonly #inLaunch: number;
  #counted = 0;

  constructor(subject: Subject) {
    const { kernel, launch } = subject.workload;
    this.#perBlock = kernel.blocks.map((_, block) => instructionsIn(kernel, block));
    const perItem = sum(this.#perBlock.map((count, block) => count * subject.analysis.blockExecutions[block]!));
    this.#inLaunch = perItem * volume(launch.global);
  }

  count(block: number, items: number): void {
    this.#counted += items * this.#perBlock[block]!;
  }

  /** The fraction of the launch that was counted since the last call. Undefined if the trace was cut short. */
  takeShare(cutShort: boolean): number | undefined {
    const share = this.#counted / this.#inLaunch;
    this.#counted = 0;
    return cutShort ? undefined : share;
  }
}
