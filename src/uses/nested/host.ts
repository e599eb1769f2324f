import type { Subject } from "../../analysis/analysis.js";
import { cpuCode } from "../../analysis/cpu-code.js";
import { holds } from "../../kernel/uniformity.js";
import { Simulation } from "../../sim/simulation.js";
import { product, sum } from "../../support/sums.js";
import type { Nest } from "./nest.js";
import { loopKey } from "./openmp/program.js";

/** An inner loop on the CPU, for one iteration of the parallel loop. */
export interface HostCost {
  readonly calls: number;
  readonly trips: number;
  /** Of one thread's time: all the loop's, and that of the statements to be offloaded. */
  readonly share: number;
  readonly freedShare: number;
}

/** The parallel loop as it runs today, on the CPU alone. */
export class Host {
  readonly iterations: number;
  readonly subject: Subject;
  readonly #sharedLines: readonly number[];
  readonly #simulation: Simulation;
  readonly #seconds = new Map<number, number>();

  constructor(nest: Nest, shared: readonly number[]) {
    const global = shared.map((loop) => nest.trips(loop)).reverse();
    const subject = nest.subject(
      { loop: shared[0]!, spread: shared },
      global,
      global.map(() => 1),
    );
    // A C compiler vectorises inner loops only, and the threads' start is not part of the loop.
    const cpu = { ...subject.chip.cpu, vectorizer: "innermost", launchLatency: 0 } as const;
    this.#sharedLines = shared.map((loop) => nest.code.loops[loop]!.line);
    this.iterations = product(global);
    this.subject = { ...subject, chip: { ...subject.chip, cpu } };
    this.#simulation = new Simulation(this.subject);
  }

  /** The shared loops are gone from the kernel, but still count in the key of a loop on their line. */
  #keyOf(loop: number): string {
    const { kernel } = this.subject.workload;
    return (
      loopKey(kernel, loop) + "'".repeat(this.#sharedLines.filter((line) => line === kernel.loops[loop]!.line).length)
    );
  }

  seconds(threads: number): number {
    if (!this.#seconds.has(threads)) this.#seconds.set(threads, this.#simulation.cpuAlone(threads).seconds);
    return this.#seconds.get(threads)!;
  }

  /** The time is divided between the loops by their cycles. Absent for a loop that is gone or never runs. */
  cost(key: string, serialLines: readonly number[] = []): HostCost | undefined {
    const { kernel } = this.subject.workload;
    const { blockExecutions, loopTrips } = this.subject.analysis;
    const costs = cpuCode(this.subject).blocks;
    const cycles = costs.map(
      ({ issueCycles, chainCycles }, block) => Math.max(issueCycles, chainCycles) * blockExecutions[block]!,
    );
    // What fission leaves keeps the loop's chain of dependent instructions.
    const left = costs.map(({ issueCycles, chainCycles }, block) => {
      const { values } = kernel.blocks[block]!;
      const serial = values.filter((id) => serialLines.includes(kernel.values[id]!.line)).length;
      return serial === 0 ? 0 : Math.max((issueCycles * serial) / values.length, chainCycles) * blockExecutions[block]!;
    });
    const copies = [...kernel.loops.keys()].filter((loop) => this.#keyOf(loop) === key);
    const runs = (loop: number): number => blockExecutions[kernel.loops[loop]!.header]!;
    const shareOf = (perBlock: readonly number[]): number =>
      sum(perBlock.filter((_, block) => copies.some((loop) => holds(kernel.loops[loop]!, block)))) / sum(cycles);
    const calls = sum(copies.map((loop) => (runs(loop) > 0 ? runs(loop) / loopTrips[loop]! : 0)));
    if (!(calls > 0)) return undefined;
    return {
      calls,
      trips: sum(copies.map(runs)) / calls,
      share: shareOf(cycles),
      freedShare: shareOf(cycles) - shareOf(left),
    };
  }
}
