/** Counts the lines in a union of strided sets of bytes, at a cost that does not depend on how long they are. */

import { product, sum } from "../../support/sums.js";

export interface Step {
  readonly stride: number;
  readonly count: number;
}

/** Runs of `bytes` bytes, one at `start` plus each sum of multiples of the steps' strides. Strides are positive. */
export interface Lattice {
  readonly start: number;
  readonly bytes: number;
  readonly steps: readonly Step[];
  /** Set when it only approximates the bytes touched. */
  readonly rough?: boolean;
}

/** A lattice with its steps ascending and none that can be merged, and one past its last byte. */
interface Normal extends Lattice {
  readonly end: number;
}

/** Lattices that one count may look at before it estimates the rest from their density. */
const BUDGET = 20_000;
/** Listing runs is quicker than looking for a period when the average lattice has no more than this. */
const FEW_RUNS = 8;
/** Lattices too tangled for the budget are still counted exactly when they have no more runs than this. */
const MOST_LISTED = 2 ** 17;

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

export function endOf({ start, bytes, steps }: Lattice): number {
  return steps.reduce((end, { stride, count }) => end + stride * (count - 1), start + bytes);
}

/** Bytes before the start of the region are not counted. */
export function countLines(lattices: readonly Lattice[], lineBytes: number): number {
  const normals = lattices.map((lattice) => normalized(lattice, lineBytes));
  const end = normals.reduce((most, lattice) => Math.max(most, lattice.end), 0);
  const lines = Math.ceil(Math.min(end, Number.MAX_SAFE_INTEGER) / lineBytes);
  const runs = sum(normals.map(runsOf));
  if (runs <= FEW_RUNS * normals.length) return countRuns(normals, 0, lines, lineBytes);
  const counter = new LineCounter(lineBytes);
  const count = counter.count(normals, 0, lines);
  return counter.isExact || runs > MOST_LISTED ? count : countRuns(normals, 0, lines, lineBytes);
}

function runsOf({ steps }: Lattice): number {
  return product(steps.map(({ count }) => count));
}

/** Lists every run. Starts and ends can be sorted apart, since a union does not care which belong together. */
function countRuns(lattices: readonly Lattice[], first: number, end: number, lineBytes: number): number {
  const runs = sum(lattices.map(runsOf));
  const [starts, stops] = [new Float64Array(runs), new Float64Array(runs)];
  let listed = 0;
  const list = (lattice: Lattice, from: number, depth: number): void => {
    const step = lattice.steps[depth];
    if (step) {
      for (let copy = 0; copy < step.count; copy++) list(lattice, from + copy * step.stride, depth + 1);
    } else {
      starts[listed] = Math.floor(from / lineBytes);
      stops[listed++] = Math.min(end, Math.ceil((from + lattice.bytes) / lineBytes));
    }
  };
  for (const lattice of lattices) list(lattice, lattice.start, 0);
  starts.sort();
  stops.sort();
  let [lines, covered] = [0, first];
  for (let run = 0; run < runs; run++) {
    lines += Math.max(0, stops[run]! - Math.max(covered, starts[run]!));
    covered = Math.max(covered, stops[run]!);
  }
  return lines;
}

/** A gap shorter than a line holds no whole line, so closing it changes no count. */
function normalized(lattice: Lattice, lineBytes: number): Normal {
  let { bytes } = lattice;
  const steps: Step[] = [];
  for (const step of lattice.steps.toSorted((a, b) => a.stride - b.stride)) {
    const inner = steps.at(-1);
    if (!inner && step.stride - bytes < lineBytes) {
      bytes += step.stride * (step.count - 1);
    } else if (inner && step.stride % inner.stride === 0 && step.stride <= inner.stride * inner.count) {
      const count = inner.count + (step.stride / inner.stride) * (step.count - 1);
      steps[steps.length - 1] = { stride: inner.stride, count };
    } else {
      steps.push(step);
    }
  }
  return { start: lattice.start, bytes, steps, end: endOf(lattice) };
}

class LineCounter {
  readonly #lineBytes: number;
  #budget = BUDGET;
  isExact = true;

  constructor(lineBytes: number) {
    this.#lineBytes = lineBytes;
  }

  /** The lines from `first` up to but excluding `end` that a lattice touches. */
  count(lattices: readonly Normal[], first: number, end: number): number {
    const [from, to] = [first * this.#lineBytes, end * this.#lineBytes];
    const live = lattices.filter((lattice) => lattice.start < to && lattice.end > from);
    if (first >= end || live.length === 0) return 0;
    if (live.some((lattice) => lattice.steps.length === 0 && lattice.start <= from && lattice.end >= to))
      return end - first;
    if (live.every(({ steps }) => steps.length === 0)) return countRuns(live, first, end, this.#lineBytes);
    this.#budget -= live.length;
    if (this.#budget < 0) return this.#estimate(live, first, end);

    const edge = this.#edgeWithin(live, first, end);
    if (edge !== undefined) return this.count(live, first, edge) + this.count(live, edge, end);
    const period = this.#period(live, from, to);
    if (2 * period > end - first) return this.#countCopies(live, first, end);
    const periods = Math.floor((end - first) / period);
    return periods * this.count(live, first, first + period) + this.count(live, first + periods * period, end);
  }

  /** The middle one of the lines at which a lattice starts or stops repeating itself. */
  #edgeWithin(lattices: readonly Normal[], first: number, end: number): number | undefined {
    const edges: number[] = [];
    for (const lattice of lattices) {
      for (const byte of steadyRange(lattice)) {
        const [below, above] = [Math.floor(byte / this.#lineBytes), Math.ceil(byte / this.#lineBytes)];
        if (below > first && below < end) edges.push(below);
        else if (above > first && above < end) edges.push(above);
      }
    }
    return edges.sort((a, b) => a - b)[edges.length >> 1];
  }

  /** In lines; infinite unless every lattice repeats itself all through these bytes. */
  #period(lattices: readonly Normal[], from: number, to: number): number {
    let bytes = this.#lineBytes;
    for (const lattice of lattices) {
      const [start, end] = steadyRange(lattice);
      if (start > from || end < to || bytes > to - from) return Infinity;
      const { stride } = lattice.steps.at(-1)!;
      bytes *= stride / greatestCommonDivisor(stride, bytes);
    }
    return bytes / this.#lineBytes;
  }

  /** Replaces the lattices of the longest stride by the copies of their inner steps that lie in these lines. */
  #countCopies(lattices: readonly Normal[], first: number, end: number): number {
    const longest = lattices.reduce((most, { steps }) => Math.max(most, steps.at(-1)?.stride ?? 0), 0);
    const copies: Normal[] = [];
    for (const lattice of lattices) {
      const outer = lattice.steps.at(-1);
      if (outer?.stride !== longest) {
        copies.push(lattice);
        continue;
      }
      const steps = lattice.steps.slice(0, -1);
      const width = lattice.end - lattice.start - longest * (outer.count - 1);
      const low = Math.max(0, Math.floor((first * this.#lineBytes - width - lattice.start) / longest) + 1);
      const high = Math.min(outer.count, Math.ceil((end * this.#lineBytes - lattice.start) / longest));
      if (copies.length + high - low > this.#budget / 4) return this.#estimate(lattices, first, end);
      for (let copy = low; copy < high; copy++) {
        const start = lattice.start + copy * longest;
        copies.push({ start, bytes: lattice.bytes, steps, end: start + width });
      }
    }
    this.#budget -= copies.length;
    return this.count(copies, first, end);
  }

  /** As if the lattices were spread evenly and shared no line. */
  #estimate(lattices: readonly Normal[], first: number, end: number): number {
    this.isExact = false;
    let lines = 0;
    for (const lattice of lattices) {
      const inside = Math.min(lattice.end, end * this.#lineBytes) - Math.max(lattice.start, first * this.#lineBytes);
      lines += (runsOf(lattice) * Math.ceil(lattice.bytes / this.#lineBytes) * inside) / (lattice.end - lattice.start);
    }
    return Math.min(end - first, Math.round(lines));
  }
}

/** The bytes over which a lattice is the same as one whose longest step never ends. */
function steadyRange({ start, end, steps }: Normal): [number, number] {
  const outer = steps.at(-1);
  if (!outer) return [start, end];
  const length = outer.stride * outer.count;
  return [Math.max(start, end - length), Math.min(end, start + length)];
}
