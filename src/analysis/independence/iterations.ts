import type { Kernel, Loop, ValueId } from "../../kernel/program.js";
import { holds } from "../../kernel/uniformity.js";
import type { Workload } from "../../workload/workload.js";
import {
  all,
  any,
  atLeast,
  atMost,
  equal,
  type Formula,
  greatest,
  least,
  minus,
  not,
  plus,
  scaled,
  type Term,
  valueOf,
} from "./formula.js";
import { Integers, rangeOf, variableOf } from "./integers.js";
import { leadsTo } from "./post-dominators.js";
import { boundsIn, project } from "./solver.js";

/** What the loops need of a `WorkItem`. */
interface WorkItem {
  readonly workload: Workload;
  readonly integers: Integers;
  readonly dominators: readonly number[];
  reaches(block: number, from?: number): Formula;
  term(id: ValueId): Term;
  number(id: ValueId, signed: boolean): Term;
  bits(id: ValueId): number;
  onEntry(phi: ValueId): Term;
  unchangingRegion(site: number): number | undefined;
}

/** A value whose low `bits` bits are those of a header's phi plus a constant. */
interface Offset {
  readonly phi: ValueId;
  readonly by: bigint;
  readonly bits: number;
}

/** What an exit says of the number of iterations already run. */
interface Limit {
  readonly most: bigint;
  readonly holds: (count: Term) => Formula;
}

/** More iterations than a 64-bit counter can tell apart. */
const ENDLESS = 1n << 64n;
const LONGEST_CHAIN = 12;
/** Operations that may give two iterations, work-items or devices different results from the same operands. */
export const UNREPEATABLE = /^(?:phi|atomic|warp|call|math|fadd|fsub|fmul|fdiv|frem)$/;

/** The values that a work-item's loops carry, in terms of a count of the iterations that each has run. */
export class Iterations {
  readonly #counts = new Map<Loop, Term>();

  constructor(private readonly item: WorkItem) {}

  get #kernel(): Kernel {
    return this.item.workload.kernel;
  }

  /** A phi of a loop's header, if it moves by a constant step or only shrinks. */
  phi(id: ValueId): Term | undefined {
    const { item } = this;
    const loop = this.#kernel.loops.find(({ header }) => header === this.#kernel.values[id]!.block)!;
    const step = this.#step(id, loop);
    if (!step) return this.#shrinking(id, loop);
    const moved = plus(item.onEntry(id), this.#count(loop), step.by);
    if (step.bits === item.bits(id)) return moved;
    const upper = item.integers.variable(...rangeOf(item.bits(id) - step.bits, true), { opaque: true });
    return plus(moved, upper, 1n << BigInt(step.bits));
  }

  #next(phi: ValueId, { header, latch }: Loop): ValueId {
    return this.#kernel.values[phi]!.operands[this.#kernel.blocks[header]!.predecessors.indexOf(latch)]!;
  }

  #step(phi: ValueId, loop: Loop): Offset | undefined {
    const next = this.#offset(this.#next(phi, loop), loop);
    return next?.phi === phi ? { ...next, by: BigInt.asIntN(next.bits, next.by) } : undefined;
  }

  #shrinking(phi: ValueId, loop: Loop): Term | undefined {
    const { op, operands } = this.#kernel.values[this.#next(phi, loop)]!;
    const divides = /^(?:[la]shr|[su]div)$/.test(op) && operands[0] === phi;
    if (!divides || !(this.#constant(operands[1]!, loop)! > 0n)) return undefined;
    const { low, high } = this.item.integers.wrapped(this.item.onEntry(phi), this.item.bits(phi), true);
    return low >= 0n ? this.item.integers.variable(0n, high, { opaque: true }) : undefined;
  }

  #constant(id: ValueId, loop: Loop): bigint | undefined {
    return this.#isInvariant(id, loop) ? valueOf(this.item.number(id, true)) : undefined;
  }

  /** The compiler leaves some arithmetic in a loop that no iteration changes. */
  #isInvariant(id: ValueId, loop: Loop, depth = 4): boolean {
    const value = this.#kernel.values[id]!;
    if (!holds(loop, value.block)) return true;
    const repeats =
      value.op === "load" ? this.item.unchangingRegion(value.site) !== undefined : !UNREPEATABLE.test(value.op);
    return depth > 0 && repeats && value.operands.every((each) => this.#isInvariant(each, loop, depth - 1));
  }

  /** The ways in which the compiler widens the low bits of a value. */
  #extension(id: ValueId, loop: Loop): { of: ValueId; bits: number; signed: boolean } | undefined {
    const { op, operands } = this.#kernel.values[id]!;
    const [a, b] = operands as [ValueId, ValueId];
    if (op === "sext" || op === "zext") return { of: a, bits: this.item.bits(a), signed: op === "sext" };
    if (op === "and" && this.#constant(b, loop) === 0xffffffffn) return { of: a, bits: 32, signed: false };
    if (op !== "ashr" || this.item.bits(id) !== 64 || this.#constant(b, loop) !== 32n) return undefined;
    const raised = this.#kernel.values[a]!;
    const isRaised = raised.op === "shl" && this.#constant(raised.operands[1]!, loop) === 32n;
    return isRaised ? { of: raised.operands[0]!, bits: 32, signed: true } : undefined;
  }

  #offset(id: ValueId, loop: Loop, depth = LONGEST_CHAIN): Offset | undefined {
    const { op, operands, block } = this.#kernel.values[id]!;
    if (depth === 0 || !holds(loop, block)) return undefined;
    if (op === "phi") return block === loop.header ? { phi: id, by: 0n, bits: this.item.bits(id) } : undefined;
    const from = (inner: ValueId, by = 0n, bits = this.item.bits(id)): Offset | undefined => {
      const offset = this.#offset(inner, loop, depth - 1);
      return offset && { phi: offset.phi, by: offset.by + by, bits: Math.min(bits, offset.bits) };
    };
    const [a, b] = operands as [ValueId, ValueId];
    const extension = this.#extension(id, loop);
    if (extension) return from(extension.of, 0n, extension.bits);
    if (op === "trunc") return from(a);
    if (op !== "add" && op !== "sub") return undefined;
    const [first, second] = [this.#constant(a, loop), this.#constant(b, loop)];
    if (second !== undefined) return from(a, op === "add" ? second : -second);
    return first !== undefined && op === "add" ? from(b, first) : undefined;
  }

  #count(loop: Loop): Term {
    if (!this.#counts.has(loop)) {
      const limits: Limit[] = [];
      for (let block = loop.header; block <= loop.latch; block++) {
        const { exit } = this.#kernel.blocks[block]!;
        if (exit.kind !== "branch" || holds(loop, exit.ifTrue) === holds(loop, exit.ifFalse)) continue;
        if (!leadsTo(this.item.dominators, loop.latch, block)) continue;
        limits.push(...this.#limits(exit.condition, holds(loop, exit.ifTrue), loop));
      }
      const most = greatest(0n, limits.map((limit) => limit.most).reduce(least, ENDLESS));
      const define = (count: Term): Formula => all(limits.map((limit) => limit.holds(count)));
      this.#counts.set(loop, this.item.integers.variable(0n, most, { opaque: true }, define));
    }
    return this.#counts.get(loop)!;
  }

  /** What follows from a test having given `stays` in every earlier iteration. */
  #limits(test: ValueId, stays: boolean, loop: Loop): Limit[] {
    const value = this.#kernel.values[test]!;
    const [a, b, c] = value.operands as [ValueId, ValueId, ValueId];
    const isBoth =
      value.op === (stays ? "and" : "or") ||
      (value.op === "select" && this.#constant(stays ? c : b, loop) === (stays ? 0n : -1n));
    if (isBoth) return [a, value.op === "select" && !stays ? c : b].flatMap((part) => this.#limits(part, stays, loop));
    if (value.op !== "icmp") return [];
    const swapped = this.#isInvariant(a, loop);
    const [moving, bound] = swapped ? [b, a] : [a, b];
    if (!this.#isInvariant(bound, loop)) return [];

    const { item } = this;
    const extension = this.#extension(moving, loop);
    const bits = extension?.bits ?? item.bits(moving);
    const offset = this.#offset(extension?.of ?? moving, loop);
    const step = offset && this.#step(offset.phi, loop);
    if (!step || Math.min(step.bits, offset.bits) < bits) return [];
    const [start, stride] = [plus(item.onEntry(offset.phi), offset.by), BigInt.asIntN(bits, step.by)];
    if (stride === 0n) return [];
    const { predicate } = value;
    if (predicate === "eq" || predicate === "ne") {
      if ((predicate === "ne") !== stays || extension) return [];
      return [this.#untilEqual(minus(item.term(bound), start), stride, bits, loop)];
    }

    const rises = ((predicate[1] === "l") !== swapped) === stays;
    const strict = (predicate[2] === "t") === stays;
    const signed = extension?.signed ?? predicate.startsWith("s");
    const end = item.number(bound, predicate.startsWith("s"));
    // Compared without a sign, a negative number is above any bound that this could limit it by.
    const mixed = signed && predicate.startsWith("u");
    if (rises !== stride > 0n || (mixed && !rises)) return [];
    const sign = rises ? 1n : -1n;
    const [first, last] = [scaled(item.integers.wrapped(start, bits, signed), sign), scaled(end, sign)];
    const edge = sign * rangeOf(bits, signed)[rises ? 1 : 0];
    return [this.#untilPast(first, minus(last, strict ? 1n : 0n), sign * stride, edge)];
  }

  /** A counter goes on while it is at most `last`, and would wrap around past `edge`. */
  #untilPast(first: Term, last: Term, stride: bigint, edge: bigint): Limit {
    const room = plus(minus(last, first), stride);
    return {
      most: last.high + stride > edge ? ENDLESS : room.high / stride,
      holds: (count) => any([atMost(scaled(count, stride), room), equal(count, 0n), atLeast(last, edge - stride + 1n)]),
    };
  }

  /** A counter goes on until it has moved by `gap`, which it may step over. */
  #untilEqual(gap: Term, stride: bigint, bits: number, loop: Loop): Limit {
    const { integers } = this.item;
    const size = greatest(stride, -stride);
    const distance = integers.wrapped(scaled(gap, stride / size), bits, false);
    const left = integers.remainder(distance, size);
    return {
      most: valueOf(left) === 0n ? this.#greatestOnEntry(distance, loop) / size : ENDLESS,
      holds: (count) => any([atMost(scaled(count, size), distance), not(equal(left, 0n))]),
    };
  }

  /** The guard before a loop often rules out the wrapping that a term's own bounds allow. */
  #greatestOnEntry(term: Term, { header }: Loop): bigint {
    if (term.high < 1n << 31n) return term.high;
    const copy = this.item.integers.variable(term.low, term.high, {});
    const highs = project([equal(copy, term), this.item.reaches(header)], [variableOf(copy)]).map(
      (rows) => boundsIn(rows, [])?.[1] ?? 0,
    );
    const high = Math.max(0, ...highs);
    return high < Infinity ? least(term.high, BigInt(high)) : term.high;
  }
}
