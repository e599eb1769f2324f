import type { Kernel } from "../kernel/program.js";
import { memoized } from "../support/memoized.js";
import { gpuClasses } from "./gpu-instructions.js";
import { unrolls, unrollsFully } from "./instructions.js";

/** About the size to which nvcc unrolls a loop of unknown length, in instructions, and the most copies that it makes. */
const UNROLLED_SIZE = 128;
const MOST_COPIES = 16;

/** Per loop, the copies of its body that a GPU's compiler puts into one iteration. */
export const unrollFactors = memoized((kernel: Kernel): readonly number[] => {
  const classes = gpuClasses(kernel);
  return kernel.loops.map((loop) => {
    if (!unrolls(kernel, loop)) return 1;
    const size = kernel.blocks[loop.header]!.values.filter((id) => classes[id] !== "free").length;
    if (unrollsFully(kernel, loop) && size <= UNROLLED_SIZE) return 2 * MOST_COPIES;
    return Math.max(
      size <= UNROLLED_SIZE / 2 ? 4 : 1,
      Math.min(MOST_COPIES, 2 ** Math.floor(Math.log2(UNROLLED_SIZE / size))),
    );
  });
});
