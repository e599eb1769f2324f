import type { ValueId } from "../../program.js";
import { integerBits, isFloat } from "../../scalars.js";
import { componentBits } from "../arithmetic.js";
import { extendSign, integerHolding, keepLowBits } from "../bits.js";
import type { Builder } from "../builder.js";
import { upperProduct } from "../wide-integers.js";
import { type Builtin, type Builtins, type Call, type Formula, formulas, scalarArgument } from "./call.js";

function width(build: Builder, x: ValueId): number {
  return integerBits(build.typeOf(x));
}

/** LLVM's intrinsics carry the sign in their name, and OpenCL's builtins in their signature. */
function isUnsigned({ name, unsigned }: Call): boolean {
  return unsigned || name.startsWith("llvm.u");
}

export function extreme(build: Builder, which: "min" | "max", x: ValueId, y: ValueId, unsigned: boolean): ValueId {
  return isFloat(build.typeOf(x)) ? build.math(`f${which}`, x, y) : build.op(`${unsigned ? "u" : "s"}${which}`, x, y);
}

export function integerRange(bits: number, unsigned: boolean): [least: bigint, most: bigint] {
  const count = 1n << BigInt(bits);
  return unsigned ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}

function isNegative(build: Builder, x: ValueId): ValueId {
  return build.icmp("slt", x, build.like(x, 0));
}

export function upperHalf(build: Builder, x: ValueId, y: ValueId, unsigned: boolean): ValueId {
  const bits = width(build, x);
  if (bits === 32) return build.math(unsigned ? "umulhi" : "mulhi", x, y);
  if (bits < 32) {
    const widen = (value: ValueId): ValueId => build.resize(value, "i32", unsigned ? "zext" : "sext");
    return build.resize(build.opWith("lshr", build.op("mul", widen(x), widen(y)), bits), build.typeOf(x));
  }
  const excess = (a: ValueId, b: ValueId): ValueId => build.op("and", build.opWith("ashr", a, 63), b);
  const upper = upperProduct(build, x, y);
  return unsigned ? upper : build.op("sub", upper, build.op("add", excess(x, y), excess(y, x)));
}

function overflows(build: Builder, op: "add" | "sub" | "mul", x: ValueId, y: ValueId, unsigned: boolean): ValueId {
  const result = build.op(op, x, y);
  if (op === "mul") {
    const expected = unsigned ? build.like(x, 0) : build.opWith("ashr", result, width(build, x) - 1);
    return build.icmp("ne", upperHalf(build, x, y, unsigned), expected);
  }
  if (unsigned) return op === "add" ? build.icmp("ult", result, x) : build.icmp("ult", x, y);
  return build.icmp("ne", build.icmp(op === "add" ? "slt" : "sgt", result, x), isNegative(build, y));
}

export function saturating(op: "add" | "sub"): Formula {
  return (build, [x, y], call) => {
    const unsigned = isUnsigned(call);
    if (unsigned && op === "sub") return build.op("sub", build.op("umax", x, y), y);
    const [least, most] = integerRange(width(build, x), unsigned).map((limit) => build.like(x, limit));
    const limit = unsigned ? most! : build.select(isNegative(build, x), least!, most!);
    return build.select(overflows(build, op, x, y, unsigned), limit, build.op(op, x, y));
  };
}

const saturatingMad: Formula = (build, [x, y, z], { unsigned }) => {
  const bits = width(build, x);
  const signOf = (word: ValueId): ValueId => (unsigned ? build.like(x, 0) : build.opWith("ashr", word, bits - 1));
  const product = build.op("mul", x, y);
  const low = build.op("add", product, z);
  const carry = build.resize(build.icmp("ult", low, product), build.typeOf(x));
  const high = build.op("add", build.op("add", upperHalf(build, x, y, unsigned), signOf(z)), carry);
  const [least, most] = integerRange(bits, unsigned).map((limit) => build.like(x, limit));
  const limit = unsigned ? most! : build.select(isNegative(build, high), least!, most!);
  return build.select(build.icmp("eq", high, signOf(low)), low, limit);
};

const withOverflow: Builtin = (call) => {
  const [x, y] = [scalarArgument(call, 0), scalarArgument(call, 1)];
  const op = call.name.slice("llvm.s".length, "llvm.sadd".length) as "add" | "sub" | "mul";
  return [call.build.op(op, x, y), overflows(call.build, op, x, y, isUnsigned(call))];
};

/** The upper word of `high:low << amount`, or the lower word of `high:low >> amount`. */
export function funnelShift(
  build: Builder,
  direction: "left" | "right",
  high: ValueId,
  low: ValueId,
  amount: ValueId,
): ValueId {
  const last = width(build, high) - 1;
  const shift = build.opWith("and", amount, last);
  const rest = build.op("sub", build.like(shift, last), shift);
  return direction === "left"
    ? build.op("or", build.op("shl", high, shift), build.op("lshr", build.opWith("lshr", low, 1), rest))
    : build.op("or", build.op("lshr", low, shift), build.op("shl", build.opWith("shl", high, 1), rest));
}

/** Applies a function of 32 bits to an integer of any width. */
function counting(name: "popcount" | "clz" | "ctz"): Formula {
  return (build, [x], { argumentTypes }) => {
    const bits = componentBits(argumentTypes[0]!);
    const low = build.math(name, build.resize(x, "i32"));
    let count = low;
    if (bits > 32) {
      const high = build.math(name, build.resize(build.opWith("lshr", x, 32), "i32"));
      const first = name === "clz" ? high : low;
      const both = build.op("add", low, high);
      count = name === "popcount" ? both : build.select(build.icmp("eq", first, build.like(first, 32)), both, first);
    }
    if (name === "clz") count = build.opWith("sub", count, (bits > 32 ? 64 : 32) - bits);
    if (name === "ctz" && bits % 32 !== 0) count = build.opWith("umin", count, bits);
    return build.resize(count, build.typeOf(x));
  };
}

const reverseBits: Formula = (build, [x], { argumentTypes }) => {
  const bits = componentBits(argumentTypes[0]!);
  const reversed = (word: ValueId): ValueId => build.math("bitreverse", build.resize(word, "i32"));
  if (bits <= 32) return build.resize(build.opWith("lshr", reversed(x), 32 - bits), build.typeOf(x));
  const [high, low] = [x, build.opWith("lshr", x, 32)].map((word) => build.resize(reversed(word), "i64"));
  return build.opWith("lshr", build.op("or", build.opWith("shl", high!, 32), low!), 64 - bits);
};

const swapBytes: Formula = (build, [x], { argumentTypes }) => {
  const bytes = componentBits(argumentTypes[0]!) / 8;
  return Array.from({ length: bytes }, (_, index) =>
    build.opWith("shl", keepLowBits(build, build.opWith("lshr", x, 8 * index), 8), 8 * (bytes - 1 - index)),
  ).reduce((a, b) => build.op("or", a, b));
};

/** Lets a formula of signed operands work on integers of odd widths. */
function anyWidth(formula: Formula): Formula {
  return (build, args, call) => {
    const bits = componentBits(call.argumentTypes[0]!);
    const extended = args.map((value) => (isUnsigned(call) ? value : extendSign(build, value, bits)));
    return keepLowBits(build, formula(build, extended as [ValueId, ValueId, ValueId], call), bits);
  };
}

export const integerBuiltins: Builtins = [
  ...formulas({
    "(?:llvm\\.[su])?(?:min|max)": anyWidth((build, [x, y], call) =>
      extreme(build, call.name.endsWith("min") ? "min" : "max", x, y, isUnsigned(call)),
    ),
    clamp: (build, [x, low, high], { unsigned }) =>
      extreme(build, "min", extreme(build, "max", x, low, unsigned), high, unsigned),
    "(?:llvm\\.)?abs": anyWidth((build, [x], { unsigned }) => (unsigned ? x : build.op("smax", x, build.negate(x)))),
    abs_diff: (build, [x, y], { unsigned }) =>
      build.op("sub", extreme(build, "max", x, y, unsigned), extreme(build, "min", x, y, unsigned)),
    "r?hadd": (build, [x, y], { name, unsigned }) => {
      const half = build.opWith(unsigned ? "lshr" : "ashr", build.op("xor", x, y), 1);
      return name === "hadd"
        ? build.op("add", build.op("and", x, y), half)
        : build.op("sub", build.op("or", x, y), half);
    },
    "llvm\\.[su]cmp": (build, [x, y], call) => {
      const is = (relation: "gt" | "lt"): ValueId =>
        build.resize(build.icmp(`${isUnsigned(call) ? "u" : "s"}${relation}`, x, y), call.result[0]!);
      return build.op("sub", is("gt"), is("lt"));
    },
    mul24: (build, [x, y]) => build.op("mul", x, y),
    mad24: (build, [x, y, z]) => build.op("add", build.op("mul", x, y), z),
    mul_hi: (build, [x, y], { unsigned }) => upperHalf(build, x, y, unsigned),
    mad_hi: (build, [x, y, z], { unsigned }) => build.op("add", upperHalf(build, x, y, unsigned), z),
    mad_sat: saturatingMad,
    "add_sat|llvm\\.[su]add\\.sat": saturating("add"),
    "sub_sat|llvm\\.[su]sub\\.sat": saturating("sub"),
    rotate: (build, [x, amount]) => funnelShift(build, "left", x, x, amount),
    "llvm\\.fshl": (build, args) => funnelShift(build, "left", ...args),
    "llvm\\.fshr": (build, args) => funnelShift(build, "right", ...args),
    upsample: (build, [high, low]) => {
      const type = integerHolding(2 * width(build, low));
      return build.op("add", build.opWith("shl", build.resize(high, type), width(build, low)), build.resize(low, type));
    },
    "popcount|llvm\\.ctpop": counting("popcount"),
    "clz|llvm\\.ctlz": counting("clz"),
    "ctz|llvm\\.cttz": counting("ctz"),
    "bit_reverse|llvm\\.bitreverse": reverseBits,
    "llvm\\.bswap": swapBytes,
    "llvm\\.ptrmask": (build, [pointer, mask]) => build.op("and", pointer, mask),
  }),
  ["llvm\\.[su](?:add|sub|mul)\\.with\\.overflow", withOverflow],
];
