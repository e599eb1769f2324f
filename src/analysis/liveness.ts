import type { Kernel, Value, ValueId } from "../kernel/program.js";
import { identifiesItem, varyingValues } from "../kernel/uniformity.js";
import { memoized } from "../support/memoized.js";
import { foldedOffsets, gpuClasses } from "./gpu-instructions.js";

export function wordsOf({ type, packed }: Value): number {
  if (type === "void" || type === "i1" || (packed && type === "f16")) return 0;
  return type === "i64" || type === "f64" ? 2 : 1;
}

/** Per block, the most 32-bit words that are live at once in it. */
export interface Pressure {
  /** Of values that differ between work-items, and of those that a whole warp shares. */
  readonly varying: readonly number[];
  readonly uniform: readonly number[];
}

/** Live intervals over the blocks in order, as in Poletto and Sarkar, "Linear scan register allocation", 1999. */
export const registerPressure = memoized((kernel: Kernel): Pressure => {
  const { blocks, values, loops, sites } = kernel;
  const varying = varyingValues(
    kernel,
    (value) =>
      identifiesItem(kernel, value) ||
      value.op === "call" ||
      (value.op === "load" && sites[value.site]!.space !== "constant"),
  );
  const [classes, folded] = [gpuClasses(kernel), foldedOffsets(kernel)];
  const ends: number[] = [];
  for (const block of blocks) ends.push((ends.at(-1) ?? 0) + block.values.length);

  // What needs no instruction needs no register either, and keeps its operands alive in its place.
  const isAlias = ({ op }: Value, id: ValueId): boolean =>
    folded[id]! || (classes[id] === "free" && /^(?:[sz]ext|trunc|bitcast|add|mul|shl)$/.test(op));
  const holders: (readonly ValueId[])[] = [];
  const isAddress: boolean[] = [];
  const lastUses = values.map((_, id) => id);
  const firstUses = values.map(() => Infinity);
  const use = (operand: ValueId, at: number, block: number): void => {
    for (const holder of holders[operand] ?? [operand]) {
      let until = at;
      for (
        let loop = loops[blocks[block]!.loop ?? -1];
        loop && loop.header > values[holder]!.block;
        loop = loops[loop.parent ?? -1]
      )
        until = ends[loop.latch]!;
      lastUses[holder] = Math.max(lastUses[holder]!, until);
      firstUses[holder] = Math.min(
        firstUses[holder]!,
        block === values[holder]!.block && at > holder ? at - 1 : ends[values[holder]!.block]! - 1,
      );
    }
  };
  values.forEach((value, id) => {
    const sources = isAlias(value, id)
      ? [...new Set(value.operands.flatMap((operand) => holders[operand] ?? operand))].filter((each) => varying[each])
      : [];
    if (isAlias(value, id) && sources.length === 1) holders[id] = sources;
  });
  values.forEach((value, id) => {
    if (holders[id]) return;
    const { op, operands, block } = value;
    if (op === "access" && sites[value.site]!.space === "global")
      for (const holder of holders[operands[0]!] ?? [operands[0]!]) isAddress[holder] = true;
    const isCopied = op === "store" && sites[value.site]!.asynchronous;
    operands.forEach((operand, index) => {
      const from = blocks[block]!.predecessors[index]!;
      if (op === "phi") use(operand, ends[from]!, from);
      else if (!isCopied || index === 0) use(operand, id, block);
    });
  });

  const peaks = (counts: (id: ValueId) => boolean): number[] => {
    const changes = new Float64Array(values.length + 2);
    values.forEach((value, id) => {
      if (holders[id] || value.op === "constant" || !counts(id) || lastUses[id] === id) return;
      // A scheduler that is short of registers reads a value just before its first use. An offset needs one word.
      const start = value.op === "load" ? Math.max(id, Math.min(firstUses[id]!, lastUses[id]!)) : id;
      const words = isAddress[id]
        ? 2
        : value.type === "i64" && value.op !== "load" && value.op !== "phi"
          ? 1
          : wordsOf(value);
      changes[start]! += words;
      changes[lastUses[id]!]! -= words;
    });
    let live = 0;
    return blocks.map((block) => block.values.reduce((peak, id) => Math.max(peak, (live += changes[id]!)), live));
  };
  return {
    varying: peaks((id) => varying[id]!),
    uniform: peaks((id) => !varying[id] && values[id]!.operands.length > 0),
  };
});
