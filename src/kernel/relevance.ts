import type { Kernel, ValueId } from "./program.js";

/** By `ValueId`, whether an address or a branch depends on the value. */
export function addressRelevant(kernel: Kernel): boolean[] {
  const conditions = kernel.blocks.flatMap(({ exit }) => (exit.kind === "branch" ? [exit.condition] : []));
  return feedingAddressesOr(kernel, conditions);
}

/** Of those, the values that form an address, end a loop or become an integer, rather than only choose a branch. */
export function sizeRelevant(kernel: Kernel, relevant: readonly boolean[]): boolean[] {
  const loopTests = kernel.blocks.flatMap(({ exit, loop }) => {
    if (loop === undefined || exit.kind !== "branch") return [];
    const { header, latch } = kernel.loops[loop]!;
    return [exit.ifTrue, exit.ifFalse].some((to) => to < header || to > latch) ? [exit.condition] : [];
  });
  const integers = kernel.values.flatMap(({ op }, id) => (relevant[id] && op.startsWith("fpto") ? [id] : []));
  return feedingAddressesOr(kernel, [...loopTests, ...integers]);
}

/** Dependence passes through memory: the stores and atomics into a region that a relevant load reads count too. */
function feedingAddressesOr({ values, sites }: Kernel, others: readonly ValueId[]): boolean[] {
  const relevant = values.map(() => false);
  const pending = [...others];
  const writers = new Map<number, ValueId[]>();
  const unknownRegion = -1;
  const regionsOf = (site: number): readonly number[] =>
    sites[site]!.regions.length > 0 ? sites[site]!.regions : [unknownRegion];

  values.forEach((value, id) => {
    if ("site" in value) pending.push(value.operands[0]!);
    if (value.op !== "store" && value.op !== "atomic") return;
    for (const region of regionsOf(value.site)) {
      if (!writers.has(region)) writers.set(region, []);
      writers.get(region)!.push(id);
    }
  });

  for (let id = pending.pop(); id !== undefined; id = pending.pop()) {
    if (relevant[id]) continue;
    relevant[id] = true;
    const value = values[id]!;
    pending.push(...value.operands);
    if (value.op !== "load" && value.op !== "atomic") continue;
    for (const region of regionsOf(value.site)) {
      for (const writer of writers.get(region) ?? []) pending.push(writer);
      writers.delete(region);
    }
  }
  return relevant;
}
