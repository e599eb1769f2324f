/** Decides formulas by splitting them into cases, each a system of inequalities. */
import { type Formula, linear, type Term, type Variable } from "./formula.js";
import { type Budget, mayBeSolvable, projected, type Row } from "./omega.js";

/** Inequalities that hold together, with the alternatives that are still open. */
interface Case {
  readonly terms: readonly Term[];
  readonly open: readonly (readonly Formula[])[];
  readonly variables: ReadonlySet<Variable>;
  readonly seen: ReadonlySet<Formula>;
}

const NO_CASE: Case = { terms: [], open: [], variables: new Set(), seen: new Set() };
/** Leaving out the definitions of further variables only admits more solutions. */
const MOST_DEFINED = 80;
/** How often a projection splits into cases before it ignores the remaining alternatives. */
const PROJECTION_DEPTH = 4;

function assuming(base: Case, goals: readonly Formula[]): Case {
  const [terms, open] = [[...base.terms], [...base.open]];
  const [variables, seen] = [new Set(base.variables), new Set(base.seen)];
  const assume = (formula: Formula): void => {
    if (seen.has(formula)) return;
    seen.add(formula);
    if (formula.kind !== "nonNegative") {
      if (formula.kind === "all") formula.parts.forEach(assume);
      else open.push(formula.parts);
      return;
    }
    terms.push(formula.term);
    for (const variable of formula.term.factors.keys()) {
      if (variables.has(variable)) continue;
      variables.add(variable);
      terms.push(linear(-variable.low, [[variable, 1n]]), linear(variable.high, [[variable, -1n]]));
      if (variables.size <= MOST_DEFINED) assume(variable.definition);
    }
  };
  goals.forEach(assume);
  return { terms, open, variables, seen };
}

function rowsOf(terms: readonly Term[], variables: Iterable<Variable>, budget: Budget): Row[] {
  const columns = new Map([...new Set(variables)].map((variable, index) => [variable, index + 1]));
  return terms.flatMap(({ constant, factors }) => {
    const row = new Array<number>(columns.size + 1).fill(0);
    row[0] = Number(constant);
    for (const [variable, factor] of factors) row[columns.get(variable)!] = Number(factor);
    if (row.every(Number.isSafeInteger)) return [row];
    budget.relaxed = true;
    return [];
  });
}

/** Whether the goals can hold together. Alternatives are tried in the order given, so the telling ones come first. */
export function canHold(goals: readonly Formula[], work: number): "no" | "perhaps" | "yes" {
  const budget: Budget = { left: work, relaxed: false };
  const search = (current: Case): Case | undefined => {
    if (!mayBeSolvable(rowsOf(current.terms, current.variables, budget), budget)) return undefined;
    const [choice, ...open] = current.open;
    if (!choice || budget.left < 0) return current;
    for (const part of choice) {
      const found = search(assuming({ ...current, open }, [part]));
      if (found) return found;
    }
    return undefined;
  };
  const found = search(assuming(NO_CASE, goals));
  if (!found) return "no";
  const modelled = found.variables.size <= MOST_DEFINED && ![...found.variables].some(({ opaque }) => opaque);
  return modelled && found.open.length === 0 && !budget.relaxed ? "yes" : "perhaps";
}

/** Systems in the `kept` variables, of which every solution of the goals satisfies one. */
export function project(goals: readonly Formula[], kept: readonly Variable[]): (readonly Row[])[] {
  const budget: Budget = { left: Infinity, relaxed: false };
  const systems = (current: Case, depth: number): (readonly Row[])[] => {
    const [choice, ...open] = current.open;
    if (choice && depth > 0 && choice.length <= PROJECTION_DEPTH) {
      return choice.flatMap((part) => systems(assuming({ ...current, open }, [part]), depth - 1));
    }
    const rows = projected(rowsOf(current.terms, [...kept, ...current.variables], budget), kept.length, budget);
    return rows ? [rows] : [];
  };
  return systems(assuming(NO_CASE, goals), PROJECTION_DEPTH);
}

/** Bounds on the first variable of a system while the next ones keep to these ranges; undefined if it has no value. */
export function boundsIn(
  rows: readonly Row[],
  ranges: readonly (readonly [number, number])[],
): [number, number] | undefined {
  let [low, high] = [-Infinity, Infinity];
  for (const row of rows) {
    let [rest, size] = [row[0]!, Math.abs(row[0]!)];
    ranges.forEach(([first, last], index) => {
      const part = row[index + 2]! * (row[index + 2]! > 0 ? last : first);
      rest += part;
      size += Math.abs(part);
    });
    if (size > Number.MAX_SAFE_INTEGER) continue;
    if (row[1]! > 0) low = Math.max(low, Math.ceil(-rest / row[1]!));
    else if (row[1]! < 0) high = Math.min(high, Math.floor(rest / -row[1]!));
    else if (rest < 0) return undefined;
  }
  return low <= high ? [low, high] : undefined;
}
