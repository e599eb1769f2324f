/** Closed forms for the values that a loop carries, and for the iteration at which it ends. */
import {
  all,
  any,
  boundOn,
  divide,
  lessThan,
  maximum,
  minimum,
  multiply,
  nonNegative,
  not,
  partsOf,
  power,
  remainder,
  rewrite,
  select,
  substituteOne,
} from "./algebra.js";
import {
  add,
  Certainty,
  constant,
  type Expression,
  factorOf,
  hasSlot,
  isConstant,
  mentions,
  nonAffineSlots,
  ONE,
  scale,
  shift,
  soleAtom,
  subtract,
  variable,
  ZERO,
} from "./expression.js";

/** The range of a loop's counter until its end is known. */
export const MOST_ITERATIONS = 2 ** 40;

export function counter(slot: number): Expression {
  return variable(slot, MOST_ITERATIONS);
}

/** The value in each iteration, given its first value and its `next` in terms of `carried`. */
export function solveRecurrence(
  carried: Expression,
  first: Expression,
  next: Expression,
  slot: number,
): Expression | undefined {
  const iteration = counter(slot);
  const step = subtract(next, carried);
  if (!hasSlot(step.slots, slot)) return add(first, multiply(step, iteration));
  if (!hasSlot(nonAffineSlots(step), slot)) {
    const growth = factorOf(step, slot);
    const pairs = divide(multiply(iteration, shift(iteration, -1)), constant(2));
    return add(add(first, multiply(add(step, iteration, -growth), iteration)), pairs, growth);
  }
  if (!mentions(next, ({ kind, slots }) => kind === "carried" && hasSlot(slots, slot))) {
    // The compiler has kept a value from the iteration before.
    const lagging = substituteOne(next, slot, shift(iteration, -1));
    return substituteOne(lagging, slot, ZERO).id === first.id
      ? lagging
      : select(lessThan(iteration, ONE), first, lagging);
  }
  const narrow = narrowCounter(carried, first, next, slot);
  if (narrow) return narrow;
  const factor = next.terms[0]?.factor ?? 0;
  if (factor > 1 && next.id === scale(carried, factor).id) return multiply(first, power(constant(factor), iteration));

  const divisor = next.terms[0]?.atom.kind === "div" ? next.terms[0].atom.operands[1]! : ZERO;
  if (!isConstant(divisor) || divisor.constant < 2) return undefined;
  const divisors = power(divisor, iteration);
  if (next.id === divide(carried, divisor).id) return divide(first, divisors);
  const roundsUp = next.id === divide(shift(carried, divisor.constant - 1), divisor).id;
  return roundsUp ? shift(divide(shift(first, -1), divisors), 1) : undefined;
}

/** A `short` or a `char` that steps by a constant, and wraps round at the ends of its type. */
function narrowCounter(carried: Expression, first: Expression, next: Expression, slot: number): Expression | undefined {
  const half = -next.constant;
  const atom = soleAtom(shift(next, half));
  if (atom?.kind !== "mod" || atom.operands[1]!.id !== constant(2 * half).id) return undefined;
  const step = shift(subtract(atom.operands[0]!, carried), -half);
  if (!isConstant(step) || first.low < -half || first.high >= half) return undefined;
  return shift(remainder(add(shift(first, half), counter(slot), step.constant), atom.operands[1]!), -half);
}

export interface LoopEnd {
  /** The counter in the last iteration; only an upper bound when it has no closed form. */
  readonly last: Expression;
  /** Whether the iteration that the counter names takes place. */
  readonly runs: Expression;
}

export function endingAt(last: Expression, slot: number): LoopEnd {
  return { last, runs: nonNegative(subtract(last, counter(slot))) };
}

/**
 * Where a loop ends that is left as soon as one of `exits` holds, going by those that can be solved; `isExact` if all
 * can. `entered` is what holds on entry.
 */
export function solveExits(
  exits: readonly Expression[],
  entered: Expression,
  slot: number,
): (LoopEnd & { readonly isExact: boolean }) | undefined {
  const parts = exits.flatMap((exit) => partsOf("any", exit));
  const known = parts.filter(({ certainty }) => certainty === Certainty.known);
  const early = known.filter((exit) => neverRises(exit, slot));
  const late = known.filter((exit) => !early.includes(exit));
  const isAlone = parts.length === early.length + 1;
  const ends = late.flatMap((exit) => {
    const last = firstHolding(exit, entered, slot) ?? firstInWindow(exit, entered, slot, isAlone);
    if (last) return endingAt(last, slot);
    return (wrapsRound(exit, slot) ? narrowEnd(exit, entered, slot) : undefined) ?? searchEnd(exit, slot) ?? [];
  });
  const leavesAtOnce = any(early.map((exit) => substituteOne(exit, slot, ZERO)));
  if (leavesAtOnce.id === ONE.id) return { ...endingAt(ZERO, slot), isExact: true };
  if (ends.length === 0) return undefined;
  return {
    last: select(leavesAtOnce, ZERO, ends.map(({ last }) => last).reduce(minimum)),
    runs: all([...ends.map(({ runs }) => runs), any([not(leavesAtOnce), lessThan(counter(slot), ONE)])]),
    isExact: ends.length + early.length === parts.length,
  };
}

/** Whether an exit that does not hold in the first iteration holds in none. */
function neverRises(exit: Expression, slot: number): boolean {
  return (
    !hasSlot(exit.slots, slot) ||
    partsOf("all", exit).every((part) => !hasSlot(part.slots, slot) || factorOf(boundOn(part, slot) ?? ZERO, slot) < 0)
  );
}

/** Solves `bound >= 0` and `bound == 0`, for a bound that is affine in the counter. */
function firstHolding(exit: Expression, entered: Expression, slot: number): Expression | undefined {
  const atoms = partsOf("all", exit).map(soleAtom);
  if (atoms.length > 2 || atoms.some((atom) => atom?.kind !== "nonNegative")) return undefined;
  const bounds = atoms.map((atom) => atom!.operands[0]!);
  const isEquality = bounds.length === 2 && add(bounds[0]!, bounds[1]!).id === ZERO.id;
  const rising = bounds.find((bound) => factorOf(bound, slot) > 0);
  if (!rising || hasSlot(nonAffineSlots(rising), slot) || (bounds.length === 2 && !isEquality)) return undefined;

  const step = factorOf(rising, slot);
  const distance = shift(scale(substituteOne(rising, slot, ZERO), -1), step - 1);
  const last = divide(distance, constant(step));
  return isEquality || implies(entered, distance) ? last : maximum(last, ZERO);
}

/**
 * Solves an exit in which one bound comes to hold while others cease to, such as `0 <= y && y <= 1`: that is an unsigned
 * `y <= 1`, with which compilers end a count down. The counter must be shown not to miss the window, unless nothing else
 * ends the loop, when to miss it is to overflow.
 */
function firstInWindow(exit: Expression, entered: Expression, slot: number, isAlone: boolean): Expression | undefined {
  const tests = testsIn(exit, slot).filter(({ slots }) => hasSlot(slots, slot));
  const opening = tests.find((test) => !neverRises(test, slot));
  if (!opening || tests.some((test) => test.id !== opening.id && !neverRises(test, slot))) return undefined;
  const firsts = partsOf("any", opening).map((test) => firstHolding(test, entered, slot));
  if (!firsts.every((first) => first !== undefined)) return undefined;
  const last = firsts.reduce(minimum);

  const rising = boundOn(opening, slot);
  const isMet = partsOf("all", exit).every((part) => {
    if (part.id === opening.id) return true;
    const falling = boundOn(part, slot);
    if (!rising || !falling || add(rising, falling).low < factorOf(rising, slot) - 1) return false;
    const atFirst = substituteOne(falling, slot, ZERO);
    return atFirst.low >= 0 || implies(entered, atFirst);
  });
  if (isMet) return last;
  if (!isAlone || tests.every(({ id }) => id === opening.id)) return undefined;
  const whileShut = rewrite(exit, 1 << slot, ({ id }) => (id === soleAtom(opening)!.id ? ZERO : undefined));
  return select(substituteOne(whileShut, slot, ZERO), ZERO, last);
}

/** The conditions that `all` and `any` join, at any depth. `y <= max(a, b)`, where either bound will do, counts as one. */
function testsIn(condition: Expression, slot: number): Expression[] {
  const atom = soleAtom(condition);
  const isJoint =
    atom?.kind === "all" || (atom?.kind === "any" && atom.operands.some((part) => neverRises(part, slot)));
  return isJoint ? atom.operands.flatMap((part) => testsIn(part, slot)) : [condition];
}

function wrapsRound(exit: Expression, slot: number): boolean {
  return mentions(exit, ({ kind, slots }) => kind === "mod" && hasSlot(slots, slot));
}

/** Solves an exit as if its remainders never wrapped round, and keeps the answer if none does before the end. */
function narrowEnd(exit: Expression, entered: Expression, slot: number): LoopEnd | undefined {
  const remainders: { value: Expression; divisor: Expression }[] = [];
  const unwrapped = (a: Expression): Expression =>
    rewrite(a, 1 << slot, ({ kind, operands }) => {
      if (kind !== "mod") return undefined;
      const [dividend, divisor] = [unwrapped(operands[0]!), operands[1]!];
      const first = substituteOne(dividend, slot, ZERO);
      const value = add(subtract(dividend, first), remainder(first, divisor));
      remainders.push({ value, divisor });
      return value;
    });
  const straight = unwrapped(exit);
  const end = wrapsRound(straight, slot) ? undefined : solveExits([straight], entered, slot);
  if (!end?.isExact || (end.last.low < 0 && !implies(entered, end.last))) return undefined;
  const staysInside = remainders.every(({ value, divisor }) => {
    const atEnd = substituteOne(value, slot, end.last);
    return !hasSlot(nonAffineSlots(value), slot) && atEnd.low >= 0 && atEnd.high < divisor.low;
  });
  return staysInside ? end : undefined;
}

/** Whether the condition shows that `value >= 0`, as the guard before a rotated loop does. */
function implies(condition: Expression, value: Expression): boolean {
  return partsOf("all", condition).some((part) => {
    const atom = soleAtom(part);
    return atom?.kind === "nonNegative" && subtract(value, atom.operands[0]!).low >= 0;
  });
}

/** Enough for a 64-bit value to be halved or doubled away. */
const SEARCHED_IN_TURN = 66;

/** Finds the first iteration by which every work-item has left, for an exit that stays true once it is. */
function searchEnd(exit: Expression, slot: number): LoopEnd | undefined {
  const hasLeft = (iteration: number): boolean => substituteOne(exit, slot, constant(iteration)).id === ONE.id;
  let [before, last] = [-1, 0];
  while (!hasLeft(last)) {
    [before, last] = [last, last < SEARCHED_IN_TURN ? last + 1 : last * 2];
    if (last > 2 ** 32) return undefined;
  }
  while (last - before > 1) {
    const middle = Math.floor((before + last) / 2);
    if (hasLeft(middle)) last = middle;
    else before = middle;
  }
  const end = endingAt(constant(last), slot);
  if (exit.slots === 1 << slot) return end;
  const stayed = not(substituteOne(exit, slot, shift(counter(slot), -1)));
  return { last: end.last, runs: all([end.runs, any([lessThan(counter(slot), ONE), stayed])]) };
}
