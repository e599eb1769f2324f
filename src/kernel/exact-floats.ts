// Operations that IEEE 754 rounds once, and that JavaScript lacks.

const scratch = new DataView(new ArrayBuffer(8));
const LEAST_EXPONENT = -1074;

export function copysign(x: number, y: number): number {
  return y < 0 || Object.is(y, -0) ? -Math.abs(x) : Math.abs(x);
}

/** A finite double as `significand * 2 ** exponent`. */
export function decompose(x: number): [significand: bigint, exponent: number] {
  scratch.setFloat64(0, x);
  const biased = (scratch.getUint16(0) >> 4) & 0x7ff;
  const size = BigInt.asUintN(52, scratch.getBigUint64(0)) + (biased > 0 ? 2n ** 52n : 0n);
  return [x < 0 ? -size : size, Math.max(1, biased) - 1 + LEAST_EXPONENT];
}

/** The double nearest to `significand * 2 ** exponent`, ties to even. */
function compose(significand: bigint, exponent: number): number {
  if (significand < 0n) return -compose(-significand, exponent);
  if (significand === 0n) return 0;
  const lost = Math.max(0, significand.toString(2).length - 53, LEAST_EXPONENT - exponent);
  const unit = 1n << BigInt(lost);
  const [kept, twiceRest] = [significand / unit, 2n * (significand % unit)];
  const roundsUp = twiceRest > unit || (twiceRest === unit && kept % 2n === 1n);
  return Number(kept + BigInt(roundsUp)) * 2 ** (exponent + lost);
}

export function ldexp(x: number, n: number): number {
  if (Math.abs(n) <= 1022) return x * 2 ** n;
  if (x === 0 || !Number.isFinite(x)) return x;
  const [significand, exponent] = decompose(x);
  return compose(significand, exponent + Math.max(-2200, Math.min(n, 2200)));
}

/** What rounding took from `sum`, which is `a + b`. Knuth's two-sum. */
function sumError(a: number, b: number, sum: number): number {
  const part = sum - a;
  return a - (sum - part) + (b - part);
}

/** What rounding took from `product`, which is `a * b`. Dekker, Numerische Mathematik 18, 1971. */
function productError(a: number, b: number, product: number): number {
  const [aSpread, bSpread] = [a * (2 ** 27 + 1), b * (2 ** 27 + 1)];
  const [aHigh, bHigh] = [aSpread - (aSpread - a), bSpread - (bSpread - b)];
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

export function fma(a: number, b: number, c: number): number {
  const product = a * b;
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return product + c;
  if (!Number.isFinite(c)) return c;
  if (Math.abs(product) < 1e-270 || Math.abs(a) + Math.abs(b) + Math.abs(product) + Math.abs(c) > 1e290)
    return extremeFma(a, b, c);
  const high = product + c;
  const [middle, low] = [sumError(product, c, high), productError(a, b, product)];
  const tail = middle + low;
  const result = high + tail;
  // The last addition goes wrong only at a tie that the bits below `tail` would have broken.
  const twiceLost = 2 * sumError(high, tail, result);
  const isTie = result + twiceLost - result === twiceLost;
  return isTie && Math.sign(twiceLost) * sumError(middle, low, tail) > 0 ? result + twiceLost : result;
}

/** Where the error terms would overflow or underflow. */
function extremeFma(a: number, b: number, c: number): number {
  const [[x, xExponent], [y, yExponent], [z, zExponent]] = [decompose(a), decompose(b), decompose(c)];
  const least = Math.min(xExponent + yExponent, zExponent);
  return compose(((x * y) << BigInt(xExponent + yExponent - least)) + (z << BigInt(zExponent - least)), least);
}

/** A double holds the product of two floats, but rounding the sum to a double can make a tie of what was none. */
export function singleFma(a: number, b: number, c: number): number {
  const sum = a * b + c;
  const nearest = Math.fround(sum);
  const opposite = 2 * sum - nearest;
  if (nearest === sum || Math.fround(opposite) !== opposite || !Number.isFinite(nearest)) return nearest;
  return sumError(a * b, c, sum) * Math.sign(opposite - nearest) > 0 ? opposite : nearest;
}

/** `x - n * y` for the integer `n` nearest to `x / y`, ties to even. */
export function remainder(x: number, y: number): number {
  const size = Math.abs(y);
  let rest = Math.abs(x) % (2 * size);
  if (2 * rest > size) {
    rest -= size;
    if (2 * rest >= size) rest -= size;
  }
  return copysign(1, x) * rest;
}

/** The lowest seven bits of that `n`, with its sign. */
export function remainderQuotient(x: number, y: number): number {
  const [size, rest] = [Math.abs(y), Math.abs(x) % (128 * Math.abs(y))];
  return (Math.sign(x) * Math.sign(y) * (Math.round(rest / size - remainder(rest, size) / size) % 128)) | 0;
}
