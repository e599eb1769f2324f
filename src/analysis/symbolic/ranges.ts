/** What is taken to hold of values in loops until the loops' ends are known, and is then checked. */
import { partsOf, substitute, substituteOne } from "./algebra.js";
import { add, Certainty, type Expression, hasSlot, nonAffineSlots, soleAtom, variable, ZERO } from "./expression.js";
import { counterSlot } from "./slots.js";

export interface Premise {
  /** The same in every pass. */
  readonly key: string;
  readonly value: Expression;
  readonly test: (value: Expression) => boolean;
}

/** The ends of more loops than this have too many corners to try. */
const DEEPEST_CORNERS = 4;

/** `lasts` has the last iteration of each loop around the value, outermost first. */
export function holdsThroughout({ value, test }: Premise, lasts: readonly Expression[]): boolean {
  const ranges = new Map<number, Expression>();
  lasts.forEach((last, depth) => {
    ranges.set(counterSlot(depth), variable(counterSlot(depth), Math.max(1, substitute(last, ranges).high + 1)));
  });
  const holds = (a: Expression, depth: number): boolean => {
    if (a.certainty === Certainty.data || test(substitute(a, ranges))) return true;
    const slot = counterSlot(depth);
    if (depth < 0 || depth < lasts.length - DEEPEST_CORNERS) return false;
    if (!hasSlot(a.slots, slot) || hasSlot(nonAffineSlots(a), slot)) return holds(a, depth - 1);
    return [ZERO, lasts[depth]!].every((end) => holds(substituteOne(a, slot, end), depth - 1));
  };
  return holds(value, lasts.length - 1);
}

/** Whether the condition shows that `value >= 0`, as `y > 0` does of `(y - 1) * width + x`. */
export function showsNonNegative(condition: Expression, value: Expression): boolean {
  return partsOf("all", condition).some((part) => {
    const atom = soleAtom(part);
    if (atom?.kind !== "nonNegative") return false;
    const bound = atom.operands[0]!;
    const [first] = bound.terms;
    const times = (value.terms.find((term) => term.atom.id === first?.atom.id)?.factor ?? 0) / (first?.factor ?? 1);
    return times > 0 && add(value, bound, -times).low >= 0;
  });
}
