import type { Region, ValueId } from "../program.js";
import type { Builder } from "./builder.js";
import { lowestBit, possibleBits, stepOf } from "./known-bits.js";
import { baseKey, type LinearForm, linearForms } from "./linear-addresses.js";
import { widestRequestBytes } from "./memory.js";
import { siteRegions } from "./provenance.js";

/** An access at a fixed distance from a base address. */
interface Access {
  readonly site: number;
  readonly address: ValueId;
  readonly base: string;
  readonly offset: number;
  readonly region: Region | undefined;
  /** What its address is known to be a multiple of, beyond what its type promises. */
  readonly inferred: number;
}

/**
 * Joins neighbouring loads, or stores, into one request where the first one's alignment allows, as a GPU's back end
 * does. CUDA's `float4` is a struct, which LLVM takes apart. The compiler lays out local memory itself, so there it also
 * works out alignments from the indices.
 */
export function mergeAccesses(build: Builder): void {
  const formOf = linearForms(build);
  const bitsOf = possibleBits(build);
  const regions = siteRegions(build).map(([only, other]) =>
    other === undefined ? build.regions[only ?? -1] : undefined,
  );
  const alignmentOf = ({ terms, offset }: LinearForm, region: Region | undefined): number => {
    if (region?.space !== "local" || region.parameter !== undefined) return 1;
    const multiples = [...terms].map(([id, factor]) =>
      build.values[id]!.op === "region" ? 0n : lowestBit(bitsOf(id)) * BigInt(factor),
    );
    return Number(lowestBit(multiples.reduce((all, each) => all | each, BigInt(offset) | BigInt(widestRequestBytes))));
  };
  const accessOf = (site: number, address: ValueId): Access => {
    const [form, region] = [formOf(address), regions[site]];
    return { site, address, base: baseKey(form), offset: form.offset, region, inferred: alignmentOf(form, region) };
  };
  build.blocks.forEach((block, index) => {
    const groups = (["read", "write"] as const)
      .flatMap((op) => reorderableRuns(build, block.values, op, accessOf))
      .flatMap((run) =>
        groupsOf(
          build,
          run.toSorted((a, b) => a.offset - b.offset),
        ),
      );
    build.block = index;
    if (groups.length > 0) merge(build, groups);
  });

  // A loop that steps through an aligned row of local memory is unrolled, and then its reads are neighbours too.
  build.sites.forEach((site, index) => {
    const { block, operands } = build.values[site.value]!;
    if (site.op !== "read" || site.bytes >= widestRequestBytes || build.blocks[block]!.rolled) return;
    const { terms, offset } = formOf(operands[0]!);
    const [counter, ...others] = [...terms.keys()].filter(
      (id) => build.values[id]!.block === block && build.values[id]!.op !== "region",
    );
    const incoming = build.incoming.get(counter ?? -1);
    if (!incoming?.has(block) || incoming.size !== 2 || others.length > 0) return;
    const step = build.integerValue(stepOf(build, counter!, incoming.get(block)!) ?? counter!);
    if (Number(step) * terms.get(counter!)! !== site.bytes) return;
    const start = [...incoming].find(([from]) => from !== block)![1];
    const first = new Map([...terms].map(([id, factor]) => [id === counter ? start : id, factor]));
    const joins = alignmentOf({ terms: first, offset }, regions[index]) / site.bytes;
    if (joins > 1) build.sites[index] = { ...site, joins };
  });
}

/** The reads, or the writes, from one base that can be brought together without passing an access that they depend on. */
function reorderableRuns(
  build: Builder,
  values: readonly ValueId[],
  op: "read" | "write",
  accessOf: (site: number, address: ValueId) => Access,
): Access[][] {
  const runs: Access[][] = [];
  // By base. `passed` has the writes from that base which a later read would have to move above.
  const open = new Map<string, { members: Access[]; passed: Access[] }>();
  for (const value of values.map((id) => build.values[id]!)) {
    if (value.op === "barrier" || value.op === "atomic" || (value.op === "call" && value.name !== "matrix"))
      open.clear();
    if (value.op !== "access") continue;
    const access = accessOf(value.site, value.operands[0]!);
    const { op: own, asynchronous } = build.sites[value.site]!;
    if (op === "write" || own === "write") {
      for (const [base, { members }] of open)
        if (base !== access.base && mayAlias(members[0]!, access)) open.delete(base);
    }
    const run = open.get(access.base);
    const obstacles = op === "write" ? run?.members : own === "read" ? run?.passed : [];
    if (obstacles?.some((other) => overlap(build, other, access))) open.delete(access.base);
    if (own !== op || asynchronous) open.get(access.base)?.passed.push(access);
    else if (open.has(access.base)) run!.members.push(access);
    else {
      runs.push([access]);
      open.set(access.base, { members: runs.at(-1)!, passed: [] });
    }
  }
  return runs;
}

/** Two buffers may be the same memory unless one is `__restrict__`. Two variables never are. */
function mayAlias({ region: first }: Access, { region: second }: Access): boolean {
  if (!first || !second || first === second) return true;
  return (
    first.space === second.space && [first, second].every(({ restrict, bytes }) => !restrict && bytes === undefined)
  );
}

function overlap(build: Builder, a: Access, b: Access): boolean {
  return a.offset < endOf(build, b) && b.offset < endOf(build, a);
}

function endOf(build: Builder, { site, offset }: Access): number {
  return offset + build.sites[site]!.bytes;
}

/** Each has the accesses that fit its first one's alignment. A read of a type may fetch the gaps in it. */
function groupsOf(build: Builder, sorted: readonly Access[]): Access[][] {
  const groups: Access[][] = [];
  for (const next of sorted) {
    const group = groups.at(-1) ?? [];
    const [first = next] = group;
    const { alignment = 1, op } = build.sites[first.site]!;
    const fits = (bytes: number): boolean => endOf(build, next) <= first.offset + Math.min(bytes, widestRequestBytes);
    const follows = group.length > 0 && next.offset === endOf(build, group.at(-1)!);
    if (follows ? fits(Math.max(alignment, first.inferred)) : group.length > 0 && op === "read" && fits(alignment))
      group.push(next);
    else groups.push([next]);
  }
  return groups.filter((group) => group.length > 1);
}

/** Reads move up to the earliest, and writes down to the latest. */
function merge(build: Builder, groups: readonly (readonly Access[])[]): void {
  const block = build.blocks[build.block]!;
  const original = block.values;
  const accesses = new Map(groups.flatMap((group) => group.map((access) => [access.site, { access, group }] as const)));
  const siteOf = (id: ValueId): number => (build.values[id] as { site?: number }).site ?? -1;
  const members = new Map(groups.map((group): [readonly Access[], ValueId[]] => [group, []]));
  for (const id of original) members.get(accesses.get(siteOf(id))?.group ?? [])?.push(id);

  const replaced = new Map<ValueId, ValueId[]>();
  for (const [group, ids] of members) {
    const { site, offset } = group[0]!;
    const leader = build.sites[site]!;
    const anchor = leader.op === "read" ? ids[0]! : ids.at(-1)!;
    const known = accesses.get(siteOf(anchor))!.access;
    [block.values, build.line, build.implied] = [[], build.values[leader.value]!.line, true];
    for (const id of [leader.value, ...ids.filter((member) => build.values[member]!.op !== "access")]) {
      const value = build.values[id]!;
      const own = accesses.get(siteOf(id))!.access;
      const within = build.splitAddress(value.operands[0]!).offset - build.splitAddress(own.address).offset;
      const distance = own.offset + within - known.offset;
      const address =
        distance === 0
          ? known.address
          : build.emit({ op: "add" }, "i64", [known.address, build.constant("i64", distance)]);
      if (distance !== 0) build.pointerSums.add(address);
      build.values[id] = { ...value, site, operands: [address, ...value.operands.slice(1)] } as typeof value;
      block.values.push(id);
    }
    for (const id of ids) replaced.set(id, id === anchor ? block.values : []);
    build.sites[site] = { ...leader, bytes: Math.max(...group.map((access) => endOf(build, access))) - offset };
  }
  block.values = original.flatMap((id) => replaced.get(id) ?? id);
  build.implied = false;
}
