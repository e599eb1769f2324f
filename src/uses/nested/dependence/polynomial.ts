/**
 * An integer polynomial in symbols of unknown value: coefficients by monomial. A monomial is its symbols in sorted
 * order with a space between them, and the constant term's is empty.
 */
export type Polynomial = ReadonlyMap<string, number>;

export function constant(value: number): Polynomial {
  return new Map(value === 0 ? [] : [["", value]]);
}

export function symbol(name: string): Polynomial {
  return new Map([[name, 1]]);
}

export function symbolsIn(monomial: string): string[] {
  return monomial === "" ? [] : monomial.split(" ");
}

export function symbolsOf(a: Polynomial): string[] {
  return [...new Set([...a.keys()].flatMap(symbolsIn))];
}

export function fromTerms(terms: Iterable<readonly [symbols: readonly string[], coefficient: number]>): Polynomial {
  const sums = new Map<string, number>();
  for (const [symbols, coefficient] of terms) {
    const monomial = symbols.toSorted().join(" ");
    sums.set(monomial, (sums.get(monomial) ?? 0) + coefficient);
  }
  return new Map([...sums].filter(([, coefficient]) => coefficient !== 0));
}

export function termsOf(a: Polynomial, factor = 1): [symbols: string[], coefficient: number][] {
  return [...a].map(([monomial, coefficient]) => [symbolsIn(monomial), factor * coefficient]);
}

/** `a + factor * b`. */
export function add(a: Polynomial, b: Polynomial, factor = 1): Polynomial {
  return fromTerms([...termsOf(a), ...termsOf(b, factor)]);
}

export function shift(a: Polynomial, by: number): Polynomial {
  return add(a, constant(by));
}

export function scale(a: Polynomial, factor: number): Polynomial {
  return fromTerms(termsOf(a, factor));
}

export function multiply(a: Polynomial, b: Polynomial): Polynomial {
  return fromTerms(
    termsOf(a).flatMap(([left, x]) => termsOf(b).map(([right, y]) => [[...left, ...right], x * y] as const)),
  );
}

export function substitute(a: Polynomial, value: (name: string) => Polynomial): Polynomial {
  return termsOf(a)
    .map(([symbols, coefficient]) => symbols.map(value).reduce(multiply, constant(coefficient)))
    .reduce((sum, term) => add(sum, term), constant(0));
}

/** The symbols of `monomial` that are left once those of `divisor` are taken out, if it has them all. */
export function quotient(monomial: readonly string[], divisor: readonly string[]): string[] | undefined {
  const left = [...monomial];
  for (const name of divisor) {
    if (!left.includes(name)) return undefined;
    left.splice(left.indexOf(name), 1);
  }
  return left;
}

/** Equal for equal polynomials. */
export function spelling(a: Polynomial): string {
  return [...a]
    .map((term) => term.join("*"))
    .sort()
    .join("+");
}
