import type { IntegerPredicate, ScalarType, Value } from "../kernel/program.js";
import { integerBits } from "../kernel/scalars.js";

/** Bounds of an integer, read as signed. Either both are exact doubles, or they are those of any `i64`. */
export type Range = readonly [low: number, high: number];

export function rangeOfType(type: ScalarType): Range {
  return type === "i1" ? [0, 1] : [-(2 ** (integerBits(type) - 1)), 2 ** (integerBits(type) - 1) - 1];
}

export function magnitude([low, high]: Range): number {
  return Math.max(-low, high);
}

export function fitsDouble(range: Range): boolean {
  return magnitude(range) <= Number.MAX_SAFE_INTEGER;
}

export function contains(outer: Range, inner: Range): boolean {
  return outer[0] <= inner[0] && inner[1] <= outer[1];
}

/** Whether the type holds the whole range, so that nothing in it wraps round. */
export function fitsType(range: Range, type: ScalarType): boolean {
  return fitsDouble(range) && contains(rangeOfType(type), range);
}

export function wrapped(range: Range, type: ScalarType): Range {
  return fitsType(range, type) ? range : rangeOfType(type);
}

export function hull(ranges: readonly Range[]): Range {
  return ranges.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);
}

export function intersection(a: Range, b: Range): Range {
  return [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
}

export function sum(a: Range, b: Range): Range {
  return [a[0] + b[0], a[1] + b[1]];
}

export function negated([low, high]: Range): Range {
  return [-high, -low];
}

export function product(a: Range, b: Range): Range {
  return corners(a, b, (x, y) => x * y);
}

function corners(a: Range, b: Range, apply: (x: number, y: number) => number): Range {
  const results = [apply(a[0], b[0]), apply(a[0], b[1]), apply(a[1], b[0]), apply(a[1], b[1])];
  return [Math.min(...results), Math.max(...results)];
}

/** The range of a value that stands in this relation to another. */
export function satisfying(predicate: IntegerPredicate, other: Range): Range {
  const gap = predicate.endsWith("t") ? 1 : 0;
  if (!fitsDouble(other)) return [-Infinity, Infinity];
  if (predicate === "slt" || predicate === "sle") return [-Infinity, other[1] - gap];
  if (predicate === "sgt" || predicate === "sge") return [other[0] + gap, Infinity];
  return (predicate === "ult" || predicate === "ule") && other[0] >= 0 ? [0, other[1] - gap] : [-Infinity, Infinity];
}

/** The range of an integer operation's result. `from` is the type of its first operand. */
export function resultRange(op: Value["op"], type: ScalarType, from: ScalarType, operands: readonly Range[]): Range {
  const [a, b, c] = operands as [Range, Range, Range];
  const bits = integerBits(from);
  const unsigned = (range: Range): Range => (range[0] >= 0 ? range : [0, 2 ** bits - 1]);
  const shift = (): Range => (contains([0, bits - 1], b) ? b : [0, bits - 1]);
  const areNatural = operands.every(([low]) => low >= 0);
  const unwrapped = (): Range => {
    switch (op) {
      case "add":
        return sum(a, b);
      case "sub":
        return sum(a, negated(b));
      case "mul":
        return product(a, b);
      case "shl":
        return corners(a, shift(), (x, by) => x * 2 ** by);
      case "ashr":
      case "lshr":
        return corners(op === "lshr" ? unsigned(a) : a, shift(), (x, by) => Math.floor(x / 2 ** by));
      // A division by zero gives 0.
      case "sdiv":
      case "udiv": {
        const [dividend, divisor] = op === "udiv" ? [unsigned(a), unsigned(b)] : [a, b];
        const most = Math.ceil(magnitude(dividend) / Math.max(1, divisor[0]));
        return [dividend[0] >= 0 && divisor[0] >= 0 ? 0 : -most, most];
      }
      case "srem": {
        const most = Math.min(magnitude(a), magnitude(b));
        return [a[0] >= 0 ? 0 : -most, most];
      }
      case "urem":
      case "umin":
        return [0, Math.min(unsigned(a)[1], unsigned(b)[1])];
      case "smin":
        return corners(a, b, Math.min);
      case "smax":
        return corners(a, b, Math.max);
      case "umax":
        return hull([a, b]);
      case "and":
      case "or":
      case "xor": {
        if (op === "and" && (a[0] >= 0 || b[0] >= 0)) return [0, Math.min(unsigned(a)[1], unsigned(b)[1])];
        const span = 2 ** magnitude(hull([a, b])).toString(2).length;
        return [areNatural ? 0 : -span, span - 1];
      }
      case "select":
        return hull([b, c]);
      case "trunc":
        return a;
      case "zext":
        return unsigned(a);
      case "sext":
        return from === "i1" ? negated(a) : a;
      default:
        return rangeOfType(type);
    }
  };
  return wrapped(unwrapped(), type);
}
