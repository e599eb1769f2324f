// Expressions with the values that the CUDA Math API Reference Manual and the CUDA C++ Programming Guide define.
// `v(x)` hides a value from the compiler, so that the tracer has to compute with it.

const bits = (x: string) => `__float_as_uint(${x})`;
const low = (x: string) => `(unsigned)(${x})`;
const half = (x: string) => `__float2half(v(${x}))`;
const bfloat = (x: string) => `__float2bfloat16(v(${x}))`;
const modes = ["rn", "rz", "ru", "rd"];
/** The values in the order of `modes`, for an expression in which `MODE` stands for each. */
const byMode = (expression: string, values: number[]) =>
  modes.map((mode, at): [string, number] => [expression.replace("MODE", mode), values[at]]);
const [ulp, doubleUlp] = [2 ** -23, 2 ** -52];

export const integerTable: [string, number][] = [
  ["__dp4a(v(0xff010203u), v(0xff040506u), 7u)", 255 * 255 + 4 + 10 + 18 + 7],
  ["__dp4a(v((int)0xff010203), v(0x02040506), -7)", -2 + 4 + 10 + 18 - 7],
  ["__dp4a(make_uchar4(v(200), 1, 2, 3), make_uchar4(200, 1, 1, 1), 0u)", 40_006],
  ["__dp4a(make_char4(v(-100), 1, 2, 3), make_char4(100, 1, 1, 1), 0)", -9994],
  ["__dp2a_lo(v(0xffff0002u), v(0x0102ff04u), 1u)", 2 * 4 + 65_535 * 255 + 1],
  ["__dp2a_hi(v((int)0xffff0002), v((int)0xfe030000), 1)", 2 * 3 + 2 + 1],
  ["__hadd(v(0x7fffffff), v(0x7ffffffd))", 0x7ffffffe],
  ["__hadd(v(-4), v(1))", -2],
  ["__rhadd(v(-4), v(1))", -1],
  ["__uhadd(v(0xffffffffu), v(2u))", 2 ** 31],
  ["__urhadd(v(0xffffffffu), v(2u))", 2 ** 31 + 1],
  ["__mul24(v(0x1800001), v(3))", (1 - 2 ** 23) * 3],
  ["__umul24(v(0xff800001u), v(0x1000003u))", (2 ** 23 + 1) * 3],
  ["__mulhi(v(-2), v(3))", -1],
  ["__umulhi(v(0xfffffffeu), v(3u))", 2],
  ["__mul64hi(v(-(1ll << 62)), v(12ll))", -3],
  ["__umul64hi(v(~0ull), v(12ull))", 11],
  ["__sad(v(0x7fffffff), v(-2), 1u)", 2 ** 31 + 2],
  ["__usad(v(1u), v(0xffffffffu), 1u)", 2 ** 32 - 1],
  ["__popc(v(0xf000000fu))", 8],
  ["__popcll(v(0xf00000000000000full))", 8],
  ["__clz(v(0))", 32],
  ["__clz(v(-1))", 0],
  ["__clzll(v(0ll))", 64],
  ["__clzll(v(5ll))", 61],
  ["__ffs(v(0))", 0],
  ["__ffs(v(40))", 4],
  ["__ffsll(v(1ll << 40))", 41],
  ["__brev(v(6u))", 0x60000000],
  ["__brevll(v(3ull << 60))", 12],
  ["__byte_perm(v(0x33221100u), v(0x77665544u), v(0x10f52u))", 0x00775522],
  ["__funnelshift_l(v(0xab000000u), v(1u), v(40u))", 0x1ab],
  ["__funnelshift_r(v(0xab00u), v(1u), v(40u))", 0x010000ab],
  ["__funnelshift_lc(v(5u), v(6u), v(40u))", 5],
  ["__funnelshift_rc(v(5u), v(6u), v(40u))", 6],
  ["min(v(-1), v(1u))", 1],
  ["max(v(-1ll), v(1ull))", 2 ** 64],
  ["umin(v(-1), v(3))", 3],
  ["llmax(v(-5), v(-3))", -3],
  ["ullmin(v(-1), v(3))", 3],
  ["abs(v(-3)) + labs(v(-4l)) + llabs(v(-5ll))", 12],
];

export const roundingTable: [string, number][] = [
  ...byMode("__fadd_MODE(v(1.f), v(1e-30f))", [1, 1, 1 + ulp, 1]),
  ...byMode("__fsub_MODE(v(-1.f), v(1e-30f))", [-1, -1, -1, -1 - ulp]),
  ...byMode("__fsub_MODE(v(1.f), v(1.f))", [0, 0, 0, -0]),
  ...byMode("__fmul_MODE(v(1 + 0x1p-23f), v(1 + 0x1p-23f))", [1 + 2 * ulp, 1 + 2 * ulp, 1 + 3 * ulp, 1 + 2 * ulp]),
  ...byMode("__fmul_MODE(v(0.f), v(2.f))", [0, 0, 0, 0]),
  ...byMode("__fmul_MODE(v(-0.f), v(2.f))", [-0, -0, -0, -0]),
  ...byMode("__fmul_MODE(v(1e30f), v(1e30f))", [Infinity, 2 ** 128 - 2 ** 104, Infinity, 2 ** 128 - 2 ** 104]),
  ...byMode("__fmul_MODE(v(1e-30f), v(-1e-30f))", [-0, -0, -0, -(2 ** -149)]),
  ...byMode("__fmaf_MODE(v(1e-20f), v(-1e-20f), v(1.f))", [1, 1 - ulp / 2, 1, 1 - ulp / 2]),
  ...byMode(bits("__fdiv_MODE(v(1.f), v(-3.f))"), [0xbeaaaaab, 0xbeaaaaaa, 0xbeaaaaaa, 0xbeaaaaab]),
  ...byMode(bits("__frcp_MODE(v(3.f))"), [0x3eaaaaab, 0x3eaaaaaa, 0x3eaaaaab, 0x3eaaaaaa]),
  ...byMode(bits("__fsqrt_MODE(v(2.f))"), [0x3fb504f3, 0x3fb504f3, 0x3fb504f4, 0x3fb504f3]),
  ...byMode("__dadd_MODE(v(1.), v(1e-300))", [1, 1, 1 + doubleUlp, 1]),
  ...byMode("__dsub_MODE(v(1.), v(1e-300))", [1, 1 - doubleUlp / 2, 1, 1 - doubleUlp / 2]),
  ...byMode("__dmul_MODE(v(1e-300), v(1e-300))", [0, 0, Number.MIN_VALUE, 0]),
  ...byMode("__fma_MODE(v(1 + 0x1p-52), v(1 - 0x1p-52), v(-1.))", Array(4).fill(-(2 ** -104))),
  ...byMode("__double2loint(__ddiv_MODE(v(1.), v(3.)))", [0x55555555, 0x55555555, 0x55555556, 0x55555555]),
  ...byMode("__drcp_MODE(v(4.))", [0.25, 0.25, 0.25, 0.25]),
  ...byMode("__double2loint(__dsqrt_MODE(v(2.)))", [0x667f3bcd, 0x667f3bcc, 0x667f3bcd, 0x667f3bcc]),
  ...byMode("__float2int_MODE(v(-2.5f))", [-2, -2, -2, -3]),
  ...byMode("__float2uint_MODE(v(3.5f))", [4, 3, 4, 3]),
  ...byMode("__float2ll_MODE(v(-3.5f))", [-4, -3, -3, -4]),
  ...byMode("__float2ull_MODE(v(2.5f))", [2, 2, 3, 2]),
  ...byMode("__double2int_MODE(v(-0.75))", [-1, 0, 0, -1]),
  ...byMode("__double2uint_MODE(v(4e9 + 0.5))", [4e9, 4e9, 4e9 + 1, 4e9]),
  ...byMode("__double2ll_MODE(v(-1e10 - 0.75))", [-1e10 - 1, -1e10, -1e10, -1e10 - 1]),
  ...byMode("__double2ull_MODE(v(1e10 + 0.25))", [1e10, 1e10, 1e10 + 1, 1e10]),
  ...byMode("__int2float_MODE(v(-0x1000003))", [-0x1000004, -0x1000002, -0x1000002, -0x1000004]),
  ...byMode("__uint2float_MODE(v(~0u))", [2 ** 32, 2 ** 32 - 256, 2 ** 32, 2 ** 32 - 256]),
  ...byMode("__ll2float_MODE(v((1ll << 60) + 1))", [2 ** 60, 2 ** 60, 2 ** 60 + 2 ** 37, 2 ** 60]),
  ...byMode("__ull2float_MODE(v(~0ull))", [2 ** 64, 2 ** 64 - 2 ** 40, 2 ** 64, 2 ** 64 - 2 ** 40]),
  ...byMode("__ll2double_MODE(v(-(1ll << 60) - 1))", [-(2 ** 60), -(2 ** 60), -(2 ** 60), -(2 ** 60) - 256]),
  ...byMode("__ull2double_MODE(v(~0ull))", [2 ** 64, 2 ** 64 - 2048, 2 ** 64, 2 ** 64 - 2048]),
  ...byMode("__double2float_MODE(v(1 + 1e-12))", [1, 1, 1 + ulp, 1]),
  ["__int2double_rn(v(-5)) + __uint2double_rn(v(~0u))", 2 ** 32 - 6],
  ["(int)v(3e9f)", 2 ** 31 - 1],
  ["(int)v(-INFINITY)", -(2 ** 31)],
  ["(unsigned)v(-2.f)", 0],
  [low("(long long)v(1e30f)"), 2 ** 32 - 1],
  ["__float2int_rn(v(NAN))", 0],
  ["__float_as_int(v(-2.f))", -(2 ** 30)],
  ["__int_as_float(v(0x3fc00000)) + __uint_as_float(v(0xc0000000u))", -0.5],
  [low("__double_as_longlong(v(1 + 0x1p-52))"), 1],
  ["__longlong_as_double(v(0x3ff0000000000001ll))", 1 + doubleUlp],
  ["__double2hiint(v(-2.))", -(2 ** 30)],
  ["__hiloint2double(v(0x3ff00000), v(-1))", 1 + (2 ** 32 - 1) * doubleUlp],
];

export const specialTable: [string, number][] = [
  ["__saturatef(v(NAN))", 0],
  ["__saturatef(v(7.f)) + __saturatef(v(-7.f)) + __saturatef(v(.25f))", 1.25],
  ["__powf(v(-2.f), v(2.f))", NaN],
  ["powf(v(-2.f), v(3.f)) + pow(v(-2.f), v(2))", -4],
  ["pow(v(1.), v((double)NAN))", 1],
  ["modff(v(-INFINITY), &single)", -0],
  ["modf(v(-2.5), &wide) * 10 + wide", -7],
  ["frexpf(v(48.f), &whole) + whole", 6.75],
  ["ilogbf(v(0.f))", -(2 ** 31)],
  ["ilogbf(v(NAN))", -(2 ** 31)],
  ["ilogb(v(-(double)INFINITY))", 2 ** 31 - 1],
  ["ilogb(v(0.3)) + logbf(v(9.f))", 1],
  ["ldexpf(v(3.f), v(-149)) + scalbn(v(0.), v(5000))", 3 * 2 ** -149],
  ["lrintf(v(2.5f)) + 10 * lroundf(v(2.5f)) + 100 * llrint(v(-3.5)) + 1000 * llround(v(-0.5))", -1368],
  ["rintf(v(-0.5f))", -0],
  ["nearbyint(v(1.5)) + round(v(0.49999999999999994)) + truncf(v(-1.5f)) + floorf(v(-.5f)) + ceil(v(.5))", 1],
  ["fmodf(v(-7.f), v(2.f))", -1],
  ["remainder(v(7.), v(2.))", -1],
  ["fminf(v(NAN), v(2.f)) + max(v(3.), v(NAN))", 5],
  ["fdimf(v(1.f), v(2.f))", 0],
  ["copysignf(v(2.f), v(-0.f))", -2],
  ["nextafterf(v(1.f), v(2.f))", 1 + ulp],
  ["sinpif(v(1e6f)) + cospi(v(1e9 + .5))", 0],
  ["fmaf(v(1 + 0x1p-23f), v(1 - 0x1p-23f), v(-1.f))", -(2 ** -46)],
  ["hypotf(v(INFINITY), v(NAN))", Infinity],
  ["norm3df(v(1.f), v(INFINITY), v(NAN))", Infinity],
  ["isnan(v(NAN)) + 2 * isinf(v(-INFINITY)) + 4 * isfinite(v(NAN)) + 8 * !!signbit(v(-0.f))", 11],
  ["(float)__float2half(v(2051.f)) + __half2float(__int2half_rn(v(2049)))", 2052 + 2048],
  ["__half_as_ushort(__double2half(v(1 + 0x1p-11 + 0x1p-40)))", 0x3c01],
  ["(float)__ushort_as_half(v(0xc000))", -2],
  [`(float)__hadd(${half("2048.f")}, ${half("3.f")})`, 2052],
  [`(float)__hsub(${half("1.f")}, ${half("3.f")}) + (float)__hdiv(${half("1.f")}, ${half("4.f")})`, -1.75],
  [`(float)__hmul(${half("300.f")}, ${half("300.f")})`, Infinity],
  [`(float)__hfma(${half("1025.f / 1024")}, ${half("1023.f / 1024")}, ${half("-1.f")})`, -(2 ** -20)],
  [
    `(float)__hmin(${half("NAN")}, __hneg(${half("2.f")})) * (float)__hmax(${half("1.f")}, __habs(${half("-3.f")}))`,
    -6,
  ],
  ...Object.entries({ eq: 0, ne: 1, lt: 1, le: 1, gt: 0, ge: 0 }).flatMap(([name, holds]): [string, number][] => [
    [`__h${name}(${half("1.f")}, ${half("2.f")}) + 2 * __h${name}(${half("1.f")}, ${half("NAN")})`, holds],
    [`__h${name}(${bfloat("1e10f")}, ${bfloat("2e10f")})`, holds],
  ]),
  ["__low2float(__hfma2(__floats2half2_rn(v(2.f), 3), __float2half2_rn(4), __float22half2_rn({5, 6})))", 13],
  [`__high2float(__hmul2(__halves2half2(${half("2.f")}, ${half("3.f")}), __half2half2(${half("4.f")})))`, 12],
  ["__half22float2(__hsub2(__floats2half2_rn(v(2.f), 3), __floats2half2_rn(v(7.f), 9))).y", -6],
  [`__bfloat162float(${bfloat("259.f")})`, 260],
  [`(float)${bfloat("__int_as_float(0x7fffffff)")}`, NaN],
  [`(float)(${bfloat("256.f")} + ${bfloat("1.f")})`, 256],
  [`(float)__hmul(${bfloat("0x1p40f")}, ${bfloat("3.f")})`, 3 * 2 ** 40],
  [`(float)__hfma(${bfloat("0x1p40f")}, ${bfloat("3.f")}, __hneg(${bfloat("0x1p40f")}))`, 2 ** 41],
];

/** To a hundred-thousandth, since the library's own error is some units in the last place. */
export const approximateTable: [string, number][] = [
  ...["sqrt cbrt sin cos tan asin acos atan sinh cosh tanh asinh atanh exp expm1 log log2 log10 log1p"]
    .flatMap((names) => names.split(" "))
    .map((name): [string, number] => [`${name}f(v(.75f)) + ${name}(v(.5))`, Math[name](0.75) + Math[name](0.5)]),
  ..."sin cos tan exp log log2 log10"
    .split(" ")
    .map((name): [string, number] => [`__${name}f(v(.75f))`, Math[name](0.75)]),
  ["acoshf(v(2.f))", Math.acosh(2)],
  ["atan2f(v(1.f), v(-1.f))", 0.75 * Math.PI],
  ["exp2f(v(3.f)) + exp10f(v(2.f)) + __exp10f(v(1.f))", 118],
  ["__powf(v(4.f), v(1.5f)) + __fdividef(v(1.f), v(4.f)) + fdividef(v(1.f), v(8.f))", 8.375],
  ["rsqrtf(v(4.f)) + __frsqrt_rn(v(16.f)) + rcbrt(v(512.)) + rhypotf(v(3.f), v(4.f))", 1.075],
  ["norm3df(v(2e30f), v(3e30f), v(6e30f))", 7e30],
  ["rnorm3d(v(2e-200), v(3e-200), v(6e-200))", 1e200 / 7],
  // Abramowitz and Stegun, tables 7.1 and 26.1.
  ["erff(v(.5f))", 0.5204998778],
  ["erfc(v(2.))", 0.0046777349811],
  ["normcdff(v(1.f))", 0.841344746],
  ["tgammaf(v(5.f)) + lgamma(v(4.))", 24 + Math.log(6)],
  ["(sincosf(v(1.f), &single, &other), single / other)", Math.tan(1)],
  ["(__sincosf(v(1.f), &single, &other), single / other)", Math.tan(1)],
  ["(sincospif(v(.125f), &single, &other), single / other)", Math.SQRT2 - 1],
  [`(float)hsqrt(${half("9.f")}) + (float)hrsqrt(${half("4.f")}) + (float)hlog(${half("1.f")})`, 3.5],
  [`(float)hexp(${half("0.f")}) + 2 * (float)hcos(${half("0.f")}) + (float)hsin(${half("0.f")})`, 3],
  [`(float)hsqrt(${bfloat("0x1p40f")})`, 2 ** 20],
  ["cuCabsf(make_cuFloatComplex(v(3e30f), 4e30f))", 5e30],
  ["cuCimagf(cuCdivf(make_cuComplex(v(-5e30f), 10e30f), make_cuComplex(v(1e30f), 2e30f)))", 4],
  ["cuCreal(cuCmul(cuConj(make_cuDoubleComplex(v(1.), 2)), cuCadd({v(1.), 1}, cuCsub({5, 5}, {3, 2}))))", 11],
];

/** A statement on a shared `cell` that 64 threads run, with the cell's type, first value and last value. */
export const atomicTable: [string, string, number, number][] = [
  ["atomicAdd(&cell, 0.5f)", "float", 1, 33],
  ["atomicAdd_block(&cell, 1ull << 40)", "unsigned long long", 1, 2 ** 46 + 1],
  ["atomicSub(&cell, 2)", "int", 1, -127],
  ["atomicExch(&cell, 2.5f)", "float", 1, 2.5],
  ["atomicMin(&cell, 9 - t)", "int", 1, -54],
  ["atomicMin(&cell, 9 - t)", "unsigned", 1, 0],
  ["atomicMax(&cell, 9 - t)", "unsigned", 1, 2 ** 32 - 1],
  ["atomicMax(&cell, 9 - t)", "long long", 1, 9],
  ["atomicAnd(&cell, ~t)", "int", 255, 192],
  ["atomicOr(&cell, t)", "int", 256, 319],
  ["atomicXor(&cell, t + 1)", "int", 1, 65],
  ["atomicInc(&cell, 4)", "unsigned", 9, 63 % 5],
  ["atomicDec(&cell, 4)", "unsigned", 9, 4 - (63 % 5)],
  ["atomicCAS(&cell, 1, 7)", "int", 1, 7],
  ["atomicAdd((half2 *)&cell, __floats2half2_rn(1, 2))", "unsigned", 0, 0x58005400],
];

/** An expression in the index `t` of one of 64 threads, and its value where a warp has `size` lanes. */
export const warpTable: [string, (t: number, size: number) => number][] = [
  ["warpSize", (_, size) => size],
  ["min(t, warpSize)", (t, size) => Math.min(t, size)],
  ["__shfl_sync(ALL, t, 35)", (t, size) => t - (t % size) + (35 % size)],
  ["__shfl_sync(ALL, t + .5, -1, 8)", (t) => (t | 7) + 0.5],
  ["__shfl_up_sync(ALL, t, 3)", (t, size) => (t % size < 3 ? t : t - 3)],
  ["__shfl_up_sync(ALL, t, 3, 16)", (t) => (t % 16 < 3 ? t : t - 3)],
  ["__shfl_down_sync(ALL, (long long)t << 40, 5)", (t, size) => ((t % size) + 5 < size ? t + 5 : t) * 2 ** 40],
  ["__shfl_down_sync(ALL, t, 32)", (t, size) => (t + 32 < size ? t + 32 : t)],
  ["__shfl_xor_sync(ALL, t, warpSize / 2)", (t, size) => t ^ (size / 2)],
  ["__shfl_xor_sync(ALL, t, 9, 8)", (t) => (t & 8 ? t ^ 9 : t)],
  ["__high2float(__shfl_xor_sync(ALL, __floats2half2_rn(0, t), 1))", (t) => t ^ 1],
  ["(float)__shfl_xor_sync(ALL, __float2bfloat16(t), 1)", (t) => t ^ 1],
  ["__ballot_sync(ALL, t == 40)", (t, size) => (size === 64 ? 2 ** 40 : t < 32 ? 0 : 2 ** 8)],
  ["__popcll(__activemask())", (_, size) => size],
  ["__any_sync(ALL, t == 40)", (t, size) => Number(size === 64 || t >= 32)],
  ["__all_sync(ALL, t < 40)", (t, size) => Number(size === 32 && t < 32)],
  ["__any_sync(EIGHT, t == 42)", (t) => Number(t >> 3 === 5)],
  ["__all_sync(EIGHT, t != 42)", (t) => Number(t >> 3 !== 5)],
  ["__reduce_add_sync(ALL, t)", (t, size) => size * (t - (t % size) + (size - 1) / 2)],
  ["__reduce_add_sync(EIGHT, t)", (t) => 8 * (t & ~7) + 28],
  ["__reduce_min_sync(EIGHT, t - 3)", (t) => (t & ~7) - 3],
  ["__reduce_max_sync(EIGHT, t - 3u)", (t) => (t < 8 ? 2 ** 32 - 1 : (t | 7) - 3)],
  ["__reduce_and_sync(EIGHT, (unsigned)t)", (t) => t & ~7],
  ["__reduce_or_sync(EIGHT, (unsigned)t)", (t) => t | 7],
  ["__reduce_xor_sync(EIGHT, t + 1u)", (t) => (t & ~7) ^ ((t & ~7) + 8)],
  ["__syncthreads_count(t % 3)", () => 42],
  ["!!__syncthreads_or(t == 40) + 2 * !!__syncthreads_and(t)", () => 1],
  [
    "tile.thread_rank() + 100 * tile.meta_group_rank() + 1000 * tile.meta_group_size()",
    (t) => (t % 16) + 100 * (t >> 4) + 4000,
  ],
  ["cg::tiled_partition<4>(tile).meta_group_rank()", (t) => (t % 16) >> 2],
  ["tile.ballot(t % 5 == 0)", (t) => [0x8421, 0x4210, 0x2108, 0x1084][t >> 4]],
  ["tile.any(t == 40) + 2 * tile.all(t > 3)", (t) => Number(t >> 4 === 2) + 2 * Number(t >= 16)],
  ["tile.shfl(make_float2(0, t), 3).y + 100 * tile.shfl_xor(t, 1)", (t) => (t & ~15) + 3 + 100 * (t ^ 1)],
  [
    "tile.shfl_up(t, 15) + 100 * tile.shfl_down(t, 15)",
    (t) => (t % 16 === 15 ? t - 15 : t) + 100 * (t % 16 ? t : t + 15),
  ],
  ["cg::reduce(tile, t, cg::plus<int>())", (t) => 16 * (t & ~15) + 120],
  [
    "cg::reduce(tile, t, cg::less<int>()) + 100 * cg::reduce(tile, t, cg::greater<int>())",
    (t) => (t & ~15) + 100 * (t | 15),
  ],
  ["cg::this_grid().thread_rank() + 100 * cg::this_thread_block().size()", (t) => t + 6400],
];

export const scalarTables = { integerTable, roundingTable, specialTable, approximateTable };

/** A kernel for each table, named as it is, that writes its values to `out`. It compiles with nvcc too. */
export const tableSource = `#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <cuComplex.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
template <class T> __device__ T v(T x) { volatile T hidden = x; return hidden; }
${Object.entries(scalarTables)
  .map(
    ([name, table]) => `__global__ void ${name}(double *out) {
  float single, other; double wide; int whole;
  ${table.map(([expression]) => `*out++ = ${expression};`).join("\n  ")}
}`,
  )
  .join("\n")}
__global__ void atomicTable(double *out) {
  int t = threadIdx.x;
  ${atomicTable
    .map(
      ([update, type, first]) =>
        `{ __shared__ ${type} cell; cell = ${first}; __syncthreads(); ${update}; __syncthreads(); *out++ = cell; }`,
    )
    .join("\n  ")}
}
__global__ void warpTable(double *out) {
  int t = threadIdx.x;
  decltype(__activemask()) ALL = -1, EIGHT = 255ull << (t % warpSize & -8);
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  ${warpTable.map(([expression], row) => `out[${64 * row} + t] = ${expression};`).join("\n  ")}
}`;
