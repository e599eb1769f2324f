/** Linear terms over integer variables, and statements about them. */
import { memoized } from "../../support/memoized.js";

export interface Variable {
  readonly id: number;
  readonly low: bigint;
  readonly high: bigint;
  /** Whether it has one value in all work-items. */
  readonly shared: boolean;
  /** Whether it stands for something that is not modelled, so that some of its values may never occur. */
  readonly opaque: boolean;
  /** Ties it to earlier variables, and can be satisfied whatever their values. */
  definition: Formula;
}

/** `constant` plus multiples of variables. The bounds may be tighter than those of the variables imply. */
export interface Term {
  readonly constant: bigint;
  readonly factors: ReadonlyMap<Variable, bigint>;
  readonly low: bigint;
  readonly high: bigint;
}

export type Formula =
  | { readonly kind: "nonNegative"; readonly term: Term }
  | { readonly kind: "all" | "any"; readonly parts: readonly Formula[] };

export const TRUE: Formula = { kind: "all", parts: [] };
export const FALSE: Formula = { kind: "any", parts: [] };

export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const greatest = (a: bigint, b: bigint): bigint => (a > b ? a : b);

export function gcd(a: bigint, b: bigint): bigint {
  return b === 0n ? greatest(a, -a) : gcd(b, a % b);
}

/** For a positive divisor. */
export function floorDivide(a: bigint, divisor: bigint): bigint {
  return a / divisor - (a % divisor < 0n ? 1n : 0n);
}

export function linear(constant: bigint, factors: Iterable<readonly [Variable, bigint]> = []): Term {
  const kept = new Map<Variable, bigint>();
  let [low, high] = [constant, constant];
  for (const [variable, factor] of factors) {
    if (factor === 0n) continue;
    kept.set(variable, factor);
    low += factor * (factor > 0n ? variable.low : variable.high);
    high += factor * (factor > 0n ? variable.high : variable.low);
  }
  return { constant, factors: kept, low, high };
}

/** The same term, known to lie within these bounds. */
export function within(term: Term, low: bigint, high: bigint): Term {
  const bounds = { low: greatest(term.low, low), high: least(term.high, high) };
  return bounds.low === bounds.high ? linear(bounds.low) : { ...term, ...bounds };
}

/** `a + times * b`. */
export function plus(a: Term, b: Term | bigint, times = 1n): Term {
  const other = typeof b === "bigint" ? linear(b) : b;
  const factors = new Map(a.factors);
  for (const [variable, factor] of other.factors) factors.set(variable, (factors.get(variable) ?? 0n) + times * factor);
  const [down, up] = times < 0n ? [other.high, other.low] : [other.low, other.high];
  return within(linear(a.constant + times * other.constant, factors), a.low + times * down, a.high + times * up);
}

export const minus = (a: Term, b: Term | bigint): Term => plus(a, b, -1n);
export const scaled = (a: Term, times: bigint): Term => plus(linear(0n), a, times);
export const valueOf = (a: Term): bigint | undefined => (a.factors.size === 0 ? a.constant : undefined);

/** Equal for terms that differ by a constant. */
export function shapeOf({ factors }: Term): string {
  return [...factors]
    .map(([{ id }, factor]) => `${factor}*${id}`)
    .sort()
    .join();
}

export function atLeast(a: Term, b: Term | bigint): Formula {
  const { constant, factors, low, high } = minus(a, b);
  if (low >= 0n) return TRUE;
  if (high < 0n) return FALSE;
  const divisor = [...factors.values()].reduce(gcd, 0n);
  const reduced = [...factors].map(([variable, factor]) => [variable, factor / divisor] as const);
  return { kind: "nonNegative", term: linear(floorDivide(constant, divisor), reduced) };
}

export const atMost = (a: Term, b: Term | bigint): Formula => atLeast(scaled(minus(a, b), -1n), 0n);
export const equal = (a: Term, b: Term | bigint): Formula => all([atLeast(a, b), atMost(a, b)]);

function joined(kind: "all" | "any", given: readonly Formula[]): Formula {
  const [neutral, decisive] = kind === "all" ? [TRUE, FALSE] : [FALSE, TRUE];
  const parts = [...new Set(given)].filter((part) => part !== neutral);
  if (parts.includes(decisive)) return decisive;
  return parts.length > 1 ? { kind, parts } : (parts[0] ?? neutral);
}

export const all = (parts: readonly Formula[]): Formula => joined("all", parts);
export const any = (parts: readonly Formula[]): Formula => joined("any", parts);

export const not: (formula: Formula) => Formula = memoized((formula) =>
  formula.kind === "nonNegative"
    ? atMost(formula.term, -1n)
    : joined(formula.kind === "all" ? "any" : "all", formula.parts.map(not)),
);

export function either(condition: Formula, ifTrue: Formula, ifFalse: Formula): Formula {
  if (ifTrue === TRUE) return any([condition, ifFalse]);
  if (ifFalse === FALSE) return all([condition, ifTrue]);
  if (ifFalse === TRUE) return any([not(condition), ifTrue]);
  return any([all([condition, ifTrue]), all([not(condition), ifFalse])]);
}

const twinVariable: (variable: Variable) => Variable = memoized((variable) =>
  variable.shared
    ? variable
    : {
        ...variable,
        id: -variable.id,
        get definition() {
          return twin(variable.definition);
        },
      },
);

/** The same term in a second work-item. */
export function twinTerm(term: Term): Term {
  return { ...term, factors: new Map([...term.factors].map(([variable, factor]) => [twinVariable(variable), factor])) };
}

/** The same statement about a second work-item. */
export const twin: (formula: Formula) => Formula = memoized((formula) =>
  formula.kind === "nonNegative"
    ? { kind: formula.kind, term: twinTerm(formula.term) }
    : joined(formula.kind, formula.parts.map(twin)),
);
