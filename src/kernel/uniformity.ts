import type { Kernel, Loop, Value, ValueId } from "./program.js";

export function holds(loop: Loop, block: number): boolean {
  return block >= loop.header && block <= loop.latch;
}

export function immediateDominators({ blocks }: Kernel): number[] {
  const dominators = [0];
  const common = (a: number, b: number): number => {
    while (a !== b) [a, b] = a > b ? [dominators[a]!, b] : [a, dominators[b]!];
    return a;
  };
  for (let block = 1; block < blocks.length; block++) {
    dominators.push(blocks[block]!.predecessors.filter((from) => from < block).reduce(common));
  }
  return dominators;
}

/**
 * Which values can differ between the lanes of a warp: the `seeds`, what is computed from them, what joins paths that
 * lanes choose apart, and what is read after a loop that lanes leave at different times.
 */
export function varyingValues(kernel: Kernel, seeds: (value: Value) => boolean): boolean[] {
  const { values, blocks, loops } = kernel;
  const dominators = immediateDominators(kernel);
  const varying = values.map(seeds);
  for (let changed = true; changed;) {
    changed = false;
    const mark = (id: ValueId): void => {
      if (!varying[id]) changed = varying[id] = true;
    };
    const divergentBefore = [0];
    for (const { exit } of blocks) {
      divergentBefore.push(divergentBefore.at(-1)! + Number(exit.kind === "branch" && varying[exit.condition]));
    }
    const divergesIn = (first: number, end: number): boolean => divergentBefore[end]! > divergentBefore[first]!;
    const noteUse = (id: ValueId, user: number): void => {
      for (
        let at = blocks[values[id]!.block]!.loop;
        at !== undefined && !holds(loops[at]!, user);
        at = loops[at]!.parent
      ) {
        if (divergesIn(loops[at]!.header, loops[at]!.latch + 1)) mark(id);
      }
    };
    blocks.forEach(({ values: ids, predecessors, exit }, block) => {
      const joinsDivergent =
        predecessors.filter((from) => from < block).length > 1 && divergesIn(dominators[block]!, block);
      for (const id of ids) {
        const { op, operands } = values[id]!;
        for (const operand of operands) noteUse(operand, block);
        if (operands.some((operand) => varying[operand]) || (op === "phi" && joinsDivergent)) mark(id);
      }
      if (exit.kind === "branch") noteUse(exit.condition, block);
    });
  }
  return varying;
}

/** True of the values that tell one work-item of a group from another. */
export function identifiesItem(kernel: Kernel, value: Value): boolean {
  if (value.op === "launch") return value.query === "localId" || value.query === "lane";
  if (value.op === "load" || value.op === "store") {
    const { regions } = kernel.sites[value.site]!;
    return regions.length === 0 || regions.some((region) => kernel.regions[region]!.space === "private");
  }
  return value.op === "atomic" || value.op === "warp";
}
