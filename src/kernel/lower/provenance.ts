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
  const { values, sites } = build;
  const addresses = sites.map(({ value }) => values[value]!.operands[0]!);
  const stores = values.flatMap((value) => (value.op === "store" ? [value] : []));
  const origins = new Map<ValueId, Set<number>>();
  const originsOf = (id: ValueId): Set<number> => {
    if (!origins.has(id)) origins.set(id, new Set());
    return origins.get(id)!;
  };

  const sources = (id: ValueId): readonly ValueId[] => {
    const value = values[id]!;
    if (build.pointerSums.has(id) || value.op === "sub") return [value.operands[0]!];
    if (value.op === "phi") return [...build.incoming.get(id)!.values()];
    if (value.op === "select") return value.operands.slice(1);
    if (value.op !== "load") return passesPointers.test(value.op) ? value.operands : [];
    // A pointer that the kernel itself put in private or local memory.
    const holders = [...originsOf(addresses[value.site]!)].filter((region) =>
      /^(?:private|local)$/.test(build.regions[region]!.space),
    );
    const intoHolders = stores.filter(({ site }) => holders.some((region) => originsOf(addresses[site]!).has(region)));
    return intoHolders.map(({ operands }) => operands[1]!);
  };

  for (const id of wanted) originsOf(id);
  for (let changed = true; changed;) {
    const knownBefore = origins.size;
    changed = false;
    for (const id of [...origins.keys()].sort((a, b) => a - b)) {
      const value = values[id]!;
      const regions = originsOf(id);
      const countBefore = regions.size;
      if (value.op === "region") regions.add(value.region);
      for (const source of sources(id)) for (const region of originsOf(source)) regions.add(region);
      changed ||= regions.size > countBefore;
    }
    changed ||= origins.size > knownBefore;
  }
  return wanted.map((id) => [...originsOf(id)].sort((a, b) => a - b));
}
