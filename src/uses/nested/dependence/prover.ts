import { randomAt } from "../../../support/random.js";
import { add, fromTerms, multiply, type Polynomial, quotient, scale, shift, symbolsIn, termsOf } from "./polynomial.js";

const MOST_FACTS_USED = 6;
/** The search is exponential, but proofs are short: steps for one inequality, and for all that a prover is asked. */
const MOST_STEPS = 60;
const MOST_STEPS_IN_ALL = 400;
/** Coefficients beyond this might be rounded in the next product. */
const LARGEST_COEFFICIENT = 2 ** 44;

const EXAMPLES_TRIED = 100;
const EXAMPLES_KEPT = 12;

/** A value for every symbol. */
type Example = (name: string) => number;

function valueAt(terms: ReturnType<typeof termsOf>, example: Example): number {
  return terms.reduce(
    (sum, [symbols, factor]) => sum + symbols.reduce((term, name) => term * example(name), factor),
    0,
  );
}

/** Proves statements about integers. False means "not proved", never "proved false". */
export class Prover {
  #steps = 0;
  #giveUpAt = 0;
  #examples: Example[] | undefined;

  /** Each of `facts` is at least 0, and so is each symbol that `isCount` accepts. */
  constructor(
    private readonly facts: readonly Polynomial[],
    private readonly isCount: (name: string) => boolean,
  ) {}

  /** Whether `a` always lies outside the range from `low` to `high`. */
  avoids(a: Polynomial, low: number, high: number): boolean {
    const step = termsOf(a).reduce(
      (common, [symbols, factor]) => (symbols.length > 0 ? gcd(common, factor) : common),
      0,
    );
    const offset = a.get("") ?? 0;
    if (step === 0) return offset < low || offset > high;
    // The GCD test: only these multiples of the step land in the range.
    const [first, last] = [Math.ceil((low - offset) / step), Math.floor((high - offset) / step)];
    const steps = fromTerms(termsOf(shift(a, -offset)).map(([symbols, factor]) => [symbols, factor / step]));
    for (let hit = first; hit <= last; hit++) if (!this.#isNonZero(shift(steps, -hit))) return false;
    return true;
  }

  /** Small values that fit the facts. They prove nothing, but end the search for a proof of what they refute. */
  #consistentExamples(): Example[] {
    if (this.#examples) return this.#examples;
    const facts = this.facts.map((fact) => termsOf(fact));
    const examples = Array.from({ length: EXAMPLES_TRIED }, (_, seed): Example => {
      const values = new Map<string, number>();
      return (name) => {
        if (!values.has(name)) values.set(name, Math.floor(randomAt(seed, values.size) * (this.isCount(name) ? 3 : 9)));
        return values.get(name)!;
      };
    });
    const fitting = examples.filter((example) => facts.every((fact) => valueAt(fact, example) >= 0));
    return (this.#examples = fitting.slice(0, EXAMPLES_KEPT));
  }

  #isNonZero(a: Polynomial): boolean {
    if (this.#steps >= MOST_STEPS_IN_ALL) return false;
    if (this.#consistentExamples().some((example) => valueAt(termsOf(a), example) === 0)) return false;
    if (this.#isPositive(a) || this.#isPositive(scale(a, -1))) return true;
    return rowsAndColumns(a).some(
      ({ width, row, column }) =>
        this.#isPositive(add(width, column)) &&
        this.#isPositive(add(width, column, -1)) &&
        (this.avoids(row, 0, 0) || this.avoids(column, 0, 0)),
    );
  }

  #isPositive(a: Polynomial): boolean {
    this.#giveUpAt = Math.min(this.#steps + MOST_STEPS, MOST_STEPS_IN_ALL);
    return this.#isNonNegative(shift(a, -1), MOST_FACTS_USED);
  }

  /** Subtracts multiples of facts, each to cancel a term that could be negative, until no such term is left. */
  #isNonNegative(a: Polynomial, depth: number): boolean {
    const terms = termsOf(a);
    if (terms.some(([, factor]) => Math.abs(factor) > LARGEST_COEFFICIENT)) return false;
    const doubtful = terms.filter(([symbols, factor]) => factor < 0 || !symbols.every(this.isCount));
    if (doubtful.length === 0) return true;
    if (depth === 0 || this.#steps >= this.#giveUpAt) return false;
    if (this.#consistentExamples().some((example) => valueAt(terms, example) < 0)) return false;
    this.#steps++;
    const [symbols, factor] = doubtful.reduce((a, b) => (b[0].length > a[0].length ? b : a));
    return this.facts.some((fact) =>
      termsOf(fact).some(([divisor, coefficient]) => {
        const rest =
          coefficient * factor > 0 && (divisor.length > 0 || symbols.length === 0) && quotient(symbols, divisor);
        if (!rest || Math.abs(coefficient * factor) > LARGEST_COEFFICIENT) return false;
        const common = gcd(coefficient, factor);
        const multiple = fromTerms([[rest, Math.abs(factor) / common]]);
        const left = add(scale(a, Math.abs(coefficient) / common), multiply(multiple, fact), -1);
        return this.#isNonNegative(multiple, depth - 1) && this.#isNonNegative(left, depth - 1);
      }),
    );
  }
}

/**
 * The ways to read a flat index as `width * row + column`. While the column is smaller than the width, the index is
 * zero only if both parts are. Maslov, "Delinearization", PLDI 1992.
 */
function rowsAndColumns(a: Polynomial): { width: Polynomial; row: Polynomial; column: Polynomial }[] {
  const terms = termsOf(a);
  const widths = [
    ...[...new Set([...a.keys()].flatMap(symbolsIn))].map((name): [string[], number] => [[name], 1]),
    ...[...new Set([...a.values()].map(Math.abs))]
      .filter((size) => size > 1)
      .map((size): [string[], number] => [[], size]),
  ];
  return widths.flatMap(([symbols, size]) => {
    const row = fromTerms(
      terms.flatMap(([monomial, factor]) => {
        const rest = quotient(monomial, symbols);
        const whole = monomial.length === 0 ? Math.round(factor / size) : factor / size;
        return rest && Number.isInteger(whole) ? [[rest, whole] as const] : [];
      }),
    );
    const width = fromTerms([[symbols, size]]);
    const column = add(a, multiply(width, row), -1);
    return column.size < a.size ? [{ width, row, column }] : [];
  });
}

function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}
