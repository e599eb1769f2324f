// cl_khr_extended_bit_ops, cl_khr_integer_dot_product, cl_arm_integer_dot_product, cl_amd_media_ops and _ops2, and
// cl_intel_bfloat16_conversions: functions of the fields and bytes of a word.
import type { ValueId } from "../../program.js";
import { integerBits } from "../../scalars.js";
import type { Builder } from "../builder.js";
import type { Scalars } from "../context.js";
import { type Builtin, type Builtins, type Formula, formulas, scalarArgument } from "./call.js";
import { bitPattern } from "./floats.js";
import { extreme, funnelShift, saturating } from "./integers.js";

function total(build: Builder, terms: Scalars): ValueId {
  return terms.reduce((a, b) => build.op("add", a, b));
}

/** The fields of a word, lowest first, each as an `i32`. */
export function fieldsOf(build: Builder, word: ValueId, bits: 8 | 16, unsigned = true): ValueId[] {
  return Array.from({ length: integerBits(build.typeOf(word)) / bits }, (_, index) =>
    build.resize(build.resize(build.opWith("lshr", word, index * bits), `i${bits}`), "i32", unsigned ? "zext" : "sext"),
  );
}

/** The word whose fields are the low bits of these. */
export function wordOf(build: Builder, fields: Scalars, bits: 8 | 16): ValueId {
  const type = bits * fields.length > 32 ? "i64" : "i32";
  const placed = (field: ValueId, index: number): ValueId =>
    build.opWith("shl", build.resize(build.opWith("and", field, 2 ** bits - 1), type), index * bits);
  return total(build, fields.map(placed));
}

/** `count` ones, from none up to the whole width. */
function ones(build: Builder, count: ValueId): ValueId {
  const missing = build.op("sub", build.like(count, integerBits(build.typeOf(count))), count);
  return build.select(build.isNonZero(count), build.op("lshr", build.like(count, -1), missing), count);
}

function extract(build: Builder, x: ValueId, offset: ValueId, count: ValueId, unsigned: boolean): ValueId {
  if (unsigned) return build.op("and", build.op("lshr", x, offset), ones(build, count));
  const missing = build.op("sub", build.like(x, integerBits(build.typeOf(x))), count);
  const field = build.op("ashr", build.op("shl", build.op("ashr", x, offset), missing), missing);
  return build.select(build.isNonZero(count), field, count);
}

const insert: Formula = (build, [base, bits], call) => {
  const [offset, count] = [2, 3].map((at) => build.resize(scalarArgument(call, at), build.typeOf(base)));
  const changes = build.op("xor", base, build.op("shl", bits, offset!));
  return build.op("xor", base, build.op("and", changes, build.op("shl", ones(build, count!), offset!)));
};

/** Of vectors, whose signs are in the signature, or of packed bytes, whose signs are in the name. */
export const integerDot: Builtin = (call) => {
  const { build, name, signature, args } = call;
  const [, first, second = first] = /_([su])([su])_/.exec(name) ?? /^Dv\d_(\w)(?:Dv\d_(\w))?/.exec(signature)!;
  const unsigned = [first!, second!].map((code) => "uht".includes(code));
  const [x, y] = unsigned.map((isUnsigned, at) =>
    name.includes("packed")
      ? fieldsOf(build, scalarArgument(call, at), 8, isUnsigned)
      : args[at]!.map((component) => build.resize(component, "i32", isUnsigned ? "zext" : "sext")),
  );
  const products = x!.map((factor, index) => build.op("mul", factor, y![index]!));
  if (!name.includes("_sat")) return [total(build, [...products, ...(args[2] ?? [])])];
  const terms = [total(build, products), scalarArgument(call, 2)] as const;
  return [saturating("add")(build, [...terms, terms[1]], { ...call, unsigned: unsigned.every(Boolean) })];
};

function difference(build: Builder, x: ValueId, y: ValueId): ValueId {
  return build.op("sub", build.op("umax", x, y), build.op("umin", x, y));
}

/** The sum of absolute differences. A masked one leaves out the places where `y` is zero. */
function sad(build: Builder, x: Scalars, y: Scalars, isMasked = false): ValueId {
  const term = (a: ValueId, b: ValueId): ValueId =>
    isMasked ? build.select(build.isNonZero(b), difference(build, a, b), b) : difference(build, a, b);
  return total(
    build,
    y.map((b, index) => term(x[index]!, b)),
  );
}

const wordSad: Formula = (build, [x, y, start], { name }) => {
  const bits = name === "amd_sadw" ? 16 : 8;
  const sum = sad(build, fieldsOf(build, x, bits), fieldsOf(build, y, bits), name === "amd_msad");
  return build.op("add", start, build.opWith("shl", sum, name === "amd_sadhi" ? 16 : 0));
};

const quadSad: Formula = (build, [x, y, starts], { name }) => {
  const sums = fieldsOf(build, starts, 16).map((start, at) =>
    build.op("add", start, sad(build, fieldsOf(build, x, 8).slice(at), fieldsOf(build, y, 8), name === "amd_mqsad")),
  );
  return wordOf(build, sums, 16);
};

const lerp: Formula = (build, args) => {
  const [x, y, rounding] = args.map((word) => fieldsOf(build, word, 8));
  const mean = (a: ValueId, at: number): ValueId =>
    build.opWith("lshr", total(build, [a, y![at]!, build.opWith("and", rounding![at]!, 1)]), 1);
  return wordOf(build, x!.map(mean), 8);
};

const ofThree: Formula = (build, [x, y, z], { name, unsigned }) => {
  const pick = (which: "min" | "max", a: ValueId, b: ValueId): ValueId => extreme(build, which, a, b, unsigned);
  if (name === "amd_median3") return pick("max", pick("min", x, y), pick("min", pick("max", x, y), z));
  const which = name === "amd_min3" ? "min" : "max";
  return pick(which, pick(which, x, y), z);
};

/** The upper half of a float, rounded to even. A NaN stays one. */
export function roundedToBfloat(build: Builder, x: ValueId): ValueId {
  const pattern = bitPattern(build, x);
  const bias = build.opWith("add", build.opWith("and", build.opWith("lshr", pattern, 16), 1), 0x7fff);
  const rounded = build.select(
    build.fcmp("uno", x, x),
    build.like(pattern, 0x7fff0000),
    build.op("add", pattern, bias),
  );
  return build.resize(build.opWith("lshr", rounded, 16), "i16");
}

export const bitFieldBuiltins: Builtins = [
  ...formulas({
    bitfield_insert: insert,
    "bitfield_extract_(?:un)?signed": (build, [x, offset, count], { name }) => {
      const type = build.typeOf(x);
      return extract(build, x, build.resize(offset, type), build.resize(count, type), name.endsWith("unsigned"));
    },
    amd_bfe: (build, [x, offset, count], { unsigned }) =>
      extract(build, x, build.opWith("and", offset, 31), build.opWith("and", count, 31), unsigned),
    amd_bfm: (build, [count, offset]) =>
      build.op("shl", ones(build, build.opWith("and", count, 31)), build.opWith("and", offset, 31)),
    amd_bitalign: (build, args) => funnelShift(build, "right", ...args),
    amd_bytealign: (build, [high, low, bytes]) => funnelShift(build, "right", high, low, build.opWith("shl", bytes, 3)),
    "amd_unpack[0-3]": (build, [x], { name }) =>
      build.cast("uitofp", fieldsOf(build, x, 8)[Number(name.at(-1))]!, "f32"),
    "amd_(?:m?sad|sadhi|sadw)": wordSad,
    "amd_m?qsad": quadSad,
    amd_sadd: (build, [x, y, start]) => build.op("add", start, difference(build, x, y)),
    amd_lerp: lerp,
    "amd_(?:min|max|median)3": ofThree,
    "intel_convert_bfloat16\\d*_as_ushort\\d*": (build, [x]) => roundedToBfloat(build, x),
    "intel_convert_as_bfloat16\\d*_float\\d*": (build, [x]) =>
      build.cast("bitcast", build.opWith("shl", build.resize(x, "i32"), 16), "f32"),
  }),
  [
    "amd_pack",
    ({ build, args }) => [
      wordOf(
        build,
        args[0]!.map((x) => build.cast("fptoui", x, "i32")),
        8,
      ),
    ],
  ],
  [
    "amd_sad4",
    ({ build, args }) => {
      const [x, y] = args.slice(0, 2).map((words) => words.flatMap((word) => fieldsOf(build, word, 8)));
      return [build.op("add", args[2]![0]!, sad(build, x!, y!))];
    },
  ],
  ["dot(?:_acc_sat)?_4x8packed_[su]{2}_u?int|dot_acc_sat|arm_dot(?:_acc(?:_sat)?)?", integerDot],
];
