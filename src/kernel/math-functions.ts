import { gammaln } from "simple-statistics";
import { roundHalfToEven } from "./scalars.js";

export interface MathFunction {
  /** In double precision; the caller rounds to the value's type. Integer functions take and give an `i32`. */
  evaluate(...args: number[]): number;
  /** One ordinary instruction, one on a GPU's special-function unit, or a routine of many. */
  readonly cost: "simple" | "special" | "library";
}

type Formulas = Record<string, MathFunction["evaluate"]>;

const simple: Formulas = {
  fma: (a, b, c) => a * b + c,
  fabs: Math.abs,
  copysign: (x, y) => (y < 0 || Object.is(y, -0) ? -Math.abs(x) : Math.abs(x)),
  fmin: (a, b) => (Number.isNaN(a) || b < a ? b : a),
  fmax: (a, b) => (Number.isNaN(a) || b > a ? b : a),
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  rint: roundHalfToEven,
  round: (x) => Math.sign(x) * Math.round(Math.abs(x)),
  ldexp: (x, n) => x * 2 ** (n >> 1) * 2 ** (n - (n >> 1)),
  logb,
  popcount,
  clz: Math.clz32,
  ctz: (x) => popcount(~x & (x - 1)),
  bitreverse: (x) => parseInt([...(x >>> 0).toString(2).padStart(32, "0")].reverse().join(""), 2) | 0,
  mulhi: (a, b) => Math.floor(((a >> 16) * (b | 0) + Math.floor(((a & 0xffff) * (b | 0)) / 65536)) / 65536) | 0,
  umulhi: (a, b) => Math.floor(((a >>> 16) * (b >>> 0) + Math.floor(((a & 0xffff) * (b >>> 0)) / 65536)) / 65536) | 0,
};

/** Those that have a less accurate `native_` form, which the hardware computes directly. */
const approximable: Formulas = {
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  exp: Math.exp,
  exp2: (x) => 2 ** x,
  exp10: (x) => 10 ** x,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  pow: (x, y) => (x === 1 ? 1 : x ** y),
};

const special: Formulas = {
  sqrt: Math.sqrt,
  rsqrt: (x) => 1 / Math.sqrt(x),
  native_divide: (a, b) => a / b,
  ...Object.fromEntries(Object.entries(approximable).map(([name, formula]) => [`native_${name}`, formula])),
};

const library: Formulas = {
  ...approximable,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  atan2: Math.atan2,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  asinh: Math.asinh,
  acosh: Math.acosh,
  atanh: Math.atanh,
  expm1: Math.expm1,
  log1p: Math.log1p,
  cbrt: Math.cbrt,
  hypot: Math.hypot,
  rootn: (x, n) => (n % 2 === 0 ? x ** (1 / n) : Math.sign(x) * Math.abs(x) ** (1 / n)),
  remainder: (x, y) => x - y * roundHalfToEven(x / y),
  erf,
  erfc,
  lgamma,
  tgamma: (x) => (x < 0 ? Math.sign(Math.sin(Math.PI * x)) : 1) * Math.exp(lgamma(x)),
};

/** What a `math` value can name. */
export const mathFunctions: Record<string, MathFunction> = {
  ...costed(simple, "simple"),
  ...costed(special, "special"),
  ...costed(library, "library"),
};

function costed(formulas: Formulas, cost: MathFunction["cost"]): Record<string, MathFunction> {
  return Object.fromEntries(Object.entries(formulas).map(([name, evaluate]) => [name, { evaluate, cost }]));
}

function popcount(x: number): number {
  let count = 0;
  for (let rest = x | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

function logb(x: number): number {
  const estimate = Math.floor(Math.log2(Math.abs(x)));
  return 2 ** estimate > Math.abs(x) ? estimate - 1 : estimate;
}

/** The series of Abramowitz and Stegun, 7.1.6. */
function erf(x: number): number {
  if (Math.abs(x) > 2) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = 0;
  for (let n = 0, term = x; n < 40; n++, term *= (2 * x * x) / (2 * n + 1)) sum += term;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

/** The continued fraction of Abramowitz and Stegun, 7.1.14. */
function erfc(x: number): number {
  if (!(x > 2)) return 1 - erf(x);
  let denominator = x;
  for (let n = 60; n > 0; n--) denominator = x + n / 2 / denominator;
  return Math.exp(-x * x) / (Math.sqrt(Math.PI) * denominator);
}

function lgamma(x: number): number {
  return x >= 0 ? gammaln(x) : Math.log(Math.PI / Math.abs(Math.sin(Math.PI * x))) - gammaln(1 - x);
}
