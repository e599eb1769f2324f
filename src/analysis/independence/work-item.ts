import type { IntegerPredicate, ScalarType, Value, ValueId } from "../../kernel/program.js";
import { integerBits, isFloat } from "../../kernel/scalars.js";
import { immediateDominators } from "../../kernel/uniformity.js";
import { groupCounts, type Workload } from "../../workload/workload.js";
import {
  all,
  any,
  atLeast,
  atMost,
  either,
  equal,
  type Formula,
  greatest,
  least,
  linear,
  minus,
  not,
  plus,
  scaled,
  type Term,
  TRUE,
  valueOf,
  within,
} from "./formula.js";
import { givenContents, integerAt, writtenRegions } from "./given-data.js";
import { Integers, rangeOf } from "./integers.js";
import { Iterations, UNREPEATABLE } from "./iterations.js";
import { leadsTo, postDominators } from "./post-dominators.js";

/** A value at the end of a longer chain of operations than this is taken to be unknown. */
const DEEPEST = 300;

export function regionStart(region: number): bigint {
  return BigInt(region + 1) << 44n;
}

/** In OpenCL each device chooses the size of its sub-groups, unless the kernel requires one. */
export function fixedWarpWidth(kernel: Workload["kernel"], chipWidth: number): number | undefined {
  return kernel.subGroupSize ?? (kernel.language === "cuda" ? chipWidth : undefined);
}

/**
 * Any one work-item of a launch, in any iteration of its loops. An integer is a term with the same low bits, so that
 * wrapping around costs nothing until the value is compared, divided or widened.
 */
export class WorkItem {
  readonly integers = new Integers();
  /** By dimension. */
  readonly groupIds: readonly Term[];
  readonly dominators: readonly number[];
  readonly #localIds: readonly Term[];
  readonly #postDominators: readonly number[];
  readonly #iterations = new Iterations(this);
  readonly #terms = new Map<ValueId, Term>();
  readonly #truths = new Map<ValueId, Formula>();
  readonly #shared = new Map<ValueId, boolean>();
  readonly #paths = new Map<string, Formula>();
  #depth = 0;

  /** `warpWidth` is absent when the devices may disagree on it. */
  constructor(
    readonly workload: Workload,
    readonly warpWidth: number | undefined,
  ) {
    const { kernel, launch } = workload;
    this.dominators = immediateDominators(kernel);
    this.#postDominators = postDominators(kernel);
    this.groupIds = groupCounts(launch).map((count) => this.integers.variable(0n, BigInt(count - 1), {}));
    this.#localIds = this.groupIds.map((group, dimension) => {
      const size = BigInt(launch.local[dimension]!);
      const first = scaled(group, size);
      const id = this.integers.variable(0n, BigInt(launch.global[dimension]! - 1), {}, (self) =>
        all([atLeast(self, first), atMost(self, plus(first, size - 1n))]),
      );
      return within(minus(id, first), 0n, size - 1n);
    });
  }

  /** Holds whenever the work-item runs a block, given that it ran `from`, which dominates it. */
  reaches(block: number, from = 0): Formula {
    const chain: number[] = [];
    for (; block !== from && !this.#paths.has(`${from} ${block}`); block = this.dominators[block]!) chain.push(block);
    let path = this.#paths.get(`${from} ${block}`) ?? TRUE;
    for (const next of chain.reverse()) {
      const follows = leadsTo(this.#postDominators, this.dominators[next]!, next);
      path = all([path, follows ? TRUE : any(this.#entries(next).map(({ taken }) => taken))]);
      this.#paths.set(`${from} ${next}`, path);
    }
    return path;
  }

  term(id: ValueId): Term {
    if (!this.#terms.has(id)) this.#terms.set(id, this.#descend(() => this.#term(id)) ?? this.#unknown(id));
    return this.#terms.get(id)!;
  }

  number(id: ValueId, signed: boolean): Term {
    return this.integers.wrapped(this.term(id), this.bits(id), signed);
  }

  bits(id: ValueId): number {
    return integerBits(this.#value(id).type as ScalarType);
  }

  /** What a phi holds when its block is entered by a forward edge. */
  onEntry(phi: ValueId): Term {
    const { block, operands } = this.#value(phi);
    return this.#entries(block)
      .map(({ taken, position }) => ({ taken, term: this.term(operands[position]!) }))
      .reduceRight((rest, { taken, term }) => ({ taken, term: this.integers.choice(taken, term, rest.term) })).term;
  }

  #value(id: ValueId): Value {
    return this.workload.kernel.values[id]!;
  }

  #isCarried({ block }: Value): boolean {
    return this.workload.kernel.loops.some(({ header }) => header === block);
  }

  #descend<T>(compute: () => T): T | undefined {
    const result = ++this.#depth < DEEPEST ? compute() : undefined;
    this.#depth--;
    return result;
  }

  /** The forward edges into a block, each with when it is taken once the block's dominator has run. */
  #entries(block: number): { position: number; taken: Formula }[] {
    const { blocks } = this.workload.kernel;
    return blocks[block]!.predecessors.flatMap((from, position) => {
      if (from >= block) return [];
      const { exit } = blocks[from]!;
      const path = this.reaches(from, this.dominators[block]);
      if (exit.kind !== "branch" || exit.ifTrue === exit.ifFalse) return [{ position, taken: path }];
      const test = this.#truth(exit.condition);
      return [{ position, taken: all([path, exit.ifTrue === block ? test : not(test)]) }];
    });
  }

  #unknown(
    id: ValueId,
    [low, high] = rangeOf(this.bits(id), this.bits(id) > 1),
    define?: (self: Term) => Formula,
  ): Term {
    if (low === high) return linear(low);
    return this.integers.variable(low, high, { opaque: true, shared: this.#isShared(id) }, define);
  }

  #isShared(id: ValueId): boolean {
    if (!this.#shared.has(id)) {
      const value = this.#value(id);
      const repeats =
        value.op === "launch"
          ? !/Id|localSize|lane|warpWidth/.test(value.query)
          : value.op === "load"
            ? this.unchangingRegion(value.site) !== undefined
            : !UNREPEATABLE.test(value.op);
      this.#shared.set(
        id,
        repeats && this.#descend(() => value.operands.every((each) => this.#isShared(each))) === true,
      );
    }
    return this.#shared.get(id)!;
  }

  /** The buffer that a site reads, if nothing writes it. */
  unchangingRegion(site: number): number | undefined {
    const { kernel } = this.workload;
    const { regions, space } = kernel.sites[site]!;
    const isBuffer = regions.length === 1 && (space === "global" || space === "constant");
    return isBuffer && !writtenRegions(kernel).has(regions[0]!) ? regions[0] : undefined;
  }

  #truth(id: ValueId): Formula {
    if (!this.#truths.has(id)) {
      this.#truths.set(id, this.#descend(() => this.#logic(id)) ?? atLeast(this.number(id, false), 1n));
    }
    return this.#truths.get(id)!;
  }

  #logic(id: ValueId): Formula | undefined {
    const value = this.#value(id);
    const truth = (position: number): Formula => this.#truth(value.operands[position]!);
    switch (value.op) {
      case "icmp":
        return this.#comparison(value.predicate, value.operands);
      case "and":
        return all([truth(0), truth(1)]);
      case "or":
        return any([truth(0), truth(1)]);
      case "xor":
        return either(truth(1), not(truth(0)), truth(0));
      case "select":
        return either(truth(0), truth(1), truth(2));
      case "phi":
        if (this.#isCarried(value)) return undefined;
        return any(this.#entries(value.block).map(({ position, taken }) => all([taken, truth(position)])));
      default:
        return undefined;
    }
  }

  #comparison(predicate: IntegerPredicate, operands: readonly ValueId[]): Formula {
    const [a, b] = operands.map((id) => this.number(id, !predicate.startsWith("u"))) as [Term, Term];
    if (predicate === "eq" || predicate === "ne") return predicate === "eq" ? equal(a, b) : not(equal(a, b));
    const [smaller, larger] = predicate[1] === "l" ? [a, b] : [b, a];
    return atLeast(minus(larger, smaller), predicate[2] === "t" ? 1n : 0n);
  }

  #term(id: ValueId): Term | undefined {
    const { kernel, argumentValues, assumedArguments } = this.workload;
    const value = this.#value(id);
    if (isFloat(value.type)) return undefined;
    const logic = value.type === "i1" ? this.#logic(id) : undefined;
    if (logic) return this.integers.choice(logic, linear(1n), linear(0n));
    const [a, b, c] = value.operands as [ValueId, ValueId, ValueId];
    switch (value.op) {
      case "constant":
        return linear(BigInt(value.value));
      case "argument":
        if (assumedArguments.includes(kernel.arguments[value.argument]!.name)) return undefined;
        return linear(BigInt(argumentValues[value.argument]!));
      case "region":
        return linear(regionStart(value.region));
      case "launch":
        return this.#launchQuery(id, value);
      case "load":
        return this.#load(id, value);
      case "phi":
        return this.#isCarried(value) ? this.#iterations.phi(id) : this.onEntry(id);
      case "select":
        return this.integers.choice(this.#truth(a), this.term(b), this.term(c));
      case "trunc":
        return this.term(a);
      case "sext":
      case "zext":
        return this.number(a, value.op === "sext");
      case "add":
      case "sub":
        return plus(this.term(a), this.term(b), value.op === "add" ? 1n : -1n);
      case "smin":
      case "umin":
        return this.integers.minimum(this.number(a, value.op === "smin"), this.number(b, value.op === "smin"));
      case "smax":
      case "umax":
        return this.integers.maximum(this.number(a, value.op === "smax"), this.number(b, value.op === "smax"));
      case "mul":
        return this.#product(id, a, b);
      case "and":
      case "or":
      case "xor":
        return this.#bitwise(id, value.op, a, b);
      case "shl":
      case "lshr":
      case "ashr":
        return this.#shift(id, value.op, a, b);
      case "sdiv":
      case "udiv":
      case "srem":
      case "urem":
        return this.#division(id, value.op, a, b);
      default:
        return undefined;
    }
  }

  #product(id: ValueId, a: ValueId, b: ValueId): Term {
    if (valueOf(this.term(b)) !== undefined) return scaled(this.term(a), this.number(b, true).constant);
    if (valueOf(this.term(a)) !== undefined) return this.#product(id, b, a);
    const [x, y] = [this.number(a, true), this.number(b, true)];
    const corners = [x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high];
    return this.#unknown(id, [corners.reduce(least), corners.reduce(greatest)]);
  }

  #bitwise(id: ValueId, op: "and" | "or" | "xor", a: ValueId, b: ValueId): Term {
    const [x, y] = [this.number(a, true), this.number(b, true)];
    const [other, mask] = valueOf(x) === undefined ? [x, valueOf(y)] : [y, valueOf(x)];
    const both = mask === undefined ? undefined : this.integers.masked(other, mask);
    if (both) return op === "and" ? both : plus(plus(x, y), both, op === "or" ? -1n : -2n);
    const highs = [x, y].filter(({ low }) => low >= 0n).map(({ high }) => high);
    if (op === "and" && highs.length > 0) return this.#unknown(id, [0n, highs.reduce(least)]);
    const bounds = highs.length === 2 ? rangeOf(highs.reduce(greatest).toString(2).length, false) : undefined;
    if (op !== "or") return this.#unknown(id, bounds);
    return this.#unknown(id, bounds, (self) => Integers.unites(self, x, y));
  }

  #shift(id: ValueId, op: "shl" | "lshr" | "ashr", a: ValueId, b: ValueId): Term | undefined {
    const { low, high } = this.number(b, false);
    if (high >= this.bits(id)) return undefined;
    if (op === "shl" && low === high) return scaled(this.term(a), 1n << low);
    const x = this.number(a, op === "ashr");
    if (low === high) return this.integers.quotient(x, 1n << low);
    return this.#unknown(id, op === "shl" ? [x.low, x.high << high] : [least(x.low, 0n), greatest(x.high, 0n)]);
  }

  #division(id: ValueId, op: string, a: ValueId, b: ValueId): Term | undefined {
    const [x, y] = [this.number(a, op.startsWith("s")), this.number(b, op.startsWith("s"))];
    if (y.low <= 0n) return undefined;
    const [low, high] = [least(x.low, 0n), greatest(x.high, 0n)];
    const quotient = y.low === y.high ? this.integers.truncatedQuotient(x, y.low) : undefined;
    if (op.endsWith("div")) return quotient ?? this.#unknown(id, [low, high]);
    const bounds: [bigint, bigint] = [greatest(low, 1n - y.high), least(high, y.high - 1n)];
    return quotient ? within(plus(x, quotient, -y.low), ...bounds) : this.#unknown(id, bounds);
  }

  #load(id: ValueId, { site, operands, type }: Value & { site: number }): Term | undefined {
    const index = this.unchangingRegion(site);
    const region = this.workload.kernel.regions[index ?? -1];
    const contents = region && givenContents(this.workload, region);
    if (!contents) return undefined;
    const offset = minus(this.number(operands[0]!, true), regionStart(index!));
    const known = integerAt(this.integers, region, contents, type as ScalarType, offset);
    return Array.isArray(known) ? this.#unknown(id, known) : known;
  }

  #launchQuery(id: ValueId, { query, dimension }: Value & { op: "launch" }): Term | undefined {
    const { launch } = this.workload;
    const [local, global] = [BigInt(launch.local[dimension]), BigInt(launch.global[dimension])];
    const group = this.groupIds[dimension]!;
    switch (query) {
      case "localId":
        return this.#localIds[dimension];
      case "groupId":
        return plus(group, 0n);
      case "localSize":
        return this.integers.minimum(linear(local), plus(linear(global), group, -local));
      case "enqueuedLocalSize":
        return linear(local);
      case "groupCount":
        return linear(group.high + 1n);
      case "globalSize":
        return linear(global);
      case "offset":
        return linear(BigInt(launch.offset[dimension]));
      case "dimensions":
        return linear(BigInt(launch.dimensions));
      case "warpWidth":
        return this.warpWidth === undefined ? undefined : linear(BigInt(this.warpWidth));
      case "lane": {
        if (this.warpWidth === undefined) return undefined;
        if (launch.local.some((size, axis) => axis < launch.dimensions - 1 && launch.global[axis]! % size !== 0)) {
          return this.#unknown(id, [0n, BigInt(this.warpWidth - 1)]);
        }
        const item = this.#localIds.reduceRight((outer, inner, axis) =>
          plus(inner, outer, BigInt(launch.local[axis]!)),
        );
        return this.integers.remainder(item, BigInt(this.warpWidth));
      }
    }
  }
}
