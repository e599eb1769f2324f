import { carriedValue, countedLoop, headerPhis, type Induction } from "../kernel/induction.js";
import type { IntegerPredicate, Kernel, Loop, ScalarType, Value, ValueId } from "../kernel/program.js";
import { integerBits, isFloat } from "../kernel/scalars.js";
import { holds } from "../kernel/uniformity.js";
import { groupCounts, type Workload } from "../workload/workload.js";
import { regionAddress } from "./observer.js";
import {
  contains,
  fitsDouble,
  fitsType,
  hull,
  intersection,
  magnitude,
  negated,
  product,
  type Range,
  rangeOfType,
  resultRange,
  satisfying,
  sum,
  wrapped,
} from "./ranges.js";

export interface Widths {
  /** By `ValueId`, whether the value is an `i64` that may pass 2^53, and so needs a bigint. */
  readonly wide: readonly boolean[];
  /** Per loop, the most iterations that the tracer may skip after entering it. `wide` is right only up to there. */
  readonly mostSkipped: readonly number[];
}

/**
 * Doubles are many times faster than bigints, so interval analysis finds the 64-bit integers that are sure to fit one.
 * The tracer stops a loop after `budget` iterations, which bounds what grows by a step with each.
 */
export function wideIntegers(
  workload: Workload,
  live: readonly boolean[],
  budget: number,
  subGroupSize: number,
): Widths {
  const { ranges, mostSkipped } = new RangeAnalysis(workload, live, budget, subGroupSize);
  return {
    wide: workload.kernel.values.map(({ type }, id) => type === "i64" && !fitsDouble(ranges[id]!)),
    mostSkipped,
  };
}

export function signedArgument({ argumentValues }: Workload, argument: number): bigint {
  return BigInt.asIntN(64, BigInt(argumentValues[argument]!));
}

/** Far more than a device gets through. */
const LONGEST_SKIP = 2 ** 44;
/** Each loop is gone over a few times for each time that the one around it is. Past this many steps, once. */
const MOST_STEPS = 1_000_000;
const LONGEST_CHAIN = 200;
const ANY: Range = [-Infinity, Infinity];
const NEGATIONS = { eq: "ne", ne: "eq", lt: "ge", ge: "lt", gt: "le", le: "gt" };
const MIRRORS = { eq: "eq", ne: "ne", lt: "gt", gt: "lt", le: "ge", ge: "le" };

function changed(predicate: IntegerPredicate, table: Record<string, string>): IntegerPredicate {
  return (predicate.slice(0, -2) + table[predicate.slice(-2)]) as IntegerPredicate;
}

class RangeAnalysis {
  readonly ranges: Range[];
  readonly mostSkipped: number[];
  /** By a loop's phi, how far it can get from where it started. */
  readonly #drifts = new Map<ValueId, Range | undefined>();
  readonly #kernel: Kernel;
  #steps = 0;

  constructor(
    private readonly workload: Workload,
    private readonly live: readonly boolean[],
    private readonly budget: number,
    private readonly subGroupSize: number,
  ) {
    this.#kernel = workload.kernel;
    this.ranges = this.#kernel.values.map(() => [0, 0]);
    this.mostSkipped = this.#kernel.loops.map(() => LONGEST_SKIP);
    this.#visit(0, this.#kernel.blocks.length - 1, undefined);
  }

  #isTracked(id: ValueId): boolean {
    const { type } = this.#kernel.values[id]!;
    return this.live[id]! && type !== "void" && !isFloat(type);
  }

  #typeOf(id: ValueId): ScalarType {
    return this.#kernel.values[id]!.type as ScalarType;
  }

  /** Goes over the blocks of `loop`, whose own phis keep the ranges that they have. */
  #visit(first: number, last: number, loop: number | undefined): void {
    const { blocks, values, loops } = this.#kernel;
    for (let block = first; block <= last; block++) {
      const inner = blocks[block]!.loop;
      if (inner !== loop) {
        this.#solve(inner!);
        block = loops[inner!]!.latch;
        continue;
      }
      for (const id of blocks[block]!.values) {
        this.#steps++;
        if (this.#isTracked(id) && !(block === first && values[id]!.op === "phi")) this.ranges[id] = this.#rangeOf(id);
      }
    }
  }

  #rangeOf(id: ValueId): Range {
    const value = this.#kernel.values[id]!;
    const type = this.#typeOf(id);
    const only = (x: number | bigint): Range => wrapped([Number(x), Number(x)], type);
    const operands = value.operands.map((operand) => this.ranges[operand]!);
    switch (value.op) {
      case "constant":
        return only(value.value);
      case "argument":
        return only(signedArgument(this.workload, value.argument));
      case "region":
        return only(regionAddress(value.region));
      case "launch":
        return wrapped(this.#launchRange(value), type);
      case "phi":
        return hull(operands);
      case "warp":
        if (value.exchange === "shuffle") return hull([operands[0]!, [0, 0]]);
        return value.exchange === "ballot" ? wrapped([0, 2 ** this.subGroupSize - 1], type) : rangeOfType(type);
      case "call":
      case "math":
        return rangeOfType(type);
      default:
        return resultRange(value.op, type, this.#typeOf(value.operands[0]!), operands);
    }
  }

  #launchRange({ query, dimension }: Value & { op: "launch" }): Range {
    const { launch } = this.workload;
    const [local, groups] = [launch.local[dimension], groupCounts(launch)[dimension]];
    const exactly = (x: number): Range => [x, x];
    const ranges: Record<typeof query, Range> = {
      localId: [0, local - 1],
      groupId: [0, groups],
      localSize: [1, local],
      enqueuedLocalSize: exactly(local),
      groupCount: exactly(groups),
      globalSize: exactly(launch.global[dimension]),
      offset: exactly(launch.offset[dimension]),
      dimensions: exactly(launch.dimensions),
      warpWidth: exactly(this.subGroupSize),
      lane: [0, this.subGroupSize - 1],
    };
    return ranges[query];
  }

  /** Widens the ranges of a loop's phis until no iteration that starts within them can lead out of them. */
  #solve(index: number): void {
    const loop = this.#kernel.loops[index]!;
    const counted = countedLoop(this.#kernel, loop);
    const counter = counted?.induction;
    // The counter goes first, since its range tells how often the others move.
    const phis = headerPhis(this.#kernel, loop)
      .filter((phi) => this.#isTracked(phi))
      .sort((a, b) => Number(b === counter?.phi) - Number(a === counter?.phi));
    const givesUp = this.#steps > MOST_STEPS;
    for (const phi of phis) this.ranges[phi] = givesUp ? rangeOfType(this.#typeOf(phi)) : this.#start(loop, phi);
    for (let round = 0, widened = true; widened; round++) {
      this.#visit(loop.header, loop.latch, index);
      if (round === 0) {
        const ends = counted ? [counted.counter, counted.bound].map((id) => this.#size(id, counted.unsigned)) : [];
        const distance = ends.reduce((a, b) => a + b, 0);
        this.mostSkipped[index] = Math.min(LONGEST_SKIP, Math.ceil(distance / Math.max(1, this.#leastStep(counter))));
      }
      widened = false;
      for (const phi of phis) {
        const trips = Math.min(this.budget + this.mostSkipped[index]!, this.#trips(phi, counter));
        widened = this.#widen(loop, phi, trips, round) || widened;
      }
    }
  }

  #widen(loop: Loop, phi: ValueId, trips: number, round: number): boolean {
    const [type, current, start] = [this.#typeOf(phi), this.ranges[phi]!, this.#start(loop, phi)];
    const carried = carriedValue(this.#kernel, loop, phi);
    const step = this.#distance(loop, phi, carried, new Map(), LONGEST_CHAIN);
    const drift = step && product(step, [0, trips]);
    const isBounded = drift !== undefined && fitsType(sum(start, drift), type);
    this.#drifts.set(phi, isBounded ? drift : undefined);
    const limit = intersection(isBounded ? sum(start, drift) : rangeOfType(type), this.#passing(loop, phi, step));
    const next = intersection(this.ranges[carried]!, limit);
    if (next[0] > next[1] || contains(current, next)) return false;
    const far: Range = [next[0] < current[0] ? limit[0] : current[0], next[1] > current[1] ? limit[1] : current[1]];
    this.ranges[phi] = wrapped(round > 2 ? ANY : round === 0 && !step ? hull([current, next]) : far, type);
    return true;
  }

  #size(id: ValueId, unsigned: boolean): number {
    const range = this.ranges[id]!;
    return unsigned && range[0] < 0 ? 2 ** integerBits(this.#typeOf(id)) : magnitude(range);
  }

  #start(loop: Loop, phi: ValueId): Range {
    return hull(this.#entering(loop, phi).map((operand) => this.ranges[operand]!));
  }

  #entering(loop: Loop, phi: ValueId): ValueId[] {
    const { predecessors } = this.#kernel.blocks[loop.header]!;
    return this.#kernel.values[phi]!.operands.filter((_, at) => predecessors[at] !== loop.latch);
  }

  #leastStep(induction: Induction | undefined): number {
    const [low, high] = induction ? this.ranges[induction.step]! : [0, 0];
    return Math.max(0, low, -high);
  }

  /** A counter that moves one way and cannot wrap round runs out of its range. It does not bound itself. */
  #trips(phi: ValueId, counter: Induction | undefined): number {
    if (!counter || counter.phi === phi || this.#leastStep(counter) === 0) return Infinity;
    const [range, step] = [this.ranges[counter.phi]!, magnitude(this.ranges[counter.step]!)];
    if (!fitsType(sum(range, [-step, step]), this.#typeOf(counter.phi))) return Infinity;
    return Math.ceil((range[1] - range[0]) / this.#leastStep(counter)) + 1;
  }

  /** The range of `id - phi`, when the one is the other plus something. */
  #distance(
    loop: Loop,
    phi: ValueId,
    id: ValueId,
    known: Map<ValueId, Range | undefined>,
    depth: number,
  ): Range | undefined {
    const { values, blocks, loops } = this.#kernel;
    const { op, operands, block } = values[id]!;
    if (id === phi) return [0, 0];
    if (depth === 0 || !holds(loop, block) || known.has(id)) return known.get(id);
    this.#steps++;
    const to = (other: ValueId): Range | undefined => this.#distance(loop, phi, other, known, depth - 1);
    const plus = (a: Range | undefined, b: Range | undefined): Range | undefined =>
      a && b && fitsDouble(sum(a, b)) && fitsDouble(b) ? sum(a, b) : undefined;
    const either = (ids: readonly ValueId[]): Range | undefined =>
      ids.every(to) ? hull(ids.map(to) as Range[]) : undefined;
    const [a, b] = operands as [ValueId, ValueId];
    const inner = loops[blocks[block]!.loop!]!;
    let distance: Range | undefined;
    if (op === "add") distance = plus(to(a), this.ranges[b]) ?? plus(to(b), this.ranges[a]);
    else if (op === "sub") distance = plus(to(a), negated(this.ranges[b]!));
    else if (op === "select") distance = either(operands.slice(1));
    else if (op === "phi" && block !== inner.header) distance = either(operands);
    else if (op === "phi" && inner !== loop) distance = plus(either(this.#entering(inner, id)), this.#drifts.get(id));
    known.set(id, distance);
    return distance;
  }

  /** What the latch's test lets a phi take round the loop. */
  #passing(loop: Loop, phi: ValueId, step: Range | undefined): Range {
    const { values, blocks } = this.#kernel;
    const { exit } = blocks[loop.latch]!;
    if (exit.kind !== "branch") return ANY;
    const test = values[exit.condition]!;
    const side = test.operands.indexOf(carriedValue(this.#kernel, loop, phi));
    if (test.op !== "icmp" || side < 0) return ANY;
    const stays = exit.ifTrue === loop.header ? test.predicate : changed(test.predicate, NEGATIONS);
    const bound = test.operands[1 - side]!;
    const [start, end] = [this.#start(loop, phi), this.ranges[bound]!];
    if (stays !== "ne") return satisfying(side === 0 ? stays : changed(stays, MIRRORS), end);
    // Steps of one cannot miss a bound that lies ahead.
    if (!step || holds(loop, values[bound]!.block)) return ANY;
    if (contains([0, 1], step) && start[1] < end[0]) return satisfying("slt", end);
    return contains([-1, 0], step) && start[0] > end[1] ? satisfying("sgt", end) : ANY;
  }
}
