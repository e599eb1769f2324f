import type { Region, ValueId } from "../program.js";
import type { Builder } from "./builder.js";
import { widestRequestBytes } from "./memory.js";

/** An access at a fixed distance from a base address. */
interface Access {
  readonly site: number;
  readonly base: ValueId;
  readonly offset: number;
}

/**
 * Joins neighbouring loads, or stores, into one request where the first one's alignment allows. CUDA's `float4` is a
 * struct, which LLVM takes apart, and which NVIDIA's back end puts together again in this way.
 */
export function mergeAccesses(build: Builder): void {
  build.blocks.forEach((block, index) => {
    build.block = index;
    for (const op of ["read", "write"] as const) {
      for (const run of reorderableRuns(build, block.values, op)) {
        const sorted = run.toSorted((a, b) => a.offset - b.offset);
        for (let first = 0; first < sorted.length;) {
          const group = leadingGroup(build, sorted.slice(first, first + widestRequestBytes));
          if (group.length > 1) merge(build, group);
          first += group.length;
        }
      }
    }
  });
}

/** The reads, or the writes, from one base that can be brought together without passing an access that they depend on. */
function reorderableRuns(build: Builder, values: readonly ValueId[], op: "read" | "write"): Access[][] {
  const runs: Access[][] = [];
  // By base. `passed` has the writes from that base which a later read would have to move above.
  const open = new Map<ValueId, { members: Access[]; passed: Access[] }>();
  for (const value of values.map((id) => build.values[id]!)) {
    if (value.op === "barrier" || value.op === "call" || value.op === "atomic") open.clear();
    if (value.op !== "access") continue;
    const access = { site: value.site, ...build.splitAddress(value.operands[0]!) };
    const own = build.sites[value.site]!.op;
    if (op === "write" || own === "write") {
      for (const base of open.keys()) if (base !== access.base && mayAlias(build, base, access.base)) open.delete(base);
    }
    const run = open.get(access.base);
    const obstacles = op === "write" ? run?.members : own === "read" ? run?.passed : [];
    if (obstacles?.some((other) => overlap(build, other, access))) open.delete(access.base);
    if (own !== op) open.get(access.base)?.passed.push(access);
    else if (open.has(access.base)) run!.members.push(access);
    else {
      runs.push([access]);
      open.set(access.base, { members: runs.at(-1)!, passed: [] });
    }
  }
  return runs;
}

/** Two buffers may be the same memory unless one is `__restrict__`. */
function mayAlias(build: Builder, a: ValueId, b: ValueId): boolean {
  const [first, second] = [regionOf(build, a), regionOf(build, b)];
  if (!first || !second || first === second) return true;
  return first.space === second.space && !first.restrict && !second.restrict;
}

function regionOf(build: Builder, address: ValueId): Region | undefined {
  const value = build.values[address]!;
  if (value.op === "region") return build.regions[value.region];
  return build.pointerSums.has(address) ? regionOf(build, value.operands[0]!) : undefined;
}

function overlap(build: Builder, a: Access, b: Access): boolean {
  return a.offset < endOf(build, b) && b.offset < endOf(build, a);
}

function endOf(build: Builder, { site, offset }: Access): number {
  return offset + build.sites[site]!.bytes;
}

/** The accesses that follow the first without a gap and fit its alignment. A read may fetch a little more than it needs. */
function leadingGroup(build: Builder, [first, ...rest]: readonly Access[]): Access[] {
  const { alignment = 1, op } = build.sites[first!.site]!;
  const group = [first!];
  for (const next of rest) {
    const fits = endOf(build, next) <= first!.offset + Math.min(alignment, widestRequestBytes);
    if (!fits || (op === "write" && next.offset !== endOf(build, group.at(-1)!))) break;
    group.push(next);
  }
  return group;
}

/** Reads move up to the earliest, and writes down to the latest. */
function merge(build: Builder, group: readonly Access[]): void {
  const block = build.blocks[build.block]!;
  const { site, base, offset } = group[0]!;
  const leader = build.sites[site]!;
  const offsets = new Map(group.map((access) => [access.site, access.offset]));
  const isMember = (id: ValueId): boolean => offsets.has((build.values[id] as { site?: number }).site ?? -1);
  const members = block.values.filter(isMember);
  const anchor = leader.op === "read" ? members[0]! : members.at(-1)!;
  const original = block.values;

  block.values = [];
  build.line = build.values[leader.value]!.line;
  for (const id of [leader.value, ...members.filter((member) => build.values[member]!.op !== "access")]) {
    const value = build.values[id]!;
    const distance = id === leader.value ? offset : build.splitAddress(value.operands[0]!).offset;
    const address = distance === 0 ? base : build.emit({ op: "add" }, "i64", [base, build.constant("i64", distance)]);
    if (distance !== 0) build.pointerSums.add(address);
    build.values[id] = { ...value, site, operands: [address, ...value.operands.slice(1)] } as typeof value;
    block.values.push(id);
  }
  const merged = block.values;
  const removed = new Set(members);
  block.values = original.flatMap((id) => (id === anchor ? merged : removed.has(id) ? [] : [id]));
  build.sites[site] = { ...leader, bytes: Math.max(...group.map((access) => endOf(build, access))) - offset };
}
