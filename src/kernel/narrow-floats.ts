// The instructions of a GPU on the floats for which the tracer has no type. Each takes and gives the 32-bit word that
// holds a pair of them, or a float's bit pattern.
import { fma } from "./exact-floats.js";
import { halfToNumber, numberToHalf, roundHalfToEven } from "./scalars.js";

interface Format {
  readonly bits: number;
  readonly fractionBits: number;
  /** That of the least normal number. */
  readonly leastExponent: number;
  /** The pattern of the largest finite number. The next is infinity, or in E4M3 not a number. */
  readonly largest: number;
}

const bfloat: Format = { bits: 16, fractionBits: 7, leastExponent: -126, largest: 0x7f7f };
const e4m3: Format = { bits: 8, fractionBits: 3, leastExponent: -6, largest: 0x7e };
const e5m2: Format = { bits: 8, fractionBits: 2, leastExponent: -14, largest: 0x7b };

const word = new Int32Array(1);
const single = new Float32Array(word.buffer);

function floatOf(pattern: number): number {
  word[0] = pattern;
  return single[0]!;
}

/** The nearest pattern, ties to even. */
function encode(x: number, { bits, fractionBits, leastExponent, largest }: Format, saturates = false): number {
  const signBit = 1 << (bits - 1);
  if (Number.isNaN(x)) return signBit - 1;
  const size = Math.min(Math.abs(x), 2 ** 128);
  const exponent = Math.max(leastExponent, Math.floor(Math.log2(size)));
  // The leading one of the significand, and any carry from rounding, spill into the exponent field.
  const pattern = ((exponent - leastExponent) << fractionBits) + roundHalfToEven(size * 2 ** (fractionBits - exponent));
  return (x < 0 || Object.is(x, -0) ? signBit : 0) | Math.min(pattern, saturates ? largest : largest + 1);
}

/** An E4M3 is a half with a shorter exponent and fraction, save that it has no infinity. */
function halfOfE4m3(byte: number): number {
  if ((byte & 0x7f) === 0x7f) return 0x7fff;
  return numberToHalf(256 * halfToNumber(((byte & 0x80) << 8) | ((byte & 0x7f) << 7)));
}

/** Applies a function of 16-bit patterns to both halves of its words. */
function pairwise(apply: (...patterns: number[]) => number): (...words: number[]) => number {
  return (...words) =>
    apply(...words.map((each) => each & 0xffff)) | (apply(...words.map((each) => each >>> 16)) << 16);
}

function onBfloats(formula: (...numbers: number[]) => number): (...words: number[]) => number {
  return pairwise((...patterns) => encode(formula(...patterns.map((each) => floatOf(each << 16))), bfloat));
}

/** A sum that a double cannot hold moves a little towards its lost part, so that it is not taken for a tie. */
function fusedOnce(x: number, y: number, z: number): number {
  const sum = fma(x, y, z);
  const lost = Math.abs(x * y) > Math.abs(z) ? z - (sum - x * y) : x * y - (sum - z);
  return lost ? sum + Math.sign(lost) * Math.abs(sum) * 2 ** -52 : sum;
}

/** Of a number and a NaN, the number. */
function extreme(pick: (x: number, y: number) => number): (...words: number[]) => number {
  return onBfloats((x, y) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : pick(x, y)));
}

export const addBfloats = onBfloats((x, y) => x + y);
export const addHalves = pairwise((x, y) => numberToHalf(halfToNumber(x) + halfToNumber(y)));

export const narrowFloatFunctions: Record<string, (...words: number[]) => number> = {
  bfloats_of_floats: (low, high) => encode(floatOf(low), bfloat) | (encode(floatOf(high), bfloat) << 16),
  bfloats_fma: onBfloats(fusedOnce),
  bfloats_min: extreme(Math.min),
  bfloats_max: extreme(Math.max),
  fp8s_of_floats: (low, high, isE5m2, saturates) => {
    const byteOf = (pattern: number): number => encode(floatOf(pattern), isE5m2 ? e5m2 : e4m3, saturates !== 0);
    return byteOf(low) | (byteOf(high) << 8);
  },
  halves_of_e4m3s: (pair) => halfOfE4m3(pair & 0xff) | (halfOfE4m3((pair >> 8) & 0xff) << 16),
};
