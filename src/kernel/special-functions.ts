// To the accuracy that the OpenCL C specification asks of doubles, with its values at poles, zeros and infinities (7.5).
import { gammaln } from "simple-statistics";
import { copysign } from "./exact-floats.js";

export function sinpi(x: number): number {
  if (Number.isInteger(x)) return copysign(0, x);
  const within = Math.abs(x) % 1;
  return Math.sign(x) * (Math.abs(x) % 2 < 1 ? 1 : -1) * Math.sin(Math.PI * Math.min(within, 1 - within));
}

export function cospi(x: number): number {
  const turn = Math.abs(x) % 2;
  return sinpi(0.5 - Math.min(turn, 2 - turn));
}

export function pow(x: number, y: number): number {
  return x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y;
}

/** As `exp(y * log(x))`, and so undefined wherever that is. */
export function powr(x: number, y: number): number {
  return Number.isNaN(y * Math.log(x)) ? NaN : Math.abs(x) ** y;
}

export function rootn(x: number, n: number): number {
  if (n === 0 || (x < 0 && n % 2 === 0)) return NaN;
  const size = Math.abs(x);
  const rough = size ** (1 / n);
  // One step of Newton's method makes up for the rounding of 1 / n. The power is taken in halves, lest it overflow.
  const correction = (size / rough ** (n >> 1) / rough ** (n - (n >> 1)) - 1) / n;
  const root = Math.abs(correction) < 1e-12 ? rough + rough * correction : rough;
  return n % 2 === 0 ? root : copysign(root, x);
}

/** The series of Abramowitz and Stegun, 7.1.6. */
export function erf(x: number): number {
  if (Math.abs(x) > 1) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = 1;
  for (let n = 20; n > 0; n--) sum = 1 + (sum * 2 * x * x) / (2 * n + 1);
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum * x;
}

export function erfc(x: number): number {
  if (!(x > 0.75)) return 1 - erf(x);
  if (x > 28) return 0;
  // The square of a float is exact, which that of a double is not.
  const head = Math.fround(x);
  return Math.exp(-head * head) * (Math.exp((head - x) * (head + x)) * erfcx(x));
}

/** `exp(x²) erfc(x)`, by the continued fraction of Abramowitz and Stegun, 7.1.14. */
export function erfcx(x: number): number {
  if (!(x > 0.75)) return Math.exp(x * x) * erfc(x);
  let denominator = x;
  for (let n = Math.ceil(20 + 220 / (x * x)); n > 0; n--) denominator = x + n / 2 / denominator;
  return 1 / (Math.sqrt(Math.PI) * denominator);
}

const NEWTON_STEPS = 7;

export function erfinv(y: number): number {
  if (Math.abs(y) > 0.5) return Math.sign(y) * erfcinv(1 - Math.abs(y));
  let x = y;
  for (let step = 0; step < NEWTON_STEPS; step++) x -= (Math.sqrt(Math.PI) / 2) * Math.exp(x * x) * (erf(x) - y);
  return x;
}

/** Newton's method on the logarithm, which does not underflow. */
export function erfcinv(y: number): number {
  if (y >= 0.5) return erfinv(1 - y);
  if (y === 0) return Infinity;
  let x = Math.sqrt(-Math.log(y));
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const scaled = erfcx(x);
    x += (Math.sqrt(Math.PI) / 2) * scaled * (Math.log(scaled) - x * x - Math.log(y));
  }
  return x;
}

const STIRLING = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156];

/** Stirling's series (Abramowitz and Stegun, 6.1.40), at an argument raised to 10 or more by the recurrence. */
export function tgamma(x: number): number {
  if (Math.abs(x) < 2 ** -60) return 1 / x;
  // The reflection would overflow where the result is still a subnormal number.
  if (x < -170 && x > -190) return tgamma(x + 1) / x;
  if (x < 0) return Number.isInteger(x) ? NaN : -Math.PI / (x * sinpi(x)) / tgamma(-x);
  if (x > 172) return Infinity;
  const steps = Math.max(0, Math.ceil(10 - x));
  let divisor = 1;
  for (let step = 0; step < steps; step++) divisor *= x + step;
  const z = x + steps;
  const series = STIRLING.reduceRight((sum, coefficient) => sum / (z * z) + coefficient) / z;
  const rounding = (x - (z - steps)) * Math.log(z - 0.5);
  const half = z ** ((z - 0.5) / 2);
  const gamma = (Math.sqrt(2 * Math.PI) * Math.exp(series + rounding) * half * Math.exp(-z) * half) / divisor;
  return Number.isInteger(x) ? Math.round(gamma) : gamma;
}

export function lgamma(x: number): number {
  if (Math.abs(x) === Infinity || (x <= 0 && Number.isInteger(x))) return Infinity;
  if (Math.abs(x) < 2 ** -60) return -Math.log(Math.abs(x));
  if (!(Math.abs(x) > 170)) return Math.log(Math.abs(tgamma(x)));
  return x > 0 ? gammaln(x) : Math.log(Math.PI / Math.abs(sinpi(x))) - gammaln(1 - x);
}

/** Below this, a sum of squares may have lost digits to underflow, even in half precision. */
const LEAST_SURE_SQUARE = 2 ** -10;

/** A vector's length, from the sum of its squares unless that overflowed or underflowed. */
export function vectorLength(square: number, ...vector: number[]): number {
  return square < LEAST_SURE_SQUARE || square === Infinity ? Math.hypot(...vector) : Math.sqrt(square);
}

/** Component `x` of a normalised vector: `x * scale`, unless the sum of squares behind `scale` overflowed or underflowed. */
export function unitComponent(x: number, scale: number, ...vector: number[]): number {
  if (scale > 0 && scale * scale * LEAST_SURE_SQUARE <= 1) return x * scale;
  const largest = Math.max(...vector.map(Math.abs));
  if (largest === 0) return x;
  const shrunk = (y: number): number => (Math.abs(y) === largest ? Math.sign(y) : y / largest);
  return shrunk(x) / Math.hypot(...vector.map(shrunk));
}
