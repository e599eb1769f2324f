import type { Subject } from "../../analysis/analysis.js";
import type { Chip } from "../../chip/chip.js";
import type { Kernel } from "../../kernel/program.js";
import { addressRelevant } from "../../kernel/relevance.js";
import type { KernelSource } from "../../kernel/source.js";
import { InputError } from "../../support/errors.js";
import { listed } from "../../support/wording.js";
import { missingArguments } from "../../workload/arguments.js";
import { bindWorkload } from "../../workload/load-workload.js";
import type { WorkloadSpec } from "../../workload/workload-spec.js";
import { analyzeOnChip } from "../analyze-on-chip.js";
import type { LiveIns } from "./openmp/live-ins.js";
import { type Outline, outlineLoop } from "./openmp/outline.js";
import { loopKey, loopsAround } from "./openmp/program.js";

export interface NestContext extends Omit<LiveIns, "iterations">, Pick<WorkloadSpec, "buffers" | "seed"> {
  readonly source: KernelSource;
  readonly chip: Chip;
}

/** The loops of one optimised function, each of which can be cut out and launched. */
export class Nest {
  readonly assumptions = new Set<string>();
  readonly #trips = new Map<number, number>();

  constructor(
    readonly code: Kernel,
    private readonly context: NestContext,
  ) {}

  /** The compiler may have made several copies of one loop. */
  copiesOf(key: string): number[] {
    return [...this.code.loops.keys()].filter((loop) => loopKey(this.code, loop) === key);
  }

  /** Halfway through each loop around it. */
  trips(loop: number): number {
    if (!this.#trips.has(loop)) {
      const { analysis } = this.subject({ loop, spread: [] }, [1], [1]);
      this.#trips.set(loop, Math.max(1, Math.round(analysis.loopTrips[0] ?? 1)));
    }
    return this.#trips.get(loop)!;
  }

  subject(outline: Omit<Outline, keyof LiveIns>, global: number[], local: number[]): Subject {
    const { source, chip, buffers = {}, seed } = this.context;
    const enclosing = loopsAround(this.code, this.code.loops[outline.loop]!.header).slice(0, -1);
    const iterations = new Map(enclosing.map((loop) => [loop, this.#middle(loop)]));
    const { kernel, guessed } = outlineLoop(this.code, { ...this.context, ...outline, iterations });
    const missing = [...new Set(missingArguments(kernel, new Map(), addressRelevant(kernel)))];
    if (missing.length > 0) {
      const meanings = missing.map((name) => name.replace(/^(.*)@(\d+)$/, "the field at byte $2 of $1"));
      throw new InputError(`It needs ${listed(meanings)}. Add: ${missing.map((name) => `--arg ${name}=N`).join(" ")}`);
    }
    const own = Object.entries(buffers).filter(([name]) => kernel.regions.some((region) => region.name === name));
    const workload = bindWorkload(kernel, source, { global, local, buffers: Object.fromEntries(own), seed });
    for (const guess of guessed) this.assumptions.add(guess);
    return analyzeOnChip(workload, chip);
  }

  /** A loop of time steps around the parallel loop need not have a known length. */
  #middle(loop: number): number {
    try {
      return Math.floor(this.trips(loop) / 2);
    } catch (error) {
      if (error instanceof InputError) return 0;
      throw error;
    }
  }
}
