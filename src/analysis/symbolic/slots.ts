/** The variables of a kernel: three local ids, three group ids, then one iteration counter for each depth of loop. */
export function localSlot(dimension: number): number {
  return dimension;
}

export function groupSlot(dimension: number): number {
  return 3 + dimension;
}

export function counterSlot(depth: number): number {
  return 6 + depth;
}

export const DIMENSIONS = [0, 1, 2] as const;
export const LOCAL_SLOTS = 0b000111;
const GROUP_SLOTS = 0b111000;
export const ID_SLOTS = LOCAL_SLOTS | GROUP_SLOTS;
export const MAX_LOOP_DEPTH = 20;
