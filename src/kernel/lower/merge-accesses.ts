import type { ValueId } from "../program.js";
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
    for (const run of reorderableRuns(build, block.values)) {
      const sorted = run.toSorted((a, b) => a.base - b.base || a.offset - b.offset);
      for (let first = 0; first < sorted.length;) {
        const group = leadingGroup(build, sorted.slice(first, first + widestRequestBytes));
        if (group.length > 1) merge(build, group);
        first += group.length;
      }
    }
  });
}

/** Reads with no write between them, and writes from one base with nothing else between them. */
function reorderableRuns(build: Builder, values: readonly ValueId[]): Access[][] {
  const runs: Access[][] = [[]];
  for (const value of values.map((id) => build.values[id]!)) {
    if (value.op === "barrier" || value.op === "call") runs.push([]);
    if (value.op !== "access") continue;
    const access = { site: value.site, ...build.splitAddress(value.operands[0]!) };
    const { op } = build.sites[value.site]!;
    const run = runs.at(-1)!;
    const joins = (other: Access): boolean =>
      build.sites[other.site]!.op === op &&
      (op === "read" || (op === "write" && other.base === access.base && !overlap(build, other, access)));
    if (run.length > 0 && (op === "write" ? run.every(joins) : joins(run[0]!))) run.push(access);
    else runs.push([access]);
  }
  return runs;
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
    if (next.base !== first!.base || !fits || (op === "write" && next.offset !== endOf(build, group.at(-1)!))) break;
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
