// Figures that are the same on every chip, and on which the analysis, the formulas and the simulator must agree.

/** The width of one bank of local memory. */
export const BANK_BYTES = 4;

/** A GPU's banked first cache looks up this many lines a cycle. */
export const TAGS_PER_CYCLE = 4;

/** What a core or unit that is awake but stalled draws, of its active power: clocks and caches go on. */
export const STALLED_POWER = 0.4;
