import { fieldsOf, roundedToBfloat, wordOf } from "../../lower/builtins/bit-fields.js";
import { floatToInteger, integerToFloat, narrowFloat } from "../../lower/builtins/conversions.js";
import { integerRange } from "../../lower/builtins/integers.js";
import type { FloatOp, FloatType, ValueId } from "../../program.js";
import { integerBits } from "../../scalars.js";
import type { Instructions, Step } from "../step.js";
import type { PtxType } from "../types.js";

const roundings: Readonly<Record<string, string>> = { rn: "rte", rz: "rtz", rm: "rtn", rp: "rtp" };
const toWhole: Readonly<Record<string, string>> = { rni: "rint", rzi: "trunc", rmi: "floor", rpi: "ceil" };
const directions: Readonly<Record<string, number>> = { rm: -1, rz: 0, rp: 1 };

export function isFloatType({ kind }: PtxType): boolean {
  return kind === "f" || kind === "bf";
}

/** The numbers in an operand: two for a pair, and a bfloat16 as a float. */
export function floatsOf(step: Step, operand: number, type = step.type): ValueId[] {
  const { build } = step;
  const whole = step.read(operand, type.whole);
  if (type.count === 1 && type.kind === "f") return [whole];
  return step.implied(() =>
    (type.count === 1 ? [whole] : fieldsOf(build, whole, 16)).map((bits) =>
      type.kind === "f" ? step.as(bits, "f16") : step.as(build.opWith("shl", build.resize(bits, "i32"), 16), "f32"),
    ),
  );
}

function packed(step: Step, numbers: readonly ValueId[], type: PtxType): ValueId {
  const { build } = step;
  return step.implied(() => {
    const parts = numbers.map((x) => (type.kind === "bf" ? roundedToBfloat(build, x) : x));
    return parts.length === 1
      ? parts[0]!
      : wordOf(
          build,
          parts.map((x) => step.as(x, "i32")),
          16,
        );
  });
}

/** `.sat` and `.relu`, which cost nothing. */
function clamped(step: Step, x: ValueId): ValueId {
  const { build } = step;
  if (!step.has("sat") && !step.has("relu")) return x;
  return step.implied(() => {
    const floored = build.math("fmax", x, build.like(x, 0));
    return step.has("sat") ? build.math("fmin", floored, build.like(x, 1)) : floored;
  });
}

type Formula = (step: Step, x: ValueId, y: ValueId, z: ValueId) => ValueId;

function componentwise(formula: Formula): (step: Step) => void {
  return (step) => {
    if (step.type.bits * step.type.count > 32 && step.type.count > 1) return step.unknown("asm", step.inputs(1));
    const sources = step.operands.slice(1).map((_, at) => floatsOf(step, at + 1));
    const compute = (at: number): ValueId =>
      clamped(step, formula(step, ...(sources.map((numbers) => numbers[at]) as [ValueId, ValueId, ValueId])));
    const results = sources[0]!.map((_, at) => (at === 0 ? compute(0) : step.implied(() => compute(at))));
    step.write(0, packed(step, results, step.type));
  };
}

/** The function of `mathFunctions` that rounds as the instruction says, if that is not to the nearest. */
function directed(step: Step, name: string, operands: readonly ValueId[]): ValueId | undefined {
  const { build, type } = step;
  const way = directions[step.find(/^r[mzp]$/) ?? ""];
  if (way === undefined || type.bits < 32) return undefined;
  return build.math(name, ...operands, build.like(operands[0]!, way), build.like(operands[0]!, type.bits / 8));
}

function arithmetic(op: FloatOp): Formula {
  return (step, x, y) => {
    const { build } = step;
    if (!step.find(/^r[mzp]$/)) return build.op(op, x, y);
    const terms = op === "fmul" ? [x, y, build.like(x, -0)] : [y, build.like(x, op === "fadd" ? 1 : -1), x];
    return directed(step, "rounded_fma", terms)!;
  };
}

const quotient: Formula = (step, x, y) =>
  step.has("approx") || step.has("full")
    ? step.build.math("native_divide", x, y)
    : (directed(step, "rounded_divide", [x, y]) ?? step.build.op("fdiv", x, y));

const named =
  (name: string, count = 1): Formula =>
  ({ build }, ...operands) =>
    build.math(name, ...operands.slice(0, count));

function extremeOf(name: string): Formula {
  return ({ build }, ...operands) => operands.reduce((x, y) => build.math(name, x, y));
}

export const floatInstructions: Instructions = Object.fromEntries(
  Object.entries<Formula>({
    add: arithmetic("fadd"),
    sub: arithmetic("fsub"),
    mul: arithmetic("fmul"),
    "fma|mad": (step, x, y, z) => directed(step, "rounded_fma", [x, y, z]) ?? step.build.math("fma", x, y, z),
    div: quotient,
    rcp: (step, x) => quotient(step, step.build.like(x, 1), x, x),
    sqrt: (step, x) =>
      directed(step, "rounded_sqrt", [x]) ?? step.build.math(step.has("approx") ? "native_sqrt" : "sqrt", x),
    rsqrt: named("rsqrt"),
    sin: named("native_sin"),
    cos: named("native_cos"),
    lg2: named("native_log2"),
    ex2: named("native_exp2"),
    tanh: named("native_tanh"),
    min: extremeOf("fmin"),
    max: extremeOf("fmax"),
    // The instruction that uses the result applies these to its operand.
    abs: (step, x) => step.implied(() => step.build.math("fabs", x)),
    neg: (step, x) => step.implied(() => step.build.negate(x)),
    copysign: ({ build }, sign, size) => build.math("copysign", size, sign),
  }).map(([opcode, formula]) => [opcode, componentwise(formula)]),
);

function converted(step: Step, x: ValueId, from: PtxType, to: PtxType): ValueId {
  const { build } = step;
  const rounding = roundings[step.find(/^r[nzmp]$/) ?? "rn"];
  const target = (to.kind === "bf" ? "f32" : to.scalar) as FloatType;
  if (!isFloatType(from)) return clamped(step, integerToFloat(build, x, target, from.kind !== "s", rounding));
  const toInteger = toWhole[step.find(/^r[nzmp]i$/) ?? ""];
  if (isFloatType(to))
    return clamped(step, narrowFloat(build, toInteger ? build.math(toInteger, x) : x, target, rounding));
  const whole = toInteger && toInteger !== "trunc" ? step.implied(() => build.math(toInteger, x)) : x;
  // As in C, a float that the integer cannot hold gives no certain value. Clamping it would hide an address's form.
  return floatToInteger(build, whole, to.scalar, to.kind !== "s", to.bits < 32);
}

function resized(step: Step, from: PtxType, to: PtxType): ValueId {
  const { build } = step;
  let x = step.read(1, from.scalar);
  if (step.has("sat")) {
    const [fromLeast, fromMost] = integerRange(from.bits, from.kind !== "s");
    const [least, most] = integerRange(to.bits, to.kind !== "s");
    if (least > fromLeast) x = build.opWith("smax", x, least);
    if (most < fromMost) x = build.opWith(from.kind === "s" ? "smin" : "umin", x, most);
  }
  return build.resize(x, to.scalar, from.kind === "s" ? "sext" : "zext");
}

/** The first source of a pair is its upper half. An `e5m2` is the upper byte of a half. */
function convertedFp8s(step: Step, to: PtxType, from: PtxType): ValueId {
  const { build } = step;
  const isE5m2 = step.has("e5m2x2");
  if (to.kind !== "other") {
    const pair = step.read(1, "i32");
    return isE5m2
      ? wordOf(
          build,
          fieldsOf(build, pair, 8)
            .slice(0, 2)
            .map((byte) => build.opWith("shl", byte, 8)),
          16,
        )
      : build.math("halves_of_e4m3s", pair);
  }
  const numbers = from.count > 1 ? floatsOf(step, 1, from) : [step.read(2, "f32"), step.read(1, "f32")];
  const words = numbers.map((x) => step.as(clamped(step, build.cast("fpcast", x, "f32")), "i32"));
  return build.math("fp8s_of_floats", ...words, build.constant("i32", Number(isE5m2)), build.constant("i32", 1));
}

export function convert(step: Step): void {
  const { build } = step;
  const [to, from = step.refuse()] = step.types as [PtxType, PtxType?];
  if (to.scalar === "f32" && to.kind === "other") return step.write(0, step.read(1, "f32"));
  if (step.has("e4m3x2") || step.has("e5m2x2"))
    return step.write(
      0,
      step.single(() => convertedFp8s(step, to, from)),
    );
  if (to.kind === "other" || from.kind === "other" || step.has("pack")) return step.unknown("asm", step.inputs(1));
  if (!isFloatType(from) && !isFloatType(to)) return step.write(0, resized(step, from, to));
  // The first source of a pair is its upper half.
  const sources = step.operands
    .slice(1)
    .map((_, at) => (isFloatType(from) ? floatsOf(step, at + 1, from)[0]! : step.read(at + 1, from.scalar)));
  const make = (): ValueId => {
    const numbers = sources.toReversed().map((x) => converted(step, x, from, to));
    return isFloatType(to) ? packed(step, numbers, to) : numbers[0]!;
  };
  const isOneCast = to.count === 1 && to.kind !== "bf" && integerBits(build.typeOf(sources[0]!)) >= 16;
  step.write(0, isOneCast ? make() : step.single(make));
}
