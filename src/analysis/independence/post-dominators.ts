import { successors } from "../../kernel/lower/graph.js";
import type { Kernel } from "../../kernel/program.js";

/** Per block, a later block that every path from it to the kernel's end goes through; `blocks.length` is the end. */
export function postDominators({ blocks }: Kernel): number[] {
  const next = blocks.map(() => blocks.length);
  const common = (a: number, b: number): number => {
    while (a !== b) [a, b] = a < b ? [next[a]!, b] : [a, next[b]!];
    return a;
  };
  for (let block = blocks.length - 1; block >= 0; block--) {
    // An edge back to a loop's header stands for every way out of the loop.
    const targets = successors(blocks[block]!.exit)
      .flatMap((to) => (to > block ? [to] : blocks.slice(to, block + 1).flatMap(({ exit }) => successors(exit))))
      .filter((to) => to > block);
    if (targets.length > 0) next[block] = targets.reduce(common);
  }
  return next;
}

/** Whether following a table of immediate dominators or post-dominators from `block` leads to `target`. */
export function leadsTo(table: readonly number[], block: number, target: number): boolean {
  const side = Math.sign(target - block);
  while (side !== 0 && Math.sign(target - block) === side) block = table[block]!;
  return block === target;
}
