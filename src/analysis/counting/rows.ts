import { randomAt } from "../../support/random.js";
import { product } from "../../support/sums.js";
import { boundOn, partsOf } from "../symbolic/algebra.js";
import { evaluate, factorOf, hasSlot, nonAffineSlots, type Point, slotsIn } from "../symbolic/expression.js";
import type { Piece } from "./pieces.js";

/** The variables that must be given values before what is left of a piece is a box with an affine address. */
export interface RowPlan {
  readonly piece: Piece;
  readonly fixed: readonly number[];
  /** A variable whose range follows from theirs, as that of `j` does in `j <= i`. */
  readonly solved: number | undefined;
  readonly rows: number;
  /** The most rows to visit. */
  readonly budget: number;
}

const LEAST_BUDGET = 16;

/** Shares `maxRows` among the pieces, the smallest first, so that as many as can be are gone through in full. */
export function planRows(pieces: readonly Piece[], maxRows: number): RowPlan[] {
  return pieces
    .map(chooseVariables)
    .sort((a, b) => a.rows - b.rows)
    .map((plan, index) => {
      const budget = Math.max(LEAST_BUDGET, maxRows / (pieces.length - index));
      maxRows -= Math.min(budget, plan.rows);
      return { ...plan, budget };
    });
}

function chooseVariables(piece: Piece): Omit<RowPlan, "budget"> {
  const { counts, condition, address } = piece;
  const parts = partsOf("all", condition);
  const stride = (slot: number): number => Math.abs(factorOf(address, slot)) || Infinity;
  const [solved] = slotsIn(condition.slots & ~nonAffineSlots(address))
    .filter((slot) => parts.every((part) => !hasSlot(part.slots, slot) || boundOn(part, slot)))
    .sort((a, b) => (stride(a) === stride(b) ? counts[b]! - counts[a]! : stride(a) - stride(b)));
  const fixed = slotsIn(condition.slots | nonAffineSlots(address)).filter((slot) => slot !== solved);
  return { piece, fixed, solved, rows: product(fixed.map((slot) => counts[slot]!)) };
}

/**
 * Visits boxes that make up the piece. Past the budget, neighbouring rows are taken together and given the
 * length of one of them, so a triangle becomes a staircase. The arrays are reused.
 */
export function forEachRow(
  { piece, fixed, solved, budget }: RowPlan,
  visit: (start: Point, counts: readonly number[]) => void,
): void {
  const parts = partsOf("all", piece.condition);
  const tests = parts.filter(({ slots }) => solved === undefined || !hasSlot(slots, solved));
  const bounds = parts.filter((part) => !tests.includes(part)).map((part) => boundOn(part, solved!)!);
  const factors = bounds.map((bound) => factorOf(bound, solved!));
  const slabs = fixed.map((slot) => piece.counts[slot]!);
  while (product(slabs) > budget) {
    const widest = slabs.indexOf(Math.max(...slabs));
    slabs[widest] = Math.ceil(slabs[widest]! / 2);
  }

  const [start, probe, counts] = [piece.counts.map(() => 0), piece.counts.map(() => 0), [...piece.counts]];
  for (let row = 0, rows = product(slabs); row < rows; row++) {
    for (let index = 0, rest = row; index < fixed.length; rest = Math.floor(rest / slabs[index++]!)) {
      const slot = fixed[index]!;
      const slab = rest % slabs[index]!;
      const width = piece.counts[slot]! / slabs[index]!;
      start[slot] = Math.round(slab * width);
      counts[slot] = Math.round((slab + 1) * width) - start[slot];
      // A fixed place in each slab would keep step with conditions such as `i % 4 == 0`.
      probe[slot] = start[slot] + Math.floor(randomAt(slot, row) * counts[slot]);
    }
    if (tests.some((test) => evaluate(test, probe) === 0)) continue;
    if (solved !== undefined) {
      let low = 0;
      let high = piece.counts[solved]! - 1;
      for (let index = 0; index < bounds.length; index++) {
        const crossing = -evaluate(bounds[index]!, probe) / factors[index]!;
        if (factors[index]! > 0) low = Math.max(low, Math.ceil(crossing));
        else high = Math.min(high, Math.floor(crossing));
      }
      if (low > high) continue;
      start[solved] = low;
      counts[solved] = high - low + 1;
    }
    visit(start, counts);
  }
}
