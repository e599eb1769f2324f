import { median } from "simple-statistics";
import { boundArguments } from "../arguments.js";
import type { Handle, Queue } from "../driver.js";
import { checkOutput, combinedCheck, type OutputCheck } from "../outputs.js";
import type { KeptBuffer, Trial, TrialTime } from "../trial.js";
import { BufferStore } from "./buffer-store.js";
import { Variables } from "./variables.js";

const BATCHES = 5;
/** Enough to hide the few microseconds that a batch's events cost, and far fewer than fill a driver's queue. */
const LONGEST_BATCH = 100;
const LONG_ENOUGH_SECONDS = 0.002;

/** Times one launch after another on a device that keeps their data. */
export class Bench {
  readonly #store: BufferStore;
  /** By the keys of the buffers. */
  #reference = new Map<string, Uint8Array>();
  #lastKernel?: Handle;

  constructor(private readonly queue: Queue) {
    this.#store = new BufferStore(queue);
  }

  held(): Map<string, number> {
    return this.#store.sizes();
  }

  time(trial: Trial): TrialTime {
    const { queue } = this;
    const kernel = queue.kernel(trial.program, trial.binary);
    if (this.#lastKernel !== undefined && this.#lastKernel !== kernel) queue.release([this.#lastKernel]);
    this.#lastKernel = kernel;

    const buffers = [...trial.buffers.values()];
    const kept = buffers.filter((buffer) => "region" in buffer);
    this.#store.provide(buffers);
    const variables = new Variables(
      queue,
      kernel,
      kept.map(({ region, key }) => [region, this.#store.handleOf(key)]),
    );
    const args = boundArguments(trial.args, (number) => {
      const buffer = trial.buffers.get(number);
      return buffer && this.#store.handleOf(buffer.key);
    });
    const launch = queue.prepare(kernel, args, trial.range);

    // The first launch also loads the code and fills the caches, so it is not timed.
    variables.load();
    launch(false);
    if (trial.outputs) variables.store();
    queue.finish();
    const outputs = trial.outputs && this.#checked(kept, trial.outputs);

    const batch = (count: number): number => {
      if (trial.runsOnce) {
        this.#store.restore(buffers);
        variables.load();
      }
      return queue.batchSeconds(launch, count) / count;
    };
    const seconds = medianOfBatches(batch, trial.budgetSeconds, trial.runsOnce ? 1 : LONGEST_BATCH);
    return { seconds, ...queue.resources?.(kernel, trial.range), ...(outputs && { outputs }) };
  }

  /** As much of each buffer is compared as the reference had. */
  #checked(buffers: readonly KeptBuffer[], what: "keep" | "compare"): OutputCheck {
    const contentsOf = (key: string, bytes: number): Uint8Array => {
      const contents = new Uint8Array(bytes);
      this.queue.read(this.#store.handleOf(key), contents);
      this.queue.finish();
      return contents;
    };
    if (what === "keep") {
      this.#reference = new Map(
        buffers.filter(({ written }) => written).map(({ key, bytes }) => [key, contentsOf(key, bytes)]),
      );
      return { identical: true };
    }
    return combinedCheck(
      buffers.flatMap(({ key, region }) => {
        const expected = this.#reference.get(key);
        return expected ? checkOutput(region, contentsOf(key, expected.length), [expected], true) : [];
      }),
    );
  }
}

/** One launch tells how many fit the budget. A launch that is too long for five gets fewer, and at least that one. */
function medianOfBatches(batch: (count: number) => number, budgetSeconds: number, longest: number): number {
  const single = batch(1);
  const affordable = Math.floor(budgetSeconds / single);
  const count = Math.min(longest, Math.floor(affordable / BATCHES), Math.ceil(LONG_ENOUGH_SECONDS / single));
  if (count > 1) return median(Array.from({ length: BATCHES }, () => batch(count)));
  return median([single, ...Array.from({ length: Math.min(BATCHES, affordable) - 1 }, () => batch(1))]);
}
