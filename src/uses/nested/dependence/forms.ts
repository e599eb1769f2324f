import { increments } from "../../../kernel/induction.js";
import type { Loop, ValueId } from "../../../kernel/program.js";
import { holds, immediateDominators } from "../../../kernel/uniformity.js";
import { loopsAround } from "../openmp/program.js";
import { type Access, accessOf, isOpaqueCall, neverAlias, valuesIn } from "./accesses.js";
import { add, constant, multiply, type Polynomial, scale, shift, spelling, symbol, symbolsOf } from "./polynomial.js";
import { isCopy, type WrittenCode } from "./variables.js";

/** What a symbol stands for. It can change in the loops that hold its `home` block, and in no others. */
export interface Meaning {
  readonly home: number;
  /** The value that it names; absent for the count of a loop's finished iterations. */
  readonly value?: ValueId;
}

const MOST_TERMS = 24;
const LARGEST_COEFFICIENT = 2 ** 40;

/**
 * A function's integers as polynomials in loop counts and in whatever else cannot be worked out. They hold for all
 * arguments, provided that arithmetic of 32 bits or more does not wrap round.
 */
export class Forms {
  readonly #forms = new Map<ValueId, Polynomial>();
  readonly #symbols = new Map<string, string>();
  readonly #meanings = new Map<string, Meaning>();
  readonly #dominators: readonly number[];

  /** With `distinctPointers`, the user vouches that pointers of different names never reach the same memory. */
  constructor(
    readonly code: WrittenCode,
    private readonly distinctPointers = false,
  ) {
    this.#dominators = immediateDominators(code);
  }

  of(id: ValueId): Polynomial {
    if (!this.#forms.has(id)) {
      const form = this.#compute(id);
      const isTame =
        form.size <= MOST_TERMS && [...form.values()].every((size) => Math.abs(size) <= LARGEST_COEFFICIENT);
      this.#forms.set(id, isTame ? form : this.#opaque(id));
    }
    return this.#forms.get(id)!;
  }

  meaning(name: string): Meaning {
    return this.#meanings.get(name)!;
  }

  /** The symbol for how many iterations the loop has finished. */
  count({ header }: Loop): string {
    return this.#symbol(`count ${header}`, { home: header });
  }

  changingIn(loop: Loop, form: Polynomial): string[] {
    return symbolsOf(form).filter((name) => holds(loop, this.meaning(name).home));
  }

  /** The values that keep a form from being a function of loop counts alone. */
  unknownsIn(loop: Loop, form: Polynomial): ValueId[] {
    return this.changingIn(loop, form).flatMap((name) => this.meaning(name).value ?? []);
  }

  /** What is at least 0 whenever a block runs, by the tests on the way to it. */
  factsAt(block: number): Polynomial[] {
    if (block === 0) return [];
    const { predecessors } = this.code.blocks[block]!;
    const { exit, loop } = this.code.blocks[predecessors[0]!]!;
    // That an earlier loop has ended is true, but only lengthens every search.
    const isNews = predecessors.length === 1 && (loop === undefined || holds(this.code.loops[loop]!, block));
    const own = isNews && exit.kind === "branch" ? this.#facts(exit.condition, exit.ifTrue === block) : [];
    return [...own, ...this.factsAt(this.#dominators[block]!)];
  }

  /** Whether two accesses go through the same pointer, through ones that never meet, or through ones that may. */
  relation(loop: Loop, a: Access, b: Access): "same" | "apart" | "may alias" {
    const root = this.of(a.root);
    if (spelling(root) === spelling(this.of(b.root))) {
      return this.changingIn(loop, root).length === 0 ? "same" : "may alias";
    }
    return this.#areApart(loop, a, b) ? "apart" : "may alias";
  }

  #areApart(loop: Loop, a: Access, b: Access): boolean {
    return (
      neverAlias(this.code, loop, a, b) || (this.distinctPointers && a.root !== b.root && a.firstName !== b.firstName)
    );
  }

  #facts(condition: ValueId, isTrue: boolean): Polynomial[] {
    const test = this.code.values[condition]!;
    if (test.op !== "icmp" || !this.#isWide(test.operands[0]!)) return [];
    const excess = add(this.of(test.operands[0]!), this.of(test.operands[1]!), -1);
    if (test.predicate === "eq" || test.predicate === "ne") {
      return isTrue === (test.predicate === "eq") ? [excess, scale(excess, -1)] : [];
    }
    const isGreater = test.predicate.includes("g") === isTrue;
    const isStrict = test.predicate.endsWith("t") === isTrue;
    return [shift(scale(excess, isGreater ? 1 : -1), isStrict ? -1 : 0)];
  }

  #isWide(id: ValueId): boolean {
    return /^i(?:32|64)$/.test(this.code.values[id]!.type);
  }

  #compute(id: ValueId): Polynomial {
    const value = this.code.values[id]!;
    const operand = (index: number): Polynomial => this.of(value.operands[index]!);
    if (isCopy(this.code, id)) return operand(0);
    if (value.op === "phi") return this.#induction(id) ?? this.#opaque(id);
    if (value.op === "load") return this.#fixedLoad(id) ?? this.#opaque(id);
    if (value.op === "atomic" || isOpaqueCall(this.code, id)) return this.#opaque(id);
    if (this.#isWide(id) && value.operands.every((source) => this.#isWide(source))) {
      if (value.op === "constant" && typeof value.value === "number") return constant(value.value);
      if (value.op === "add" || value.op === "sub") return add(operand(0), operand(1), value.op === "add" ? 1 : -1);
      if (value.op === "mul") return multiply(operand(0), operand(1));
      if (value.op === "sext" || value.op === "zext" || value.op === "trunc") return operand(0);
      if (value.op === "shl" && symbolsOf(operand(1)).length === 0)
        return scale(operand(0), 2 ** (operand(1).get("") ?? 0));
    }
    const operands = value.operands.map((source) => this.of(source));
    const home = Math.max(0, ...operands.flatMap(symbolsOf).map((name) => this.meaning(name).home));
    const operation = Object.values({ ...value, operands: operands.map(spelling), block: 0, line: 0 }).join(";");
    return symbol(this.#symbol(operation, { home, value: id }));
  }

  #opaque(id: ValueId): Polynomial {
    return symbol(this.#symbol(`value ${id}`, { home: this.code.values[id]!.block, value: id }));
  }

  #symbol(key: string, meaning: Meaning): string {
    if (!this.#symbols.has(key)) {
      this.#symbols.set(key, `s${this.#symbols.size}`);
      this.#meanings.set(this.#symbols.get(key)!, meaning);
    }
    return this.#symbols.get(key)!;
  }

  /** A variable to which each iteration adds the same amount. */
  #induction(phi: ValueId): Polynomial | undefined {
    const { operands, block } = this.code.values[phi]!;
    const loop = this.code.loops.find(({ header }) => header === block);
    if (!loop || operands.length !== 2 || !this.#isWide(phi)) return undefined;
    const first = this.of(operands[0]!);
    const known = new Set(this.#forms.keys());
    this.#forms.set(phi, this.#opaque(phi));
    const step = increments(this.code, loop, phi) && add(this.of(operands[1]!), this.of(phi), -1);
    for (const id of [...this.#forms.keys()]) if (!known.has(id)) this.#forms.delete(id);
    if (!step || this.changingIn(loop, step).length > 0) return undefined;
    return add(first, multiply(step, symbol(this.count(loop))));
  }

  /** A load, such as that of a global size, from a place that does not change in the loops around it. */
  #fixedLoad(id: ValueId): Polynomial | undefined {
    const load = accessOf(this.code, id)!;
    const address = this.of(load.address);
    const leavesAlone = (loop: Loop, other: ValueId): boolean => {
      const access = accessOf(this.code, other);
      return access?.writes ? this.#areApart(loop, load, access) : !isOpaqueCall(this.code, other);
    };
    const loop = loopsAround(this.code, this.code.values[id]!.block)
      .map((index) => this.code.loops[index]!)
      .find(
        (outer) =>
          this.changingIn(outer, address).length === 0 &&
          valuesIn(this.code, outer).every((other) => leavesAlone(outer, other)),
      );
    const key = `${this.code.values[id]!.type} at ${spelling(address)} before ${loop?.header}`;
    return loop && symbol(this.#symbol(key, { home: this.#dominators[loop.header]!, value: id }));
  }
}
