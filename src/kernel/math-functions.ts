import { besselI, besselJ, besselY } from "./bessel-functions.js";
import { roundedDivide, roundedFma, roundedSqrt } from "./directed-rounding.js";
import { copysign, fma, ldexp, remainder, remainderQuotient } from "./exact-floats.js";
import { narrowFloatFunctions } from "./narrow-floats.js";
import { roundHalfToEven } from "./scalars.js";
import {
  cospi,
  erf,
  erfc,
  erfcinv,
  erfcx,
  erfinv,
  lgamma,
  pow,
  powr,
  rootn,
  sinpi,
  tgamma,
  unitComponent,
  vectorLength,
} from "./special-functions.js";

export interface MathFunction {
  /** In double precision; the caller rounds to the value's type. Integer functions take and give an `i32`. */
  evaluate(...args: number[]): number;
  /** One ordinary instruction, one on a GPU's special-function unit, or a routine of many. */
  readonly cost: "simple" | "special" | "library";
}

type Formulas = Record<string, MathFunction["evaluate"]>;

const simple: Formulas = {
  fma,
  rounded_fma: roundedFma,
  fabs: Math.abs,
  copysign,
  fmin: (a, b) => (Number.isNaN(a) || b < a ? b : a),
  fmax: (a, b) => (Number.isNaN(a) || b > a ? b : a),
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  rint: roundHalfToEven,
  round: (x) => Math.sign(x) * Math.round(Math.abs(x)),
  ldexp,
  unitComponent,
  logb,
  popcount,
  lowBits: (count) => 2 ** Math.max(0, Math.min(count, 32)) - 1,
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
  pow,
};

const special: Formulas = {
  sqrt: Math.sqrt,
  rounded_sqrt: roundedSqrt,
  rounded_divide: roundedDivide,
  vectorLength,
  rsqrt: (x) => 1 / Math.sqrt(x),
  native_sqrt: Math.sqrt,
  native_tanh: Math.tanh,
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
  sinpi,
  cospi,
  tanpi: (x) => sinpi(x) / cospi(x),
  asinpi: (x) => Math.asin(x) / Math.PI,
  acospi: (x) => Math.acos(x) / Math.PI,
  atanpi: (x) => Math.atan(x) / Math.PI,
  atan2pi: (y, x) => Math.atan2(y, x) / Math.PI,
  powr,
  rootn,
  remainder,
  remainderQuotient,
  erf,
  erfc,
  erfcx,
  erfinv,
  erfcinv,
  bessel_j: besselJ,
  bessel_y: besselY,
  cyl_bessel_i0: (x) => besselI(x, 0),
  cyl_bessel_i1: (x) => besselI(x, 1),
  lgamma,
  tgamma,
};

/** What a `math` value can name. */
export const mathFunctions: Record<string, MathFunction> = {
  ...costed(simple, "simple"),
  ...costed(narrowFloatFunctions, "simple"),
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
