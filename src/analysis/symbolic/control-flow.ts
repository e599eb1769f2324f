import { successors } from "../../kernel/lower/graph.js";
import type { Block, Kernel } from "../../kernel/program.js";
import { immediateDominators } from "../../kernel/uniformity.js";

/** What the shape of a kernel's control flow says, whatever its arguments. */
export interface ControlFlow {
  /** Per block: the loops that hold it, outermost first. */
  readonly nests: readonly (readonly number[])[];
  /** Per block: its nearest dominator, where a loop that the block lies outside counts as its header alone. */
  readonly anchors: readonly number[];
  /** Per block: whether all work-items that reach its anchor go on to reach it. */
  readonly follows: readonly boolean[];
  dominates(a: number, b: number): boolean;
}

export function controlFlow(kernel: Kernel): ControlFlow {
  const { blocks, loops } = kernel;
  const nestOf = (loop: number | undefined): number[] =>
    loop === undefined ? [] : [...nestOf(loops[loop]!.parent), loop];
  const nests = blocks.map(({ loop }) => nestOf(loop));
  const dominators = immediateDominators(kernel);
  const anchors = dominators.map((dominator, block) => {
    const left = nests[dominator]!.find((loop) => !nests[block]!.includes(loop));
    return left === undefined ? dominator : loops[left]!.header;
  });
  return {
    nests,
    anchors,
    follows: anchors.map((anchor, block) => alwaysReaches(blocks, anchor, block)),
    dominates(a, b) {
      while (b > a) b = dominators[b]!;
      return a === b;
    },
  };
}

function alwaysReaches(blocks: readonly Block[], from: number, to: number): boolean {
  const reached = new Set([from]);
  for (let block = from; block < to; block++) {
    if (!reached.has(block)) continue;
    const next = successors(blocks[block]!.exit);
    if (next.length === 0 || next.some((successor) => successor > to)) return false;
    for (const successor of next) reached.add(successor);
  }
  return true;
}
