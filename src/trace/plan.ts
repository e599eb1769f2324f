import { type CountedLoop, countedLoop, type Induction, inductions } from "../kernel/induction.js";
import type { Kernel, Value, ValueId } from "../kernel/program.js";
import { addressRelevant } from "../kernel/relevance.js";
import { holds, identifiesItem, varyingValues } from "../kernel/uniformity.js";
import type { Workload } from "../workload/workload.js";
import { wideIntegers } from "./wide-integers.js";

/** `full` computes every value; `address` only those that an address or a branch depends on. */
export type TraceMode = "full" | "address";

/** Loop iterations in one work-group, summed over its work-items, after which a loop counts as endless. */
export const ITERATION_BUDGET: Record<TraceMode, number> = { address: 50_000_000, full: 1_000_000_000 };

export interface SkippableLoop extends CountedLoop {
  readonly moving: readonly Induction[];
  readonly mostSkipped: number;
}

/** What the generated code computes, and how it holds each value. The arrays of flags are indexed by `ValueId`. */
export interface Plan {
  readonly subGroupSize: number;
  /** The lanes that run in lock step: a warp, or as many warps as make whole sub-groups. */
  readonly width: number;
  readonly live: readonly boolean[];
  readonly varying: readonly boolean[];
  readonly wide: readonly boolean[];
  /** Varying values that outlive their segment, and so need an array with an entry for each lane. */
  readonly kept: ReadonlySet<ValueId>;
  /** Per block, runs of values that one lane can compute from start to end before the next lane begins. */
  readonly segments: readonly (readonly ValueId[])[][];
  readonly skippable: readonly (SkippableLoop | undefined)[];
}

export function planTrace(workload: Workload, mode: TraceMode, warpWidth: number): Plan {
  const { kernel } = workload;
  const { values, blocks, loops } = kernel;
  const relevant = mode === "address" ? addressRelevant(kernel) : undefined;
  const live = values.map(({ op }, id) => !relevant || relevant[id]! || op === "access" || op === "barrier");
  const { subGroupSize = warpWidth } = kernel;
  let width = warpWidth;
  // The lanes of a sub-group also pass values through memory, with no barrier.
  const exchanges = values.some(({ op }, id) => live[id] && (op === "warp" || writes(op)));
  if (exchanges) while (width % subGroupSize !== 0) width += warpWidth;
  const varying = varyingValues(kernel, (value) => (width === 1 ? value.op === "warp" : identifiesItem(kernel, value)));
  const { wide, mostSkipped } = wideIntegers(workload, live, ITERATION_BUDGET[mode], subGroupSize);
  const segments = blocks.map((block) =>
    splitIntoSegments(
      kernel,
      block.values.filter((id) => live[id] && values[id]!.op !== "phi"),
    ),
  );

  const skippable = loops.map((loop, index) => {
    const counted = countedLoop(kernel, loop);
    // Later addresses would depend on the stores that were skipped.
    const stores = values.some(({ op, block }, id) => live[id] && writes(op) && holds(loop, block));
    if (mode === "full" || !counted || stores) return undefined;
    const moving = inductions(kernel, loop).filter(({ phi }) => live[phi]);
    return { ...counted, moving, mostSkipped: mostSkipped[index]! };
  });

  const segmentOf = new Map(segments.flat().flatMap((ids) => ids.map((id) => [id, ids] as const)));
  const kept = new Set<ValueId>();
  values.forEach(({ op, operands }, id) => {
    if (!live[id]) return;
    if (op === "phi" || op === "warp") for (const value of [id, ...operands]) kept.add(value);
    for (const operand of operands) if (segmentOf.get(operand) !== segmentOf.get(id)) kept.add(operand);
  });
  for (const { exit } of blocks) if (exit.kind === "branch") kept.add(exit.condition);
  for (const loop of skippable) if (loop) kept.add(loop.counter);
  return {
    subGroupSize,
    width,
    live,
    varying,
    wide,
    segments,
    skippable,
    kept: new Set([...kept].filter((id) => varying[id])),
  };
}

function writes(op: Value["op"]): boolean {
  return op === "store" || op === "atomic";
}

/** Lanes in lock step all finish a store before any goes on, so a store and another use of its region are kept apart. */
function splitIntoSegments({ values, sites }: Kernel, ids: readonly ValueId[]): ValueId[][] {
  const conflict = (a: Value, b: Value): boolean => {
    if (a.op === "access" || b.op === "access" || !("site" in a) || !("site" in b)) return false;
    if (a.site === b.site || !(writes(a.op) || writes(b.op))) return false;
    const [first, second] = [sites[a.site]!.regions, sites[b.site]!.regions];
    return first.length === 0 || second.length === 0 || first.some((region) => second.includes(region));
  };
  const segments: ValueId[][] = [[]];
  let memoryUses: Value[] = [];
  for (const id of ids) {
    const value = values[id]!;
    const alone = value.op === "barrier" || value.op === "warp";
    if (alone || memoryUses.some((earlier) => conflict(earlier, value))) {
      segments.push([]);
      memoryUses = [];
    }
    segments.at(-1)!.push(id);
    if ("site" in value) memoryUses.push(value);
    if (alone) segments.push([]);
  }
  return segments.filter((segment) => segment.length > 0);
}
