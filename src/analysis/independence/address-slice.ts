/** Cuts a kernel down to what decides the addresses of some sites, so that all its groups can be traced. */
import { successors } from "../../kernel/lower/graph.js";
import type { Kernel, Value, ValueId } from "../../kernel/program.js";
import { varyingValues } from "../../kernel/uniformity.js";
import type { Workload } from "../../workload/workload.js";
import { isSettled } from "./given-data.js";
import { leadsTo, postDominators } from "./post-dominators.js";

export type AddressSlice =
  /**
   * Makes every access through the sites that the kernel could make, whatever the values that were not given. It makes
   * them too where the `overruled` conditions might prevent it.
   */
  | { readonly kernel: Kernel; readonly overruled: readonly ValueId[] }
  /** A value that the addresses depend on, and that the given data and arguments do not settle. */
  | { readonly unknown: ValueId };

/** A branch, with the blocks that each side can run before the two meet again. */
interface Branch {
  readonly block: number;
  readonly condition: ValueId;
  readonly targets: readonly number[];
  readonly sides: readonly ReadonlySet<number>[];
}

const decides = ({ sides }: Branch, block: number): boolean => sides.some((side) => side.has(block));

export function addressSlice(workload: Workload, chosen: readonly number[], knowsWarps: boolean): AddressSlice {
  const { kernel } = workload;
  const { values, blocks, sites } = kernel;
  const joins = postDominators(kernel);
  const branches = branchesOf(kernel, joins);
  const unknown = unknownValues(workload, branches, knowsWarps);

  const needed = new Set(chosen.map((site) => sites[site]!.value));
  const neededBlocks = new Set<number>();
  const needBlock = (block: number): void => {
    if (neededBlocks.has(block)) return;
    neededBlocks.add(block);
    for (const branch of branches) {
      if (!unknown[branch.condition] && decides(branch, block)) needed.add(branch.condition);
    }
  };
  for (const id of needed) {
    const value = values[id]!;
    if (unknown[id]) return { unknown: id };
    for (const operand of value.operands) needed.add(operand);
    needBlock(value.block);
    if (value.op === "phi") blocks[value.block]!.predecessors.forEach(needBlock);
    if (value.op !== "load") continue;
    const { regions } = sites[value.site]!;
    const stores = [...values.keys()].filter((other) =>
      regionsWritten(kernel, values[other]!).some((at) => regions.includes(at)),
    );
    for (const store of stores) needed.add(store);
    if (stores.length > 0) values.forEach(({ op }, other) => op === "barrier" && needed.add(other));
  }

  const effects = [...needed]
    .map((id) => values[id]!)
    .flatMap(({ type, op, block }) => (type === "void" || op === "access" ? [block] : []));
  const toEnd = distancesToEnd(kernel);
  const cut = blocks.map((block) => ({ ...block, values: block.values.filter((id) => needed.has(id)) }));
  const constant = (value: number): Value => ({ op: "constant", value, type: "i1", operands: [], block: 0, line: 0 });
  const overruled: ValueId[] = [];
  for (const branch of branches) {
    const { block, condition, targets, sides } = branch;
    if (needed.has(condition)) continue;
    // An unknown branch goes the way that does all that the other would; one that decides nothing, the shortest way.
    const covers = (side: number): boolean =>
      effects.every(
        (effect) =>
          !sides[1 - side]!.has(effect) || (!decides(branch, block) && leadsTo(joins, targets[side]!, effect)),
      );
    const side = (toEnd[targets[0]!]! <= toEnd[targets[1]!]! ? [0, 1] : [1, 0]).find(covers);
    if (side === undefined) return { unknown: condition };
    if (effects.some((effect) => decides(branch, effect))) overruled.push(condition);
    cut[block]!.exit = { kind: "branch", condition: values.length + side, ifTrue: targets[0]!, ifFalse: targets[1]! };
  }
  const kept = values.map((value, id) => (needed.has(id) ? value : constant(0)));
  return { kernel: { ...kernel, blocks: cut, values: [...kept, constant(1), constant(0)] }, overruled };
}

function regionsWritten({ sites }: Kernel, value: Value): readonly number[] {
  return value.op === "store" || value.op === "atomic" ? sites[value.site]!.regions : [];
}

function branchesOf({ blocks }: Kernel, joins: readonly number[]): Branch[] {
  return blocks.flatMap(({ exit }, block) => {
    if (exit.kind !== "branch") return [];
    const targets = [exit.ifTrue, exit.ifFalse];
    const sides = targets.map((target) => {
      const reached = new Set([target]);
      for (const at of reached) if (at !== joins[block]) for (const to of successors(blocks[at]!.exit)) reached.add(to);
      reached.delete(joins[block]!);
      return reached;
    });
    return [{ block, condition: exit.condition, targets, sides }];
  });
}

function distancesToEnd({ blocks }: Kernel): number[] {
  const distances = new Map(
    blocks.flatMap(({ exit }, block) => (exit.kind === "return" ? [[block, 0] as const] : [])),
  ) as Map<number, number>;
  for (const [block, distance] of distances) {
    for (const from of blocks[block]!.predecessors) if (!distances.has(from)) distances.set(from, distance + 1);
  }
  return blocks.map((_, block) => distances.get(block) ?? Infinity);
}

/** What could differ between two runs that agree on all that the user gave. It spreads as divergence does in a warp. */
function unknownValues(workload: Workload, branches: readonly Branch[], knowsWarps: boolean): boolean[] {
  const { kernel, assumedArguments } = workload;
  const unsettled = new Set(
    [...kernel.regions.keys()].filter((at) => {
      const region = kernel.regions[at]!;
      return (region.space === "global" || region.space === "constant") && !isSettled(workload, region);
    }),
  );
  const isSeed = (value: Value): boolean => {
    if (value.op === "argument") return assumedArguments.includes(kernel.arguments[value.argument]!.name);
    if (value.op === "launch") return !knowsWarps && (value.query === "lane" || value.query === "warpWidth");
    if (value.op === "warp") return !knowsWarps;
    if (value.op !== "load") return value.op === "atomic" || value.op === "call";
    const { regions } = kernel.sites[value.site]!;
    return regions.length === 0 || regions.some((region) => unsettled.has(region));
  };
  for (;;) {
    const [unknown, before] = [varyingValues(kernel, isSeed), unsettled.size];
    const open = branches.filter(({ condition }) => unknown[condition]);
    kernel.values.forEach((value, id) => {
      for (const region of regionsWritten(kernel, value)) {
        if (unknown[id] || open.some((branch) => decides(branch, value.block))) unsettled.add(region);
      }
    });
    if (unsettled.size === before) return unknown;
  }
}
