import type { WrittenRange } from "../analysis/analysis.js";
import type { Region, ScalarType } from "../kernel/program.js";
import { scalarBytes } from "../kernel/scalars.js";
import { readScalar } from "../trace/memory.js";

/** The first number of a buffer that is not what it should be. */
export interface Mismatch {
  readonly buffer: string;
  readonly element: number;
  readonly expected: string;
  readonly actual: string;
}

export interface OutputCheck {
  /** Bit for bit. */
  readonly identical: boolean;
  /** Absent when integers are equal and floats within the tolerance. */
  readonly mismatch?: Mismatch;
}

/** A compiler may fuse other multiply-adds once a kernel is inside a loop, and atomics add in any order. */
const TOLERANCES: Partial<Record<ScalarType, number>> = { f16: 1e-2, f32: 1e-4, f64: 1e-10 };

/** A sum in another order loses more, and loses it against the size of its terms rather than its own. */
const REORDERED_TOLERANCES: typeof TOLERANCES = { f16: 2e-2, f32: 1e-3, f64: 1e-9 };
const MAGNITUDE_SAMPLES = 4099;

/** One buffer from several devices' copies of it, merged just as the user is told to. */
export function mergeCopies(
  initial: Uint8Array,
  slices: readonly { readonly copy: Uint8Array; readonly range?: WrittenRange }[],
): Uint8Array {
  const merged = new Uint8Array(initial);
  for (const { copy, range } of slices) {
    if (!range) continue;
    const [start, end] = [range.offset, Math.min(range.toEnd ? Infinity : range.offset + range.bytes, initial.length)];
    if (range.merge === "copy") merged.set(copy.subarray(start, end), Math.min(start, end));
    else for (let at = start; at < end; at++) if (copy[at] !== initial[at]) merged[at] = copy[at]!;
  }
  return merged;
}

/**
 * Devices round differently, so each number may equal any of the `references`. With `reordered`, the kernels differ in
 * the order of their sums.
 */
export function checkOutput(
  region: Region,
  actual: Uint8Array,
  references: readonly Uint8Array[],
  reordered = false,
): OutputCheck {
  if (references.some((reference) => Buffer.compare(reference, actual) === 0)) return { identical: true };
  const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [found, wanted] = [viewOf(actual), references.map(viewOf)];
  const { bytes, fields } = region.element;
  let identical = true;
  let mismatch: Mismatch | undefined;
  for (const { offset, type } of fields) {
    const tolerance = (reordered ? REORDERED_TOLERANCES : TOLERANCES)[type];
    const elements = Math.min(
      mismatch?.element ?? Infinity,
      Math.floor((actual.length - offset - scalarBytes(type)) / bytes) + 1,
    );
    const read = (view: DataView, element: number): number | bigint =>
      type === "f32"
        ? view.getFloat32(element * bytes + offset, true)
        : readScalar(view, type, element * bytes + offset);
    const floor =
      reordered && tolerance ? typicalMagnitude(elements, (element) => Number(read(wanted[0]!, element))) : 0;
    for (let element = 0; element < elements; element++) {
      const value = read(found, element);
      let [isSame, isNear] = [false, false];
      for (const view of wanted) {
        const expected = read(view, element);
        isSame ||= Object.is(expected, value);
        isNear ||= tolerance !== undefined && isClose(Number(expected), Number(value), tolerance, floor);
      }
      identical &&= isSame;
      if (isSame || isNear) continue;
      mismatch = { buffer: region.name, element, expected: `${read(wanted[0]!, element)}`, actual: `${value}` };
      break;
    }
  }
  return mismatch ? { identical, mismatch } : { identical };
}

/** The median, so that a few huge numbers excuse no error in the rest. */
function typicalMagnitude(count: number, valueAt: (index: number) => number): number {
  const samples = Math.min(count, MAGNITUDE_SAMPLES);
  const sizes = Array.from({ length: samples }, (_, at) => Math.abs(valueAt(Math.floor((at * count) / samples))));
  const finite = sizes.filter(Number.isFinite).sort((a, b) => a - b);
  return finite[(finite.length - 1) >> 1] ?? 0;
}

function isClose(expected: number, actual: number, tolerance: number, floor: number): boolean {
  return Number.isFinite(expected) && Math.abs(expected - actual) <= tolerance * Math.max(floor, Math.abs(expected));
}

/** Of several buffers: the first mismatch, or else whether all are identical. */
export function combinedCheck(checks: readonly OutputCheck[]): OutputCheck {
  return checks.find(({ mismatch }) => mismatch) ?? { identical: checks.every(({ identical }) => identical) };
}
