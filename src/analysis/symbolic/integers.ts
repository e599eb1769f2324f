/**
 * Integer instructions as expressions. A sum or product of 32 or 64 bits is right but for multiples of 2^bits, and is
 * brought into its type's range by the instruction that would tell the difference. What cannot be exact is `scrambled`.
 */
import { mathFunctions } from "../../kernel/math-functions.js";
import type { IntegerOp, IntegerPredicate } from "../../kernel/program.js";
import {
  all,
  any,
  applied,
  divide,
  equal,
  fractionOf,
  integer,
  integerIn,
  lessThan,
  maximum,
  minimum,
  multiply,
  nonNegative,
  not,
  power,
  remainder,
  select,
  unknown,
} from "./algebra.js";
import {
  add,
  type Bounds,
  Certainty,
  constant,
  type Expression,
  isAffine,
  isConstant,
  isSafe,
  mentions,
  ONE,
  scale,
  shift,
  subtract,
  ZERO,
} from "./expression.js";
import { tightBounds } from "./fractions.js";
import { ID_SLOTS } from "./slots.js";

/** What is known where an instruction stands. */
export interface Setting {
  /** Tells its unknowns from those of other instructions. */
  readonly salt: number;
  /** Whether the result only goes into addresses. There, `0u - 1` stands for an index before the buffer's start. */
  readonly isIndex: boolean;
  /** Whether the branches that lead here show that the value is not negative. */
  isGuarded(a: Expression): boolean;
  /** Whether the value passes the test in every iteration that takes place. */
  surely(a: Expression, test: (a: Expression) => boolean): boolean;
}

const FOLDS: Record<IntegerOp, (a: bigint, b: bigint) => bigint> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  sdiv: (a, b) => (b === 0n ? 0n : a / b),
  udiv: (a, b) => (b === 0n ? 0n : a / b),
  srem: (a, b) => (b === 0n ? 0n : a % b),
  urem: (a, b) => (b === 0n ? 0n : a % b),
  shl: (a, b) => a << (b & 63n),
  lshr: (a, b) => a >> (b & 63n),
  ashr: (a, b) => a >> (b & 63n),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  smin: (a, b) => (a < b ? a : b),
  umin: (a, b) => (a < b ? a : b),
  smax: (a, b) => (a < b ? b : a),
  umax: (a, b) => (a < b ? b : a),
};

export function isIntegerOp(op: string): op is IntegerOp {
  return Object.hasOwn(FOLDS, op);
}

function fitsDouble({ low, high }: Bounds): boolean {
  return isSafe(low) && isSafe(high);
}

function hasSafeFactors(a: Expression): boolean {
  return isSafe(a.constant) && a.terms.every(({ factor }) => isSafe(factor));
}

function isBetween(a: Expression, low: number, end: number): boolean {
  const fits = (bounds: Bounds): boolean => bounds.low >= low && bounds.high < end;
  return fits(a) || fits(tightBounds(a));
}

/** The arithmetic of one instruction, on integers of `bits` bits. */
export class Integers {
  readonly #bits: number;
  readonly #setting: Setting;

  constructor(bits: number, setting: Setting) {
    [this.#bits, this.#setting] = [bits, setting];
  }

  /** `hasLiteral` says whether an operand is a constant in the source. */
  result(op: IntegerOp, a: Expression, b: Expression, hasLiteral: boolean): Expression {
    const bits = this.#bits;
    if (bits === 1) return logical(op, a, b);
    const [x, y] = [integerIn(a), integerIn(b)];
    if (x !== undefined && y !== undefined) {
      const read = /^u|lshr/.test(op) ? BigInt.asUintN : BigInt.asIntN;
      return integer(BigInt.asIntN(bits, FOLDS[op](read(bits, x), read(bits, y))));
    }
    const exact = (operand: Expression): Expression => this.#precise(this.signed(operand));
    switch (op) {
      case "add":
      case "sub":
        return this.#kept(add(a, b, op === "add" ? 1 : -1));
      case "mul":
        return x === undefined ? this.#product(a, b, hasLiteral) : this.#product(b, a, hasLiteral);
      case "shl":
        return this.#product(a, y === undefined ? power(constant(2), exact(b)) : integer(1n << (y & 63n)), false);
      case "ashr":
        return this.#shiftedRight(this.signed(a), exact(b));
      case "lshr":
        return y === BigInt(bits - 1) && isBetween(a, -(2 ** (bits - 1)), 2 ** (bits - 1))
          ? lessThan(a, ZERO)
          : this.truncated(this.#shiftedRight(this.unsigned(a), exact(b)));
      case "sdiv":
      case "srem":
        return this.#signedDivision(op, exact(a), exact(b));
      case "udiv":
        return this.truncated(divide(this.#precise(this.unsigned(a)), this.#precise(this.unsigned(b))));
      case "urem":
        return this.truncated(this.#unsignedRemainder(a, this.#precise(this.unsigned(b))));
      case "smin":
        return minimum(exact(a), exact(b));
      case "smax":
        return maximum(exact(a), exact(b));
      case "umin":
      case "umax":
        return this.#unsignedExtreme(op, a, b);
      default:
        return x === undefined ? this.#bitwise(op, a, b) : this.#bitwise(op, b, a);
    }
  }

  /** Constants and narrow types are kept in the signed range. */
  truncated(a: Expression): Expression {
    if (this.#bits === 1) return equal(remainder(this.#precise(a), constant(2)), ONE);
    const value = integerIn(a);
    if (value !== undefined) return integer(BigInt.asIntN(this.#bits, value));
    const half = 2 ** (this.#bits - 1);
    return this.#bits < 32 ? shift(remainder(shift(this.#precise(a), half), constant(2 * half)), -half) : a;
  }

  signed(a: Expression): Expression {
    const half = 2 ** (this.#bits - 1);
    if (this.#bits < 32 || integerIn(a) !== undefined) return a;
    if (this.#setting.surely(a, (value) => isBetween(value, -half, half))) return a;
    if (this.#bits === 64) return this.#scrambled([a], { low: -half, high: half });
    return shift(remainder(shift(this.#precise(a), half), constant(2 * half)), -half);
  }

  /** The lowest `bits` bits, as the instruction's result. */
  widened(a: Expression, bits = this.#bits): Expression {
    return this.unsigned(a, bits, this.#setting.isIndex);
  }

  /** The lowest `bits` bits. */
  unsigned(a: Expression, bits = this.#bits, isIndex = false): Expression {
    const [value, end] = [integerIn(a), 2 ** bits];
    if (this.#bits === 1) return a;
    if (value !== undefined) return integer(BigInt.asUintN(bits, value));
    if (bits < 31) return remainder(this.#precise(a), constant(end));
    const { isGuarded, surely } = this.#setting;
    const least = a.low < 0 && a.high >= 0 && (isGuarded(a) || (isIndex && a.certainty === Certainty.known)) ? -end : 0;
    if (surely(a, (each) => isBetween(each, least, end))) return a;
    if (isSafe(end)) return remainder(this.#precise(a), constant(end));
    if (a.certainty !== Certainty.known || !surely(a, fitsDouble)) return this.#scrambled([a], { low: 0, high: end });
    return select(nonNegative(a), a, this.#scrambled([a], { low: end / 2, high: end }));
  }

  compare(predicate: IntegerPredicate, first: Expression, second: Expression): Expression {
    const relation = predicate.slice(1);
    const [a, b] = relation === "gt" || relation === "le" ? [second, first] : [first, second];
    const [x, y] = [integerIn(a), integerIn(b)];
    if (predicate === "eq" || predicate === "ne") {
      const size = Math.min(2 ** this.#bits, 2 ** 53);
      const isNear = this.#setting.surely(subtract(a, b), (gap) => isBetween(gap, 1 - size, size));
      const same = isNear ? equal(a, b) : equal(this.#comparable(a), this.#comparable(b));
      return predicate === "eq" ? same : not(same);
    }
    const isUnsigned = predicate.startsWith("u");
    const read = isUnsigned ? BigInt.asUintN : BigInt.asIntN;
    const less =
      x !== undefined && y !== undefined
        ? constant(Number(read(this.#bits, x) < read(this.#bits, y)))
        : (isUnsigned ? unsignedLess : lessThan)(this.#comparable(a), this.#comparable(b));
    return relation.endsWith("t") ? less : not(less);
  }

  /** A maths function of integers. */
  function(name: string, operands: readonly Expression[]): Expression {
    const [a, b] = operands as [Expression, Expression];
    if (name === "abs") return maximum(this.#comparable(a), scale(this.#comparable(a), -1));
    if (name === "mulhi" || name === "umulhi") {
      const [x, y] = [a, b].map((each) => (name === "mulhi" ? this.signed(each) : this.unsigned(each)));
      const [of, multiplier] = integerIn(x!) === undefined ? [x!, integerIn(y!)] : [y!, integerIn(x!)];
      if (multiplier === undefined) return this.#shiftedRight(multiply(x!, y!), constant(this.#bits));
      return this.truncated(fractionOf({ of, multiplier, addend: 0n, divisor: 1n << BigInt(this.#bits) }));
    }
    const bounds = /^(?:popcount|c[lt]z)$/.test(name) ? { low: 0, high: 32 } : { low: -(2 ** 31), high: 2 ** 31 - 1 };
    const apply = mathFunctions[name]!.evaluate;
    const rebuild = (others: readonly Expression[]): Expression => applied({ name, apply, rebuild }, others, bounds);
    return rebuild(operands.map((each) => this.#precise(each)));
  }

  #scrambled(operands: readonly Expression[], bounds = { low: 0, high: 2 ** this.#bits - 1 }): Expression {
    return unknown(this.#setting.salt, operands, bounds, Certainty.scrambled);
  }

  /** A double has lost the low bits of a larger value. */
  #precise(a: Expression): Expression {
    return a.certainty !== Certainty.known || this.#setting.surely(a, fitsDouble) ? a : this.#scrambled([a], a);
  }

  #comparable(a: Expression): Expression {
    return this.#precise(this.signed(a));
  }

  #kept(a: Expression): Expression {
    return this.truncated(hasSafeFactors(a) ? a : this.#scrambled([a]));
  }

  #product(a: Expression, b: Expression, hasLiteral: boolean): Expression {
    const multiplier = integerIn(b);
    if (multiplier === undefined) return this.#kept(multiply(a, b));
    if (this.#isHash(a, multiplier, hasLiteral)) return this.truncated(this.#scrambled([a, b]));
    const product = scale(a, Number(multiplier));
    if (hasSafeFactors(product)) return this.truncated(product);
    return this.truncated(fractionOf({ of: a, multiplier, addend: 0n, divisor: 1n }));
  }

  /** A product that overflows on purpose: of a hash, by a large odd constant, or of ids alone. */
  #isHash(a: Expression, multiplier: bigint, hasLiteral: boolean): boolean {
    const magnitude = Math.abs(Number(multiplier));
    const fits = ({ low, high }: Bounds): boolean => magnitude * Math.max(-low, high) < 2 ** this.#bits;
    if (fits(a)) return false;
    if (a.certainty === Certainty.scrambled) return true;
    const isLargeAndOdd = !isSafe(magnitude) || (hasLiteral && magnitude > 2 ** 20 && multiplier % 2n !== 0n);
    if (isLargeAndOdd) return a.certainty === Certainty.data || !this.#setting.surely(a, fits);
    return this.#bits === 32 && isAffine(a) && (a.slots & ~ID_SLOTS) === 0;
  }

  #shiftedRight(a: Expression, by: Expression): Expression {
    const result = divide(a, power(constant(2), by));
    const isPrecise = (value: Expression): boolean =>
      !mentions(value, ({ kind, operands }) => (kind === "div" || kind === "apply") && !fitsDouble(operands[0]!));
    return result.certainty !== Certainty.known || this.#setting.surely(result, isPrecise)
      ? result
      : this.#scrambled([a, by], result);
  }

  /** C's division, which rounds towards zero. */
  #signedDivision(op: "sdiv" | "srem", a: Expression, b: Expression): Expression {
    const operation = op === "sdiv" ? divide : remainder;
    if (b.high < 0) return scale(this.#signedDivision(op, a, scale(b, -1)), op === "sdiv" ? -1 : 1);
    if (!this.#isPositive(b))
      return select(
        nonNegative(b),
        this.#towardsZero(operation, a, b),
        scale(this.#towardsZero(operation, a, scale(b, -1)), op === "sdiv" ? -1 : 1),
      );
    return this.#towardsZero(operation, a, b);
  }

  #towardsZero(operation: typeof divide, a: Expression, b: Expression): Expression {
    if (a.certainty !== Certainty.known || this.#isPositive(a)) return operation(a, b);
    return select(nonNegative(a), operation(a, b), scale(operation(scale(a, -1), b), -1));
  }

  /** Or zero. */
  #isPositive(a: Expression): boolean {
    return a.low >= 0 || this.#setting.isGuarded(a) || this.#setting.surely(a, (each) => isBetween(each, 0, Infinity));
  }

  #unsignedRemainder(a: Expression, b: Expression): Expression {
    const dividend = this.unsigned(a);
    if (dividend.certainty === a.certainty || !isConstant(b) || b.constant === 0)
      return remainder(this.#precise(dividend), b);
    // A negative value stands for 2^bits more.
    const excess = Number((1n << BigInt(this.#bits)) % BigInt(b.constant));
    const value = this.#comparable(a);
    return remainder(add(value, lessThan(value, ZERO), excess), b);
  }

  /** `min(i - 1u, last)` clamps both ends. */
  #unsignedExtreme(op: "umin" | "umax", first: Expression, second: Expression): Expression {
    const [a, b] = [this.#comparable(first), this.#comparable(second)];
    const extreme = (op === "umin" ? minimum : maximum)(a, b);
    const [aIsPositive, bIsPositive] = [this.#isPositive(a), this.#isPositive(b)];
    if (aIsPositive && bIsPositive) return extreme;
    if (!aIsPositive && !bIsPositive) return select(unsignedLess(a, b), op === "umin" ? a : b, op === "umin" ? b : a);
    const [wrapping, other] = aIsPositive ? [b, a] : [a, b];
    return select(nonNegative(wrapping), extreme, op === "umin" ? other : wrapping);
  }

  #bitwise(op: "and" | "or" | "xor", a: Expression, b: Expression): Expression {
    const mask = integerIn(b);
    if (op === "xor" && mask === -1n) return shift(scale(a, -1), -1);
    const kept = mask === undefined ? undefined : this.#masked(a, mask);
    if (!kept) return bitwise(op, [this.#precise(a), this.#precise(b)]);
    return op === "and" ? kept : add(add(a, b), kept, op === "or" ? -1 : -2);
  }

  /** `a & mask`, for a mask that is one run of ones. */
  #masked(a: Expression, mask: bigint): Expression | undefined {
    if (mask === 0n) return ZERO;
    const lowest = mask & -mask;
    const top = mask + lowest;
    if ((top & (top - 1n)) !== 0n || !isSafe(Number(lowest))) return undefined;
    const below = top === 0n ? a : this.widened(a, top.toString(2).length - 1);
    if (lowest === 1n) return below;
    return scale(this.#shiftedRight(below, constant(lowest.toString(2).length - 1)), Number(lowest));
  }
}

function logical(op: IntegerOp, a: Expression, b: Expression): Expression {
  if (/^(?:and|mul|umin|smax)$/.test(op)) return all([a, b]);
  return /^(?:or|umax|smin)$/.test(op) ? any([a, b]) : any([all([a, not(b)]), all([not(a), b])]);
}

const BITWISE = {
  and: (a: number, b: number) => a & b,
  or: (a: number, b: number) => a | b,
  xor: (a: number, b: number) => a ^ b,
};

function bitwise(op: keyof typeof BITWISE, operands: readonly Expression[]): Expression {
  // JavaScript's operators take 32 bits at a time.
  const apply = (a: number, b: number): number =>
    BITWISE[op](Math.floor(a / 2 ** 32), Math.floor(b / 2 ** 32)) * 2 ** 32 + (BITWISE[op](a, b) >>> 0);
  const positive = operands.filter(({ low, certainty }) => low >= 0 || certainty === Certainty.data);
  const size = 2 ** Math.ceil(Math.log2(Math.max(...operands.map(({ low, high }) => Math.max(-low, high + 1)))));
  const bounds =
    op === "and" && positive.length > 0
      ? { low: 0, high: Math.min(...positive.map(({ high }) => high)) }
      : { low: positive.length === operands.length ? 0 : -size, high: size - 1 };
  return applied({ name: op, apply, rebuild: (others) => bitwise(op, others) }, operands, bounds);
}

/** Of signed values. Compilers turn `0 <= a && a < b` into this, so negative ones do occur. */
function unsignedLess(a: Expression, b: Expression): Expression {
  const less = lessThan(a, b);
  if (a.certainty === Certainty.data || b.certainty === Certainty.data) return less;
  if (b.low >= 0) return all([nonNegative(a), less]);
  if (b.high < 0) return any([nonNegative(a), less]);
  if (a.low >= 0) return any([less, lessThan(b, ZERO)]);
  return any([all([nonNegative(a), any([less, lessThan(b, ZERO)])]), all([lessThan(b, ZERO), less])]);
}
