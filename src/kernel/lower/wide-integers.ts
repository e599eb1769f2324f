import { type Instruction, Unsupported } from "../ir/syntax.js";
import type { IntegerPredicate, ValueId } from "../program.js";
import { componentBits } from "./arithmetic.js";
import { extendSign, extractSlot, keepLowBits, piecesOf, slotsOf } from "./bits.js";
import type { Builder } from "./builder.js";
import type { Scalars } from "./context.js";

/** The upper half of the 128-bit product of two unsigned `i64`. */
export function upperProduct(build: Builder, left: ValueId, right: ValueId): ValueId {
  const low = (word: ValueId): ValueId => keepLowBits(build, word, 32);
  const high = (word: ValueId): ValueId => build.opWith("lshr", word, 32);
  const mad = (a: ValueId, b: ValueId, c: ValueId): ValueId => build.op("add", build.op("mul", a, b), c);
  const first = mad(high(left), low(right), high(build.op("mul", low(left), low(right))));
  const second = mad(low(left), high(right), low(first));
  return mad(high(left), high(right), build.op("add", high(first), high(second)));
}

/** An instruction on integers wider than 64 bits, which LLVM makes from closed forms of sums and from packed structs. */
export function lowerWide(build: Builder, instruction: Instruction, operands: readonly Scalars[]): Scalars {
  const { opcode, type } = instruction;
  const [left, right] = operands as [Scalars, Scalars];
  const slots = slotsOf(type);
  const shifted = (bits: number): Scalars => {
    const pieces = piecesOf(slotsOf(instruction.operands[0]!.type), left, bits);
    return slots.map((slot) => extractSlot(build, pieces, slot));
  };
  const predicate = instruction.keywords.at(-1) as IntegerPredicate;
  const amount = right && build.integerValue(right[0]!);

  if (opcode === "zext" || opcode === "trunc") return shifted(0);
  if ((opcode === "shl" || opcode === "lshr") && amount !== undefined)
    return shifted(Number(opcode === "shl" ? amount : -amount));
  if (opcode === "and" || opcode === "or" || opcode === "xor")
    return left.map((limb, index) => build.op(opcode, limb, right[index]!));
  if (opcode === "icmp" && (predicate === "eq" || predicate === "ne")) {
    const differences = left.map((limb, index) => build.op("xor", limb, right[index]!));
    return [
      build.icmp(
        predicate,
        differences.reduce((a, b) => build.op("or", a, b)),
        build.constant("i64", 0),
      ),
    ];
  }
  const pair = slots.length === 2 ? lowerPair(build, instruction, left, right) : undefined;
  if (pair) return [pair[0], keepLowBits(build, pair[1], slots[1]!.bits)];
  throw new Unsupported(`${opcode} on integers wider than 64 bits`);
}

function lowerPair(
  build: Builder,
  { opcode, operands }: Instruction,
  left: Scalars,
  right: Scalars = [],
): [ValueId, ValueId] | undefined {
  const [aLow, aHigh] = left as [ValueId, ValueId];
  const [bLow, bHigh] = right as [ValueId, ValueId];
  if (opcode === "sext" && left.length === 1) {
    const low = build.resize(extendSign(build, aLow, componentBits(operands[0]!.type)), "i64", "sext");
    return [low, build.opWith("ashr", low, 63)];
  }
  if (opcode === "mul") {
    const cross = build.op("add", build.op("mul", aLow, bHigh), build.op("mul", aHigh, bLow));
    return [build.op("mul", aLow, bLow), build.op("add", upperProduct(build, aLow, bLow), cross)];
  }
  if (opcode !== "add" && opcode !== "sub") return undefined;
  const low = build.op(opcode, aLow, bLow);
  const carry = opcode === "add" ? build.icmp("ult", low, aLow) : build.icmp("ult", aLow, bLow);
  return [low, build.op(opcode, build.op(opcode, aHigh, bHigh), build.resize(carry, "i64"))];
}
