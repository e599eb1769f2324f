/** Shows that the work-items which meet at a barrier or a warp exchange all arrive, whatever the data and arguments. */
import { successors } from "../kernel/lower/graph.js";
import type { Kernel, Value, ValueId } from "../kernel/program.js";
import { identifiesItem, varyingValues } from "../kernel/uniformity.js";
import type { Launch } from "../kernel/workload.js";
import { isWritten } from "./waiting.js";

const WARP_WIDTH = 32;

/** A barrier that part of a group may miss. */
export function missedBarrier(kernel: Kernel): Value | undefined {
  const parted = partedBlocks(
    kernel,
    varyingValues(kernel, (value) => differs(kernel, value)),
  );
  return kernel.values.find(({ op, block }) => op === "barrier" && parted.has(block));
}

/** An exchange or a barrier that part of a CUDA warp may miss. */
export function missedExchange(kernel: Kernel, launch: Launch): Value | undefined {
  const rowsAreWarps = launch.local[0] % WARP_WIDTH === 0;
  const isAlike = (value: Value): boolean =>
    value.op === "warp"
      ? !value.exchange.endsWith("Scan")
      : rowsAreWarps && value.op === "launch" && value.query === "localId" && value.dimension > 0;
  const values = kernel.values.map((value) => ({ ...value, operands: warpOperands(kernel, value, rowsAreWarps) }));
  const varying = varyingValues({ ...kernel, values }, (value) => !isAlike(value) && differs(kernel, value));
  const parted = partedBlocks(kernel, varying);
  return kernel.values.find(({ op, block }) => (op === "warp" || op === "barrier") && parted.has(block));
}

/** Work-items that read one address may still differ, if another group writes there between their reads. */
function differs(kernel: Kernel, value: Value): boolean {
  if (identifiesItem(kernel, value) || value.op === "call") return true;
  return value.op === "load" && kernel.sites[value.site]!.space === "global" && isWritten(kernel, value.site);
}

/** The operands through which a value can differ within a warp: `threadIdx.x / 32` and `threadIdx.x < 64` do not. */
function warpOperands({ values }: Kernel, value: Value, rowsAreWarps: boolean): readonly ValueId[] {
  const constant = (id: ValueId | undefined): number => {
    const found = values[id ?? -1];
    return found?.op === "constant" ? Number(found.value) : NaN;
  };
  const isCast = (op: string): boolean => op === "zext" || op === "sext" || op === "trunc";
  const isMultiple = (id: ValueId): boolean => {
    const each = values[id]!;
    if (each.op === "launch")
      return each.query === "warpWidth" || (rowsAreWarps && each.dimension === 0 && /localSize/i.test(each.query));
    if (each.op === "shl") return 2 ** constant(each.operands[1]) >= WARP_WIDTH || isMultiple(each.operands[0]!);
    if (each.op === "mul" || isCast(each.op)) return each.operands.some(isMultiple);
    return each.op === "add" ? each.operands.every(isMultiple) : constant(id) % WARP_WIDTH === 0;
  };
  /** The terms besides the lane, of a value that is the lane plus multiples of a warp. */
  const besidesLane = (id: ValueId): ValueId[] | undefined => {
    const each = values[id]!;
    if (each.op === "launch")
      return each.query === "lane" || (rowsAreWarps && each.dimension === 0 && each.query === "localId")
        ? []
        : undefined;
    if (isCast(each.op)) return besidesLane(each.operands[0]!);
    const at = each.op === "add" ? each.operands.findIndex(isMultiple) : -1;
    return at < 0 ? undefined : besidesLane(each.operands[1 - at]!)?.concat(each.operands[at]!);
  };

  if (value.op === "warp") return value.operands.slice(1);
  const [first, second] = value.operands as [ValueId, ValueId];
  const dropsLane =
    value.op === "icmp"
      ? (/^.(lt|ge)$/.test(value.predicate) && isMultiple(second)) ||
        (/^.(gt|le)$/.test(value.predicate) && (constant(second) + 1) % WARP_WIDTH === 0)
      : (/^.shr$/.test(value.op) && 2 ** constant(second) >= WARP_WIDTH) ||
        (/^(udiv|sdiv|and)$/.test(value.op) && isMultiple(second));
  return (dropsLane && besidesLane(first)?.concat(second)) || value.operands;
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
