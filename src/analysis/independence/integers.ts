/** Machine arithmetic as linear terms. What is not linear gets a variable, with a definition where it has one. */
import { memoized } from "../../support/memoized.js";
import {
  all,
  atLeast,
  atMost,
  either,
  equal,
  FALSE,
  floorDivide,
  type Formula,
  gcd,
  greatest,
  least,
  linear,
  minus,
  plus,
  scaled,
  shapeOf,
  type Term,
  TRUE,
  type Variable,
  within,
} from "./formula.js";

/** A mask with more runs of ones than this is not taken apart. */
const MOST_RUNS = 3;

export function variableOf({ factors }: Term): Variable {
  return [...factors.keys()][0]!;
}

export function rangeOf(bits: number, signed: boolean): [bigint, bigint] {
  const low = signed ? -(1n << BigInt(bits - 1)) : 0n;
  return [low, low + (1n << BigInt(bits)) - 1n];
}

export class Integers {
  #variables = 0;
  readonly #quotients = new Map<string, Term>();
  readonly #flag = memoized((condition: Formula) =>
    this.variable(0n, 1n, {}, (self) => either(condition, equal(self, 1n), equal(self, 0n))),
  );

  variable(
    low: bigint,
    high: bigint,
    { shared = false, opaque = false },
    define: (self: Term) => Formula = () => TRUE,
  ): Term {
    const variable: Variable = { id: ++this.#variables, low, high, shared, opaque, definition: TRUE };
    const term = linear(0n, [[variable, 1n]]);
    variable.definition = define(term);
    return term;
  }

  /** Rounds down. The divisor is positive. */
  quotient(a: Term, divisor: bigint): Term {
    const [low, high] = [floorDivide(a.low, divisor), floorDivide(a.high, divisor)];
    if (low === high) return linear(low);
    const factors = [...a.factors];
    const [whole, broken] = [true, false].map((is) => factors.filter(([, factor]) => (factor % divisor === 0n) === is));
    const common = broken!.reduce((unit, [, factor]) => gcd(unit, factor), divisor);
    const carried = floorDivide(a.constant, divisor);
    const divided = (part: typeof factors, by: bigint): typeof factors =>
      part.map(([each, times]) => [each, times / by]);
    const rest = linear((a.constant - carried * divisor) / common, divided(broken!, common));
    return within(plus(linear(carried, divided(whole!, divisor)), this.#floor(rest, divisor / common)), low, high);
  }

  remainder(a: Term, divisor: bigint): Term {
    return within(plus(a, this.quotient(a, divisor), -divisor), 0n, divisor - 1n);
  }

  /** Rounds towards zero, as C does. */
  truncatedQuotient(a: Term, divisor: bigint): Term {
    const raised = plus(a, this.choice(atLeast(a, 0n), linear(0n), linear(divisor - 1n)));
    return this.quotient(raised, divisor);
  }

  /** The number that the low `bits` bits of a term stand for. */
  wrapped(a: Term, bits: number, signed: boolean): Term {
    const [low, high] = rangeOf(bits, signed);
    return a.low >= low && a.high <= high ? a : plus(this.remainder(minus(a, low), high - low + 1n), low);
  }

  /** `a & mask`, for a mask of either sign. */
  masked(a: Term, mask: bigint): Term | undefined {
    if (mask < 0n) {
      const cleared = this.masked(a, ~mask);
      return cleared && minus(a, cleared);
    }
    const digits = mask.toString(2);
    const runs = [...digits.matchAll(/1+/g)];
    if (runs.length > MOST_RUNS) return undefined;
    return runs.reduce((sum, { index, 0: run }) => {
      const [unit, values] = [1n << BigInt(digits.length - index - run.length), 1n << BigInt(run.length)];
      const field = plus(this.quotient(a, unit), this.quotient(a, unit * values), -values);
      return plus(sum, within(field, 0n, values - 1n), unit);
    }, linear(0n));
  }

  /** What holds of `self = a | b`. The compiler joins tests for 0, and tests of sign, in this way. */
  static unites(self: Term, a: Term, b: Term): Formula {
    const bounds = [atLeast(self, a), atLeast(self, b), atMost(self, plus(a, b))];
    return either(all([atLeast(a, 0n), atLeast(b, 0n)]), all(bounds), atMost(self, -1n));
  }

  choice(condition: Formula, a: Term, b: Term): Term {
    if (condition === TRUE || condition === FALSE) return condition === TRUE ? a : b;
    const [low, high] = [least(a.low, b.low), greatest(a.high, b.high)];
    // Keeping what the two share outside the choice spares most proofs a split into cases.
    const step = minus(a, b);
    if (step.factors.size === 0) return within(plus(b, this.#flag(condition), step.constant), low, high);
    const unit = [a, b].flatMap(({ constant, factors }) => [constant, ...factors.values()]).reduce(gcd);
    const chosen = this.variable(floorDivide(low, unit), floorDivide(high, unit), {}, (self) =>
      either(condition, equal(scaled(self, unit), a), equal(scaled(self, unit), b)),
    );
    return scaled(chosen, unit);
  }

  minimum(a: Term, b: Term): Term {
    const first = atMost(a, b);
    if (first === TRUE || atMost(b, a) === TRUE) return first === TRUE ? a : b;
    return this.variable(least(a.low, b.low), least(a.high, b.high), {}, (self) =>
      all([atMost(self, a), atMost(self, b), either(first, atLeast(self, a), atLeast(self, b))]),
    );
  }

  maximum(a: Term, b: Term): Term {
    return scaled(this.minimum(scaled(a, -1n), scaled(b, -1n)), -1n);
  }

  #floor(a: Term, divisor: bigint): Term {
    const [low, high] = [floorDivide(a.low, divisor), floorDivide(a.high, divisor)];
    if (low === high) return linear(low);
    const key = `${shapeOf(a)}+${a.constant}/${divisor}`;
    if (!this.#quotients.has(key)) {
      const shared = [...a.factors.keys()].every((variable) => variable.shared);
      const define = (self: Term): Formula =>
        all([atLeast(a, scaled(self, divisor)), atMost(a, plus(scaled(self, divisor), divisor - 1n))]);
      this.#quotients.set(key, this.variable(low, high, { shared }, define));
    }
    return this.#quotients.get(key)!;
  }
}
