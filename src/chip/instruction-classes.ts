/** What a GPU's compiler emits for one operation. Doubles go to the double lanes whatever their `pipe`. */
export interface GpuSequence {
  /** Instructions on `pipe`, and those of the special-function unit. */
  readonly ordinary: number;
  readonly special: number;
  readonly pipe: (typeof GPU_PIPES)[number];
}

export const GPU_PIPES = ["float", "integer", "multiply", "half"] as const;

/** What a CPU's compiler emits for one operation. */
export interface CpuSequence {
  readonly instructions: number;
  /** How long it holds the divider, which is not pipelined. */
  readonly dividerCycles: number;
  readonly latencyCycles: number;
}

const row = (
  [ordinary, pipe, special]: [number, GpuSequence["pipe"], number],
  [instructions, dividerCycles, latencyCycles]: [number, number, number],
): { gpu: GpuSequence; cpu: CpuSequence } => ({
  gpu: { ordinary, special, pipe },
  cpu: { instructions, dividerCycles, latencyCycles },
});

/**
 * The classes of operations, with what they cost where a chip file does not say. The GPU's are NVIDIA's sequences, and
 * the CPU's follow Agner Fog's instruction tables.
 */
export const INSTRUCTION_CLASSES = {
  integer: row([1, "integer", 0], [1, 0, 1]),
  float: row([1, "float", 0], [1, 0, 4]),
  load: row([1, "float", 0], [1, 0, 0]),
  store: row([1, "float", 0], [1, 0, 0]),
  constantDivide: row([4, "integer", 0], [4, 0, 6]),
  integerDivide: row([18, "integer", 2], [4, 6, 20]),
  divide: row([9, "float", 1], [1, 4, 12]),
  special: row([1, "float", 1], [3, 2, 12]),
  library: row([18, "float", 1], [40, 0, 40]),
};

export type CostedClass = keyof typeof INSTRUCTION_CLASSES;

const sequence = (ordinary: number, pipe: GpuSequence["pipe"], special = 0): GpuSequence => ({
  ordinary,
  special,
  pipe,
});

/** A GPU's classes: those above, and those that only its pipes tell apart. */
export const GPU_CLASSES = {
  ...(Object.fromEntries(Object.entries(INSTRUCTION_CLASSES).map(([name, { gpu }]) => [name, gpu])) as Record<
    CostedClass,
    GpuSequence
  >),
  integerMultiply: sequence(1, "multiply"),
  /** Comparisons, selections, minima and maxima of floats. */
  compare: sequence(1, "float"),
  /** From a 32-bit integer to a float, and between floats and halves. */
  widen: sequence(1, "float"),
  /** Any other conversion, and rounding to a whole number. */
  convert: sequence(1, "float"),
  /** One half, or a pair of them. */
  half: sequence(1, "half"),
  exponential: sequence(7, "float", 1),
  /** It also takes a turn of the load-store pipe. */
  shuffle: sequence(1, "float"),
};

export type GpuClass = keyof typeof GPU_CLASSES;
