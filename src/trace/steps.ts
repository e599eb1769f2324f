// The tracer's own work, in steps of about a nanosecond. Unlike a clock, they give every machine the same limit.
import { mathFunctions } from "../kernel/math-functions.js";
import type { Kernel, ValueId } from "../kernel/program.js";
import type { Plan } from "./plan.js";

/** What a warp may spend between entering a loop that might be endless and leaving it. */
export const MOST_LOOP_STEPS = 2_000_000_000;

/** These two also bound the memory that such a loop can take. */
export const PAGE_STEPS = 5000;
export const JOURNAL_STEPS = 500;

const BLOCK_STEPS = 10;
const BIGINT_STEPS = 20;
const MATH_STEPS = { simple: 5, special: 10, library: 60 };
const MEMORY_STEPS: Partial<Record<string, number>> = { load: 10, store: 40, atomic: 50, warp: 10 };

export interface StepMeter {
  steps: number;
}

export function blockSteps({ values }: Kernel, plan: Plan, block: number): { once: number; perLane: number } {
  const stepsOf = (id: ValueId): number => {
    const value = values[id]!;
    if (value.op === "math") return MATH_STEPS[mathFunctions[value.name]!.cost];
    const isWide = [id, ...value.operands].some((each) => plan.wide[each]);
    return (MEMORY_STEPS[value.op] ?? 1) + (isWide ? BIGINT_STEPS : 0);
  };
  const steps = { once: BLOCK_STEPS, perLane: 0 };
  for (const id of plan.segments[block]!.flat()) steps[plan.varying[id] ? "perLane" : "once"] += stepsOf(id);
  return steps;
}
