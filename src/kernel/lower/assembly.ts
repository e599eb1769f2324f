import { type Instruction, Unsupported } from "../ir/syntax.js";
import type { AtomicOp, LaunchQuery, ScalarType, ValueId } from "../program.js";
import { isFloat, scalarBytes } from "../scalars.js";
import { slotsOf } from "./bits.js";
import type { Builder } from "./builder.js";
import { updateFor } from "./builtins/atomics.js";
import type { Context, Scalars } from "./context.js";
import type { Pointer } from "./memory.js";

// The instructions and registers are those of NVIDIA's "Parallel Thread Execution ISA", chapters 9 and 10.

/** Those that only compute on registers. Of AMD's, `v_cmpx` switches lanes off. */
const arithmetic = new RegExp(
  `^(?:${[
    "abs|addc?|subc?|mul(?:24)?|mad(?:c|24)?|sad|div|rem|neg|min|max|popc|clz|bfind|fns|brev|bf[ei]|bmsk|szext|dp[24]a",
    "fma|rcp|r?sqrt|sin|cos|lg2|ex2|tanh|copysign|testp|setp?|selp|slct|and|x?or|c?not|lop3|sh[flr]|mov|prmt|cvt",
    "v(?:add|sub|avrg|absdiff|min|max|sh[lr]|mad|set)[24]?|shfl|vote|match|redux|activemask|mma|v_(?!cmpx|mbcnt)\\w+",
  ].join("|")})$`,
);
const hints = /^(?:membar|fence|prefetchu?|nanosleep|bar\.warp\.sync)\b/;
const launchRegisters: Partial<Record<string, LaunchQuery>> = {
  tid: "localId",
  ntid: "enqueuedLocalSize",
  ctaid: "groupId",
  nctaid: "groupCount",
  laneid: "lane",
};
const atomicUpdates: Partial<Record<string, AtomicOp>> = {
  exch: "xchg",
  cas: "cmpxchg",
  inc: "incwrap",
  dec: "decwrap",
};

interface Statement {
  readonly text: string;
  /** The opcode, then its qualifiers. */
  readonly words: readonly string[];
  readonly operands: readonly string[];
}

/**
 * Models moves, loads, stores, atomics and barriers in PTX. Gives nothing for assembly that only computes on its
 * operands, which may stay opaque, and refuses any other.
 */
export function lowerAssembly(
  context: Context,
  instruction: Instruction,
  args: readonly Scalars[],
): Scalars | undefined {
  const { text, constraints } = instruction.assembly!;
  const statements = statementsOf(text);
  const temporaries = new Set(text.match(/\.reg\b[^;]*/g)?.flatMap((names) => names.match(/%[a-z_]+/gi) ?? []));
  const computes = ({ text, words }: Statement): boolean =>
    arithmetic.test(words[0]!) &&
    !/\[(?!\d+(?::\d+|(?:,\d+)+)\])|\b(?:exec|m0|ttmp)/.test(text) &&
    (text.match(/%[a-z_]+/gi) ?? []).every((name) => temporaries.has(name));
  const isInMemory = constraints.some((constraint) => constraint.includes("*"));
  const hasPointer = instruction.operands.some(({ type }) => type.kind === "pointer");
  const results = slotsOf(instruction.type).map(({ type }) => type);
  const ptx = new PtxLowering(context, results, constraints, args);
  const lacking = isInMemory ? statements[0] : statements.find((statement) => !ptx.run(statement));
  if (!lacking && !isInMemory) return ptx.results();
  if (!isInMemory && !hasPointer && statements.every(computes)) return undefined;
  const fromLacking = statements.slice(statements.indexOf(lacking!));
  const shown = (fromLacking.find((statement) => !computes(statement)) ?? lacking)?.text ?? "";
  throw new Unsupported(
    `the inline assembly "${shown.replace(/\$(\d)/g, "%$1")}". Write it in plain code or with built-in functions`,
  );
}

function statementsOf(assembly: string): Statement[] {
  return assembly
    .replace(/\/\/.*|\/\*[^]*?\*\//g, "")
    .split(/;|\n(?=\s*[a-z]+_)/)
    .map((text) =>
      text
        .replace(/^[\s{}]+/, "")
        .replace(/\s+/g, " ")
        .trim(),
    )
    .filter((text) => text !== "" && !text.startsWith(".reg"))
    .map((text) => {
      const [, opcode = "", rest = ""] = /^(?:@\S+ )?([\w.:]*)(.*)/.exec(text)!;
      const operands = rest.replaceAll(" ", "").match(/\{[^}]*\}|[^,]+/g) ?? [];
      return { text, words: opcode.split("."), operands };
    });
}

class PtxLowering {
  readonly #context: Context;
  readonly #build: Builder;
  readonly #resultTypes: readonly ScalarType[];
  /** By the operand's name, such as `$0`. */
  readonly #registers = new Map<string, ValueId>();

  constructor(
    context: Context,
    resultTypes: readonly ScalarType[],
    constraints: readonly string[],
    args: readonly Scalars[],
  ) {
    [this.#context, this.#build, this.#resultTypes] = [context, context.build, resultTypes];
    const inputs = constraints.filter((constraint) => !/^[=~]/.test(constraint));
    inputs.forEach((constraint, index) => {
      if (args[index]?.length !== 1) return;
      // A number ties the input to that output.
      const number = /^\d+$/.test(constraint) ? constraint : resultTypes.length + index;
      this.#registers.set(`$${number}`, args[index]![0]!);
    });
  }

  /** Nothing if an output was never written. */
  results(): Scalars | undefined {
    const values = this.#resultTypes.map((_, index) => this.#registers.get(`$${index}`));
    return values.every((value) => value !== undefined) ? values : undefined;
  }

  /** False if the statement is not one that is modelled. */
  run({ text, words, operands }: Statement): boolean {
    if (text.startsWith("@")) return false;
    if (hints.test(text)) return true;
    if (/^bar(?:rier)?(?:\.cta)?\.sync(?:\.aligned)? \d+$/.test(text)) {
      this.#build.emit({ op: "barrier" }, "void");
      return true;
    }
    const [, kind, bits] = /^([busf])(8|16|32|64)$/.exec(words.at(-1)!) ?? [];
    if (kind === undefined || operands.length < 2 || words.includes("param") || words.includes("async")) return false;
    const type = `${kind === "f" ? "f" : "i"}${bits}` as ScalarType;
    const [first, second] = operands as [string, string];
    const { memory } = this.#context;
    switch (words[0]) {
      case "mov":
        return this.#write([first], this.#read([second], type), kind);
      case "ld":
      case "ldu": {
        const targets = listOf(first);
        const pointer = this.#pointer(second, targets.length * scalarBytes(type));
        return this.#write(targets, pointer && memory.loadScalars(pointer, type, targets.length), kind);
      }
      case "st": {
        const values = this.#read(listOf(second), type);
        const pointer = values && this.#pointer(first, values.length * scalarBytes(type));
        if (pointer) memory.storeScalars(pointer, values);
        return pointer !== undefined;
      }
      case "red":
        return this.#atomic(words, operands, type) !== undefined;
      case "atom":
        return this.#write([first], this.#atomic(words, operands.slice(1), type), kind);
      default:
        return false;
    }
  }

  #atomic(words: readonly string[], [address, ...rest]: readonly string[], type: ScalarType): Scalars | undefined {
    const name = words.find((word) => /^(?:add|and|x?or|min|max|exch|cas|inc|dec)$/.test(word));
    const pointer = this.#pointer(address!, scalarBytes(type));
    const values = this.#read(rest.slice(0, name === "cas" ? 2 : 1), type);
    if (name === undefined || !pointer || values?.length !== (name === "cas" ? 2 : 1)) return undefined;
    const update = atomicUpdates[name] ?? updateFor(name, type, words.at(-1)!.startsWith("u"));
    return [this.#context.memory.atomic(update, pointer, ...values)];
  }

  /** Only a 64-bit address says which memory it lies in. */
  #pointer(operand: string, alignment: number): Pointer | undefined {
    const [, base = "", distance] = /^\[(\$\d+)(?:\+(.+))?\]$/.exec(operand) ?? [];
    const address = this.#registers.get(base);
    const [offset] = this.#read([distance ?? "0"], "i64") ?? [];
    if (address === undefined || offset === undefined || this.#build.typeOf(address) !== "i64") return undefined;
    return { address: this.#build.advance(address, offset), space: undefined, alignment };
  }

  #read(operands: readonly string[], type: ScalarType): Scalars | undefined {
    const values = operands.map((operand) => this.#value(operand, type));
    return values.every((value) => value !== undefined) ? values.map((value) => this.#as(value, type, "s")) : undefined;
  }

  #value(operand: string, type: ScalarType): ValueId | undefined {
    const build = this.#build;
    if (/^(?:-?[1-9]\d*|0|0x[\da-f]+)$/i.test(operand)) return build.constant(type, BigInt(operand));
    if (/^0f[\da-f]{8}$/i.test(operand)) return build.constant("i32", BigInt(`0x${operand.slice(2)}`));
    if (isFloat(type) && /^-?\d+\.\d*$/.test(operand)) return build.constant(type, Number(operand));
    const [, name = "", axis = "x"] = /^%(\w+)(?:\.([xyz]))?$/.exec(operand) ?? [];
    const query = Object.hasOwn(launchRegisters, name) ? launchRegisters[name] : undefined;
    if (query) return build.launch(query, "xyz".indexOf(axis) as 0 | 1 | 2);
    const relation = /^lanemask_(eq|[lg][te])$/.exec(name)?.[1];
    if (relation === undefined) return this.#registers.get(operand);
    const own = build.op("shl", build.constant("i64", 1), build.launch("lane"));
    const below = build.opWith("sub", /le|gt/.test(relation) ? build.opWith("shl", own, 1) : own, 1);
    return relation === "eq" ? own : relation.startsWith("l") ? below : build.opWith("xor", below, -1);
  }

  #write(targets: readonly string[], values: Scalars | undefined, kind: string): boolean {
    const types = targets.map((target) => this.#resultTypes[Number(/^\$(\d+)$/.exec(target)?.[1])]);
    if (!values || types.includes(undefined)) return false;
    targets.forEach((target, index) => this.#registers.set(target, this.#as(values[index]!, types[index]!, kind)));
    return true;
  }

  /** The same bits in a register of another type. Only a signed value is widened with its sign. */
  #as(value: ValueId, type: ScalarType, kind: string): ValueId {
    const build = this.#build;
    if (build.typeOf(value) === type) return value;
    const integer = (of: ScalarType): ScalarType => of.replace("f", "i") as ScalarType;
    const bits = build.cast("bitcast", value, integer(build.typeOf(value)));
    return build.cast("bitcast", build.resize(bits, integer(type), kind === "s" ? "sext" : "zext"), type);
  }
}

function listOf(operand: string): string[] {
  return operand.replace(/[{}]/g, "").split(",");
}
