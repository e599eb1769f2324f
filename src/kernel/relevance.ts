import type { Kernel, ValueId } from "./program.js";

/**
 * By `ValueId`, whether an address or a branch depends on the value. Dependence passes through memory: the stores
 * and atomics into a region that a relevant load reads are relevant too.
 */
export function addressRelevant({ values, blocks, sites }: Kernel): boolean[] {
  const relevant = values.map(() => false);
  const pending: ValueId[] = [];
  const writers = new Map<number, ValueId[]>();
  const unknownRegion = -1;
  const regionsOf = (site: number): readonly number[] =>
    sites[site]!.regions.length > 0 ? sites[site]!.regions : [unknownRegion];

  for (const { exit } of blocks) if (exit.kind === "branch") pending.push(exit.condition);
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
