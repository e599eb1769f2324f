import { mathFunctions } from "../../math-functions.js";
import type { ValueId } from "../../program.js";
import { integerBits } from "../../scalars.js";
import { integerHolding } from "../bits.js";
import type { Builder } from "../builder.js";
import { type Builtin, type Builtins, componentwise, type Formula, formulas, pointerArgument } from "./call.js";

/** Those on integers, and those that are only a step of a builtin. */
const indirect = /^(?:popcount|c[lt]z|bitreverse|u?mulhi|.*[A-Z].*)$/;
const direct = Object.keys(mathFunctions)
  .filter((name) => !indirect.test(name))
  .join("|");

const intrinsics: Record<string, string> = {
  fmuladd: "fma",
  minnum: "fmin",
  maxnum: "fmax",
  minimum: "fmin",
  maximum: "fmax",
  minimumnum: "fmin",
  maximumnum: "fmax",
  nearbyint: "rint",
  roundeven: "rint",
  powi: "pow",
};

export function bitPattern(build: Builder, x: ValueId): ValueId {
  return build.cast("bitcast", x, integerHolding(integerBits(build.typeOf(x))));
}

function isInfinite(build: Builder, x: ValueId): ValueId {
  return build.fcmp("oeq", build.math("fabs", x), build.like(x, Infinity));
}

function reciprocal(build: Builder, x: ValueId): ValueId {
  return build.math("native_divide", build.like(x, 1), x);
}

function byMagnitude(tie: "fmin" | "fmax"): Formula {
  return (build, [x, y]) => {
    const [a, b] = [build.math("fabs", x), build.math("fabs", y)];
    const wins = tie === "fmax" ? "ogt" : "olt";
    return build.select(build.fcmp(wins, a, b), x, build.select(build.fcmp(wins, b, a), y, build.math(tie, x, y)));
  };
}

const smoothstep: Formula = (build, [low, high, x]) => {
  const ratio = build.op("fdiv", build.op("fsub", x, low), build.op("fsub", high, low));
  const t = build.math("fmin", build.math("fmax", ratio, build.like(x, 0)), build.like(x, 1));
  return build.op("fmul", build.op("fmul", t, t), build.math("fma", build.like(x, -2), t, build.like(x, 3)));
};

const nextafter: Formula = (build, [x, y]) => {
  const zero = build.like(x, 0);
  const pattern = bitPattern(build, x);
  const grows = build.icmp("eq", build.fcmp("olt", x, y), build.fcmp("ogt", x, zero));
  const stepped = build.op("add", pattern, build.select(grows, build.like(pattern, 1), build.like(pattern, -1)));
  const least = build.math("copysign", build.cast("bitcast", build.like(pattern, 1), build.typeOf(x)), y);
  const moved = build.select(build.fcmp("oeq", x, zero), least, build.cast("bitcast", stepped, build.typeOf(x)));
  return build.select(build.fcmp("one", x, y), moved, build.select(build.fcmp("oeq", x, y), y, build.op("fadd", x, y)));
};

const fraction: Formula = (build, [x]) => {
  const significandBits = { f16: 11, f32: 24, f64: 53 }[build.typeOf(x) as "f32"];
  const rest = build.math(
    "fmin",
    build.op("fsub", x, build.math("floor", x)),
    build.like(x, 1 - 2 ** -significandBits),
  );
  const finite = build.select(build.fcmp("one", x, build.like(x, 0)), rest, x);
  return build.select(isInfinite(build, x), build.math("copysign", build.like(x, 0), x), finite);
};

const fractionalPart: Formula = (build, [x]) => {
  const rest = build.select(isInfinite(build, x), build.like(x, 0), build.op("fsub", x, build.math("trunc", x)));
  return build.math("copysign", rest, x);
};

/** Clang's header has INT_MIN for `FP_ILOGB0` and INT_MAX for `FP_ILOGBNAN`. */
const ilogb: Formula = (build, [x]) => {
  const finite = build.cast("fptosi", build.math("logb", x), "i32");
  const ordinary = build.select(build.fcmp("oeq", x, build.like(x, 0)), build.like(finite, -(2 ** 31)), finite);
  const isFinite = build.fcmp("olt", build.math("fabs", x), build.like(x, Infinity));
  return build.select(isFinite, ordinary, build.like(finite, 2 ** 31 - 1));
};

const exponent: Formula = (build, [x]) => {
  const above = build.cast("fptosi", build.opWith("fadd", build.math("logb", x), 1), "i32");
  // The logb of zero is infinite too.
  const isOrdinary = build.fcmp("olt", build.math("fabs", build.math("logb", x)), build.like(x, Infinity));
  return build.select(isOrdinary, above, build.constant("i32", 0));
};

const quotient: Formula = (build, [x, y]) => build.cast("fptosi", build.math("remainderQuotient", x, y), "i32");

/** Zero at a pole. */
const gammaSign: Formula = (build, [x]) => {
  const zero = build.like(x, 0);
  const sine = build.math("sinpi", x);
  const signOf = (y: ValueId): ValueId =>
    build.op("sub", build.resize(build.fcmp("ogt", y, zero), "i32"), build.resize(build.fcmp("olt", y, zero), "i32"));
  return signOf(build.select(build.fcmp("ogt", x, zero), x, sine));
};

function math(name: string, arity = 1): Formula {
  return (build, args) => build.math(name, ...args.slice(0, arity));
}

/** A function with a second result, which it stores through its last argument. */
function twoResults(returned: Formula, stored: Formula): Builtin {
  return (call) => {
    call.memory.storeScalars(pointerArgument(call, call.args.length - 1), componentwise(stored)(call));
    return componentwise(returned)(call);
  };
}

export const floatBuiltins: Builtins = [
  ...formulas({
    [`(?:llvm\\.)?(?:${direct}|${Object.keys(intrinsics).join("|")})`]: (build, args, { name }) => {
      const bare = name.replace("llvm.", "");
      return build.math(intrinsics[bare] ?? bare, ...args);
    },
    "(?:native|half)_r?sqrt": (build, [x], { name }) => build.math(name.split("_")[1]!, x),
    "half_(?:sin|cos|tan|exp(?:2|10)?|log(?:2|10)?|divide)": (build, args, { name }) =>
      build.math(name.replace("half", "native"), ...args),
    "(?:native|half)_powr": math("native_pow", 2),
    "(?:native|half)_recip": (build, [x]) => reciprocal(build, x),
    pown: math("pow", 2),
    scalbn: math("ldexp", 2),
    mad: math("fma", 3),
    fmod: (build, [x, y]) => build.op("frem", x, y),
    fdim: (build, [x, y]) => build.select(build.fcmp("ugt", x, y), build.op("fsub", x, y), build.like(x, 0)),
    ilogb,
    "(?:llvm\\.)?ll?(?:rint|round)": (build, [x], { name, result }) =>
      build.cast("fptosi", build.math(name.endsWith("rint") ? "rint" : "round", x), result[0]!),
    degrees: (build, [x]) => build.opWith("fmul", x, 180 / Math.PI),
    radians: (build, [x]) => build.opWith("fmul", x, Math.PI / 180),
    mix: (build, [x, y, share]) => build.math("fma", build.op("fsub", y, x), share, x),
    step: (build, [edge, x]) => build.select(build.fcmp("olt", x, edge), build.like(x, 0), build.like(x, 1)),
    sign: (build, [x]) =>
      build.select(
        build.fcmp("one", x, build.like(x, 0)),
        build.math("copysign", build.like(x, 1), x),
        build.select(build.fcmp("ord", x, x), x, build.like(x, 0)),
      ),
    nan: (build, _, { result }) => build.constant(result[0]!, NaN),
    "llvm\\.canonicalize": (_, [x]) => x,
    maxmag: byMagnitude("fmax"),
    minmag: byMagnitude("fmin"),
    smoothstep,
    nextafter,
  }),
  ["sincos", twoResults(math("sin"), math("cos"))],
  ["fract", twoResults(fraction, math("floor"))],
  ["modf", twoResults(fractionalPart, math("trunc"))],
  [
    "frexp",
    twoResults(
      (build, args, call) => build.math("ldexp", args[0], build.negate(exponent(build, args, call))),
      exponent,
    ),
  ],
  ["remquo", twoResults(math("remainder", 2), quotient)],
  ["lgamma_r", twoResults(math("lgamma"), gammaSign)],
];
