/** Shows that the work-items which meet at a barrier or a warp exchange all arrive, whatever the data and arguments. */
import { successors } from "../../kernel/lower/graph.js";
import type { Kernel, Value, ValueId } from "../../kernel/program.js";
import { identifiesItem, varyingValues } from "../../kernel/uniformity.js";
import type { Launch, Workload } from "../../workload/workload.js";
import { isWritten } from "./waiting.js";

const WARP_WIDTH = 32;

type Query = Extract<Value, { op: "launch" }>;

/** Work-items that are numbered from 0 up to `width`, which is a power of two: a warp, or a group along one dimension. */
interface Team {
  readonly width: number;
  isIndex(query: Query): boolean;
  isMultiple(query: Query): boolean;
}

/** A barrier that part of a group may miss. */
export function missedBarrier(workload: Workload): Value | undefined {
  const { kernel, launch } = workload;
  const teams = launch.local.flatMap((width, d) => (Number.isInteger(Math.log2(width)) ? along(launch, d, width) : []));
  const parted = partedBlocks(
    kernel,
    varyingWithin(workload, teams, (value) => differs(kernel, value)),
  );
  return kernel.values.find(({ op, block }) => op === "barrier" && parted.has(block));
}

/** An exchange or a barrier that part of a CUDA warp may miss. */
export function missedExchange(workload: Workload): Value | undefined {
  const { kernel, launch } = workload;
  const row = launch.local[0] % WARP_WIDTH === 0 ? along(launch, 0, WARP_WIDTH) : undefined;
  const warp: Team = {
    width: WARP_WIDTH,
    isIndex: (value) => value.query === "lane" || (row?.isIndex(value) ?? false),
    isMultiple: (value) => value.query === "warpWidth" || (row?.isMultiple(value) ?? false),
  };
  const isAlike = (value: Value): boolean =>
    value.op === "warp"
      ? !value.exchange.endsWith("Scan")
      : row !== undefined && value.op === "launch" && value.query === "localId" && value.dimension > 0;
  const parted = partedBlocks(
    kernel,
    varyingWithin(workload, [warp], (value) => !isAlike(value) && differs(kernel, value)),
  );
  return kernel.values.find(({ op, block }) => (op === "warp" || op === "barrier") && parted.has(block));
}

/** `width` divides the group's size in that dimension. */
function along({ offset }: Launch, d: number, width: number): Team {
  return {
    width,
    isIndex: ({ query, dimension }) => dimension === d && query === "localId",
    isMultiple: ({ query, dimension }) =>
      dimension === d && (query === "offset" ? offset[d]! % width === 0 : /(local|global)Size$/i.test(query)),
  };
}

function varyingWithin(workload: Workload, teams: readonly Team[], seeds: (value: Value) => boolean): boolean[] {
  const values = workload.kernel.values.map((value) => ({
    ...value,
    operands: teams.map((team) => withoutIndex(workload, team, value)).find(Boolean) ?? value.operands,
  }));
  return varyingValues({ ...workload.kernel, values }, seeds);
}

/** Work-items that read one address may still differ, if another group writes there between their reads. */
function differs(kernel: Kernel, value: Value): boolean {
  if (identifiesItem(kernel, value) || value.op === "call") return true;
  return value.op === "load" && kernel.sites[value.site]!.space === "global" && isWritten(kernel, value.site);
}

/**
 * What else a value depends on, if the index within the team drops out of it, as from `threadIdx.x / 32`, or from
 * `i < n` where the user gave an `n` that is a multiple of the team's width.
 */
function withoutIndex(workload: Workload, team: Team, value: Value): readonly ValueId[] | undefined {
  const { kernel, argumentValues, assumedArguments } = workload;
  const { values } = kernel;
  const { width } = team;
  const known = (id: ValueId): number => {
    const each = values[id]!;
    if (isCast(each)) return known(each.operands[0]!) >= 0 ? known(each.operands[0]!) : NaN;
    const isGiven = each.op === "argument" && !assumedArguments.includes(kernel.arguments[each.argument]!.name);
    const number = Number(each.op === "constant" ? each.value : isGiven ? argumentValues[each.argument] : NaN);
    return Math.abs(number) < 2 ** 31 ? number : NaN;
  };
  const isMultiple = (id: ValueId): boolean => {
    const each = values[id]!;
    if (each.op === "launch") return team.isMultiple(each);
    if (each.op === "shl") return 2 ** known(each.operands[1]!) >= width || isMultiple(each.operands[0]!);
    if (each.op === "mul" || isCast(each)) return each.operands.some(isMultiple);
    return each.op === "add" ? each.operands.every(isMultiple) : known(id) % width === 0;
  };
  /** The other terms, of a value that is the index plus multiples of the width. */
  const besidesIndex = (id: ValueId): ValueId[] | undefined => {
    const each = values[id]!;
    if (each.op === "launch") return team.isIndex(each) ? [] : undefined;
    if (isCast(each)) return besidesIndex(each.operands[0]!);
    const at = each.op === "add" ? each.operands.findIndex(isMultiple) : -1;
    return at < 0 ? undefined : besidesIndex(each.operands[1 - at]!)?.concat(each.operands[at]!);
  };

  if (value.op === "warp") return value.operands.slice(1);
  const [first, second] = value.operands as [ValueId, ValueId];
  const bounded = (index: ValueId, bound: ValueId, isExclusive: boolean): ValueId[] | undefined =>
    (isExclusive ? isMultiple(bound) : (known(bound) + 1) % width === 0)
      ? besidesIndex(index)?.concat(bound)
      : undefined;
  if (value.op === "icmp" && /^.[lg][te]$/.test(value.predicate)) {
    const isExclusive = /(lt|ge)$/.test(value.predicate);
    return bounded(first, second, isExclusive) ?? bounded(second, first, !isExclusive);
  }
  if (/^.shr$/.test(value.op) && 2 ** known(second) >= width) return besidesIndex(first)?.concat(second);
  const terms = /^(udiv|sdiv|and)$/.test(value.op) ? bounded(first, second, true) : undefined;
  // A signed quotient is rounded towards zero, which parts a team below zero.
  return value.op === "sdiv" && terms?.some((id) => known(id) < 0) ? undefined : terms;
}

function isCast({ op, type }: Value): boolean {
  return (op === "zext" || op === "sext" || op === "trunc") && (type === "i32" || type === "i64");
}

/** The blocks between a branch on which work-items may part and the block where they all join again. */
function partedBlocks({ blocks }: Kernel, varying: readonly boolean[]): Set<number> {
  const bit = (block: number): bigint => 1n << BigInt(block);
  const postdominators = blocks.map(() => -1n);
  for (let changed = true; changed;) {
    changed = false;
    for (let block = blocks.length - 1; block >= 0; block--) {
      const next = successors(blocks[block]!.exit).map((to) => postdominators[to]!);
      const found = bit(block) | next.reduce((common, each) => common & each, next[0] ?? 0n);
      changed ||= found !== postdominators[block];
      postdominators[block] = found;
    }
  }
  return new Set(
    blocks.flatMap(({ exit }, block) => {
      if (exit.kind !== "branch" || !varying[exit.condition]) return [];
      const isBeforeJoin = (to: number): boolean => to === block || (postdominators[block]! & bit(to)) === 0n;
      const between = new Set(successors(exit).filter(isBeforeJoin));
      for (const from of between) for (const to of successors(blocks[from]!.exit).filter(isBeforeJoin)) between.add(to);
      return [...between];
    }),
  );
}
