/**
 * Floats as expressions. One that no rounding has touched, such as `x + 0.5f`, is a sum with binary fractions as its
 * factors, and converts back to an exact integer. Any other is a function that rounds as the device does.
 */
import { mathFunctions } from "../../kernel/math-functions.js";
import type { FloatOp, FloatPredicate, ScalarType } from "../../kernel/program.js";
import { halfToNumber, numberToHalf } from "../../kernel/scalars.js";
import { applied, CONDITION, cornerBounds, divide, nonNegative, select } from "./algebra.js";
import { add, type Bounds, constant, type Expression, isConstant, scale, shift, UNBOUNDED } from "./expression.js";

type Formula = (...values: number[]) => number;

const ANY: Bounds = { low: -UNBOUNDED, high: UNBOUNDED };
const INTEGER_ATOMS = new Set(["variable", "mul", "div", "mod", "pow", "min", "max", "nonNegative"]);
const FINEST_GRAIN = 2 ** 24;

const OPERATIONS: Record<FloatOp | "convert", Formula> = {
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  fdiv: (a, b) => a / b,
  frem: (a, b) => a % b,
  convert: (a) => a,
};

const FORMATS: Partial<Record<ScalarType, { readonly digits: number; readonly round: Formula }>> = {
  f16: { digits: 11, round: (x) => halfToNumber(numberToHalf(x)) },
  f32: { digits: 24, round: Math.fround },
  f64: { digits: 53, round: (x) => x },
};

/** The least power of two that makes the value an integer, if it is made of integers. */
function grainOf(a: Expression): number | undefined {
  if (a.terms.some(({ atom }) => !INTEGER_ATOMS.has(atom.kind))) return undefined;
  const numbers = [a.constant, ...a.terms.map(({ factor }) => factor)];
  for (let grain = 1; grain <= FINEST_GRAIN; grain *= 2) {
    if (numbers.every((number) => Number.isSafeInteger(number * grain))) return grain;
  }
  return undefined;
}

function isUnrounded(a: Expression | undefined, digits: number): a is Expression {
  return a !== undefined && Math.max(-a.low, a.high) * (grainOf(a) ?? NaN) < 2 ** digits;
}

/** The result before rounding, if it is a sum. */
function sumOf(name: string, operands: readonly Expression[]): Expression | undefined {
  const [a, b, c] = operands as [Expression, Expression, Expression];
  if (!operands.every((operand) => isUnrounded(operand, 26))) return undefined;
  const product = (): Expression | undefined =>
    isConstant(a) ? scale(b, a.constant) : isConstant(b) ? scale(a, b.constant) : undefined;
  switch (name) {
    case "convert":
      return a;
    case "fadd":
    case "fsub":
      return add(a, b, name === "fadd" ? 1 : -1);
    case "fmul":
      return product();
    case "fma":
      // The product must be exact too, since the device may round it.
      return isUnrounded(product(), 24) ? add(product()!, c) : undefined;
    case "fdiv":
      return isConstant(b) && 2 ** Math.round(Math.log2(b.constant)) === b.constant
        ? scale(a, 1 / b.constant)
        : undefined;
    case "floor":
      return roundedDown(a);
    case "ceil":
      return scale(roundedDown(scale(a, -1)), -1);
    default:
      return undefined;
  }
}

function roundedDown(a: Expression): Expression {
  const grain = grainOf(a)!;
  return divide(scale(a, grain), constant(grain));
}

const MONOTONIC =
  /^(?:convert|f(?:add|sub|mul|ma|min|max)|floor|ceil|trunc|rint|round|ldexp|exp\w*|cbrt|a?sinh|a?tanh|atan|erfc?)$/;

function boundsOf(name: string, formula: Formula, operands: readonly Bounds[]): Bounds {
  const [a, b] = operands as [Bounds, Bounds];
  const magnitude = ({ low, high }: Bounds): Bounds => ({ low: Math.max(0, low, -high), high: Math.max(-low, high) });
  const inside = (low: number, high: number): Bounds[] => [
    { low: Math.min(high, Math.max(low, a.low)), high: Math.max(low, Math.min(high, a.high)) },
    ...operands.slice(1),
  ];
  if (MONOTONIC.test(name)) return cornerBounds(operands, formula);
  if (/^(?:r?sqrt|log\d*|powr)$/.test(name) || (name === "pow" && a.low >= 0))
    return cornerBounds(inside(0, Infinity), formula);
  if (/^(?:asin|acos)$/.test(name)) return cornerBounds(inside(-1, 1), formula);
  if (/^(?:fabs|hypot|cosh)$/.test(name)) return cornerBounds(operands.map(magnitude), formula);
  if (/^f?div(?:ide)?$/.test(name)) return b.low > 0 || b.high < 0 ? cornerBounds(operands, formula) : ANY;
  if (/^(?:sin|cos)$/.test(name)) {
    const turn = (x: number): number => Math.floor(x / Math.PI + (name === "sin" ? 0.5 : 0));
    return turn(a.low) === turn(a.high) ? cornerBounds(operands, formula) : { low: -1, high: 1 };
  }
  if (/^(?:sin|cos)pi$/.test(name)) return { low: -1, high: 1 };
  if (name === "atan2") return { low: -Math.fround(Math.PI), high: Math.fround(Math.PI) };
  const most = magnitude(name === "copysign" ? a : (b ?? a)).high;
  if (name === "frem") return { low: a.low < 0 ? -most : 0, high: most };
  return name === "copysign" || name === "remainder" ? { low: -most, high: most } : ANY;
}

/** `name` is an operation, a maths function, or `convert` for a number that is brought into `type`. */
export function floatResult(name: string, type: ScalarType, operands: readonly Expression[]): Expression {
  const { digits, round } = FORMATS[type]!;
  const sum = operands.every(isConstant) ? undefined : sumOf(name, operands);
  if (isUnrounded(sum, digits)) return sum;
  const exact = OPERATIONS[name as FloatOp] ?? mathFunctions[name]!.evaluate;
  const apply: Formula = (...values) => round(exact(...values));
  const rebuild = (others: readonly Expression[]): Expression => floatResult(name, type, others);
  const bounds = boundsOf(name.replace("native_", ""), apply, operands);
  return applied({ name: `${name} ${type}`, apply, rebuild }, operands, bounds);
}

/** Rounds towards zero. GPUs saturate, and make 0 of a NaN. */
export function toInteger(a: Expression, range: Bounds): Expression {
  if (isUnrounded(a, 53) && a.low > range.low - 1 && a.high <= range.high) {
    if (grainOf(a) === 1) return a;
    const rising = nonNegative(roundedDown(a));
    return select(rising, roundedDown(a), roundedDown(shift(a, 1 - 1 / grainOf(a)!)));
  }
  const apply = (x: number): number => Math.max(range.low, Math.min(range.high, Math.trunc(x) || 0));
  const rebuild = ([other]: readonly Expression[]): Expression => toInteger(other!, range);
  return applied({ name: `to integer ${range.high}`, apply, rebuild }, [a], cornerBounds([a], apply));
}

const RELATIONS: Record<string, (a: number, b: number) => boolean> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  rd: () => true,
  no: () => false,
};

export function compareFloats(predicate: FloatPredicate, operands: readonly Expression[]): Expression {
  const holds = RELATIONS[predicate.slice(1)]!;
  const apply: Formula = (x, y) => Number(Number.isNaN(x) || Number.isNaN(y) ? predicate.startsWith("u") : holds(x, y));
  const rebuild = (others: readonly Expression[]): Expression => compareFloats(predicate, others);
  return applied({ name: `fcmp ${predicate}`, apply, rebuild }, operands, CONDITION);
}
