import { Unsupported } from "../ir/syntax.js";
import { extractSlot, integerHolding } from "../lower/bits.js";
import type { Builder } from "../lower/builder.js";
import { localLinearId } from "../lower/builtins/work-items.js";
import type { Memory, Pointer } from "../lower/memory.js";
import { windowAddress } from "../lower/windows.js";
import type { LaunchQuery, ScalarType, Space, ValueId } from "../program.js";
import { integerBits, isFloat } from "../scalars.js";
import { listOf, type Statement } from "./statements.js";
import { type PtxType, ptxType } from "./types.js";

/** What a body of PTX runs in: a kernel of its own, or the function that holds it as inline assembly. */
export interface Surroundings {
  readonly build: Builder;
  readonly memory: Memory;
  /** The address of a variable or a parameter. */
  symbol(name: string): ValueId | undefined;
  lineOf(statement: Statement): number;
  /** Inlines a function whose parameters and results lie at these addresses. False if it has no body. */
  call(name: string, parameters: readonly ValueId[], results: readonly ValueId[]): boolean;
  /** How a refusal names a statement. */
  describe(statement: Statement): string;
}

/** The values of registers at one point. */
export interface Registers {
  readonly values: Map<string, ValueId>;
  /** As declared, but a float for an untyped register that floating-point instructions use. */
  typeOf(name: string): ScalarType | undefined;
}

/** Lowers the instructions whose opcodes match the key. */
export type Instructions = Readonly<Record<string, (step: Step) => void>>;

const launchRegisters = new Map<string, LaunchQuery>([
  ["tid", "localId"],
  ["ntid", "enqueuedLocalSize"],
  ["ctaid", "groupId"],
  ["nctaid", "groupCount"],
  ["laneid", "lane"],
]);
const unknowable = /^%(?:clock\w*|globaltimer\w*|n?smid|nwarpid|gridid|pm\d\w*|envreg\d+|\w+_smem_size)$/;
const spaces: Readonly<Record<string, Space>> = {
  global: "global",
  shared: "local",
  const: "constant",
  local: "private",
};

/** One statement being lowered, with access to its operands. */
export class Step {
  readonly build: Builder;
  readonly types: readonly PtxType[];

  constructor(
    readonly statement: Statement,
    readonly registers: Registers,
    readonly surroundings: Surroundings,
  ) {
    this.build = surroundings.build;
    this.types = statement.qualifiers.flatMap((word) => ptxType(word) ?? []);
  }

  /** The last type qualifier, which is that of the sources. */
  get type(): PtxType {
    return this.types.at(-1) ?? this.refuse();
  }

  get operands(): readonly string[] {
    return this.statement.operands;
  }

  has(qualifier: string): boolean {
    return this.statement.qualifiers.includes(qualifier);
  }

  find(pattern: RegExp): string | undefined {
    return this.statement.qualifiers.find((word) => pattern.test(word));
  }

  refuse(): never {
    throw new Unsupported(this.surroundings.describe(this.statement));
  }

  /** An operand, by position or as written, in the given type. */
  read(operand: number | string, type: ScalarType = this.type.whole): ValueId {
    const written = typeof operand === "string" ? operand : (this.operands[operand] ?? this.refuse());
    if (written.startsWith("!")) return this.not(this.read(written.slice(1), "i1"));
    if (!written.startsWith("{")) return this.as(this.raw(written, type), type);
    const parts = listOf(written);
    const bits = integerBits(type) / parts.length;
    const part = integerHolding(bits);
    const pieces = parts.map((name, at) => ({ firstBit: at * bits, bits, type: part, value: this.read(name, part) }));
    return this.implied(() => extractSlot(this.build, pieces, { firstBit: 0, bits: integerBits(type), type }));
  }

  /** In the type that it has. A literal or a register that was never written takes `type`. */
  raw(written: string, type: ScalarType): ValueId {
    const { build, registers } = this;
    const known = registers.values.get(written) ?? this.#literal(written, type);
    if (known !== undefined) return known;
    if (registers.typeOf(written)) return build.constant(type, 0);
    const [, name, offset] = /^([^+]+)\+(.+)$/.exec(written) ?? [];
    if (name !== undefined) return build.advance(this.raw(name, "i64"), this.read(offset!, "i64"));
    return this.surroundings.symbol(written) ?? this.#special(written);
  }

  /** The value of an operand that must be known when the kernel is compiled. */
  constant(index: number): number {
    return Number(this.build.integerValue(this.read(index, "i32")) ?? this.refuse());
  }

  /** Widens to the register's type: with its sign if `signed`. */
  write(operand: number | string, value: ValueId, signed = this.types[0]?.kind === "s"): void {
    const name = typeof operand === "string" ? operand : (this.operands[operand] ?? this.refuse());
    if (name === "_") return;
    const declared = this.registers.typeOf(name) ?? this.refuse();
    const fits = integerBits(declared) === integerBits(this.build.typeOf(value));
    this.registers.values.set(name, fits ? value : this.as(value, declared, signed));
  }

  /** The same bits in another type. */
  as(value: ValueId, type: ScalarType, signed = false): ValueId {
    const { build } = this;
    const own = build.typeOf(value);
    if (own === type) return value;
    if (type === "i1") return build.isNonZero(value);
    const bits = build.cast("bitcast", value, integerHolding(integerBits(own)));
    return build.cast("bitcast", build.resize(bits, integerHolding(integerBits(type)), signed ? "sext" : "zext"), type);
  }

  not(flag: ValueId): ValueId {
    return this.build.compute({ op: "xor" }, "i1", [flag, this.build.constant("i1", 1)]);
  }

  /** The `which`th state space that the instruction names; nothing for a generic address. */
  space(which = 0): Space | undefined {
    return this.statement.qualifiers.flatMap((word) => spaces[word.replace(/::.*/, "")] ?? [])[which];
  }

  /** An operand such as `[%r1+16]`. */
  pointer(index: number, alignment: number, space = this.space()): Pointer {
    const { build } = this;
    const [, base, offset = "0"] =
      /^\[([^+,-]+)(?:\+?(-?[\w$]+))?\]$/.exec(this.operands[index] ?? "") ?? this.refuse();
    const start = this.raw(base!, "i64");
    const address = build.typeOf(start) === "i64" ? start : this.window(start, space);
    return { address: build.advance(address, this.as(this.raw(offset, "i64"), "i64", true)), space, alignment };
  }

  /** The pointer that a 32-bit address in a state space stands for. */
  window(address: ValueId, space: Space | undefined): ValueId {
    if (space === undefined || space === "global") this.refuse();
    return windowAddress(this.build, address, space);
  }

  /** Builds values that the hardware's instruction computes on its way. */
  implied<Result>(make: () => Result): Result {
    const was = this.build.implied;
    this.build.implied = true;
    const result = make();
    this.build.implied = was;
    return result;
  }

  /** Builds the steps of what is one instruction on a GPU. */
  single(make: () => ValueId): ValueId {
    const { values } = this.build;
    const first = values.length;
    const result = this.implied(make);
    const costed = values.slice(first).findLastIndex(({ op, implied }) => implied && !/ext$|trunc|bitcast/.test(op));
    if (costed >= 0) values[first + costed] = { ...values[first + costed]!, implied: undefined };
    return result;
  }

  /** Gives the registers of the first operand values that cannot be known. */
  unknown(name: string, inputs: readonly ValueId[]): void {
    for (const target of this.operands[0]!.split("|")
      .flatMap(listOf)
      .filter((each) => each !== "_"))
      this.write(target, this.build.emit({ op: "call", name }, this.registers.typeOf(target) ?? this.refuse(), inputs));
  }

  /** The registers among the operands from the `first` on. */
  inputs(first: number): ValueId[] {
    return this.operands
      .slice(first)
      .flatMap(listOf)
      .flatMap((name) => this.registers.values.get(name) ?? []);
  }

  #literal(written: string, type: ScalarType): ValueId | undefined {
    const { build } = this;
    if (!/^-?[\d.]/.test(written)) return undefined;
    const [, kind, digits] = /^0([fd])([\da-f]+)$/i.exec(written) ?? [];
    if (digits !== undefined) {
      const bytes = Buffer.from(digits, "hex");
      const isDouble = kind!.toLowerCase() === "d";
      const value = isDouble ? bytes.readDoubleBE() : bytes.readFloatBE();
      if (isFloat(type)) return build.constant(type, value);
      return Number.isNaN(value)
        ? build.constant(type, BigInt(`0x${digits}`))
        : build.constant(isDouble ? "f64" : "f32", value);
    }
    const integer = integerLiteral(written);
    if (integer !== undefined) return build.constant(type, integer);
    return Number.isNaN(Number(written))
      ? this.refuse()
      : build.constant(isFloat(type) ? type : "f64", Number(written));
  }

  #special(written: string): ValueId {
    const { build } = this;
    if (written === "WARP_SZ") return build.launch("warpWidth");
    if (written === "%warpid") return build.op("udiv", localLinearId(build), build.launch("warpWidth"));
    if (unknowable.test(written)) return build.emit({ op: "call", name: written }, "i64");
    const [, name = "", axis = "x"] = /^%(\w+)(?:\.([xyz]))?$/.exec(written) ?? [];
    const query = launchRegisters.get(name);
    if (query) return build.launch(query, "xyz".indexOf(axis) as 0 | 1 | 2);
    const relation = /^lanemask_(eq|[lg][te])$/.exec(name)?.[1] ?? this.refuse();
    const own = build.op("shl", build.constant("i64", 1), build.launch("lane"));
    const below = build.opWith("sub", /le|gt/.test(relation) ? build.opWith("shl", own, 1) : own, 1);
    return relation === "eq" ? own : relation.startsWith("l") ? below : build.opWith("xor", below, -1);
  }
}

export function integerLiteral(written: string): bigint | undefined {
  const [, sign, digits] = /^(-?)(0x[\da-f]+|0b[01]+|\d+)U?$/i.exec(written) ?? [];
  if (digits === undefined) return undefined;
  const size = BigInt(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits);
  return sign ? -size : size;
}
