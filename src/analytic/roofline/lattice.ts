/** Addresses that repeat `count` times, `stride` bytes apart. */
export interface Repetition {
  readonly stride: number;
  readonly count: number;
}

/** Some separate runs of consecutive bytes. */
export interface Lattice {
  readonly runs: number;
  readonly runBytes: number;
  /** The greatest power of two that divides every distance between two runs. */
  readonly alignment: number;
}

/** What an element covers when it is repeated in all these ways at once. Gaps of less than a line count as covered. */
export function latticeOf(elementBytes: number, repetitions: readonly Repetition[], lineBytes: number): Lattice {
  let [runs, runBytes, span, alignment] = [1, elementBytes, elementBytes, Infinity];
  for (const { stride, count } of repetitions.toSorted((a, b) => a.stride - b.stride)) {
    if (stride === 0 || count <= 1) continue;
    const added = stride * (count - 1);
    if (runs === 1 && stride <= Math.max(runBytes, lineBytes)) runBytes += added;
    else {
      // Copies that overlap, as those of a sliding window do, add only what sticks out.
      runs *= Math.min(count, stride < span ? 1 + added / span : count);
      alignment = Math.min(alignment, Math.round(stride) & -Math.round(stride) || Infinity);
    }
    span += added;
  }
  return { runs, runBytes, alignment };
}

export function latticeBytes({ runs, runBytes }: Lattice, lineBytes: number): number {
  return runs * Math.ceil(runBytes / lineBytes) * lineBytes;
}

/** How full the lattice makes the sets that it falls in, in a cache indexed by the low bits of the address. */
export function setPressure(lattice: Lattice, cacheBytes: number, ways: number, lineBytes: number): number {
  const wayBytes = cacheBytes / ways;
  const runBytes = Math.ceil(lattice.runBytes / lineBytes) * lineBytes;
  const covered = Math.min(1, runBytes / Math.min(lattice.alignment, wayBytes));
  return latticeBytes(lattice, lineBytes) / (cacheBytes * covered);
}
