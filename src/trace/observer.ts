/** The lanes of a warp that take part in an instruction: the first `count` entries of `lanes`, ascending. */
export interface ActiveLanes {
  readonly lanes: Int32Array;
  readonly count: number;
}

/** Watches a work-group run. The arrays it is shown are reused, so it copies what it keeps. */
export interface TraceObserver {
  /** What follows comes from this warp of the group, from its start or from a barrier. The weight is 1 again. */
  warp(index: number): void;
  block(block: number, active: ActiveLanes): void;
  /** `pointers[i]` is the address of the `i`th active lane; `regionOf` and `offsetOf` take it apart. */
  access(site: number, pointers: Float64Array, active: ActiveLanes): void;
  barrier(): void;
  /** Iterations of a long loop are being skipped: from here on, each event stands for `weight` like it. */
  weigh(weight: number): void;
}

/** Regions lie this far apart, so a pointer that strays from its region still tells where it came from. */
const REGION_SPACING = 2 ** 40;

export function regionAddress(region: number): number {
  return (region + 1) * REGION_SPACING;
}

export function regionOf(pointer: number): number {
  return Math.round(pointer / REGION_SPACING) - 1;
}

export function offsetOf(pointer: number): number {
  return pointer - regionAddress(regionOf(pointer));
}
