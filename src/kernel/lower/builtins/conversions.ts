import type { FloatType, ScalarType, ValueId } from "../../program.js";
import { integerBits, isFloat } from "../../scalars.js";
import type { Builder } from "../builder.js";
import { type Builtins, type Formula, formulas } from "./call.js";
import { bitPattern } from "./floats.js";
import { integerRange } from "./integers.js";

const roundings: Partial<Record<string, string>> = { rte: "rint", rtp: "ceil", rtn: "floor" };

/** The suffix such as `rtz` of a builtin's name. */
export function roundingOf(name: string): string | undefined {
  return /_(rt[ezpn])$/.exec(name)?.[1];
}

/** Moves the nearest float one step when it lies on the wrong side of the exact value for the rounding mode. */
function directed(build: Builder, nearest: ValueId, isAbove: ValueId, isBelow: ValueId, rounding: string): ValueId {
  const pattern = bitPattern(build, nearest);
  const tooLarge = build.select(build.icmp("slt", pattern, build.like(pattern, 0)), isBelow, isAbove);
  const isWrong = rounding === "rtz" ? tooLarge : rounding === "rtp" ? isBelow : isAbove;
  const moved = build.op("add", pattern, build.select(tooLarge, build.like(pattern, -1), build.like(pattern, 1)));
  return build.select(isWrong, build.cast("bitcast", moved, build.typeOf(nearest)), nearest);
}

export function narrowFloat(build: Builder, x: ValueId, type: FloatType, rounding = "rte"): ValueId {
  const nearest = build.cast("fpcast", x, type);
  if (rounding === "rte" || integerBits(type) >= integerBits(build.typeOf(x))) return nearest;
  const back = build.cast("fpcast", nearest, build.typeOf(x));
  return directed(build, nearest, build.fcmp("ogt", back, x), build.fcmp("olt", back, x), rounding);
}

/** A directed rounding goes by way of a double: two roundings in one direction give the same as one. */
export function integerToFloat(
  build: Builder,
  x: ValueId,
  type: FloatType,
  unsigned: boolean,
  rounding = "rte",
): ValueId {
  const cast = unsigned ? "uitofp" : "sitofp";
  if (rounding === "rte") return build.cast(cast, x, type);
  const nearest = build.cast(cast, x, "f64");
  if (build.typeOf(x) !== "i64") return narrowFloat(build, nearest, type, rounding);
  const [back, sign] = [floatToInteger(build, nearest, "i64", unsigned, true), unsigned ? "u" : "s"] as const;
  const isPastAll = build.fcmp("oge", nearest, build.like(nearest, 2 ** (unsigned ? 64 : 63)));
  const isAbove = build.op("or", isPastAll, build.icmp(`${sign}gt`, back, x));
  return narrowFloat(
    build,
    directed(build, nearest, isAbove, build.icmp(`${sign}lt`, back, x), rounding),
    type,
    rounding,
  );
}

export function floatToInteger(
  build: Builder,
  x: ValueId,
  type: ScalarType,
  unsigned: boolean,
  saturate: boolean,
): ValueId {
  const plain = build.cast(unsigned ? "fptoui" : "fptosi", x, type);
  if (!saturate) return plain;
  const [least, most] = integerRange(integerBits(type), unsigned);
  const capped = build.select(build.fcmp("oge", x, build.like(x, most + 1n)), build.constant(type, most), plain);
  const floored = build.select(build.fcmp("ole", x, build.like(x, least)), build.constant(type, least), capped);
  return build.select(build.fcmp("uno", x, x), build.constant(type, 0), floored);
}

const convert: Formula = (build, [x], { name, result, unsigned }) => {
  const [from, to] = [build.typeOf(x), result[0]!];
  const rounding = roundingOf(name);
  const toUnsigned = name.startsWith("convert_u");
  const saturate = name.includes("_sat");
  if (isFloat(to)) {
    return isFloat(from) ? narrowFloat(build, x, to, rounding) : integerToFloat(build, x, to, unsigned, rounding);
  }
  if (isFloat(from)) {
    const round = roundings[rounding ?? "rtz"];
    return floatToInteger(build, round ? build.math(round, x) : x, to, toUnsigned, saturate);
  }
  let value = x;
  if (saturate) {
    const [fromLeast, fromMost] = integerRange(integerBits(from), unsigned);
    const [least, most] = integerRange(integerBits(to), toUnsigned);
    if (least > fromLeast) value = build.opWith("smax", value, least);
    if (most < fromMost) value = build.opWith(unsigned ? "umin" : "smin", value, most);
  }
  return build.resize(value, to, unsigned ? "zext" : "sext");
};

export const conversionBuiltins: Builtins = formulas({
  "convert_\\w+": convert,
  "llvm\\.fpto[su]i\\.sat": (build, [x], { name, result }) =>
    floatToInteger(build, x, result[0]!, name.includes("ui"), true),
  "__to_(?:global|local|private)": (_, [pointer]) => pointer,
});
