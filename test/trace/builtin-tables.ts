// The built-in functions of OpenCL C, as expressions of x, y and z. `T` is their type, `U` the unsigned integer type of
// its size, and `n` a small int. `X`, `Y` and `Z` are vectors of four. Where the specification leaves a result
// undefined, the expression avoids it.

/** An expression with a floating-point value, and the error in units of the last place that it may have. */
export type Real = readonly [expression: string, ulps: number];

export const INTEGER_TYPES = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const ROUNDINGS = ["", "_rte", "_rtz", "_rtp", "_rtn"];

const words = (text: string) => text.trim().split(/\s+/);
const calls = (names: string, args: string) => words(names).map((name) => `${name}(${args})`);
const within = (ulps: number, ...expressions: (string | string[])[]) =>
  expressions.flat().map((expression): Real => [expression, ulps]);

/** Hides the sign of a zero, where the specification leaves it open or PoCL 3.1 has it wrong. */
const eitherZero = (call: string) => `${call} + 0`;

/** The bounds are those of the OpenCL C specification, 7.4, for the full profile. */
export function floatReals(type: string): Real[] {
  const isDouble = type === "double";
  return [
    ...within(
      0,
      calls("ceil floor trunc rint round fabs logb sign", "x"),
      calls("fdim fmod remainder nextafter step", "x, y"),
      calls("fmin fmax maxmag minmag", "x, y").map(eitherZero),
      calls("min max", "x, y").map((call) => `isfinite(x) && isfinite(y) ? ${call} + 0 : 0`),
      "y <= z ? clamp(x, y, z) + 0 : 0",
      ["isnan(y) ? 0 : copysign(x, y)", "fma(x, y, z)", "fma(x, y, -(x * y))", "nan((U)n)"],
      ["ldexp(x, n)", "ldexp(x, 150 * n)", "ldexp(x, 17 * n)"],
      [eitherZero("fract(x, &part)"), "(fract(x, &part), part)", "modf(x, &part)", "(modf(x, &part), part)"],
      ["frexp(x, &count)", "remquo(x, y, &count)", "(sincos(x, &part), part) - cos(x)"],
      ["select(x, y, (U)(n > 0))", "select(X, Y, isless(Y, Z)).z", "isnan(x + y + z) ? 0 : bitselect(x, y, z)"],
      ["fmax(X, y).w + 0", "step(y, X).z", "ldexp(X, n).y", "(fract(X, &parts), parts.z)"],
      ["shuffle(X, (U4)(n, 1, 2, 3)).x", "shuffle2(X, Y, (U4)(0, n, 2, 3)).y"],
      ROUNDINGS.map((mode) => `convert_float${mode}(x)`),
      ROUNDINGS.map((mode) => `(vstore_half${mode}(x, 1, halves), vload_half(1, halves))`),
      ["(vstore_half4_rtp(X, 1, halves), vload_half3(2, halves).x)"],
      ["(vstorea_half3(X.xyz, 1, halves), vloada_half2(3, halves).x)"],
    ),
    ...within(isDouble ? 0 : 2.5, "x / y"),
    ...within(isDouble ? 0 : 3, "sqrt(x)"),
    ...within(2, calls("cbrt log1p rsqrt degrees radians", "x")),
    ...within(3, calls("exp exp2 exp10 expm1 log log2 log10", "x")),
    ...within(4, calls("acos acosh asin asinh cos cosh sin sinh", "x"), "hypot(x, y)", "sincos(x, &part)"),
    ...within(4, calls("cospi sinpi", "x").map(eitherZero)),
    ...within(5, calls("acospi asinpi atan atanh tan tanh", "x"), eitherZero("atanpi(x)")),
    ...within(6, "atan2(x, y)", "atan2pi(x, y)", eitherZero("tanpi(x)")),
    ...within(
      16,
      calls("erf erfc", "x"),
      eitherZero("tgamma(x)"),
      calls("pow powr", "x, y"),
      calls("pown rootn", "x, n"),
    ),
    ...within(4.75, "length(X)", "length(x)"),
    ...within(13.5, "distance(X, Y)"),
    ...within(6, "normalize(X).y", "normalize(X.xy).x"),
    // The rest have a bound on the absolute error, or none. They are tried where no digits cancel.
    ...within(
      8,
      [
        "mad(p, q, r)",
        "mix(p, p + q, r / 1024)",
        "smoothstep(-p, q, r / 8)",
        "dot((T4)(p, q, r, 1), (T4)(q, r, p, 2))",
      ],
      words("x y z w").map((at) => `cross((T4)(p, q, r, 1), (T4)(${at === "y" ? "q, r, -p" : "-q, r, 0"}, 1)).${at}`),
    ),
    ...within(64, "fabs(lgamma(x)) + 8", "fabs(lgamma_r(x, &count)) + 8"),
    ...(isDouble ? [] : within(8192, approximations())),
  ];
}

function approximations() {
  return [
    ...["half", "native"].flatMap((prefix) =>
      [
        ...calls("cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan", "p / 256"),
        ...calls("divide powr", "p, q / 256"),
      ].map((call) => `${prefix}_${call}`),
    ),
    "fast_length((T2)(p, q))",
    "fast_distance((T2)(p, q), (T2)(-r, 0))",
    "fast_normalize((T2)(p, q)).y",
  ];
}

/** Expressions with an integer value. */
export const FLOAT_WHOLES = [
  ...["x, y", "X, Y"].flatMap((args) =>
    [
      ...calls("isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater", args),
      ...calls("isordered isunordered", args),
      ...calls("isfinite isinf isnan isnormal signbit", args[0]),
    ].map((call) => (args === "X, Y" ? `${call}.y` : call)),
  ),
  "isnan(x) ? ilogb(x) == FP_ILOGBNAN : x == 0 ? ilogb(x) == FP_ILOGB0 : ilogb(x)",
  "(frexp(x, &count), count)",
  "(remquo(x, y, &count), count % 128)",
  "isfinite(x) && (x > 0 || x != floor(x)) ? (lgamma_r(x, &count), count) : 0",
  ...INTEGER_TYPES.flatMap((to) =>
    ROUNDINGS.flatMap((mode) => [`convert_${to}_sat${mode}(x)`, `x >= 0 && x < 127 ? convert_${to}${mode}(x) : 0`]),
  ),
  "fabs(x) < 0x1p63f ? (long)x : 0",
  "x >= 0 && x < 0x1p64f ? (ulong)x : 0",
];

export const INTEGER_REALS = within(
  0,
  ["float", "double"].flatMap((to) => ROUNDINGS.map((mode) => `convert_${to}${mode}(x)`)),
);

export function integerWholes(type: string): string[] {
  const isSigned = !type.startsWith("u");
  const atomics = (prefix: string) =>
    [
      ...calls("add sub xchg min max and or xor", "cell, y"),
      ...calls("inc dec", "cell"),
      "cmpxchg(cell, y, z)",
    ].flatMap((call) => [`(*cell = x, ${prefix}_${call})`, `(*cell = x, ${prefix}_${call}, *cell)`]);
  return [
    ...calls("abs clz popcount", "x"),
    ...calls("abs_diff add_sat sub_sat hadd rhadd min max mul_hi rotate", "x, y"),
    ...calls("mad_hi mad_sat bitselect select", "x, y, z"),
    "clamp(x, min(y, z), max(y, z))",
    ...words("+ - * ^ & | << >>").map((operator) => `(T)((ulong)x ${operator} (ulong)y)`),
    ...words("/ %").map((operator) => `y == 0 || y == (T)-1 ? 0 : x ${operator} y`),
    ...["x >> y", "x < y", "min(X, y).z", "select(X, Y, Z).y", "rotate(X, Y).w", "(X < Y).z"],
    ...["shuffle(X, convert_U4(Y)).z", "shuffle2(X, Y, convert_U4(Z)).x", "vload3(1, in + 3 * i).y"],
    "(vstore2(X.yz, 0, cell), vstore3(Y.xyz, 1, cell), cell[1] ^ cell[4])",
    ...INTEGER_TYPES.flatMap((to) => [`convert_${to}(x)`, `convert_${to}_sat(x)`, `convert_${to}4_sat(X).y`]),
    ...(isSigned ? ["any(X)", "all(X)", "any(x)"] : []),
    ...(type.endsWith("long") ? atomics("atom") : ["upsample(x, (U)y)"]),
    ...(type.endsWith("int") ? [...atomics("atomic"), "mul24(x >> 8, y >> 8)", "mad24(x >> 8, y >> 8, z)"] : []),
  ];
}

/** For a launch of three dimensions with an offset. */
export const WORK_ITEM_WHOLES = [
  "get_work_dim()",
  ...[0, 1, 2, "i % 3"].flatMap((dimension) =>
    calls(
      "get_global_id get_global_size get_global_offset get_local_id get_local_size get_group_id get_num_groups",
      `${dimension}`,
    ),
  ),
];
