import type { FloatPredicate, IntegerOp, ValueId } from "../../program.js";
import { isFloat } from "../../scalars.js";
import type { Builder } from "../builder.js";
import type { Scalars } from "../context.js";
import { pick } from "../instructions.js";
import { bitFieldBuiltins, integerDot } from "./bit-fields.js";
import { type Builtin, type Builtins, type Call, componentwise, type Formula, formulas } from "./call.js";
import { bitPattern } from "./floats.js";

const comparisons: Record<string, FloatPredicate> = {
  isequal: "oeq",
  isnotequal: "une",
  isgreater: "ogt",
  isgreaterequal: "oge",
  isless: "olt",
  islessequal: "ole",
  islessgreater: "one",
  isordered: "ord",
  isunordered: "uno",
};

function topBit(build: Builder, x: ValueId): ValueId {
  const pattern = bitPattern(build, x);
  return build.icmp("slt", pattern, build.like(pattern, 0));
}

function magnitudeIs(build: Builder, predicate: FloatPredicate, x: ValueId, bound: number): ValueId {
  return build.fcmp(predicate, build.math("fabs", x), build.like(x, bound));
}

function leastNormal(build: Builder, x: ValueId): number {
  return 2 ** { f16: -14, f32: -126, f64: -1022 }[build.typeOf(x) as "f32"];
}

function isNormal(build: Builder, x: ValueId): ValueId {
  return build.op("and", magnitudeIs(build, "oge", x, leastNormal(build, x)), magnitudeIs(build, "olt", x, Infinity));
}

/** True is 1 for a scalar and -1 for a vector's component. */
function relation(test: Formula): Formula {
  return (build, args, call) =>
    build.resize(test(build, args, call), call.result[0]!, call.result.length > 1 ? "sext" : "zext");
}

/** The mask has two bits for NaNs, then one for each class from negative infinity up to positive infinity. */
const isInClass: Formula = (build, [x, classes]) => {
  const mask = Number(build.integerValue(classes));
  const isZero = magnitudeIs(build, "oeq", x, 0);
  const isSubnormal = build.op("xor", magnitudeIs(build, "olt", x, leastNormal(build, x)), isZero);
  const sizes = [isZero, isSubnormal, isNormal(build, x), magnitudeIs(build, "oeq", x, Infinity)];
  const flag = (bit: number): ValueId => build.constant("i1", (mask >> bit) & 1);
  return sizes
    .map((hasSize, rank) => build.op("and", hasSize, build.select(topBit(build, x), flag(5 - rank), flag(6 + rank))))
    .reduce((a, b) => build.op("or", a, b), mask & 3 ? build.fcmp("uno", x, x) : flag(0));
};

function dot(build: Builder, [x, ...xs]: Scalars, [y, ...ys]: Scalars): ValueId {
  return xs.reduce((sum, next, index) => build.math("fma", next, ys[index]!, sum), build.op("fmul", x!, y!));
}

/** The `fast_` forms need not survive a sum of squares that overflows or underflows. */
function length({ build, name }: Call, vector: Scalars): ValueId {
  const square = dot(build, vector, vector);
  return name.startsWith("fast_") ? build.math("sqrt", square) : build.math("vectorLength", square, ...vector);
}

const normalize: Builtin = ({ build, args: [vector] }) => {
  const scale = build.math("rsqrt", dot(build, vector!, vector!));
  return build.components(vector!.length, (index) => build.math("unitComponent", vector![index]!, scale, ...vector!));
};

const cross: Builtin = ({ build, args: [a, b], result }) =>
  build.components(result.length, (index) => {
    if (index === 3) return build.constant(result[0]!, 0);
    const [j, k] = [(index + 1) % 3, (index + 2) % 3];
    return build.op("fsub", build.op("fmul", a![j]!, b![k]!), build.op("fmul", a![k]!, b![j]!));
  });

const shuffle: Builtin = ({ build, args }) => {
  const choices = args.slice(0, -1).flat();
  return args.at(-1)!.map((index) => pick(build, choices, build.opWith("and", index, choices.length - 1)));
};

export const vectorBuiltins: Builtins = [
  ...bitFieldBuiltins,
  ...formulas({
    [Object.keys(comparisons).join("|")]: relation((build, [x, y], { name }) => build.fcmp(comparisons[name]!, x, y)),
    isnan: relation((build, [x]) => build.fcmp("uno", x, x)),
    isinf: relation((build, [x]) => magnitudeIs(build, "oeq", x, Infinity)),
    isfinite: relation((build, [x]) => magnitudeIs(build, "olt", x, Infinity)),
    isnormal: relation((build, [x]) => isNormal(build, x)),
    signbit: relation((build, [x]) => topBit(build, x)),
    "llvm\\.is\\.fpclass": isInClass,
    select: (build, [a, b, c], { result }) =>
      build.select(result.length > 1 ? topBit(build, c) : build.isNonZero(c), b, a),
    bitselect: (build, args, { result }) => {
      const [a, b, mask] = args.map((value) => bitPattern(build, value)) as [ValueId, ValueId, ValueId];
      return build.cast("bitcast", build.op("xor", a, build.op("and", build.op("xor", a, b), mask)), result[0]!);
    },
  }),
  [
    "any|all",
    ({ build, name, args }) => {
      const combined = args[0]!.reduce((a, b) => build.op(name === "any" ? "or" : "and", a, b));
      return [build.resize(topBit(build, combined), "i32")];
    },
  ],
  ["dot", (call) => (isFloat(call.result[0]!) ? [dot(call.build, call.args[0]!, call.args[1]!)] : integerDot(call))],
  ["(?:fast_)?length", (call) => [length(call, call.args[0]!)]],
  [
    "(?:fast_)?distance",
    (call) => {
      const perComponent = { ...call, result: call.args[0]!.map(() => call.result[0]!) };
      return [length(call, componentwise((build, [x, y]) => build.op("fsub", x, y))(perComponent))];
    },
  ],
  ["(?:fast_)?normalize", normalize],
  ["cross", cross],
  ["shuffle2?", shuffle],
  [
    "llvm\\.vector\\.reduce\\.(?:f?add|f?mul|and|x?or|[su]m(?:in|ax))",
    ({ build, name, args }) => [args.flat().reduce((a, b) => build.op(name.split(".").at(-1) as IntegerOp, a, b))],
  ],
];
