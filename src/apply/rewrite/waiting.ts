/** Finds the loops in which a work-item may wait for another. */
import { carriedValue, headerPhis } from "../../kernel/induction.js";
import { successors } from "../../kernel/lower/graph.js";
import type { Kernel, Loop, Site, Value, ValueId } from "../../kernel/program.js";
import { holds } from "../../kernel/uniformity.js";

function mayOverlap(a: Site, b: Site): boolean {
  if (a.regions.length === 0 || b.regions.length === 0) return a.space === b.space;
  return a.regions.some((region) => b.regions.includes(region));
}

/** Whether the kernel writes the region that a site reads. */
export function isWritten({ sites }: Kernel, site: number): boolean {
  return sites.some((each) => each.op !== "read" && mayOverlap(each, sites[site]!));
}

/**
 * True of a loop whose end depends on a place in global memory that it may read again and again, and that only
 * another work-item can change. A retried compare-and-swap, or a counter that hands out work, needs no other.
 */
export function mayWait(kernel: Kernel, loop: Loop): boolean {
  const { values, sites } = kernel;
  const inside = values.filter(({ block }) => holds(loop, block));
  const changesItself = (address: ValueId): boolean =>
    inside.some((value) => {
      if (value.operands[0] !== address) return false;
      const operand = values[value.operands[1] ?? -1];
      if (value.op === "store") return holds(loop, operand!.block);
      if (value.op !== "atomic") return false;
      if (value.update === "cmpxchg") return holds(loop, operand!.block);
      return /^(add|sub|incwrap|decwrap)$/.test(value.update) && (operand!.op !== "constant" || operand!.value !== 0);
    });
  // Two parameters may be one buffer, so a loop that does nothing but read waits whoever writes.
  const isIdle = headerPhis(kernel, loop).length === 0 && !inside.some(({ op }) => op === "store");
  return [...decidingValues(kernel, loop, inside)].some((value) => {
    if ((value.op !== "load" && value.op !== "atomic") || sites[value.site]!.space !== "global") return false;
    const address = value.operands[0]!;
    return (isIdle || isWritten(kernel, value.site)) && !movesOn(kernel, loop, address) && !changesItself(address);
  });
}

/** What the loop's exits depend on within it: through operands, branches, and the group's own memory. */
function decidingValues({ values, blocks, sites }: Kernel, loop: Loop, inside: readonly Value[]): Set<Value> {
  const branches = blocks.flatMap(({ exit }, block) => (exit.kind === "branch" && holds(loop, block) ? exit : []));
  const exits = branches.filter((exit) => successors(exit).some((to) => !holds(loop, to)));
  const deciding = new Set(exits.map(({ condition }) => values[condition]!));
  for (const value of deciding) {
    if (!holds(loop, value.block)) {
      deciding.delete(value);
      continue;
    }
    const site = value.op === "load" || value.op === "atomic" ? sites[value.site]! : undefined;
    const writers = inside.filter(
      (each) =>
        site &&
        site.space !== "global" &&
        (each.op === "store" || each.op === "atomic") &&
        mayOverlap(site, sites[each.site]!),
    );
    const isChosen = writers.length > 0 || (value.op === "phi" && value.block !== loop.header);
    const sources = [...value.operands, ...(isChosen ? branches.map(({ condition }) => condition) : [])];
    for (const each of [...sources.map((id) => values[id]!), ...writers]) deciding.add(each);
  }
  return deciding;
}

/** Whether an address comes from a variable of the loop that no iteration leaves as it was. */
function movesOn(kernel: Kernel, loop: Loop, address: ValueId): boolean {
  const { values } = kernel;
  const sources = new Set([address]);
  for (const id of sources)
    if (values[id]!.block > loop.header || values[id]!.op !== "phi")
      for (const each of values[id]!.operands) sources.add(each);
  return headerPhis(kernel, loop).some((phi) => {
    if (!sources.has(phi)) return false;
    const carried = new Set([carriedValue(kernel, loop, phi)]);
    for (const id of carried) {
      const { op, operands, block } = values[id]!;
      const stepMayBeZero =
        (op === "add" || op === "sub") && operands.every((each) => holds(loop, values[each]!.block));
      if (block < loop.header || id === phi || !(op === "phi" || op === "select" || stepMayBeZero)) continue;
      for (const each of operands) carried.add(each);
    }
    return !carried.has(phi);
  });
}
