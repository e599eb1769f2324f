import type { WrittenRange } from "../analysis/analysis.js";
import type { Region, ScalarType } from "../kernel/program.js";
import { isFloat, scalarBytes } from "../kernel/scalars.js";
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

/** Devices round differently, so each number may equal any of the `references`. */
export function checkOutput(region: Region, actual: Uint8Array, references: readonly Uint8Array[]): OutputCheck {
  if (references.some((reference) => Buffer.compare(reference, actual) === 0)) return { identical: true };
  const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [found, wanted] = [viewOf(actual), references.map(viewOf)];
  const { bytes, fields } = region.element;
  let identical = true;
  for (let element = 0; element * bytes < actual.length; element++) {
    for (const { offset, type } of fields) {
      const at = element * bytes + offset;
      if (at + scalarBytes(type) > actual.length) continue;
      const value = readScalar(found, type, at);
      if (wanted.some((view) => Object.is(readScalar(view, type, at), value))) continue;
      identical = false;
      const expected = wanted.map((view) => readScalar(view, type, at));
      if (isFloat(type) && expected.some((each) => isClose(Number(each), Number(value), TOLERANCES[type]!))) continue;
      return { identical, mismatch: { buffer: region.name, element, expected: `${expected[0]}`, actual: `${value}` } };
    }
  }
  return { identical };
}

function isClose(expected: number, actual: number, tolerance: number): boolean {
  return Number.isFinite(expected) && Math.abs(expected - actual) <= tolerance * Math.abs(expected);
}

/** Of several buffers: the first mismatch, or else whether all are identical. */
export function combinedCheck(checks: readonly OutputCheck[]): OutputCheck {
  return checks.find(({ mismatch }) => mismatch) ?? { identical: checks.every(({ identical }) => identical) };
}
