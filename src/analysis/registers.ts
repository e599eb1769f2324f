import type { Kernel, Value } from "../kernel/program.js";
import { identifiesItem, varyingValues } from "../kernel/uniformity.js";

/** Ids, an address being formed and the compiler's scratch space. */
const FIXED_REGISTERS = 6;
/** Compilers unroll a loop of loads to keep several in flight, as long as the kernel stays within this many. */
const UNROLLING_LIMIT = 32;
const UNROLLED_LOADS = 16;

/** The 32-bit registers of a work-item: the most values live at once, leaving out those that a whole warp shares. */
export function estimateRegisters(kernel: Kernel): number {
  const live = FIXED_REGISTERS + peakLiveWords(kernel);
  const unrolled = hasLoopOfLoads(kernel) ? Math.min(UNROLLING_LIMIT, live + UNROLLED_LOADS) : 0;
  return Math.max(live, unrolled);
}

function words({ type }: Value): number {
  return type === "void" || type === "i1" ? 0 : type === "i64" || type === "f64" ? 2 : 1;
}

/** Live intervals over the blocks in order, as in Poletto and Sarkar, "Linear scan register allocation", 1999. */
function peakLiveWords(kernel: Kernel): number {
  const { blocks, values, loops } = kernel;
  const varying = varyingValues(kernel, (value) => identifiesItem(kernel, value));
  const order = blocks.flatMap((block) => block.values);
  const positions: number[] = [];
  order.forEach((id, position) => (positions[id] = position));
  const ends: number[] = [];
  for (const block of blocks) ends.push((ends.at(-1) ?? 0) + block.values.length);

  const lastUses = [...positions];
  for (const id of order) {
    const { op, operands, block } = values[id]!;
    operands.forEach((operand, index) => {
      const usedIn = op === "phi" ? blocks[block]!.predecessors[index]! : block;
      let until = op === "phi" ? ends[usedIn]! : positions[id]!;
      for (
        let loop = loops[blocks[usedIn]!.loop ?? -1];
        loop && loop.header > values[operand]!.block;
        loop = loops[loop.parent ?? -1]
      ) {
        until = ends[loop.latch]!;
      }
      lastUses[operand] = Math.max(lastUses[operand]!, until);
    });
  }

  const changes = new Array<number>(order.length + 1).fill(0);
  for (const id of order.filter((each) => varying[each])) {
    changes[positions[id]!]! += words(values[id]!);
    changes[lastUses[id]!]! -= words(values[id]!);
  }
  let live = 0;
  return changes.reduce((peak, change) => Math.max(peak, (live += change)), 0);
}

function hasLoopOfLoads({ loops, blocks, values }: Kernel): boolean {
  return loops.some(({ header, latch }, loop) => {
    const body = blocks.slice(header, latch + 1);
    const ops = new Set(body.flatMap((block) => block.values.map((id) => values[id]!.op)));
    return body.every((block) => block.loop === loop) && ops.has("load") && !ops.has("barrier") && !ops.has("atomic");
  });
}
