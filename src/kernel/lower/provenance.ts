import type { ValueId } from "../program.js";
import type { Builder } from "./builder.js";

const passesPointers = /^(?:add|sub|and|or|xor|[su]m(?:in|ax)|select|phi|zext|trunc|shl|lshr|warp)$/;

/** For each site of a draft, the regions that its address can derive from. */
export function siteRegions(build: Builder): number[][] {
  const { values, sites } = build;
  return regionsOf(
    build,
    sites.map(({ value }) => values[value]!.operands[0]!),
  ).map((regions, site) => {
    const fitting = regions.filter((region) => build.regions[region]!.space === sites[site]!.space);
    return fitting.length > 0 ? fitting : regions;
  });
}

/** For each of some values, the regions that it can derive from. */
export function regionsOf(build: Builder, wanted: readonly ValueId[]): number[][] {
  const { values, regions } = build;
  const isWord = (id: ValueId): boolean => values[id]!.type === "i64" || values[id]!.type === "i32";
  const sources = (id: ValueId): readonly ValueId[] => {
    const { op, operands } = values[id]!;
    if (build.pointerSums.has(id) || op === "sub" || (op === "load" && isWord(id))) return [operands[0]!];
    if (op === "phi") return [...build.incoming.get(id)!.values()];
    return op === "select" ? operands.slice(1) : passesPointers.test(op) ? operands : [];
  };
  const stores = values.filter(({ op, operands }) => op === "store" && isWord(operands[1]!));
  const needed = new Set([...wanted, ...stores.flatMap(({ operands }) => operands)]);
  for (const id of needed) for (const source of sources(id)) needed.add(source);
  const order = [...needed].sort((a, b) => a - b).map((id) => ({ id, from: sources(id) }));

  // Sets of regions are masks. `contents` has those of the pointers that the kernel itself puts in private or local memory.
  const origins = values.map((value) => (value.op === "region" ? 1n << BigInt(value.region) : 0n));
  const contents = regions.map(() => 0n);
  const listed = new Map<bigint, number[]>();
  const membersOf = (mask: bigint): number[] => {
    if (!listed.has(mask))
      listed.set(
        mask,
        [...regions.keys()].filter((region) => (mask >> BigInt(region)) & 1n),
      );
    return listed.get(mask)!;
  };
  for (let changed = true; changed;) {
    changed = false;
    const add = (sets: bigint[], at: number, mask: bigint): void => {
      if ((sets[at]! | mask) !== sets[at]) [sets[at], changed] = [sets[at]! | mask, true];
    };
    for (const { id, from } of order) {
      for (const source of from) {
        if (values[id]!.op !== "load") add(origins, id, origins[source]!);
        else for (const holder of membersOf(origins[source]!)) add(origins, id, contents[holder]!);
      }
    }
    for (const { operands } of stores) {
      for (const holder of membersOf(origins[operands[0]!]!))
        if (/^(?:private|local)$/.test(regions[holder]!.space)) add(contents, holder, origins[operands[1]!]!);
    }
  }
  return wanted.map((id) => membersOf(origins[id]!));
}
