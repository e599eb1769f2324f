import type { Block, Exit, Kernel, Site, Value, ValueId } from "../program.js";
import type { Builder } from "./builder.js";
import { retarget, successors } from "./graph.js";
import { layOut } from "./loops.js";
import { siteRegions } from "./provenance.js";

type Body = Pick<Kernel, "regions" | "sites" | "values" | "blocks" | "loops" | "copiesAhead">;

/** Turns a draft into a kernel's body: ordered, without dead code, and numbered in the order of execution. */
export function finish(build: Builder): Body {
  const { order, loops, innermostLoop } = layOut(build);
  const blockNumber = numbering(order);
  const predecessors = new Map(order.map((block): [number, number[]] => [block, []]));
  for (const block of order) for (const to of successors(build.blocks[block]!.exit)) predecessors.get(to)!.push(block);
  const operandsOf = (id: ValueId): readonly ValueId[] => {
    const incoming = build.incoming.get(id);
    const { block, operands } = build.values[id]!;
    return incoming ? predecessors.get(block)!.map((from) => incoming.get(from)!) : operands;
  };

  const regionsBySite = siteRegions(build);
  const live = liveValues(build, order, regionsBySite, operandsOf);
  const liveIn = (block: number): ValueId[] =>
    [...(block === 0 ? build.invariants.values() : []), ...build.blocks[block]!.values].filter((id) => live.has(id));
  const valueOrder = order.flatMap(liveIn);
  const valueNumber = numbering(valueOrder);
  const kept = valueOrder.map((id) => build.values[id]!);
  const siteOrder = kept.flatMap((value) => (value.op === "access" ? [value.site] : []));
  const siteNumber = numbering(siteOrder);
  const usedRegions = new Set(kept.flatMap((value) => (value.op === "region" ? [value.region] : [])));
  const regionOrder = [...build.regions.keys()].filter(
    (region) => usedRegions.has(region) || build.regions[region]!.parameter !== undefined,
  );
  const regionNumber = numbering(regionOrder);

  const renumberValue = (id: ValueId): Value => {
    const value = build.values[id]!;
    return {
      ...value,
      ...("site" in value && { site: siteNumber(value.site) }),
      ...(value.op === "region" && { region: regionNumber(value.region) }),
      operands: operandsOf(id).map(valueNumber),
      block: blockNumber(value.block),
    };
  };
  const renumberSite = (site: number): Site => {
    const { op, bytes, value, space, asynchronous, joins } = build.sites[site]!;
    const regions = regionsBySite[site]!.filter((region) => usedRegions.has(region));
    return {
      op,
      regions: regions.map(regionNumber),
      space: build.regions[regions[0] ?? -1]?.space ?? space ?? "global",
      bytes,
      ...(asynchronous && { asynchronous }),
      ...(joins && { joins }),
      value: valueNumber(value),
    };
  };
  const renumberExit = (exit: Exit): Exit =>
    retarget(exit.kind === "branch" ? { ...exit, condition: valueNumber(exit.condition) } : exit, blockNumber);
  const renumberBlock = (block: number): Block => ({
    values: liveIn(block).map(valueNumber),
    exit: renumberExit(build.blocks[block]!.exit),
    predecessors: predecessors.get(block)!.map(blockNumber),
    ...(build.blocks[block]!.predicates && { predicates: true }),
    ...(innermostLoop.has(block) && { loop: innermostLoop.get(block) }),
  });
  return {
    regions: regionOrder.map((region) => build.regions[region]!),
    sites: siteOrder.map(renumberSite),
    values: valueOrder.map(renumberValue),
    blocks: order.map(renumberBlock),
    loops: loops.map((loop) => ({
      ...loop,
      header: blockNumber(loop.header),
      latch: blockNumber(loop.latch),
      ...(build.blocks[loop.header]!.rolled && { rolled: true }),
    })),
    ...(build.copyGroups.length > 0 && { copiesAhead: copiesAhead(build, innermostLoop) }),
  };
}

/** The groups of copies that a loop leaves in flight when it waits, over those that an iteration closes. */
function copiesAhead({ copyGroups }: Builder, innermostLoop: ReadonlyMap<number, number>): number {
  const inLoops = copyGroups.filter(({ block }) => innermostLoop.has(block));
  const waits = inLoops.flatMap(({ left }) => left ?? []);
  return (Math.max(0, ...waits) * Math.max(1, waits.length)) / Math.max(1, inLoops.length - waits.length);
}

/** What has an effect, and what that needs. A write to private memory that nothing reads has no effect. */
function liveValues(
  build: Builder,
  order: readonly number[],
  regionsBySite: readonly number[][],
  operandsOf: (id: ValueId) => readonly ValueId[],
): Set<ValueId> {
  const read = new Set(regionsBySite.filter((_, site) => build.sites[site]!.op !== "write").flat());
  const isUnread = (region: number): boolean => build.regions[region]!.space === "private" && !read.has(region);
  const hasEffect = (value: Value): boolean => {
    if (!("site" in value)) return value.op === "barrier" || value.op === "call";
    const regions = regionsBySite[value.site]!;
    return value.op !== "load" && (regions.length === 0 || !regions.every(isUnread));
  };
  const live = new Set<ValueId>();
  for (const block of order) {
    const { values, exit } = build.blocks[block]!;
    for (const id of values) if (hasEffect(build.values[id]!)) live.add(id);
    if (exit.kind === "branch") live.add(exit.condition);
  }
  for (const id of live) for (const operand of operandsOf(id)) live.add(operand);
  return live;
}

function numbering(order: readonly number[]): (old: number) => number {
  const positions = new Map(order.map((old, position) => [old, position]));
  return (old) => positions.get(old)!;
}
