import type { FloatType, ScalarType, ValueId } from "../../program.js";
import { integerBits, isFloat } from "../../scalars.js";
import type { Builder } from "../builder.js";
import { formulas, type Builtins, type Formula } from "./call.js";
import { bitPattern } from "./floats.js";
import { integerRange } from "./integers.js";

const roundings: Partial<Record<string, string>> = { rte: "rint", rtp: "ceil", rtn: "floor" };

/** The suffix such as `rtz` of a builtin's name. */
export function roundingOf(name: string): string | undefined {
  return /_(rt[ezpn])$/.exec(name)?.[1];
}

/** Narrows a float. The nearest value is moved one step when it lies on the wrong side for the rounding mode. */
export function narrowFloat(build: Builder, x: ValueId, type: FloatType, rounding = "rte"): ValueId {
  const nearest = build.cast("fpcast", x, type);
  if (rounding === "rte" || integerBits(type) >= integerBits(build.typeOf(x))) return nearest;
  const back = build.cast("fpcast", nearest, build.typeOf(x));
  const tooLarge = build.fcmp("ogt", build.math("fabs", back), build.math("fabs", x));
  const isWrong = rounding === "rtz" ? tooLarge : build.fcmp(rounding === "rtp" ? "olt" : "ogt", back, x);
  const pattern = bitPattern(build, nearest);
  const moved = build.op("add", pattern, build.select(tooLarge, build.like(pattern, -1), build.like(pattern, 1)));
  return build.select(isWrong, build.cast("bitcast", moved, type), nearest);
}

function floatToInteger(build: Builder, x: ValueId, type: ScalarType, unsigned: boolean, saturate: boolean): ValueId {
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
    if (isFloat(from)) return narrowFloat(build, x, to, rounding);
    const isDirected = rounding !== undefined && rounding !== "rte";
    return narrowFloat(build, build.cast(unsigned ? "uitofp" : "sitofp", x, isDirected ? "f64" : to), to, rounding);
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
