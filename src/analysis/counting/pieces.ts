/** Cuts a box of variables into smaller boxes, on each of which a condition holds throughout and an address is affine. */
import { all, boundOn, lessThan, nonNegative, partsOf, substitute, type Substitution } from "../symbolic/algebra.js";
import {
  add,
  type Atom,
  Certainty,
  constant,
  type Expression,
  factorOf,
  hasSlot,
  isAffine,
  isConstant,
  nonAffineSlots,
  shift,
  SLOTS,
  slotsIn,
  soleAtom,
  subtract,
  variable,
  ZERO,
} from "../symbolic/expression.js";
import { greatestCommonDivisor } from "./lattice.js";

/** The points of a box at which `condition` holds. The variable in each slot runs from 0 up to its count. */
export interface Piece {
  readonly counts: readonly number[];
  readonly condition: Expression;
  readonly address: Expression;
}

/** `points` keeps the number of points; `addresses` keeps only the set of addresses, which allows more. */
export type Preserving = "points" | "addresses";

const MAX_STEPS = 160;
const MAX_POWERS = 64;
const MAX_QUOTIENTS = 4;

/** Pieces that cannot be simplified within a fixed number of steps are returned as they stand. */
export function simplePieces(whole: Piece, preserving: Preserving): Piece[] {
  const queue = [whole];
  const done: Piece[] = [];
  for (const [step, piece] of queue.entries()) {
    if (piece.condition.high <= 0) continue;
    const parts = step < MAX_STEPS && !isSimple(piece) ? simplify(piece, preserving) : undefined;
    if (parts) queue.push(...parts);
    else done.push(piece);
  }
  return done;
}

function isSimple({ condition, address }: Piece): boolean {
  return isConstant(condition) && isAffine(address);
}

/** The values from `start` up to but excluding `start + count`. */
export function span(slot: number, start: number, count: number): Expression {
  return count === 1 ? constant(start) : shift(variable(slot, count), start);
}

function changed(piece: Piece, substitution: Substitution, newCounts: readonly (readonly [number, number])[]): Piece {
  const counts = [...piece.counts];
  for (const [slot, count] of newCounts) counts[slot] = count;
  const condition = substitute(piece.condition, substitution);
  return { counts, condition, address: condition.high <= 0 ? ZERO : substitute(piece.address, substitution) };
}

function narrowed(piece: Piece, slot: number, start: number, end: number): Piece {
  return changed(piece, new Map([[slot, span(slot, start, end - start)]]), [[slot, end - start]]);
}

function cutAt(piece: Piece, slot: number, cuts: readonly number[]): Piece[] {
  const edges = [0, ...cuts, piece.counts[slot]!];
  return edges.slice(1).map((end, index) => narrowed(piece, slot, edges[index]!, end));
}

function simplify(piece: Piece, preserving: Preserving): Piece[] | undefined {
  const clipped = clip(piece);
  if (clipped) return clipped;

  const forms: Expression[] = [];
  const atoms: Atom[] = [];
  const collect = (form: Expression): void => {
    forms.push(form);
    for (const { atom } of form.terms) {
      if (atom.kind === "variable") continue;
      if (atom.certainty === Certainty.known) atoms.push(atom);
      atom.operands.forEach(collect);
    }
  };
  collect(piece.condition);
  collect(piece.address);

  const joined = joinVariables(piece, forms) ?? (preserving === "addresses" ? dropVariable(piece) : undefined);
  if (joined) return [joined];
  for (const atom of atoms) {
    const parts = resolve(piece, atom);
    if (parts) return parts;
  }
  return preserving === "addresses" ? shear(piece) : undefined;
}

/** The affine forms that the condition requires not to be negative. */
function affineBounds({ condition }: Piece): Expression[] {
  return partsOf("all", condition).flatMap((part) => {
    const atom = soleAtom(part);
    return atom?.kind === "nonNegative" && isAffine(atom.operands[0]!) ? atom.operands[0]! : [];
  });
}

/** Applies at once all the bounds that hold a single variable. */
function clip(piece: Piece): Piece[] | undefined {
  const ranges = new Map<number, readonly [number, number]>();
  for (const bound of affineBounds(piece).filter(({ terms }) => terms.length === 1)) {
    const [slot, { factor }] = [slotsIn(bound.slots)[0]!, bound.terms[0]!];
    const [start, end] = ranges.get(slot) ?? [0, piece.counts[slot]!];
    const cut = signChange(bound.constant, factor);
    ranges.set(slot, factor > 0 ? [Math.max(start, cut), end] : [start, Math.min(end, cut)]);
  }
  if (ranges.size === 0) return undefined;
  const counts = [...ranges].map(([slot, [start, end]]) => [slot, end - start] as const);
  if (counts.some(([, count]) => count <= 0)) return [];
  return [
    changed(piece, new Map(counts.map(([slot, count]) => [slot, span(slot, ranges.get(slot)![0], count)])), counts),
  ];
}

/** The first `x` at which `rest + factor * x >= 0` differs from what it is for lower ones. */
function signChange(rest: number, factor: number): number {
  return factor > 0 ? Math.ceil(-rest / factor) : Math.floor(-rest / factor) + 1;
}

/** In `for (j = i; j < n; j++)` the counter is `j - i`. Counting `j` itself lines the rows up with memory. */
function shear(piece: Piece): Piece[] | undefined {
  const stride = (slot: number): number => factorOf(piece.address, slot);
  for (const bound of affineBounds(piece).filter(({ terms }) => terms.length === 2)) {
    const [outer, inner] = slotsIn(bound.slots) as [number, number];
    const slope = factorOf(bound, outer) / factorOf(bound, inner);
    if (Math.abs(slope) !== 1 || Math.abs(stride(outer) - slope * stride(inner)) >= Math.abs(stride(outer)) / 2)
      continue;
    const [outers, inners] = [piece.counts[outer]!, piece.counts[inner]!];
    const count = outers + inners - 1;
    const counter = add(span(inner, slope > 0 ? 0 : 1 - outers, count), span(outer, 0, outers), -slope);
    const sheared = changed(piece, new Map([[inner, counter]]), [[inner, count]]);
    return [
      { ...sheared, condition: all([sheared.condition, nonNegative(counter), lessThan(counter, constant(inners))]) },
    ];
  }
  return undefined;
}

/** Makes one variable of two that only occur as `minor + count * major`, as a local id and a group id do. */
function joinVariables(piece: Piece, forms: readonly Expression[]): Piece | undefined {
  const slots = slotsIn(piece.condition.slots | nonAffineSlots(piece.address));
  for (const minor of slots) {
    const count = piece.counts[minor]!;
    for (const major of slots) {
      if (major === minor || forms.some((form) => factorOf(form, major) !== count * factorOf(form, minor))) continue;
      const both = count * piece.counts[major]!;
      const substitution = new Map([
        [minor, span(minor, 0, both)],
        [major, ZERO],
      ]);
      return changed(piece, substitution, [
        [minor, both],
        [major, 1],
      ]);
    }
  }
  return undefined;
}

/** Fixes a variable that the address ignores at the end of its range that every inequality favours. */
function dropVariable(piece: Piece): Piece | undefined {
  const parts = partsOf("all", piece.condition);
  for (const slot of slotsIn(piece.condition.slots & ~piece.address.slots)) {
    const signs = parts
      .filter(({ slots }) => hasSlot(slots, slot))
      .map((part) => Math.sign(factorOf(boundOn(part, slot) ?? ZERO, slot)));
    if (signs.some((sign) => sign === 0 || sign !== signs[0])) continue;
    const value = signs[0]! > 0 ? piece.counts[slot]! - 1 : 0;
    return narrowed(piece, slot, value, value + 1);
  }
  return undefined;
}

function resolve(piece: Piece, { kind, operands }: Atom): Piece[] | undefined {
  const [a, b] = operands as [Expression, Expression];
  if (kind === "nonNegative") return cutBySign(piece, a);
  if (kind === "min" || kind === "max") return cutBySign(piece, subtract(a, b));
  if ((kind === "div" || kind === "mod") && isConstant(b) && isAffine(a)) return cutByQuotient(piece, a, b.constant);
  const slot = kind === "pow" ? slotsIn(b.slots).find((each) => piece.counts[each]! <= MAX_POWERS) : undefined;
  if (slot === undefined) return undefined;
  return cutAt(
    piece,
    slot,
    Array.from({ length: piece.counts[slot]! - 1 }, (_, index) => index + 1),
  );
}

/** Cuts off the values of one variable at which the sign of `form` is the same whatever the others are. */
function cutBySign(piece: Piece, form: Expression): Piece[] | undefined {
  if (!isAffine(form)) return undefined;
  for (const { atom, factor } of form.terms.toSorted((a, b) => Math.abs(b.factor) - Math.abs(a.factor))) {
    if (atom.kind !== "variable") continue;
    const rest = add(form, variable(atom.slot, atom.high + 1), -factor);

    const clamped = (value: number): number => Math.max(0, Math.min(atom.high + 1, signChange(value, factor)));
    const [from, to] = [clamped(rest.low), clamped(rest.high)].sort((a, b) => a - b) as [number, number];
    const cuts = [...new Set([from, to])].filter((cut) => cut > 0 && cut <= atom.high);
    // Shaving the corners off a triangle would only leave another triangle.
    if (cuts.length > 0 && to - from <= (atom.high + 1) / 2) return cutAt(piece, atom.slot, cuts);
  }
  return undefined;
}

/** Writes a variable as `period * quotient + rest`, which takes the quotient out of the division. */
function cutByQuotient(piece: Piece, dividend: Expression, divisor: number): Piece[] | undefined {
  const free = piece.counts.length;
  for (const { atom, factor } of dividend.terms) {
    const period = divisor / greatestCommonDivisor(Math.abs(factor), divisor);
    if (atom.kind !== "variable" || atom.high + 1 < 2 * period || free >= SLOTS) continue;
    const { slot } = atom;
    const periods = Math.floor((atom.high + 1) / period);
    const split = new Map([[slot, add(span(slot, 0, period), span(free, 0, periods), period)]]);
    const body = changed(piece, split, [
      [slot, period],
      [free, periods],
    ]);
    return periods * period > atom.high ? [body] : [body, narrowed(piece, slot, periods * period, atom.high + 1)];
  }
  const [lowest, highest] = [Math.floor(dividend.low / divisor), Math.floor(dividend.high / divisor)];
  return highest - lowest < MAX_QUOTIENTS ? cutBySign(piece, shift(dividend, -highest * divisor)) : undefined;
}
