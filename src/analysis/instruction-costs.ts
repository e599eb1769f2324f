import type { Gpu } from "../chip/chip.js";
import type { Kernel } from "../kernel/program.js";
import {
  criticalPath,
  type InstructionClass,
  instructionClasses,
  recurrence,
  unrolls,
  unrollsFully,
} from "./instructions.js";

/** One execution of a block by one warp, or by one CPU thread, when every access hits the first cache. */
export interface BlockCost {
  readonly instructions: number;
  /** How long it holds the unit or core, which others cannot use meanwhile. */
  readonly issueCycles: number;
  /** How long it takes with the unit or core to itself. */
  readonly chainCycles: number;
}

/** The sequences that GPU compilers emit: ordinary instructions, and those of the special-function unit. */
const SEQUENCES: Record<InstructionClass, { readonly ordinary: number; readonly special: number }> = {
  free: { ordinary: 0, special: 0 },
  integer: { ordinary: 1, special: 0 },
  float: { ordinary: 1, special: 0 },
  load: { ordinary: 1, special: 0 },
  store: { ordinary: 1, special: 0 },
  constantDivide: { ordinary: 4, special: 0 },
  integerDivide: { ordinary: 18, special: 2 },
  divide: { ordinary: 9, special: 1 },
  special: { ordinary: 1, special: 1 },
  library: { ordinary: 18, special: 1 },
};
const INTEGER_CLASSES: readonly InstructionClass[] = ["integer", "constantDivide", "integerDivide"];
const UNROLL_FACTOR = 8;
/** Step, compare and branch. */
const LOOP_INSTRUCTIONS = 3;

export function gpuBlockCosts(kernel: Kernel, gpu: Gpu): BlockCost[] {
  const { values, sites, loops } = kernel;
  const classes = instructionClasses(kernel);
  const latency = (id: number): number => {
    const value = values[id]!;
    if (value.op === "load" && sites[value.site]!.space !== "global") return gpu.localMemory.latency * gpu.clock;
    const { ordinary, special } = SEQUENCES[classes[id]!];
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
      const sequence = SEQUENCES[kind];
      const stepsAddress = loop !== undefined && !vanishes && (kind === "load" || kind === "store") ? 0.5 : 0;
      instructions += sequence.ordinary + sequence.special + stepsAddress;
      special += sequence.special;
      if (values[id]!.type === "f64") double += sequence.ordinary;
      else if (INTEGER_CLASSES.includes(kind)) integer += sequence.ordinary;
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
