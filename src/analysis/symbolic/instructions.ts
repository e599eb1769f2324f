/** What each instruction computes, as an expression. Index arithmetic is taken not to overflow, unless it is a hash. */
import { mathFunctions } from "../../kernel/math-functions.js";
import type { IntegerPredicate, LaunchQuery, Value, ValueId } from "../../kernel/program.js";
import { groupCounts, volume, type Workload } from "../../kernel/workload.js";
import { likelyContents } from "../buffer-contents.js";
import {
  all,
  any,
  applied,
  CONDITION,
  divide,
  equal,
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
  Certainty,
  constant,
  type Expression,
  isAffine,
  isConstant,
  ONE,
  scale,
  shift,
  subtract,
  variable,
  ZERO,
} from "./expression.js";
import { regionStart } from "./pointers.js";
import { groupSlot, ID_SLOTS, localSlot } from "./slots.js";

export interface Context {
  readonly workload: Workload;
  readonly warpWidth: number;
  /** The ids of the work-item and the counters of the loops around the instruction. */
  readonly variables: readonly Expression[];
}

const FLOAT_OPERATIONS: Record<string, (a: number, b: number) => number> = {
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  fdiv: (a, b) => a / b,
  frem: (a, b) => a % b,
};

const FLOAT_RELATIONS: Record<string, (a: number, b: number) => boolean> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  rd: () => true,
  no: () => false,
};

export function instructionExpression(id: ValueId, operands: readonly Expression[], context: Context): Expression {
  const { kernel, argumentValues } = context.workload;
  const value = kernel.values[id]!;
  const [a, b, c] = operands as [Expression, Expression, Expression];
  const bits = bitsOf(value);
  const operandBits = value.operands.length > 0 ? bitsOf(kernel.values[value.operands[0]!]!) : bits;
  const anyBits = { low: 0, high: 2 ** bits - 1 };
  const round = value.type === "f32" ? Math.fround : Number;
  switch (value.op) {
    case "constant":
      return constant(Number(value.value) || 0);
    case "argument":
      return value.type.startsWith("f")
        ? constant(round(Number(argumentValues[value.argument])))
        : signed(constant(Number(argumentValues[value.argument])), bits);
    case "region":
      return regionStart(value.region);
    case "launch":
      return launchExpression(value.query, value.dimension, context);
    case "add":
      return bits === 1 ? not(equal(a, b)) : signed(add(a, b), bits);
    case "sub":
      return signed(subtract(a, b), bits);
    case "mul":
      return isHash(value, a, b, context)
        ? unknown(id, operands, anyBits, Certainty.scrambled)
        : signed(multiply(a, b), bits);
    case "shl":
      return signed(multiply(a, power(constant(2), b)), bits);
    case "ashr":
      return divide(a, power(constant(2), b));
    case "lshr":
      return b.low === bits - 1 ? lessThan(a, ZERO) : divide(unsigned(a, bits), power(constant(2), b));
    case "sdiv":
      return b.high < 0 ? scale(towardsZero(divide, a, scale(b, -1)), -1) : towardsZero(divide, a, b);
    case "srem":
      return towardsZero(remainder, a, b);
    case "udiv":
      return divide(unsigned(a, bits), unsigned(b, bits));
    case "urem":
      return remainder(unsigned(a, bits), unsigned(b, bits));
    case "smin":
      return minimum(a, b);
    case "smax":
      return maximum(a, b);
    case "umin":
      return signed(unsignedMinimum(unsigned(a, bits), unsigned(b, bits)), bits);
    case "umax":
      return signed(maximum(unsigned(a, bits), unsigned(b, bits)), bits);
    case "and":
    case "or":
    case "xor":
      return bits === 1 ? logical(value.op, a, b) : bitwise(value.op, a, b, bits);
    case "trunc":
      return signed(a, bits);
    case "zext":
    case "uitofp":
      return unsigned(a, operandBits);
    case "sext":
    case "sitofp":
      return operandBits === 1 ? scale(a, -1) : a;
    case "fpcast":
      return a;
    case "fptosi":
    case "fptoui":
      return applied("trunc", Math.trunc, operands);
    case "select":
      return bits === 1 ? any([all([a, b]), all([b.id === ONE.id ? ONE : not(a), c])]) : select(a, b, c);
    case "icmp":
      return compare(value.predicate, a, b);
    case "fcmp": {
      const holds = FLOAT_RELATIONS[value.predicate.slice(1)]!;
      return applied("fcmp " + value.predicate, (x, y) => Number(holds(x, y)), operands);
    }
    case "fadd":
    case "fsub":
    case "fmul":
    case "fdiv":
    case "frem":
      return applied(value.op, (x, y) => round(FLOAT_OPERATIONS[value.op]!(x, y)), operands);
    case "math":
      return value.name === "abs"
        ? maximum(a, scale(a, -1))
        : applied(value.name, (...values) => round(mathFunctions[value.name]!.evaluate(...values)), operands);
    case "load":
      return unknown(value.site, operands, likelyContents(context.workload, value.site), Certainty.data);
    case "bitcast":
      return value.type === kernel.values[value.operands[0]!]!.type
        ? a
        : unknown(id, operands, anyBits, Certainty.data);
    default:
      return unforeseeable(id, context);
  }
}

/** A value that only running the kernel gives. As an index, it is guessed to lie among the work-items. */
export function unforeseeable(id: ValueId, { workload, variables }: Context): Expression {
  const isCondition = workload.kernel.values[id]!.type === "i1";
  const bounds = isCondition ? CONDITION : { low: 0, high: Math.max(0, volume(workload.launch.global) - 1) };
  return unknown(id, variables, bounds, Certainty.data);
}

function bitsOf({ type }: Value): number {
  return Number(type.slice(1));
}

function launchExpression(
  query: LaunchQuery,
  dimension: number,
  { workload: { launch }, warpWidth }: Context,
): Expression {
  const [local, global] = [launch.local[dimension]!, launch.global[dimension]!];
  const groups = groupCounts(launch)[dimension]!;
  const localId = (along: number): Expression => variable(localSlot(along), launch.local[along]!);
  switch (query) {
    case "localId":
      return localId(dimension);
    case "groupId":
      return variable(groupSlot(dimension), Math.max(1, groups));
    case "localSize":
      return minimum(
        constant(local),
        add(constant(global), variable(groupSlot(dimension), Math.max(1, groups)), -local),
      );
    case "enqueuedLocalSize":
      return constant(local);
    case "groupCount":
      return constant(groups);
    case "globalSize":
      return constant(global);
    case "offset":
      return constant(launch.offset[dimension]!);
    case "dimensions":
      return constant(launch.dimensions);
    case "warpWidth":
      return constant(warpWidth);
    case "lane": {
      const [width, height] = launch.local;
      return remainder(add(add(localId(0), localId(1), width), localId(2), width * height), constant(warpWidth));
    }
  }
}

/** Constants and narrow types wrap round. */
function signed(a: Expression, bits: number): Expression {
  if (bits === 1) return equal(remainder(a, constant(2)), ONE);
  if (bits === 64) return isConstant(a) && a.constant >= 2 ** 63 ? shift(a, -(2 ** 64)) : a;
  if (bits === 32 && !isConstant(a)) return a;
  return shift(remainder(shift(a, 2 ** (bits - 1)), constant(2 ** bits)), -(2 ** (bits - 1)));
}

function unsigned(a: Expression, bits: number): Expression {
  const wraps = bits < 32 || a.high < 0 || (bits === 32 && a.certainty === Certainty.scrambled);
  return wraps && bits > 1 ? remainder(a, constant(2 ** bits)) : a;
}

/** `min(i - 1u, last)` clamps both ends. A value with no known lower bound is taken not to be negative. */
function unsignedMinimum(a: Expression, b: Expression): Expression {
  const [lower, other] = a.low < b.low ? [a, b] : [b, a];
  const wraps = lower.low < 0 && lower.low >= -(2 ** 31) && other.low >= 0 && lower.certainty === Certainty.known;
  return wraps ? select(nonNegative(lower), minimum(a, b), other) : minimum(a, b);
}

/** A product that overflows on purpose: by a large odd constant, or of ids alone. */
function isHash(value: Value, a: Expression, b: Expression, { workload }: Context): boolean {
  const [factor, other] = isConstant(a) ? [a, b] : [b, a];
  if (!isConstant(factor) || isConstant(other)) return false;
  const bits = bitsOf(value);
  const magnitude = Math.abs(factor.constant);
  if (magnitude * Math.max(-other.low, other.high) < 2 ** Math.min(bits, 53)) return false;
  const isLiteral = value.operands.some((operand) => workload.kernel.values[operand]!.op === "constant");
  const isLargeAndOdd = magnitude > 2 ** 53 || (magnitude > 2 ** 20 && magnitude % 2 === 1);
  return (
    other.certainty === Certainty.scrambled ||
    (isLiteral && isLargeAndOdd) ||
    (bits === 32 && isAffine(other) && (other.slots & ~ID_SLOTS) === 0)
  );
}

/** C's division, given one that rounds down. A value with no known lower bound is taken not to be negative. */
function towardsZero(operation: typeof divide, a: Expression, b: Expression): Expression {
  if (a.low >= 0 || a.low < -(2 ** 31) || a.certainty !== Certainty.known) return operation(a, b);
  return select(nonNegative(a), operation(a, b), scale(operation(scale(a, -1), b), -1));
}

function logical(op: "and" | "or" | "xor", a: Expression, b: Expression): Expression {
  if (op === "and") return all([a, b]);
  return op === "or" ? any([a, b]) : any([all([a, not(b)]), all([not(a), b])]);
}

const BITWISE = {
  and: (a: number, b: number) => a & b,
  or: (a: number, b: number) => a | b,
  xor: (a: number, b: number) => a ^ b,
};

/** JavaScript's operators take 32 bits at a time. */
function onBothWords(operation: (a: number, b: number) => number, a: number, b: number): number {
  return operation(Math.floor(a / 2 ** 32), Math.floor(b / 2 ** 32)) * 2 ** 32 + (operation(a, b) >>> 0);
}

function bitwise(op: "and" | "or" | "xor", a: Expression, b: Expression, bits: number): Expression {
  const [mask, other] = isConstant(a) ? [a, b] : [b, a];
  if (isConstant(mask) && !isConstant(other)) {
    if (op === "xor" && mask.constant === -1) return shift(scale(other, -1), -1);
    const kept = maskedBits(other, mask.constant, bits);
    if (kept) return op === "and" ? kept : add(add(other, mask), kept, op === "or" ? -1 : -2);
  }
  return applied(op, (x, y) => onBothWords(BITWISE[op], x, y), [a, b]);
}

/** `a & mask`, for a mask that is one run of ones. A run that reaches bit 31 stands for a widening. */
function maskedBits(a: Expression, mask: number, bits: number): Expression | undefined {
  if (mask === 0) return ZERO;
  let lowest = 1;
  while (mask % (2 * lowest) === 0) lowest *= 2;
  const top = mask + lowest;
  if (top !== 0 && !Number.isInteger(Math.log2(top))) return undefined;
  const keepsTop = top === 0 || (top >= 2 ** 31 && bits >= 32 && a.certainty !== Certainty.scrambled);
  const below = keepsTop ? a : remainder(a, constant(top));
  return scale(divide(below, constant(lowest)), lowest);
}

function compare(predicate: IntegerPredicate, a: Expression, b: Expression): Expression {
  if (predicate === "eq") return equal(a, b);
  if (predicate === "ne") return not(equal(a, b));
  const relation = predicate.slice(1);
  const [left, right] = relation === "lt" || relation === "ge" ? [a, b] : [b, a];
  const less = predicate.startsWith("s") ? lessThan(left, right) : unsignedLess(left, right);
  return relation.endsWith("t") ? less : not(less);
}

/** Compilers turn `0 <= a && a < b` into this, so negative values do occur. */
function unsignedLess(a: Expression, b: Expression): Expression {
  const less = lessThan(a, b);
  if (a.certainty === Certainty.data || b.certainty === Certainty.data) return less;
  if (b.low >= 0) return all([nonNegative(a), less]);
  if (b.high < 0) return any([nonNegative(a), less]);
  if (a.low >= 0) return any([less, lessThan(b, ZERO)]);
  return any([all([nonNegative(a), any([less, lessThan(b, ZERO)])]), all([lessThan(b, ZERO), less])]);
}
