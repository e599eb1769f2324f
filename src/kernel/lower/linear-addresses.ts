import type { ValueId } from "../program.js";
import type { Builder } from "./builder.js";

/** A sum of multiples of values and a constant. Index arithmetic is taken not to overflow, as compilers take it. */
export interface LinearForm {
  readonly terms: ReadonlyMap<ValueId, number>;
  readonly offset: number;
}

const MOST_TERMS = 16;

export function linearForms(build: Builder): (id: ValueId) => LinearForm {
  const forms: LinearForm[] = [];
  const formOf = (id: ValueId, depth: number): LinearForm => (forms[id] ??= derived(id, depth));
  const derived = (id: ValueId, depth: number): LinearForm => {
    const { op, operands } = build.values[id]!;
    const own = { terms: new Map([[id, 1]]), offset: 0 };
    const constant = build.integerValue(id);
    if (constant !== undefined) return { terms: new Map(), offset: Number(constant) };
    if (depth > 200 || !/^(?:add|sub|mul|shl|[sz]ext)$/.test(op)) return own;
    const [first, second] = operands.map((operand) => formOf(operand, depth + 1)) as [LinearForm, LinearForm?];
    if (!second) return op === "zext" && !/^i(?:32|64)$/.test(build.typeOf(operands[0]!)) ? own : first;
    const none = { terms: new Map<ValueId, number>(), offset: 0 };
    if (op === "mul" || op === "shl")
      return second.terms.size > 0 ? own : combined(none, first, op === "mul" ? second.offset : 2 ** second.offset);
    const sum = combined(first, second, op === "add" ? 1 : -1);
    return sum.terms.size > MOST_TERMS ? own : sum;
  };
  return (id) => formOf(id, 0);
}

function combined(first: LinearForm, second: LinearForm, factor: number): LinearForm {
  const offset = first.offset + factor * second.offset;
  if (second.terms.size === 0) return { terms: first.terms, offset };
  const terms = new Map(first.terms);
  for (const [id, own] of second.terms) {
    const total = (terms.get(id) ?? 0) + factor * own;
    if (total === 0) terms.delete(id);
    else terms.set(id, total);
  }
  return { terms, offset };
}

/** The same for two forms that differ only by a constant. */
export function baseKey({ terms }: LinearForm): string {
  return [...terms].sort(([a], [b]) => a - b).join(" ");
}
