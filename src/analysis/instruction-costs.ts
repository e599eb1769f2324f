import type { Gpu } from "../chip/chip.js";
import type { Kernel } from "../kernel/program.js";
import { criticalPath, instructionClasses, recurrence, unrolls, unrollsFully } from "./instructions.js";

/** One execution of a block by one warp, or by one CPU thread, when every access hits the L1. */
export interface BlockCost {
  readonly instructions: number;
  /** How long it holds the unit or core, which others cannot use meanwhile. */
  readonly issueCycles: number;
  /** How long it takes with the unit or core to itself. */
  readonly chainCycles: number;
}

/** What a persistent group runs, one after another, to work out the ids of its next group. */
export const NEXT_GROUP_INSTRUCTIONS = 32;
const UNROLL_FACTOR = 8;
/** Step, compare and branch. */
const LOOP_INSTRUCTIONS = 3;

export function gpuBlockCosts(kernel: Kernel, gpu: Gpu): BlockCost[] {
  const { values, sites, loops } = kernel;
  const classes = instructionClasses(kernel);
  const sequences = { ...gpu.instructions, free: { ordinary: 0, special: 0, pipe: "float" } };
  const latency = (id: number): number => {
    const value = values[id]!;
    if (value.op === "load" && sites[value.site]!.space !== "global") return gpu.localMemory.latency * gpu.clock;
    const { ordinary, special } = sequences[classes[id]!];
    return value.op === "access" ? 0 : (ordinary + special) * gpu.completionCycles;
  };

  return kernel.blocks.map((block, index) => {
    const loop = block.loop === undefined ? undefined : loops[block.loop]!;
    const vanishes = loop?.latch === index && unrollsFully(kernel, loop);
    const unrolled = vanishes || (loop !== undefined && unrolls(kernel, loop));
    // An unrolled loop pays for its compare, counted below, and its branch once in several iterations.
    let instructions = unrolled ? (vanishes ? 0 : LOOP_INSTRUCTIONS / UNROLL_FACTOR) - 1 : 1;
    let [integer, double, special] = [unrolled ? -1 : 0, 0, 0];
    for (const id of block.values) {
      const kind = classes[id]!;
      const sequence = sequences[kind];
      const stepsAddress = loop !== undefined && !vanishes && (kind === "load" || kind === "store") ? 0.5 : 0;
      instructions += sequence.ordinary + sequence.special + stepsAddress;
      special += sequence.special;
      if (values[id]!.type === "f64") double += sequence.ordinary;
      else if (sequence.pipe === "integer") integer += sequence.ordinary;
    }
    const busiestPipe = Math.max(
      instructions / gpu.lanes,
      integer / gpu.integerLanes,
      double / gpu.doubleLanes,
      special / gpu.specialLanes,
    );
    const path = criticalPath(kernel, index, latency);
    const chain = unrolled
      ? Math.max(loop.header === index ? recurrence(kernel, loop, latency) : 0, path / UNROLL_FACTOR)
      : path + gpu.completionCycles;
    const issueCycles = busiestPipe * gpu.warpWidth;
    return { instructions, issueCycles, chainCycles: Math.max(chain, instructions, issueCycles) };
  });
}
