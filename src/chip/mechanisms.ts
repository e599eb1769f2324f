// Figures that are the same on every chip, and on which the analysis, the formulas and the simulator must agree.

/** The width of one bank of local memory. */
export const BANK_BYTES = 4;

/** A GPU's banked first cache looks up this many lines a cycle. */
export const TAGS_PER_CYCLE = 4;

/** What a core or unit that is awake but stalled draws, of its active power: clocks and caches go on. */
export const STALLED_POWER = 0.4;

export const PAGE_BYTES = 4096;

/** A CPU core's prefetcher: the pages that it follows at once, and the longest step in lines that it recognises. */
export const PREFETCHER = { pages: 32, longestStep: 2 } as const;

/** A DRAM controller serves queued requests for an open row first, so a bank keeps up with a few rows in turn. */
export const ROWS_IN_QUEUE = 3;

/** What a persistent group runs, one after another, to work out the ids of its next group. */
export const NEXT_GROUP_INSTRUCTIONS = 32;

/**
 * The fraction of a launch's lines that are still cached when it runs again, given its footprint over the capacity.
 * A set keeps all its lines or, cycling through too many, none; hashing loads sets unevenly, which softens the step.
 */
export function survivors(load: number): number {
  return 1 / (1 + load ** 10);
}
