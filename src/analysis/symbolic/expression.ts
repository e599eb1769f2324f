import { randomAt } from "../../support/random.js";

/** How far an expression can be worked out before the kernel runs. A hash is `scrambled`. */
export const Certainty = { known: 0, scrambled: 1, data: 2 } as const;
export type Certainty = (typeof Certainty)[keyof typeof Certainty];

export interface Bounds {
  readonly low: number;
  readonly high: number;
}

interface Summary extends Bounds {
  /** A hash of the structure, so equal things have equal ids. */
  readonly id: number;
  /** One bit for the slot of each variable that it depends on. */
  readonly slots: number;
  readonly certainty: Certainty;
  /** Nodes in its tree. */
  readonly size: number;
}

/** `floor((multiplier * x + addend) / divisor)`. */
export interface Ratio {
  readonly multiplier: bigint;
  readonly addend: bigint;
  readonly divisor: bigint;
}

export interface PureFunction {
  readonly name: string;
  readonly apply: (...operands: number[]) => number;
  /** The same function of other operands, simplified as far as they allow. */
  readonly rebuild: (operands: readonly Expression[]) => Expression;
  readonly ratio?: Ratio;
}

export type Shape =
  /** Runs from 0 to `high`. */
  | { readonly kind: "variable"; readonly slot: number }
  /** A value carried round a loop, until its recurrence is solved. */
  | { readonly kind: "carried"; readonly phi: number }
  /** Some function of its operands, or a `value` too wide for a double. Its bounds are a guess when it comes from data. */
  | { readonly kind: "unknown"; readonly salt: number; readonly value?: bigint }
  | ({ readonly kind: "apply" } & PureFunction)
  /** `div` and `mod` round down. Conditions are 0 or 1. */
  | { readonly kind: "mul" | "div" | "mod" | "pow" | "min" | "max" | "select" | "nonNegative" | "all" | "any" };

export type Atom = Shape & Summary & { readonly operands: readonly Expression[] };

export interface Term {
  readonly atom: Atom;
  readonly factor: number;
}

/** A constant plus multiples of atoms, over unbounded integers. It is affine when all its atoms are variables. */
export interface Expression extends Summary {
  readonly constant: number;
  /** Ordered by the atoms' ids. */
  readonly terms: readonly Term[];
}

/** The value of each variable, by slot. */
export type Point = number[];

export const SLOTS = 31;

/** Whether a double holds every integer up to this one. */
export function isSafe(value: number): boolean {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

const double = new Float64Array(1);
const words = new Int32Array(double.buffer);

export function mix(hash: number, value: number): number {
  if (!Number.isSafeInteger(value)) {
    double[0] = value;
    return mix(mix(~hash, words[0]!), words[1]!);
  }
  const bits = Math.imul(hash ^ value, 0x9e3779b1) ^ Math.imul(value / 2 ** 32, 0x7feb352d);
  return (Math.imul(bits ^ (bits >>> 15), 0x85ebca6b) + 0x632be5ab) | 0;
}

export function linear(constant: number, terms: readonly Term[]): Expression {
  let low = constant;
  let high = constant;
  let id = mix(1, constant);
  let slots = 0;
  let size = 1;
  let certainty: Certainty = Certainty.known;
  for (const { atom, factor } of terms) {
    low += factor * (factor > 0 ? atom.low : atom.high);
    high += factor * (factor > 0 ? atom.high : atom.low);
    id = mix(mix(id, atom.id), factor);
    slots |= atom.slots;
    size += atom.size;
    if (atom.certainty > certainty) certainty = atom.certainty;
  }
  return { constant, terms, low, high, id, slots, certainty, size };
}

export function constant(value: number): Expression {
  return linear(value + 0, []);
}

export const ZERO = constant(0);
export const ONE = constant(1);

export function fromAtom(atom: Atom): Expression {
  return linear(0, [{ atom, factor: 1 }]);
}

/** No address or count comes near this, and it keeps bounds finite. */
export const UNBOUNDED = 2 ** 70;

export function makeAtom(
  shape: Shape,
  operands: readonly Expression[],
  { low, high }: Bounds,
  own: { readonly slots?: number; readonly certainty?: Certainty } = {},
): Expression {
  let id = shapeId(shape);
  let slots = own.slots ?? 0;
  let size = 1;
  let certainty = own.certainty ?? Certainty.known;
  for (const operand of operands) {
    id = mix(id, operand.id);
    slots |= operand.slots;
    size += operand.size;
    if (operand.certainty > certainty) certainty = operand.certainty;
  }
  const summary = {
    operands,
    low: low >= -UNBOUNDED ? Math.min(low, UNBOUNDED) : -UNBOUNDED,
    high: high <= UNBOUNDED ? Math.max(high, -UNBOUNDED) : UNBOUNDED,
    id,
    slots,
    certainty,
    size,
  };
  return fromAtom(Object.assign({}, shape, summary));
}

function shapeId(shape: Shape): number {
  if (shape.kind === "variable") return shape.slot;
  if (shape.kind === "carried") return mix(2, shape.phi);
  if (shape.kind === "unknown") return mix(3, shape.salt);
  const name = shape.kind === "apply" ? shape.name : shape.kind;
  let id = 4;
  for (let index = 0; index < name.length; index++) id = mix(id, name.charCodeAt(index));
  return id;
}

export function variable(slot: number, count: number): Expression {
  return makeAtom({ kind: "variable", slot }, [], { low: 0, high: count - 1 }, { slots: 1 << slot });
}

/** `a + factor * b`. */
export function add(a: Expression, b: Expression, factor = 1): Expression {
  if (factor === 0) return a;
  const terms: Term[] = [];
  let next = 0;
  for (const term of b.terms) {
    while (next < a.terms.length && a.terms[next]!.atom.id < term.atom.id) terms.push(a.terms[next++]!);
    const sum = factor * term.factor + (a.terms[next]?.atom.id === term.atom.id ? a.terms[next++]!.factor : 0);
    if (sum !== 0) terms.push({ atom: term.atom, factor: sum });
  }
  while (next < a.terms.length) terms.push(a.terms[next++]!);
  return linear(a.constant + factor * b.constant, terms);
}

export function subtract(a: Expression, b: Expression): Expression {
  return add(a, b, -1);
}

export function scale(a: Expression, factor: number): Expression {
  return add(ZERO, a, factor);
}

export function shift(a: Expression, by: number): Expression {
  return linear(a.constant + by, a.terms);
}

export function isConstant(a: Expression): boolean {
  return a.terms.length === 0;
}

export function isAffine(a: Expression): boolean {
  return a.terms.every(({ atom }) => atom.kind === "variable");
}

/** The atom, if the expression is nothing more. */
export function soleAtom({ constant, terms }: Expression): Atom | undefined {
  return constant === 0 && terms.length === 1 && terms[0]!.factor === 1 ? terms[0]!.atom : undefined;
}

export function factorOf(a: Expression, slot: number): number {
  return a.terms.find(({ atom }) => atom.kind === "variable" && atom.slot === slot)?.factor ?? 0;
}

/** The slots of the variables that lie inside other atoms. */
export function nonAffineSlots(a: Expression): number {
  return a.terms.reduce((slots, { atom }) => (atom.kind === "variable" ? slots : slots | atom.slots), 0);
}

export function mentions(a: Expression, test: (atom: Atom) => boolean): boolean {
  return a.terms.some(({ atom }) => test(atom) || atom.operands.some((operand) => mentions(operand, test)));
}

export function hasSlot(slots: number, slot: number): boolean {
  return (slots & (1 << slot)) !== 0;
}

export function slotsIn(slots: number): number[] {
  const found: number[] = [];
  for (let slot = 0; slots >>> slot !== 0 && slot < SLOTS; slot++) if (hasSlot(slots, slot)) found.push(slot);
  return found;
}

/** An unknown takes a pseudo-random value within its bounds, the same for the same operands. */
export function evaluate({ constant, terms }: Expression, point: Point): number {
  let sum = constant;
  for (const { atom, factor } of terms) sum += factor * evaluateAtom(atom, point);
  return sum;
}

function evaluateAtom(atom: Atom, point: Point): number {
  const { operands } = atom;
  switch (atom.kind) {
    case "variable":
      return point[atom.slot] ?? 0;
    case "carried":
      return 0;
    case "unknown": {
      const key = operands.reduce((hash, operand) => mix(hash, evaluate(operand, point)), 0);
      return atom.low + Math.floor(randomAt(atom.salt, key >>> 0) * (atom.high - atom.low + 1));
    }
    case "apply":
      return atom.apply(...operands.map((operand) => evaluate(operand, point)));
    case "nonNegative":
      return evaluate(operands[0]!, point) >= 0 ? 1 : 0;
    case "all":
      return operands.every((operand) => evaluate(operand, point) !== 0) ? 1 : 0;
    case "any":
      return operands.some((operand) => evaluate(operand, point) !== 0) ? 1 : 0;
    case "select":
      return evaluate(operands[evaluate(operands[0]!, point) !== 0 ? 1 : 2]!, point);
    default:
      return arithmetic(atom.kind, evaluate(operands[0]!, point), evaluate(operands[1]!, point));
  }
}

export function arithmetic(kind: "mul" | "div" | "mod" | "pow" | "min" | "max", a: number, b: number): number {
  switch (kind) {
    case "mul":
      return a * b;
    case "div":
      return b === 0 ? 0 : Math.floor(a / b);
    case "mod":
      return b === 0 ? 0 : a - b * Math.floor(a / b);
    case "pow":
      return finite(a ** Math.max(0, b));
    case "min":
      return Math.min(a, b);
    case "max":
      return Math.max(a, b);
  }
}

export function finite(value: number): number {
  return Number.isNaN(value) ? 0 : Math.max(-UNBOUNDED, Math.min(UNBOUNDED, value));
}
