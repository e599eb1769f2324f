import type { Builder } from "../../lower/builder.js";
import { fieldsOf, wordOf } from "../../lower/builtins/bit-fields.js";
import { extreme, funnelShift, upperHalf } from "../../lower/builtins/integers.js";
import type { IntegerOp, ScalarType, ValueId } from "../../program.js";
import type { Instructions, Step } from "../step.js";

/** The carry flag, which is kept among the registers. */
export const CARRY = "%carry";

const isSigned = (step: Step): boolean => step.type.kind === "s";

function widened(step: Step, operand: number, type: ScalarType): ValueId {
  return step.as(step.read(operand), type, isSigned(step));
}

/** `add`, `sub` and `mad`, with their forms that take and leave a carry. */
function sum(step: Step, op: "add" | "sub", x: ValueId, y: ValueId): void {
  const { build, registers, statement } = step;
  if (step.has("sat")) {
    const exact = build.op(op, step.as(x, "i64", true), step.as(y, "i64", true));
    return step.write(0, build.opWith("smax", build.opWith("smin", exact, 2 ** 31 - 1), -(2 ** 31)));
  }
  const partial = build.op(op, x, y);
  const carried = (result: ValueId, from: ValueId): ValueId => build.icmp(op === "add" ? "ult" : "ugt", result, from);
  let [result, carry] = [partial, step.implied(() => carried(partial, x))];
  if (statement.opcode.endsWith("c")) {
    const incoming = registers.values.get(CARRY) ?? build.emit({ op: "call", name: "asm" }, "i1");
    step.implied(() => {
      result = build.op(op, partial, build.resize(incoming, build.typeOf(x)));
      carry = build.op("or", carry, carried(result, partial));
    });
  }
  if (step.has("cc")) registers.values.set(CARRY, carry);
  step.write(0, result);
}

function product(step: Step): ValueId {
  const { build, type, statement } = step;
  if (statement.opcode.endsWith("24")) {
    const [x, y] = [1, 2].map((at) =>
      step.implied(() => build.opWith(isSigned(step) ? "ashr" : "lshr", build.opWith("shl", step.read(at), 8), 8)),
    );
    if (!step.has("hi")) return build.op("mul", x!, y!);
    const exact = build.op("mul", step.as(x!, "i64", true), step.as(y!, "i64", true));
    return build.resize(build.opWith("lshr", exact, 16), "i32");
  }
  if (step.has("hi")) return upperHalf(build, step.read(1), step.read(2), !isSigned(step));
  const wide = step.has("wide") ? (`i${2 * type.bits}` as ScalarType) : type.whole;
  return build.op("mul", widened(step, 1, wide), widened(step, 2, wide));
}

function binary(signed: IntegerOp, unsigned = signed): (step: Step) => void {
  return (step) => step.write(0, step.build.op(isSigned(step) ? signed : unsigned, step.read(1), step.read(2)));
}

function logic(step: Step): void {
  const { build, type, statement } = step;
  const op = statement.opcode as IntegerOp;
  // The builder would turn a negation into a subtraction.
  if (type.kind === "pred") step.write(0, build.compute({ op }, "i1", [step.read(1), step.read(2)]));
  else binary(op)(step);
}

/** A shift by the width or more leaves nothing but the sign. */
function shifted(build: Builder, op: "shl" | "lshr" | "ashr", x: ValueId, by: ValueId, bits: number): ValueId {
  const fixed = build.integerValue(by);
  const amount = build.resize(by, build.typeOf(x));
  if (fixed !== undefined && fixed >= 0n && fixed < bits) return build.op(op, x, amount);
  const beyond = op === "ashr" ? build.opWith("ashr", x, bits - 1) : build.like(x, 0);
  return build.select(build.icmp("ult", by, build.like(by, bits)), build.op(op, x, amount), beyond);
}

function shift(step: Step): void {
  const op = step.statement.opcode === "shl" ? "shl" : isSigned(step) ? "ashr" : "lshr";
  const [x, by] = [step.read(1), step.read(2, "i32")];
  step.write(
    0,
    step.single(() => shifted(step.build, op, x, by, step.type.bits)),
  );
}

function lowOnes(step: Step, count: ValueId): ValueId {
  const { build, type } = step;
  return build.opWith("sub", shifted(build, "shl", build.constant(type.whole, 1), count, type.bits), 1);
}

function extractField(step: Step): ValueId {
  const { build, type } = step;
  const [start, length] = [2, 3].map((at) => build.opWith("and", step.read(at, "i32"), 255)) as [ValueId, ValueId];
  const lowered = shifted(build, isSigned(step) ? "ashr" : "lshr", step.read(1), start, type.bits);
  if (!isSigned(step)) return build.op("and", lowered, lowOnes(step, length));
  const spare = build.op("sub", build.constant("i32", type.bits), build.opWith("umin", length, type.bits));
  return shifted(build, "ashr", shifted(build, "shl", lowered, spare, type.bits), spare, type.bits);
}

function insertField(step: Step): ValueId {
  const { build, type } = step;
  const [start, length] = [3, 4].map((at) => build.opWith("and", step.read(at, "i32"), 255)) as [ValueId, ValueId];
  const placed = (x: ValueId): ValueId => shifted(build, "shl", x, start, type.bits);
  const mask = lowOnes(step, length);
  const kept = build.op("and", step.read(2), build.opWith("xor", placed(mask), -1));
  return build.op("add", kept, placed(build.op("and", step.read(1), mask)));
}

/** A count of bits, which `.wrap` takes modulo 32. */
function bitCount(step: Step, operand: number): ValueId {
  return step.has("wrap") ? step.build.opWith("and", step.read(operand, "i32"), 31) : step.read(operand, "i32");
}

function extended(step: Step): ValueId {
  const { build } = step;
  const spare = build.op("sub", build.constant("i32", 32), build.opWith("umin", bitCount(step, 2), 32));
  return shifted(build, isSigned(step) ? "ashr" : "lshr", shifted(build, "shl", step.read(1), spare, 32), spare, 32);
}

function countBits(step: Step, name: "popcount" | "clz", x: ValueId): ValueId {
  const { build } = step;
  const low = build.math(name, build.resize(x, "i32"));
  if (step.type.bits <= 32) return low;
  const upper = build.resize(build.opWith("lshr", x, 32), "i32");
  const high = build.math(name, upper);
  return name === "popcount"
    ? build.op("add", low, high)
    : build.select(build.isNonZero(upper), high, build.opWith("add", low, 32));
}

function findBit(step: Step): ValueId {
  const { build, type } = step;
  const source = step.read(1);
  const x = isSigned(step) ? build.op("xor", source, build.opWith("ashr", source, type.bits - 1)) : source;
  const zeros = countBits(step, "clz", x);
  const place = step.has("shiftamt") ? zeros : build.op("sub", build.constant("i32", type.bits - 1), zeros);
  return build.select(build.isNonZero(x), place, build.constant("i32", -1));
}

function reversed(step: Step): ValueId {
  const { build } = step;
  const half = (x: ValueId): ValueId => build.math("bitreverse", build.resize(x, "i32"));
  const x = step.read(1);
  if (step.type.bits === 32) return half(x);
  return build.op(
    "add",
    build.opWith("shl", build.resize(half(x), "i64"), 32),
    build.resize(half(build.opWith("lshr", x, 32)), "i64"),
  );
}

/** Each nibble of the selector picks one of eight bytes, or with its top bit that byte's sign. */
function permuted(step: Step): ValueId {
  const { build } = step;
  const both = step.read(`{${step.operands[1]},${step.operands[2]}}`, "i64");
  const bytes = [0, 4, 8, 12].map((place) => {
    const nibble = build.opWith("lshr", step.read(3), place);
    const distance = build.resize(build.opWith("shl", build.opWith("and", nibble, 7), 3), "i64");
    const byte = build.resize(build.resize(build.op("lshr", both, distance), "i8"), "i32", "sext");
    return build.select(build.isNonZero(build.opWith("and", nibble, 8)), build.opWith("ashr", byte, 8), byte);
  });
  return wordOf(build, bytes, 8);
}

/** The table's bits say which combinations of the three operands' bits give a one. */
function lookedUp(step: Step): ValueId {
  const { build } = step;
  const table = step.constant(4);
  const inputs = [3, 2, 1].map((at) => step.read(at));
  const rows = [0, 1, 2, 3, 4, 5, 6, 7].filter((row) => (table >> row) & 1);
  return rows
    .map((row) =>
      inputs
        .map((x, bit) => ((row >> bit) & 1 ? x : build.opWith("xor", x, -1)))
        .reduce((a, b) => build.op("and", a, b)),
    )
    .reduce((a, b) => build.op("or", a, b), build.constant("i32", 0));
}

function dotProduct(step: Step): ValueId {
  const { build, types, statement } = step;
  const x = fieldsOf(build, step.read(1, "i32"), statement.opcode === "dp4a" ? 8 : 16, types[0]!.kind === "u");
  const y = fieldsOf(build, step.read(2, "i32"), 8, step.type.kind === "u").slice(step.has("hi") ? 2 : 0);
  return x.reduce((total, each, at) => build.op("add", total, build.op("mul", each, y[at]!)), step.read(3, "i32"));
}

function funnel(step: Step): ValueId {
  const { build } = step;
  const [low, high, by] = [step.read(1), step.read(2), step.read(3)];
  const wrapped = funnelShift(build, step.has("l") ? "left" : "right", high, low, by);
  if (!step.has("clamp")) return wrapped;
  return build.select(build.icmp("ult", by, build.like(by, 32)), wrapped, step.has("l") ? low : high);
}

function single(formula: (step: Step) => ValueId): (step: Step) => void {
  return (step) =>
    step.write(
      0,
      step.single(() => formula(step)),
    );
}

export const integerInstructions: Instructions = {
  "addc?": (step) => sum(step, "add", step.read(1), step.read(2)),
  "subc?": (step) => sum(step, "sub", step.read(1), step.read(2)),
  "mul(?:24)?": (step) => step.write(0, product(step)),
  "mad(?:c|24)?": (step) => {
    const factor = product(step);
    sum(step, "add", step.read(3, step.build.typeOf(factor)), factor);
  },
  div: binary("sdiv", "udiv"),
  rem: binary("srem", "urem"),
  "min|max": (step) => {
    const { build, statement } = step;
    const value = extreme(build, statement.opcode as "min" | "max", step.read(1), step.read(2), !isSigned(step));
    step.write(0, step.has("relu") ? build.opWith("smax", value, 0) : value);
  },
  abs: single((step) => step.build.op("smax", step.read(1), step.build.negate(step.read(1)))),
  neg: (step) => step.write(0, step.build.negate(step.read(1))),
  sad: single((step) => {
    const [most, least] = (["max", "min"] as const).map((which) =>
      extreme(step.build, which, step.read(1), step.read(2), !isSigned(step)),
    );
    return step.build.op("add", step.read(3), step.build.op("sub", most!, least!));
  }),
  "and|x?or": logic,
  not: (step) =>
    step.write(0, step.type.kind === "pred" ? step.not(step.read(1)) : step.build.opWith("xor", step.read(1), -1)),
  cnot: (step) => step.write(0, step.build.resize(step.not(step.build.isNonZero(step.read(1))), step.type.whole)),
  "sh[lr]": shift,
  shf: single(funnel),
  bfe: single(extractField),
  bfi: single(insertField),
  bmsk: single((step) => shifted(step.build, "shl", lowOnes(step, bitCount(step, 2)), bitCount(step, 1), 32)),
  szext: single(extended),
  bfind: single(findBit),
  popc: (step) => step.write(0, countBits(step, "popcount", step.read(1))),
  clz: (step) => step.write(0, countBits(step, "clz", step.read(1))),
  brev: (step) => step.write(0, reversed(step)),
  prmt: (step) => (step.statement.qualifiers.length > 1 ? step.unknown("asm", step.inputs(1)) : single(permuted)(step)),
  lop3: single(lookedUp),
  "dp[24]a": single(dotProduct),
};
