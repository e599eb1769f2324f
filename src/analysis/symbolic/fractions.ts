/**
 * Quotients whose numerators are too wide for a double. Division by a constant is often written as one: a product with
 * about `2^s / d`, shifted right by `s` (Granlund and Montgomery, "Division by invariant integers", PLDI 1994).
 */
import {
  add,
  type Atom,
  type Bounds,
  type Expression,
  fromAtom,
  isConstant,
  isSafe,
  linear,
  type Ratio,
} from "./expression.js";

/** `floor((multiplier * of + addend) / divisor)`. */
export interface Fraction extends Ratio {
  readonly of: Expression;
}

export function floorDivide(a: bigint, b: bigint): bigint {
  return a / b - (a % b < 0n ? 1n : 0n);
}

export function valueAt({ multiplier, addend, divisor }: Ratio, x: number): bigint {
  return floorDivide(multiplier * BigInt(Math.floor(x)) + addend, divisor);
}

export function fractionIn(atom: Atom): Fraction | undefined {
  const [of, by] = atom.operands as [Expression, Expression];
  if (atom.kind === "apply") return atom.ratio && { ...atom.ratio, of };
  if (atom.kind !== "div" || !isConstant(by) || !Number.isInteger(by.constant)) return undefined;
  return { of, multiplier: 1n, addend: 0n, divisor: BigInt(by.constant) };
}

function outermost<T extends { readonly atom: Atom }>(terms: readonly T[]): T | undefined {
  return terms.filter(({ atom }) => fractionIn(atom)).sort((a, b) => b.atom.size - a.atom.size)[0];
}

/** Bounds that see a value and its quotient move together, as in `i - 3 * (i / 3)`. */
export function tightBounds(a: Expression): Bounds {
  let [rest, below, above, slack] = [a, 0, 0, 0];
  let { low, high } = a;
  for (let term = outermost(rest.terms); term; term = outermost(rest.terms)) {
    const { of, multiplier, addend, divisor } = fractionIn(term.atom)!;
    const factor = term.factor / Number(divisor);
    const [offset, dropped] = [factor * Number(addend), term.factor - factor];
    // The real-valued factors are rounded.
    slack += 2 ** -48 * (Math.abs(offset) + Math.abs(factor * Number(multiplier)) * Math.max(-of.low, of.high, 1));
    rest = add(add(rest, fromAtom(term.atom), -term.factor), of, factor * Number(multiplier));
    below += offset - Math.max(0, dropped);
    above += offset - Math.min(0, dropped);
    low = Math.max(low, Math.ceil(rest.low + below - slack - 2 ** -20));
    high = Math.min(high, Math.floor(rest.high + above + slack + 2 ** -20));
  }
  return { low, high };
}

function greatestCommonDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? (a < 0n ? -a : a) : greatestCommonDivisor(b, a % b);
}

/** The same value with the quotients inside it multiplied out, one after another, and a common factor taken out. */
export function* flattened(fraction: Fraction): Generator<Fraction> {
  const terms = new Map<number, { atom: Atom; factor: bigint }>();
  let [addend, divisor] = [0n, fraction.divisor];
  const include = ({ of, multiplier, addend: own }: Fraction, times: bigint): void => {
    addend += times * (multiplier * BigInt(of.constant) + own);
    for (const { atom, factor } of of.terms) {
      const inner = fractionIn(atom);
      const scaled = times * multiplier * BigInt(factor);
      if (inner?.divisor === 1n) include(inner, scaled);
      else terms.set(atom.id, { atom, factor: scaled + (terms.get(atom.id)?.factor ?? 0n) });
    }
  };
  include(fraction, 1n);
  for (;;) {
    const left = [...terms.values()].filter(({ factor }) => factor !== 0n).sort((a, b) => a.atom.id - b.atom.id);
    const multiplier = left.reduce((common, { factor }) => greatestCommonDivisor(factor, common), 0n) || 1n;
    const of = linear(
      0,
      left.map(({ atom, factor }) => ({ atom, factor: Number(factor / multiplier) })),
    );
    if (of.terms.every(({ factor }) => isSafe(factor))) yield { of, multiplier, addend, divisor };

    const term = outermost(left.filter(({ factor }) => factor === 1n));
    if (!term) return;
    const inner = fractionIn(term.atom)!;
    terms.delete(term.atom.id);
    for (const other of terms.values()) other.factor *= inner.divisor;
    [addend, divisor] = [addend * inner.divisor, divisor * inner.divisor];
    include(inner, 1n);
  }
}

/** `floor((of + offset) / divisor)`; with `signed`, one less is divided where that sum is negative. */
export interface Division {
  readonly offset: number;
  readonly divisor: number;
  readonly signed: boolean;
}

/** The plain division that equals the fraction throughout its operand's range, if there is one. */
export function asDivision(fraction: Fraction): Division | undefined {
  const { multiplier, addend } = fraction;
  const bounds = tightBounds(fraction.of);
  const [low, high] = [BigInt(Math.floor(bounds.low)), BigInt(Math.ceil(bounds.high))];
  const zero = floorDivide(addend, multiplier);
  const least = fraction.divisor / multiplier;
  for (const divisor of [least + 1n, least].filter((each) => each > 0n && isSafe(Number(each)))) {
    // The fraction's error is linear in the quotient and the remainder, so it is worst where a run of quotients ends.
    const agrees = (offset: bigint, from: bigint, to: bigint): boolean => {
      const [first, last] = [from, to].map((x) => floorDivide(x + offset, divisor) * divisor - offset) as [
        bigint,
        bigint,
      ];
      return [from, first + divisor - 1n, first + divisor, last - 1n, last, to].every(
        (x) =>
          x < from ||
          x > to ||
          floorDivide(multiplier * x + addend, fraction.divisor) === floorDivide(x + offset, divisor),
      );
    };
    const offset = [zero, zero - 1n].find((each) => agrees(each, low, high));
    const signed = offset === undefined && agrees(zero, -zero, high) && agrees(zero - 1n, low, -zero - 1n);
    if ((offset !== undefined || signed) && isSafe(Number(zero)))
      return { offset: Number(offset ?? zero), divisor: Number(divisor), signed };
  }
  return undefined;
}
