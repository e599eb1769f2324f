import { Unsupported } from "../ir/syntax.js";
import type { Builder } from "../lower/builder.js";
import type { ScalarType, ValueId } from "../program.js";
import { integerBits, isFloat } from "../scalars.js";
import { type Flow, type FlowBlock, flowOf, writtenBy } from "./flow.js";
import { CARRY } from "./instructions/integers.js";
import { lowerStep } from "./instructions/instructions.js";
import { namesIn, type Statement } from "./statements.js";
import { type Registers, Step, type Surroundings } from "./step.js";
import { ptxType } from "./types.js";

type Values = Map<string, ValueId>;
/** The block that an edge leaves, with the registers there. */
type Arrival = readonly [block: number, values: Values];

const computesOnly = /^(?:add|sub|mul|mad|fma|mov|and|x?or|not|sh[lr]|selp|setp|cvt|neg|abs|min|max)$/;

/**
 * Lowers statements from the builder's current block, turning registers into SSA values. `outer` has the registers
 * that the surroundings declare. Gives the values of `results` where the body returns, and leaves the builder there.
 */
export function lowerBody(
  surroundings: Surroundings,
  statements: readonly Statement[],
  outer: {
    readonly types: ReadonlyMap<string, ScalarType>;
    readonly values: Values;
    readonly results: readonly string[];
  },
): Values {
  const flow = flowOf(statements, (statement) => {
    throw new Unsupported(surroundings.describe(statement));
  });
  const lowering = new BodyLowering(surroundings, flow, registerTypes(statements, outer.types), new Set(outer.results));
  return lowering.run(outer.values);
}

function registerTypes(statements: readonly Statement[], outer: ReadonlyMap<string, ScalarType>): Registers["typeOf"] {
  const declared = new Map<string, ScalarType>([[CARRY, "i1"], ...outer]);
  const floats = new Map<string, ScalarType>();
  for (const { opcode, qualifiers, operands } of statements) {
    const type = ptxType(qualifiers.at(-1) ?? "");
    if (!type || type.bits > 64) continue;
    if (opcode === ".reg") for (const name of operands) declared.set(name.replace(/<\d+>/, "<>"), type.whole);
    else if (isFloat(type.whole))
      for (const name of operands.slice(/^(?:cvt|set)$/.test(opcode) ? 1 : 0))
        if (!name.startsWith("[")) for (const each of namesIn(name)) floats.set(each, type.whole);
  }
  const known = new Map<string, ScalarType | undefined>();
  return (name) => {
    if (!known.has(name)) {
      const [type, float] = [declared.get(name) ?? declared.get(name.replace(/\d+$/, "<>")), floats.get(name)];
      known.set(name, type && float && integerBits(type) === integerBits(float) ? float : type);
    }
    return known.get(name);
  };
}

class BodyLowering {
  readonly #build: Builder;
  readonly #entries = new Map<FlowBlock, number>();
  readonly #arrivals = new Map<FlowBlock, Arrival[]>();
  readonly #phis = new Map<FlowBlock, Values>();
  readonly #returns: Arrival[] = [];

  constructor(
    private readonly surroundings: Surroundings,
    private readonly flow: Flow,
    private readonly typeOf: Registers["typeOf"],
    private readonly results: ReadonlySet<string>,
  ) {
    this.#build = surroundings.build;
  }

  run(initial: Values): Values {
    const build = this.#build;
    this.flow.order.forEach((block, position) => {
      if (position > 0) build.block = this.#entries.get(block)!;
      const values = position === 0 ? initial : this.#enter(block, position);
      this.#lowerStatements(block.statements, values);
      this.#leave(block, values);
    });
    if (this.#returns.length === 1) {
      build.block = this.#returns[0]![0];
      return this.#returns[0]![1];
    }
    const after = build.newBlock();
    for (const [from] of this.#returns) build.blocks[from]!.exit = { kind: "jump", to: after };
    build.block = after;
    return this.#merged(this.#returns, (name) => this.results.has(name));
  }

  #step(statement: Statement, values: Values): Step {
    this.#build.line = this.surroundings.lineOf(statement);
    return new Step(statement, { values, typeOf: this.typeOf }, this.surroundings);
  }

  #enter(block: FlowBlock, position: number): Values {
    const build = this.#build;
    const first = block.statements[0] ?? block.exit;
    if (first) build.line = this.surroundings.lineOf(first);
    const isNeeded = (name: string): boolean =>
      this.results.has(name) || (this.flow.lastUse.get(name) ?? -1) >= position;
    const values = this.#merged(this.#arrivals.get(block)!, isNeeded);
    this.#arrivals.delete(block);
    if (!block.carried) return values;
    const [before, header] = [build.block, build.newBlock()];
    build.jump(header);
    this.#entries.set(block, (build.block = header));
    Object.assign(build.blocks[header]!, { loopLine: build.line }, block.rolled && { rolled: true });
    const phis: Values = new Map();
    for (const name of block.carried) {
      const type = this.typeOf(name);
      if (type) phis.set(name, build.phi(type, [[before, this.#inBlock(before, values.get(name), type)]]));
    }
    this.#phis.set(block, phis);
    return new Map([...values, ...phis]);
  }

  /** At the start of the current block. */
  #merged(arrivals: readonly Arrival[], isNeeded: (name: string) => boolean): Values {
    const merged: Values = new Map();
    for (const [, values] of arrivals) {
      for (const [name, value] of values) {
        if (merged.has(name) || !isNeeded(name)) continue;
        if (arrivals.every(([, others]) => others.get(name) === value)) merged.set(name, value);
        else {
          const type = this.typeOf(name)!;
          merged.set(
            name,
            this.#build.phi(
              type,
              arrivals.map(([from, others]) => [from, this.#inBlock(from, others.get(name), type)]),
            ),
          );
        }
      }
    }
    return merged;
  }

  /** A value in a type of the same width, at the end of a block. A register that was never written holds 0. */
  #inBlock(block: number, value: ValueId | undefined, type: ScalarType): ValueId {
    const build = this.#build;
    if (value === undefined) return build.constant(type, 0);
    const current = build.block;
    build.block = block;
    const cast = build.cast("bitcast", value, type);
    build.block = current;
    return cast;
  }

  #lowerStatements(statements: readonly Statement[], values: Values): void {
    const build = this.#build;
    for (let at = 0; at < statements.length; at++) {
      const statement = statements[at]!;
      const step = this.#step(statement, values);
      const condition =
        statement.guard === undefined ? undefined : step.implied(() => step.read(statement.guard!, "i1"));
      const fixed = condition === undefined ? 1n : build.integerValue(condition);
      if (fixed !== undefined) {
        if (fixed) lowerStep(step);
        continue;
      }
      const run = [statement];
      const sharesGuard = (next: Statement | undefined): boolean =>
        next?.guard === statement.guard && !writtenBy(run.at(-1)!).includes(namesIn(statement.guard!)[0]!);
      while (sharesGuard(statements[at + 1])) run.push(statements[++at]!);
      this.#lowerGuarded(run, condition!, values);
    }
  }

  /** Arithmetic is computed in any case and then chosen. Anything else gets a block of its own. */
  #lowerGuarded(run: readonly Statement[], condition: ValueId, values: Values): void {
    const build = this.#build;
    const written = [...new Set(run.flatMap(writtenBy))].filter((name) => this.typeOf(name));
    const old: Values = new Map(
      written.flatMap((name) => (values.has(name) ? [[name, values.get(name)!] as const] : [])),
    );
    const lower = (): void => run.forEach((statement) => lowerStep(this.#step(statement, values)));
    if (run.every(({ opcode }) => computesOnly.test(opcode))) {
      lower();
      const step = this.#step(run[0]!, values);
      for (const name of written) {
        const [type, value] = [this.typeOf(name)!, values.get(name)];
        const [chosen, kept] = [value, old.get(name)].map((each) => this.#inBlock(build.block, each, type));
        values.set(
          name,
          step.implied(() => build.select(condition, chosen!, kept!)),
        );
      }
      return;
    }
    const before = build.block;
    let inside = before;
    build.when(condition, () => (lower(), (inside = build.block)), true);
    const changed: Values = new Map(
      written.flatMap((name) => (values.has(name) ? [[name, values.get(name)!] as const] : [])),
    );
    for (const [name, value] of this.#merged(
      [
        [before, old],
        [inside, changed],
      ],
      () => true,
    ))
      values.set(name, value);
  }

  #leave({ exit, successors }: FlowBlock, values: Values): void {
    const build = this.#build;
    const step = exit && this.#step(exit, values);
    const pending = [...successors];
    /** Ends the current block with a branch, and goes on in a new one where the condition is false. */
    const divert = (condition: ValueId, take: () => void): void => {
      const [taken, passed] = [build.newBlock(), build.newBlock()];
      build.branch(condition, taken, passed);
      build.block = taken;
      take();
      build.block = passed;
    };
    const take = (): void => {
      if (exit?.opcode === "brx") {
        const index = step!.read(0, "i32");
        for (let at = 0; pending.length > 1; at++)
          divert(build.icmp("eq", index, build.like(index, at)), () => this.#jump(pending.shift()!, values));
      }
      if (exit?.opcode === "exit" || exit?.opcode === "trap") return;
      if (exit?.opcode === "ret" || pending.length === 0) this.#returns.push([build.block, values]);
      else this.#jump(pending[0]!, values);
    };
    if (exit?.guard === undefined) return take();
    const next = pending.pop()!;
    const condition = step!.read(exit.guard.replace("!", ""), "i1");
    const [ifTrue, ifFalse] = exit.guard.startsWith("!")
      ? [() => this.#jump(next, values), take]
      : [take, () => this.#jump(next, values)];
    divert(condition, ifTrue);
    ifFalse();
  }

  #jump(target: FlowBlock, values: Values): void {
    const build = this.#build;
    if (!this.#entries.has(target)) this.#entries.set(target, build.newBlock());
    build.jump(this.#entries.get(target)!);
    const phis = this.#phis.get(target);
    if (!phis) return void this.#arrivals.set(target, [...(this.#arrivals.get(target) ?? []), [build.block, values]]);
    for (const [name, phi] of phis)
      build.incoming.get(phi)!.set(build.block, this.#inBlock(build.block, values.get(name), build.typeOf(phi)));
  }
}
