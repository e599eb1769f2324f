/** Addresses that repeat `count` times, `stride` bytes apart. */
export interface Repetition {
  readonly stride: number;
  readonly count: number;
}

/** Some separate runs of consecutive bytes. */
export interface Lattice {
  readonly runs: number;
  readonly runBytes: number;
  /** The least distance between two runs, and the greatest power of two that divides every such distance. */
  readonly pitch: number;
  readonly alignment: number;
}

/** The stride of addresses that have nothing to do with each other: they share no line, and crowd no set. */
export const UNRELATED = 2 ** 70;
const isUnrelated = (stride: number): boolean => stride > Math.sqrt(UNRELATED);

export function alignmentOf(stride: number): number {
  return isUnrelated(stride) ? 1 : Math.abs(Math.round(stride) & -Math.round(stride)) || Infinity;
}

/** What an element covers when it is repeated in all these ways at once. Steps of up to `gapBytes` continue a run. */
export function latticeOf(elementBytes: number, repetitions: readonly Repetition[], gapBytes: number): Lattice {
  let [runs, runBytes, span, pitch, alignment] = [1, elementBytes, elementBytes, Infinity, Infinity];
  for (const { stride, count } of repetitions.toSorted((a, b) => a.stride - b.stride)) {
    if (stride === 0 || count <= 1) continue;
    const added = stride * (count - 1);
    if (runs === 1 && stride <= Math.max(runBytes, gapBytes)) runBytes += added;
    else {
      // Copies that overlap, as those of a sliding window do, add only what sticks out.
      runs *= Math.min(count, stride < span && !isUnrelated(stride) ? 1 + added / span : count);
      pitch = Math.min(pitch, stride);
      alignment = Math.min(alignment, alignmentOf(stride));
    }
    span += added;
  }
  return { runs, runBytes, pitch, alignment };
}

/** In whole lines, on average over runs that start `offset` past any multiple of `grain`, a power of two. */
export function latticeBytes({ runs, runBytes }: Lattice, lineBytes: number, grain = lineBytes, offset = 0): number {
  const step = Math.min(grain, lineBytes);
  return runs * (lineBytes + step * Math.floor(((offset & (step - 1)) + runBytes - 1) / step));
}

/** How full the lattice makes the sets that it falls in, in a cache indexed by the low bits of the address. */
export function setPressure(lattice: Lattice, cacheBytes: number, ways: number, lineBytes: number): number {
  const wayBytes = cacheBytes / ways;
  const runBytes = Math.ceil(lattice.runBytes / lineBytes) * lineBytes;
  const covered = Math.min(1, runBytes / Math.min(lattice.alignment, wayBytes));
  return latticeBytes(lattice, lineBytes) / (cacheBytes * covered);
}
