/** Constructors of the atoms that are not variables. Each simplifies as far as its operands' bounds allow. */
import {
  add,
  arithmetic,
  type Atom,
  type Bounds,
  Certainty,
  constant,
  type Expression,
  finite,
  fromAtom,
  hasSlot,
  isConstant,
  isSafe,
  linear,
  makeAtom,
  mix,
  nonAffineSlots,
  ONE,
  type PureFunction,
  scale,
  shift,
  soleAtom,
  subtract,
  type Term,
  ZERO,
} from "./expression.js";
import { asDivision, flattened, type Fraction, tightBounds, valueAt } from "./fractions.js";

export const CONDITION: Bounds = { low: 0, high: 1 };

/** The bounds of a function that is monotonic in each operand. */
export function cornerBounds(operands: readonly Bounds[], apply: (...values: number[]) => number): Bounds {
  const values = Array.from({ length: 2 ** operands.length }, (_, corner) =>
    finite(apply(...operands.map(({ low, high }, index) => ((corner >> index) & 1 ? high : low)))),
  );
  return { low: Math.min(...values), high: Math.max(...values) };
}

function binary(kind: "mul" | "div" | "pow" | "min" | "max", a: Expression, b: Expression): Expression {
  const divisor = kind === "div" && b.low < 1 ? { low: 1, high: Math.max(1, b.high) } : b;
  const bounds = cornerBounds([a, divisor], (x, y) => arithmetic(kind, x, y));
  return bounds.low === bounds.high && a.certainty === Certainty.known && b.certainty === Certainty.known
    ? constant(bounds.low)
    : makeAtom({ kind }, [a, b], bounds);
}

export function multiply(a: Expression, b: Expression): Expression {
  if (isConstant(a)) return scale(b, a.constant);
  return isConstant(b) ? scale(a, b.constant) : binary("mul", a, b);
}

export function power(base: Expression, exponent: Expression): Expression {
  return binary("pow", base, exponent);
}

/** Writes `a` as `divisor * whole + rest`. */
function takeMultiples(a: Expression, divisor: number): { whole: Expression; rest: Expression } {
  const divides = ({ factor }: Term): boolean => factor % divisor === 0;
  const multiples = a.terms.filter(divides).map(({ atom, factor }) => ({ atom, factor: factor / divisor }));
  const whole = linear(Math.floor(a.constant / divisor), multiples);
  return { whole, rest: add(a, whole, -divisor) };
}

/** A constant. One that a double cannot hold counts as a hash, except in what is worked out from its `value`. */
export function integer(value: bigint): Expression {
  const near = Number(value);
  if (isSafe(near)) return constant(near);
  const salt = mix(Number(BigInt.asIntN(32, value)), Number(value >> 32n));
  const error = Math.abs(near) * Number.EPSILON;
  const bounds = { low: near - error, high: near + error };
  return makeAtom({ kind: "unknown", salt, value }, [], bounds, { certainty: Certainty.scrambled });
}

export function integerIn(a: Expression): bigint | undefined {
  if (isConstant(a)) return Number.isInteger(a.constant) ? BigInt(a.constant) : undefined;
  const atom = soleAtom(a);
  return atom?.kind === "unknown" ? atom.value : undefined;
}

export function divide(a: Expression, b: Expression): Expression {
  if (!isConstant(b)) return binary("div", a, b);
  if (b.constant <= 0) return b.constant === 0 ? ZERO : divide(scale(a, -1), scale(b, -1));
  const scaled =
    mayHideDivision(a, b.constant) && simplest({ of: a, multiplier: 1n, addend: 0n, divisor: BigInt(b.constant) });
  return scaled || quotient(a, b.constant);
}

function quotient(a: Expression, divisor: number): Expression {
  const { whole, rest } = takeMultiples(a, divisor);
  return add(whole, binary("div", rest, constant(divisor)));
}

/** No multiplier that stands for a reciprocal is smaller. */
const LEAST_MULTIPLIER = 8;

/** A right shift of a product, or of a value plus a fraction of it. */
function mayHideDivision({ terms }: Expression, divisor: number): boolean {
  if (terms.length === 0 || !Number.isInteger(Math.log2(divisor))) return false;
  if (terms.some(({ atom }) => atom.kind === "apply" && atom.ratio)) return true;
  if (terms.length > 1 && terms.some(({ atom, factor }) => factor === 1 && atom.kind === "div")) return true;
  return (
    terms.every(({ factor }) => Math.abs(factor) > LEAST_MULTIPLIER) &&
    terms.some(({ factor }) => !Number.isInteger(Math.log2(Math.abs(factor))))
  );
}

/** The fraction as a plain division if it is one, or as an atom if a double cannot hold its numerator. */
function simplest(fraction: Fraction): Expression | undefined {
  let wide: Fraction | undefined;
  for (const flat of flattened(fraction)) {
    if (isConstant(flat.of)) return integer(valueAt(flat, 0));
    const division = flat.multiplier > 1n ? asDivision(flat) : undefined;
    if (division) {
      const dividend = shift(flat.of, division.offset);
      const plain = quotient(dividend, division.divisor);
      return division.signed
        ? select(nonNegative(dividend), plain, quotient(shift(dividend, -1), division.divisor))
        : plain;
    }
    const size = Number(flat.multiplier) * Math.max(1, -flat.of.low, flat.of.high) + Math.abs(Number(flat.addend));
    if (flat.multiplier > LEAST_MULTIPLIER && flat.divisor % flat.multiplier !== 0n && !isSafe(size)) wide = flat;
  }
  return wide && fractionAtom(wide);
}

function fractionAtom({ of, ...ratio }: Fraction): Expression {
  const apply = (x: number): number => Number(valueAt(ratio, x));
  const rebuild = ([other]: readonly Expression[]): Expression => fractionOf({ ...ratio, of: other! });
  const bounds = cornerBounds([tightBounds(of)], apply);
  const name = `${ratio.multiplier} x + ${ratio.addend} over ${ratio.divisor}`;
  return bounds.low === bounds.high && isSafe(bounds.low) && of.certainty === Certainty.known
    ? constant(bounds.low)
    : applied({ name, apply, rebuild, ratio }, [of], bounds);
}

/** Exact, however wide the numerator. */
export function fractionOf(fraction: Fraction): Expression {
  const { of, multiplier, addend, divisor } = fraction;
  if (isConstant(of)) return integer(valueAt(fraction, of.constant));
  const product = scale(of, Number(multiplier));
  const numerator = shift(product, Number(addend));
  const isNarrow = [product.constant, Number(addend), numerator.low, numerator.high].every(isSafe);
  return simplest(fraction) ?? (isNarrow ? quotient(numerator, Number(divisor)) : fractionAtom(fraction));
}

export function remainder(a: Expression, b: Expression): Expression {
  if (!isConstant(b)) return makeAtom({ kind: "mod" }, [a, b], { low: 0, high: Math.max(0, b.high - 1, -b.low - 1) });
  const divisor = Math.abs(b.constant);
  if (divisor === 0) return ZERO;
  // A double has lost the low bits of a 64-bit hash.
  if (
    a.certainty !== Certainty.known &&
    a.terms.some(
      ({ atom }) => atom.kind !== "variable" && !isSafe(atom.high - atom.low) && atom.certainty !== Certainty.known,
    )
  )
    return unknown(2, [a], { low: 0, high: divisor - 1 }, a.certainty);
  const { rest } = takeMultiples(a, divisor);
  const inner = soleAtom(rest);
  if (inner?.kind === "mod" && isConstant(inner.operands[1]!) && inner.operands[1]!.constant % divisor === 0)
    return remainder(inner.operands[0]!, b);
  const times = Math.floor(rest.low / divisor);
  if (times === Math.floor(rest.high / divisor)) return shift(rest, -times * divisor);
  return makeAtom({ kind: "mod" }, [rest, constant(divisor)], { low: 0, high: divisor - 1 });
}

export function minimum(a: Expression, b: Expression): Expression {
  const { low, high } = subtract(a, b);
  return high <= 0 ? a : low >= 0 ? b : binary("min", a, b);
}

export function maximum(a: Expression, b: Expression): Expression {
  const { low, high } = subtract(a, b);
  return high <= 0 ? b : low >= 0 ? a : binary("max", a, b);
}

export function select(condition: Expression, ifTrue: Expression, ifFalse: Expression): Expression {
  if (isConstant(condition)) return condition.constant !== 0 ? ifTrue : ifFalse;
  if (ifTrue.id === ifFalse.id) return ifTrue;
  // What both sides share stays outside, where recurrences and strides can see it.
  const shared = linear(
    0,
    ifTrue.terms.filter((a) => ifFalse.terms.some((b) => a.atom.id === b.atom.id && a.factor === b.factor)),
  );
  const [a, b] = [subtract(ifTrue, shared), subtract(ifFalse, shared)];
  const bounds = { low: Math.min(a.low, b.low), high: Math.max(a.high, b.high) };
  return add(shared, makeAtom({ kind: "select" }, [condition, a, b], bounds));
}

export function unknown(
  salt: number,
  operands: readonly Expression[],
  bounds: Bounds,
  certainty: Certainty,
): Expression {
  return makeAtom({ kind: "unknown", salt }, operands, bounds, { certainty });
}

export function applied(pure: PureFunction, operands: readonly Expression[], bounds: Bounds): Expression {
  if (operands.every(isConstant)) return constant(pure.apply(...operands.map((operand) => operand.constant)));
  return makeAtom({ kind: "apply", ...pure }, operands, bounds);
}

/** The condition `a >= 0`, with minima, maxima and quotients multiplied out so that it is affine where it can be. */
export function nonNegative(a: Expression): Expression {
  if (a.certainty === Certainty.data) return unknown(0, [a], CONDITION, Certainty.data);
  const signs = signsOfUnion(a);
  if (signs) return signs;
  if (a.low >= 0) return ONE;
  if (a.high < 0) return ZERO;
  const others = a.terms.filter(({ atom }) => atom.kind !== "variable");
  if (others.length === 1) {
    const { atom, factor } = others[0]!;
    const rest = add(a, fromAtom(atom), -factor);
    if (atom.kind === "min" || atom.kind === "max") {
      const sides = atom.operands.map((operand) => nonNegative(add(rest, operand, factor)));
      return (atom.kind === "min") === factor > 0 ? all(sides) : any(sides);
    }
    if (atom.kind === "div" && Math.abs(factor) === 1 && isConstant(atom.operands[1]!)) {
      const divisor = atom.operands[1]!.constant;
      return nonNegative(shift(add(scale(rest, divisor), atom.operands[0]!, factor), factor > 0 ? 0 : divisor - 1));
    }
  }
  return makeAtom({ kind: "nonNegative" }, [a], CONDITION);
}

/** Compilers test the signs of two values at once, through the sign of their bitwise `or`. */
function signsOfUnion(a: Expression): Expression | undefined {
  const atom = a.terms.length === 1 ? a.terms[0]!.atom : undefined;
  if (atom?.kind !== "apply" || atom.name !== "or") return undefined;
  const neitherNegative = all(atom.operands.map(nonNegative));
  if (soleAtom(a)) return neitherNegative;
  return a.constant === -1 && a.terms[0]!.factor === -1 ? not(neitherNegative) : undefined;
}

export function lessThan(a: Expression, b: Expression): Expression {
  return nonNegative(shift(subtract(b, a), -1));
}

export function equal(a: Expression, b: Expression): Expression {
  const difference = subtract(a, b);
  if (difference.certainty === Certainty.data) return unknown(1, [difference], CONDITION, Certainty.data);
  return all([nonNegative(difference), nonNegative(scale(difference, -1))]);
}

export function not(condition: Expression): Expression {
  const atom = soleAtom(condition);
  if (atom?.kind === "nonNegative") return lessThan(atom.operands[0]!, ZERO);
  if (atom?.kind === "all") return any(atom.operands.map(not));
  if (atom?.kind === "any") return all(atom.operands.map(not));
  return subtract(ONE, condition);
}

/** The conditions that `all` or `any` joined, or else the condition itself. */
export function partsOf(kind: "all" | "any", condition: Expression): readonly Expression[] {
  const atom = soleAtom(condition);
  return atom?.kind === kind ? atom.operands : [condition];
}

/** `bound`, if the condition is `bound >= 0` and that is affine in the variable. */
export function boundOn(condition: Expression, slot: number): Expression | undefined {
  const atom = soleAtom(condition);
  return atom?.kind === "nonNegative" && !hasSlot(nonAffineSlots(atom.operands[0]!), slot)
    ? atom.operands[0]
    : undefined;
}

function join(kind: "all" | "any", conditions: readonly Expression[]): Expression {
  const [neutral, decisive] = kind === "all" ? [ONE, ZERO] : [ZERO, ONE];
  const parts: Expression[] = [];
  for (const condition of conditions) {
    if (isConstant(condition)) {
      if (condition.constant === decisive.constant) return decisive;
      continue;
    }
    for (const part of partsOf(kind, condition)) if (!parts.some(({ id }) => id === part.id)) parts.push(part);
  }
  return parts.length > 1 ? makeAtom({ kind }, parts, CONDITION) : (parts[0] ?? neutral);
}

export function all(conditions: readonly Expression[]): Expression {
  return join("all", conditions);
}

export function any(conditions: readonly Expression[]): Expression {
  return join("any", conditions);
}

/** Replaces atoms that depend on `slots` wherever `replace` gives a replacement, and simplifies what holds them. */
export function rewrite(a: Expression, slots: number, replace: (atom: Atom) => Expression | undefined): Expression {
  if ((a.slots & slots) === 0) return a;
  let result = linear(
    a.constant,
    a.terms.filter(({ atom }) => (atom.slots & slots) === 0),
  );
  for (const { atom, factor } of a.terms) {
    if ((atom.slots & slots) === 0) continue;
    const rebuilt =
      replace(atom) ??
      rebuild(
        atom,
        atom.operands.map((operand) => rewrite(operand, slots, replace)),
      );
    result = add(result, rebuilt, factor);
  }
  return result;
}

/** Replacements for variables, by slot. */
export type Substitution = ReadonlyMap<number, Expression>;

export function substitute(a: Expression, substitution: Substitution): Expression {
  let slots = 0;
  for (const slot of substitution.keys()) slots |= 1 << slot;
  return rewrite(a, slots, (atom) => (atom.kind === "variable" ? substitution.get(atom.slot) : undefined));
}

export function substituteOne(a: Expression, slot: number, value: Expression): Expression {
  return rewrite(a, 1 << slot, (atom) => (atom.kind === "variable" ? value : undefined));
}

const BINARY = { mul: multiply, div: divide, mod: remainder, pow: power, min: minimum, max: maximum };

function rebuild(atom: Atom, operands: readonly Expression[]): Expression {
  switch (atom.kind) {
    case "variable":
    case "carried":
      return fromAtom(atom);
    case "unknown":
      return unknown(atom.salt, operands, atom, atom.certainty);
    case "apply":
      return atom.rebuild(operands);
    case "nonNegative":
      return nonNegative(operands[0]!);
    case "all":
    case "any":
      return join(atom.kind, operands);
    case "select":
      return select(operands[0]!, operands[1]!, operands[2]!);
    default:
      return BINARY[atom.kind](operands[0]!, operands[1]!);
  }
}
