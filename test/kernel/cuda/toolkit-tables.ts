// Expressions with the values that follow from their definitions. `v(x)` hides a value from the compiler.

export type Row = [expression: string, value: number];

const h = (x: number | string) => `__float2half(v<float>(${x}))`;
const b = (x: number | string) => `__float2bfloat16(v<float>(${x}))`;
export const h2 = (x: number | string, y: number | string) => `__floats2half2_rn(v<float>(${x}), ${y})`;
export const b2 = (x: number | string, y: number | string) => `__floats2bfloat162_rn(v<float>(${x}), ${y})`;

/** What holds for half and bfloat16 alike, since both hold these numbers exactly. */
function shortFloatRows(name: string, one: typeof h, two: typeof h2): Row[] {
  const both = (pair: string) => `100 * __low2float(${pair}) + __high2float(${pair})`;
  const single = (x: string) => `__${name}2float(${x})`;
  return [
    [both(`${two(1, 2)} + ${two(3, 5)}`), 407],
    [both(`__hsub2(${two(1, 2)}, ${two(3, 5)})`), -203],
    [both(`__hmul2(${two(1.5, 2)}, ${two(3, -5)})`), 440],
    [both(`__h2div(${two(3, 2)}, ${two(2, 8)})`), 150.25],
    [both(`__hfma2(${two(2, 3)}, ${two(4, 5)}, ${two(1, -1)})`), 914],
    [both(`__hfma2_relu(${two(2, 3)}, ${two(4, -5)}, ${two(1, 1)})`), 900],
    [both(`__hadd2_sat(${two(2, -3)}, ${two(4, 1)})`), 100],
    [both(`__hcmadd(${two(1, 2)}, ${two(3, 4)}, ${two(10, 20)})`), 530],
    [both(`__hmax2(${two("NAN", -3)}, ${two(4, -1)})`), 399],
    [both(`__hmin2(${two(2, -3)}, ${two(4, -1)})`), 197],
    [both(`__habs2(${two(-2, -3)})`), 203],
    [both(`__hneg2(${two(-2, 3)})`), 197],
    [both(`__hltu2(${two("NAN", 3)}, ${two(1, 3)})`), 100],
    [both(`__hge2(${two("NAN", 3)}, ${two(1, 3)})`), 1],
    [both(`__lowhigh2highlow(${two(1, 2)})`), 201],
    [both(`__highs2${name}2(${two(1, 2)}, ${two(3, 4)})`), 204],
    [both(`h2floor(${two(1.5, -1.5)})`), 98],
    [`__hgt2_mask(${two(1, 2)}, ${two(1, 1)})`, 0xffff0000],
    [`__hbeq2(${two(1, 2)}, ${two(1, 3)}) + 2 * __hble2(${two(1, 2)}, ${two(1, 3)})`, 2],
    [`__hisinf(${one("-INFINITY")}) + 10 * __hisnan(__hmax_nan(${one(1)}, ${one("NAN")}))`, 9],
    [single(`__hmul_sat(${one("NAN")}, ${one(1)})`), 0],
    [single(`hrcp(${one(8)}) - hexp2(${one(3)})`), -7.875],
    [`__${name}2int_rn(${one(2.5)}) + 10 * __${name}2int_ru(${one(2.5)}) + 100 * __${name}2ll_rd(${one(-0.5)})`, -68],
    [`__${name}2short_rz(${one(40960)})`, 32_767],
    [`__${name}2ushort_rn(${one(-3)}) + __${name}2char_rz(${one(-200)})`, -128],
  ];
}

export const halfRows: Row[] = [
  ...shortFloatRows("half", h, h2),
  ["__half2float(__int2half_ru(v(2049))) - __half2float(__int2half_rn(v(2049)))", 2],
  ["__half2float(__float2half_rz(v(1e9f)))", 65_504],
  [`__half_raw(${h(1)}).x + __half2_raw(${h2(0, 2)}).y`, 0x3c00 + 0x4000],
  ["__half2float(CUDART_MAX_NORMAL_FP16)", 65_504],
];

export const bfloatRows: Row[] = [
  ...shortFloatRows("bfloat16", b, b2),
  [`(float)(${b(256)} + ${b(1)})`, 256],
  [`(float)(${b(258)} + ${b(1)})`, 260],
  [`(float)(${b(1e30)} * ${b(1e30)})`, Infinity],
  [`(float)__hmul(${b(-1)}, ${b(0)})`, -0],
  // 7 times 37 is a tie, which the least addend decides.
  [`(float)__hfma(${b(7)}, ${b(37)}, ${b(-1e-30)})`, 258],
  ["(float)__double2bfloat16(v(257 + 1e-10))", 258],
  ["(float)__int2bfloat16_rn(v((257 << 20) + 1))", 258 * 2 ** 20],
  ["(float)__float2bfloat16_rd(v(-256.5f)) + (float)__float2bfloat16_ru(v(-257.5f))", -514],
  ["(float)__float2bfloat16(v(0x1.8p-133f))", 2 ** -132],
];

export const fp8Rows: Row[] = [
  ["__nv_fp8x2_e4m3(make_float2(v(1.0f), -448)).__x", 0xfe38],
  ["float4(__nv_fp8x4_e5m2(make_float4(v(1.0f), 2, 3, 11))).w", 12],
  [`__nv_fp8x4_e4m3(${h2(1, 2)}, ${h2(4, 1000)}).__x`, 0x7e484038],
  [`float2(__nv_fp8x2_e5m2(${b2(1, 1e30)})).y`, 57_344],
  ["__nv_cvt_float_to_fp8(v(1e9f), __NV_NOSAT, __NV_E5M2)", 0x7c],
  ["__nv_cvt_float_to_fp8(v(465.0f), __NV_NOSAT, __NV_E4M3)", 0x7f],
  ["(float)__nv_fp8_e4m3(v(17 + 1e-12))", 18],
  ["(int)(signed char)__nv_fp8_e4m3(v(-300))", -128],
  ["(float)__nv_fp8_e4m3(v(NAN))", NaN],
];

export const integerRows: Row[] = [
  ["__fns(v(0xaaaaaaaau), 3, 1) + 100 * __fns(v(0xaaaaaaaau), 2, 2)", 503],
  ["__fns(v(0xaaaaaaaau), 4, -2) + 100 * __fns(v(0xaaaaaaaau), 31, 0)", 3101],
  ["__fns(v(0xau), 0, 3)", 0xffffffff],
  ["__vimax3_s32_relu(v(-1), -2, -3) + __viaddmin_s32(v(-5), 2, 7)", -3],
  ["__viaddmax_u16x2(v(0xffff0001u), 0x00020001u, 0x00030001u)", 0x00030002],
  ["__vimin3_s16x2_relu(v(0xffff0009u), 0x00020007u, 0x00030008u)", 7],
  ["(__vibmin_u16x2(v(0x00010009u), 0x00010007u, &flag, &other), 2 * flag + other)", 2],
  ["(__vibmax_s32(v(-1), -1, &flag), flag)", 1],
  ["(remquof(v(7.0f), 2, &whole), whole)", 4],
];

const z = (x: number, y: number) => `cuda::std::complex<double>(v<double>(${x}), ${y})`;

/** The values of the special functions are those of SciPy. */
export const approximateRows: Row[] = [
  ["erfinv(v(0.3))", 0.2724627147267544],
  ["erfinv(v(-0.999))", -2.326753765513524],
  ["erfcinv(v(1e-200))", 21.374783049026263],
  ["erfcinv(v(0.49))", 0.4881220505159588],
  ["erfcx(v(100.0))", 0.005641613782989433],
  ["erfcx(v(-2.0))", 108.94090438997797],
  ["normcdfinv(v(0.975))", 1.959963984540054],
  ["j0(v(2.0))", 0.22389077914123562],
  ["j1(v(-30.0))", 0.11875106261662305],
  ["jn(40, v(3.0))", 1.2827926510806834e-41],
  ["jn(5, v(100.0))", -0.07419573696451393],
  ["jn(60, v(50.0))", 0.001048519599531401],
  ["y0(v(0.1))", -1.5342386513503667],
  ["y1(v(24.0))", 0.053059776121202024],
  ["yn(3, v(26.0))", 0.1520997876743432],
  ["cyl_bessel_i0(v(20.0))", 43558282.559553534],
  ["cyl_bessel_i1(v(-0.5))", -0.25789430539089636],
  ["norm4d(v(1.0), 2, 2, 4)", 5],
  ["cuCimag(cuCfma(make_cuDoubleComplex(v(1.0), 2), make_cuDoubleComplex(3, 4), make_cuDoubleComplex(5, 6)))", 16],
  [`(${z(-5, 10)} / ${z(3, 4)}).imag()`, 2],
  [`(2.0 * ${z(1, 2)} * conj(${z(3, 4)}) - 1.0).real()`, 21],
  [`sqrt(${z(-3, -4)}).imag()`, -2],
  [`pow(${z(1, 2)}, 3).real()`, -11],
  [`exp(${z(1, 2)}).imag()`, Math.E * Math.sin(2)],
  [`(tan(${z(1, 2)}) * cos(${z(1, 2)})).real()`, Math.sin(1) * Math.cosh(2)],
];

export const headers = ["cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuComplex.h", "cuda/atomic", "cuda/std/complex"]
  .concat("cooperative_groups.h", "cooperative_groups/reduce.h", "cooperative_groups/scan.h")
  .map((name) => `#include <${name}>\n`)
  .join("");

/** A kernel that runs some statements. It compiles with nvcc too. */
export function kernelOf(statements: readonly string[]): string {
  return `${headers}
template <class T> __device__ T v(T x) { volatile T hidden = x; return hidden; }
extern "C" __global__ void k(double *out) {
  int t = threadIdx.x, whole; bool flag, other;
  ${statements.join("\n  ")}
}`;
}
