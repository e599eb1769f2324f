import type { FloatType, ScalarType } from "./program.js";

const bits: Record<ScalarType, number> = { i1: 1, i8: 8, i16: 16, i32: 32, i64: 64, f16: 16, f32: 32, f64: 64 };

/** The size in memory, where an `i1` takes a byte. */
export function scalarBytes(type: ScalarType): number {
  return Math.ceil(bits[type] / 8);
}

export function isFloat(type: ScalarType | "void"): type is FloatType {
  return type === "f16" || type === "f32" || type === "f64";
}

/** The width of an integer, or of a float's bit pattern. */
export function integerBits(type: ScalarType): number {
  return bits[type];
}

export function roundHalfToEven(x: number): number {
  const rounded = Math.round(x);
  return rounded - x === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** A double from which a narrower float rounds as it would from `x` itself: its last bit says whether any were lost. */
export function roundedToOdd(x: bigint): number {
  if (x < 0n) return -roundedToOdd(-x);
  return Number(x < 2n ** 53n || x % 2048n === 0n ? x : (x & ~2047n) | 2048n);
}

/** Decodes an IEEE 754 binary16. */
export function halfToNumber(pattern: number): number {
  const sign = pattern & 0x8000 ? -1 : 1;
  const exponent = (pattern >> 10) & 0x1f;
  const fraction = pattern & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (1024 + fraction) * 2 ** (exponent - 25);
}

/** Encodes the nearest IEEE 754 binary16, ties to even. */
export function numberToHalf(x: number): number {
  if (Number.isNaN(x)) return 0x7e00;
  const sign = x < 0 || Object.is(x, -0) ? 0x8000 : 0;
  const size = Math.abs(x);
  if (size >= 65520) return sign | 0x7c00;
  const exponent = Math.max(-14, Math.floor(Math.log2(size)));
  // The leading one of the significand, and any carry from rounding, spill into the exponent field.
  return sign | (((exponent + 14) << 10) + roundHalfToEven(size * 2 ** (10 - exponent)));
}
