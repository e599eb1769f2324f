import type { Site } from "../../kernel/program.js";
import { select, unknown } from "./algebra.js";
import { add, Certainty, constant, type Expression, fromAtom } from "./expression.js";

/** Regions lie this far apart, and as far from null, so that comparisons of pointers come out right. */
const REGION_SPACING = 2 ** 42;

export function regionStart(region: number): Expression {
  return constant((region + 1) * REGION_SPACING);
}

function nearestStart(pointer: number): number {
  return Math.round(pointer / REGION_SPACING) * REGION_SPACING;
}

/** The distance from the start of whichever region the pointer lies in. */
export function offsetOf(pointer: Expression): Expression {
  let offset = constant(pointer.constant - nearestStart(pointer.constant));
  for (const { atom, factor } of pointer.terms) {
    const [condition, a, b] = atom.operands as [Expression, Expression, Expression];
    const start = nearestStart(atom.low);
    let part = fromAtom(atom);
    if (atom.kind === "select") part = select(condition, offsetOf(a), offsetOf(b));
    else if (atom.kind === "unknown" && start > 0) {
      part = unknown(atom.salt, atom.operands, { low: atom.low - start, high: atom.high - start }, atom.certainty);
    } else if (start > 0) part = add(part, constant(start), -1);
    offset = add(offset, part, factor);
  }
  return offset;
}

/** The site's regions, less those that the launch's arguments rule out. */
export function regionsOf({ regions }: Site, pointer: Expression): readonly number[] {
  const region = nearestStart(pointer.constant) / REGION_SPACING - 1;
  return pointer.certainty === Certainty.known && regions.includes(region) ? [region] : regions;
}
