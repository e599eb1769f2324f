// IEEE 754 arithmetic that rounds down (`way` -1), towards zero (0) or up (1), to a float of 4 or 8 `bytes`.
import { decompose, fma } from "./exact-floats.js";

const scratch = new DataView(new ArrayBuffer(8));

export function roundedFma(a: number, b: number, c: number, way: number, bytes: number): number {
  const nearest = way < 0 ? -fma(-a, b, -c) : fma(a, b, c);
  if (![a, b, c].every(Number.isFinite)) return nearest;
  return rounded(nearest, way, bytes, (result) => productSign(a, b, c, -result));
}

export function roundedDivide(a: number, b: number, way: number, bytes: number): number {
  if (![a, b].every(Number.isFinite) || b === 0) return a / b;
  return rounded(a / b, way, bytes, (result) => productSign(-result, b, a) * Math.sign(b));
}

export function roundedSqrt(a: number, way: number, bytes: number): number {
  if (!Number.isFinite(a) || a <= 0) return Math.sqrt(a);
  return rounded(Math.sqrt(a), way, bytes, (result) => productSign(-result, result, a));
}

/** `side` gives the sign of the exact value less a finite float. */
function rounded(nearest: number, way: number, bytes: number, side: (result: number) => number): number {
  const result = bytes === 4 ? Math.fround(nearest) : nearest;
  const error = Number.isFinite(result) ? side(result) : -Math.sign(result);
  if (error === 0 || error !== (way || -Math.sign(result))) return result;
  // Floats of one sign are ordered as their bits are.
  const step = result === 0 || Math.sign(result) === error ? 1 : -1;
  if (bytes === 4) {
    scratch.setFloat32(0, result || error * 0);
    scratch.setUint32(0, scratch.getUint32(0) + step);
    return scratch.getFloat32(0);
  }
  scratch.setFloat64(0, result || error * 0);
  scratch.setBigUint64(0, scratch.getBigUint64(0) + BigInt(step));
  return scratch.getFloat64(0);
}

/** The sign of `a * b` plus the terms, with nothing rounded. */
function productSign(a: number, b: number, ...terms: number[]): number {
  const [[x, xExponent], [y, yExponent]] = [decompose(a), decompose(b)];
  const parts = [[x * y, xExponent + yExponent] as const, ...terms.map(decompose)];
  const least = Math.min(...parts.map(([, exponent]) => exponent));
  const sum = parts.reduce((total, [significand, exponent]) => total + (significand << BigInt(exponent - least)), 0n);
  return Number(sum > 0n) - Number(sum < 0n);
}
