import { singleFma } from "../kernel/exact-floats.js";
import { mathFunctions } from "../kernel/math-functions.js";
import { addBfloats, addHalves } from "../kernel/narrow-floats.js";
import type { CombineOp, FloatPredicate, IntegerPredicate, ScalarType } from "../kernel/program.js";
import { halfToNumber, integerBits, isFloat, numberToHalf, roundedToOdd } from "../kernel/scalars.js";

/**
 * JavaScript for the kernel's scalar operations. Integers are held signed, `i1` as 0 or 1; a 64-bit integer is a
 * double unless it is `wide`, and then a bigint. An `i64` expression is exact when its operands and result fit a double.
 */
export type Held = ScalarType | "wide";

const TWO_32 = 2 ** 32;
const scratch = new DataView(new ArrayBuffer(8));
const high = (x: number): number => Math.floor(x / TWO_32);
const unsigned = (x: number): bigint => BigInt.asUintN(64, BigInt(x));
const signed = (x: bigint): number => Number(BigInt.asIntN(64, x));
const whole = (x: number, least: number, end: number): number => Math.trunc(Math.max(least, Math.min(x, end - 1))) || 0;

/** What the expressions below call, as `$.name`. */
export const helpers = {
  halfToNumber,
  numberToHalf,
  roundedToOdd,
  singleFma,
  addhalves: addHalves,
  addbfloats: addBfloats,
  fmin: mathFunctions.fmin!.evaluate,
  fmax: mathFunctions.fmax!.evaluate,
  and: (a: number, b: number): number => (high(a) & high(b)) * TWO_32 + ((a & b) >>> 0),
  or: (a: number, b: number): number => (high(a) | high(b)) * TWO_32 + ((a | b) >>> 0),
  xor: (a: number, b: number): number => (high(a) ^ high(b)) * TWO_32 + ((a ^ b) >>> 0),
  lshr: (a: number, b: number): number =>
    a >= 0 ? Math.floor(a / 2 ** (b & 63)) : signed(unsigned(a) >> BigInt(b & 63)),
  udiv: (a: number, b: number): number => (a >= 0 && b > 0 ? Math.floor(a / b) : signed(unsigned(a) / unsigned(b))),
  urem: (a: number, b: number): number => (a >= 0 && b > 0 ? a % b : signed(unsigned(a) % unsigned(b))),
  whole,
  wideWhole: (x: number, least: number, end: number): bigint =>
    x >= end ? BigInt(end) - 1n : BigInt(whole(x, least, end)),
  f32Bits: (x: number): number => (scratch.setFloat32(0, x), scratch.getInt32(0)),
  f32From: (bits: number): number => (scratch.setInt32(0, bits), scratch.getFloat32(0)),
  f64Bits: (x: number): bigint => (scratch.setFloat64(0, x), scratch.getBigInt64(0)),
  f64From: (bits: bigint): number => (scratch.setBigInt64(0, bits), scratch.getFloat64(0)),
};

export function literal(value: number | bigint): string {
  return typeof value === "bigint" ? `(${value}n)` : Object.is(value, -0) ? "(-0)" : `(${value})`;
}

/** Brings a result into its type's range. */
export function normalize(type: Held, x: string): string {
  switch (type) {
    case "i1":
      return `((${x})&1)`;
    case "i8":
      return `((${x})<<24>>24)`;
    case "i16":
      return `((${x})<<16>>16)`;
    case "i32":
      return `((${x})|0)`;
    case "wide":
      return `BigInt.asIntN(64,${x})`;
    case "f16":
      return `$.halfToNumber($.numberToHalf(${x}))`;
    case "f32":
      return `Math.fround(${x})`;
    default:
      return `(${x})`;
  }
}

export function asUnsigned(type: Held, x: string): string {
  switch (type) {
    case "i8":
      return `(${x}&255)`;
    case "i16":
      return `(${x}&65535)`;
    case "i32":
      return `(${x}>>>0)`;
    case "i64":
      return `(${x}<0?${x}+2**64:${x})`;
    case "wide":
      return `BigInt.asUintN(64,${x})`;
    default:
      return x;
  }
}

const RELATIONS = { eq: "===", ne: "!==", lt: "<", le: "<=", gt: ">", ge: ">=" } as const;

export function compareIntegers(predicate: IntegerPredicate, type: Held, a: string, b: string): string {
  const relation = RELATIONS[predicate.slice(-2) as keyof typeof RELATIONS];
  if (!predicate.startsWith("u")) return `(${a}${relation}${b})`;
  // Adding 2^64 to a double would round neighbouring negative numbers together.
  if (type === "i64") return `((${a}<0)===(${b}<0)?${a}${relation}${b}:${b}${relation}${a})`;
  return `(${asUnsigned(type, a)}${relation}${asUnsigned(type, b)})`;
}

export function compareFloats(predicate: FloatPredicate, a: string, b: string): string {
  const unordered = `(${a}!==${a}||${b}!==${b})`;
  if (predicate === "uno") return unordered;
  if (predicate === "ord") return `!${unordered}`;
  if (predicate === "one") return `(${a}<${b}||${a}>${b})`;
  const ordered = `(${a}${RELATIONS[predicate.slice(1) as keyof typeof RELATIONS]}${b})`;
  return predicate.startsWith("o") ? ordered : `(${ordered}||${unordered})`;
}

const SYMBOLS: Record<string, string> = {
  add: "+",
  sub: "-",
  mul: "*",
  sdiv: "/",
  udiv: "/",
  srem: "%",
  urem: "%",
  and: "&",
  or: "|",
  xor: "^",
  shl: "<<",
  lshr: ">>",
  ashr: ">>",
  fadd: "+",
  fsub: "-",
  fmul: "*",
  fdiv: "/",
  frem: "%",
};
const EXTREMES: Record<string, IntegerPredicate> = { smin: "slt", smax: "sgt", umin: "ult", umax: "ugt" };

export function binary(op: string, type: Held, a: string, b: string): string {
  const extreme = EXTREMES[op];
  if (extreme) return `(${compareIntegers(extreme, type, a, b)}?${a}:${b})`;
  if (type === "i64") {
    if (["and", "or", "xor", "lshr", "udiv", "urem"].includes(op)) return `$.${op}(${a},${b})`;
    if (op === "shl") return `(${a}*2**(${b}&63))`;
    if (op === "ashr") return `Math.floor(${a}/2**(${b}&63))`;
    if (op === "sdiv") return `Math.trunc(${a}/${b})`;
  }
  if (op === "mul" && type !== "i64" && type !== "wide") return normalize(type, `Math.imul(${a},${b})`);
  if (op === "lshr" && type === "i32") return `(${a}>>>${b}|0)`;
  if (op === "udiv" || op === "urem") [a, b] = [asUnsigned(type, a), asUnsigned(type, b)];
  if (op === "lshr") a = asUnsigned(type, a);
  if (type === "wide" && ["shl", "lshr", "ashr"].includes(op)) b = `(${b}&63n)`;
  return normalize(type, `${a}${SYMBOLS[op]}${b}`);
}

export function cast(op: string, from: Held, to: Held, x: string): string {
  switch (op) {
    case "trunc":
      return normalize(to, from === "wide" ? `Number(BigInt.asIntN(32,${x}))` : x);
    case "zext":
      return asUnsigned(from, x);
    case "sext":
      return from === "i1" ? `(0-${x}|0)` : x;
    case "fptosi":
    case "fptoui": {
      // A GPU clamps what does not fit: CUDA C++ Programming Guide, "Floating-Point Standard".
      const size = 2 ** (to === "wide" || to === "i64" ? 64 : 32);
      const [least, end] =
        op === "fptosi" || integerBits(to === "wide" ? "i64" : to) < 32 ? [-size / 2, size / 2] : [0, size];
      return normalize(to, `$.${to === "wide" ? "wideWhole" : "whole"}(${x},${least},${end})`);
    }
    case "sitofp":
      // Adding 0 turns the -0 that a product of doubles can leave into 0.
      return from === "wide" ? rounded(to, x) : normalize(to, from === "i1" ? `0-${x}` : `${x}+0`);
    case "uitofp":
      if (from === "wide") return rounded(to, asUnsigned(from, x));
      if (from === "i64")
        return `(${x}<0?${rounded(to, asUnsigned("wide", `BigInt(${x})`))}:${normalize(to, `${x}+0`)})`;
      return normalize(to, asUnsigned(from, x));
    case "bitcast":
      return reinterpret(from, to, x);
    default:
      return normalize(to, x);
  }
}

function rounded(to: Held, bigint: string): string {
  return to === "f64" ? `Number(${bigint})` : normalize(to, `$.roundedToOdd(${bigint})`);
}

function reinterpret(from: Held, to: Held, x: string): string {
  if (from === to) return x;
  if (from === "f16") return normalize("i16", `$.numberToHalf(${x})`);
  if (to === "f16") return `$.halfToNumber(${x}&65535)`;
  if (from === "f32" || from === "f64") return `$.${from}Bits(${x})`;
  if (to === "f32") return `$.f32From(${x})`;
  return to === "f64" ? `$.f64From(BigInt(${x}))` : `BigInt(${x})`;
}

/** What an atomic leaves in memory; also how a warp's reduction combines two lanes. */
export function update(op: CombineOp, type: Held, old: string, operand: string, expected = old): string {
  const one = type === "wide" ? "1n" : "1";
  const zero = type === "wide" ? "0n" : "0";
  switch (op) {
    case "xchg":
      return operand;
    case "cmpxchg":
      return `(Object.is(${old},${expected})?${operand}:${old})`;
    case "fmin":
    case "fmax":
      return `$.${op}(${old},${operand})`;
    case "addhalves":
    case "addbfloats":
      // The sum with zero wraps the result to its type.
      return binary("add", type, `$.${op}(${old},${operand})`, zero);
    case "incwrap":
      return `(${compareIntegers("uge", type, old, operand)}?${zero}:${binary("add", type, old, one)})`;
    case "decwrap":
      return `(${old}===${zero}||${compareIntegers("ugt", type, old, operand)}?${operand}:${binary("sub", type, old, one)})`;
    default:
      return binary(op, type, old, operand);
  }
}

/** The value that `update` leaves any other unchanged with, which an exclusive scan starts from. */
export function identity(op: CombineOp, type: ScalarType): string {
  if (isFloat(type)) return literal(op === "fmin" ? Infinity : op === "fmax" ? -Infinity : op === "fmul" ? 1 : 0);
  const largest = 2n ** BigInt(integerBits(type) - 1) - 1n;
  const identities: Partial<Record<CombineOp, bigint>> = {
    smin: largest,
    smax: -largest - 1n,
    umin: -1n,
    and: -1n,
    mul: 1n,
  };
  const value = identities[op] ?? 0n;
  return literal(type === "i64" ? value : Number(value));
}
