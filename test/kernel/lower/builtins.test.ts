import { beforeAll, describe, expect, test } from "vitest";
import { compileKernel, compileKernels } from "../../../src/kernel/compile.js";
import { accesses, expectWellFormed, outputOf, source } from "../support.js";

// Worked out from the OpenCL C specification, section 6.15. `z` is 0, which the compiler cannot know.
const ANSWERS: [string, number][] = [
  ["mad24(3 + z, -4, 5)", -7],
  ["mul_hi(0x40000000 + z, -8)", -2],
  ["mul_hi(0xffffffffu + z, 0xffffffffu)", 0xfffffffe],
  ["mul_hi(-1L + z, 5L)", -1],
  ["mul_hi((1UL << 63) + z, 6UL)", 3],
  ["add_sat((char)(100 + z), (char)100)", 127],
  ["sub_sat(INT_MIN + z, 1)", -(2 ** 31)],
  ["sub_sat(3u + z, 5u)", 0],
  ["mad_sat((short)(300 + z), (short)-300, (short)1)", -32768],
  ["hadd(INT_MAX + z, INT_MAX - 2)", 2 ** 31 - 2],
  ["rhadd(-3 + z, 0)", -1],
  ["abs_diff(INT_MIN + z, INT_MAX)", 2 ** 32 - 1],
  ["rotate(0x80000001u + z, 33u)", 3],
  ["clz((ushort)(1 + z))", 15],
  ["clz(1UL + z)", 63],
  ["popcount(-1L + z)", 64],
  ["upsample((char)(-1 + z), (uchar)2)", -254],
  ["min(0xffffffffu + z, 1u)", 1],
  ["clamp((int2)(-5, 9) + z, 0, 3).y", 3],
  ["convert_uchar_sat(300 + z)", 255],
  ["convert_uint_sat(-1 + z)", 0],
  ["convert_int_sat(1e20f + z)", 2 ** 31 - 1],
  ["convert_int_rte(2.5f + z)", 2],
  ["convert_int_rtn(-0.5f + z)", -1],
  ["convert_float_rtp(16777217 + z)", 16777218],
  ["convert_float_rtz(16777219 + z)", 16777218],
  ["as_uchar4(0x01020304 + z).x", 4],
  ["as_int(1.0f + z)", 0x3f800000],
  ["isless((float2)(1, 2) + z, (float2)2).x", -1],
  ["isless(1.0f + z, 2.0f)", 1],
  ["select((int2)1, (int2)2, (int2)(1, -1) + z).x", 1],
  ["select(1, 2, 1 + z)", 2],
  ["bitselect(0xf0 + z, 0x0f, 0x3c)", 0xcc],
  ["any((int2)(1, -1) + z) + 2 * all((int2)(1, -1) + z)", 1],
  ["shuffle2((int2)(1, 2), (int2)(3, 4), (uint2)(6, 0) + z).x", 3],
  ["cross((float3)(1, 0, 0) + z, (float3)(0, 1, 0)).z", 1],
  ["distance((float2)(1, 1) + z, (float2)(4, 5))", 5],
  ["smoothstep(0.0f, 4.0f, 1.0f + z)", 5 / 32],
  ["frexp(-48.0f + z, &whole) * 100 + whole", -69],
  ["fract(-1.25f + z, &part) * 100 + part", 73],
  ["nextafter(1.0f + z, 0.0f)", 1 - 2 ** -24],
  ["maxmag(-3.0f + z, 2.0f)", -3],
  ["(vstore_half_rtz(2051.0f + z, 0, (half *)&whole), vload_half(0, (half *)&whole))", 2050],
  ["vload3(1 + z, table).z", 13],
  ["sum_below(100000 + z)", 4999950000],
  ["low_bits(9 + z)", 40],
  // The signs of zero in section 7.5.1, which PoCL does not keep to.
  ["fract(-INFINITY + z, &part)", -0],
  ["sinpi(1.0f + z)", 0],
  ["sinpi(-3.0 + z)", -0],
  ["cospi(0.5f + z)", 0],
  ["tanpi(1.0f + z)", -0],
  ["tanpi(2.0 + z)", 0],
  ["atanpi(-(double)z)", -0],
];

const EXPRESSIONS = `
  __constant int table[] = {2, 3, 5, 7, 11, 13};
  long sum_below(long n) { long sum = 0; for (long i = 0; i < n; i++) sum += i; return sum; }
  int low_bits(int x) { switch (x & 3) { case 0: return 7; case 1: return 40; case 2: return x * x; default: return 0; } }
  __kernel void k(__global double *out, int z) {
    int whole; float part;
    ${ANSWERS.map(([expression], index) => `out[${index}] = ${expression};`).join("\n")}
  }`;

describe("a builtin gives what the specification says", () => {
  let output: number[];
  beforeAll(async () => {
    const kernel = await compileKernel(source(EXPRESSIONS));
    expectWellFormed(kernel);
    output = outputOf(kernel, ANSWERS.length, { args: { z: 0 } });
  });
  test.each(ANSWERS.map(([expression, answer], index) => ({ expression, answer, index })))(
    "$expression",
    ({ answer, index }) => {
      expect(output[index]).toBe(answer);
    },
  );
});

const KERNELS = `
  #define ID ((int)get_global_id(0))
  typedef struct { float4 position; int tags[2]; __global const int *source; } Body;
  __kernel void warp_scan(__global double *out) { out[ID] = sub_group_scan_inclusive_add(1); }
  __kernel void group_scan(__global double *out) { out[ID] = work_group_scan_exclusive_add(ID); }
  __kernel void group_max(__global double *out) { out[ID] = work_group_reduce_max(-ID - 1) + work_group_broadcast(ID, 5); }
  __kernel void staged(__global double *out, __global const int *in) {
    __local int tile[100];
    event_t copied = async_work_group_strided_copy(tile, in, 100, 3, 0);
    wait_group_events(1, &copied);
    out[ID] = tile[99 - ID];
  }
  __kernel void tickets(__global double *out, __global atomic_int *next) {
    int seen = atomic_load(next);
    while (!atomic_compare_exchange_weak(next, &seen, seen + 1)) {}
    out[seen] = seen;
  }
  __kernel void by_value(__global double *out, Body body) { out[ID] = body.source[body.tags[1]] + body.position.w; }
  __kernel void indexed_field(__global double *out, Body body) { out[ID] = body.tags[ID & 1]; }
  __kernel void copied(__global float4 *to, __global Body *from) { ((__global Body *)to)[ID] = from[ID]; }
  __kernel void either(__global int *a, __global int *b, __global int *out, int n) { out[ID] = (ID < n ? a : b)[ID]; }
  __kernel void texel(__global double *out, read_only image2d_t image) { out[ID] = read_imagef(image, (int2)(5, ID - 1)).x; }
  __kernel void named(__global int *out) {
    int counts[16] = {0};
    for (int i = 0; i < ID; i++) counts[out[i] & 15]++;
    printf("%d", counts[ID & 15]);
  }`;

describe("OpenCL C 3.0", () => {
  let kernels;
  const ids = [...Array(70).keys()];
  const run = (name: string, spec = {}) => outputOf(kernels[name], 70, { global: 70, local: 70, ...spec });
  const body = { "body.position.w": 0.5, "body.tags[0]": 3, "body.tags[1]": 9 };
  beforeAll(async () => {
    kernels = Object.fromEntries((await compileKernels(source(KERNELS))).map((kernel) => [kernel.name, kernel]));
  });

  test("every kernel is well formed", () => Object.values(kernels).forEach(expectWellFormed));

  test("collectives span a warp or a group", () => {
    expect(run("warp_scan")).toEqual(ids.map((id) => (id % 32) + 1));
    expect(run("group_scan")).toEqual(ids.map((id) => (id * id - id) / 2));
    expect(run("group_max")).toEqual(ids.map(() => 4));
  });

  test("an asynchronous copy is shared among the group", () => {
    expect(run("staged", { buffers: { in: "iota" } })).toEqual(ids.map((id) => 3 * (99 - id)));
  });

  test("a compare-and-exchange loop hands out each ticket once", () => {
    expect(run("tickets", { buffers: { next: "zeros" } })).toEqual(ids);
  });

  test("the fields of a by-value struct are arguments, and its pointers buffers", () => {
    expect(accesses(kernels.by_value)).toEqual(["read body.source 4", "write out 8"]);
    expect(run("by_value", { args: body, buffers: { "body.source": "iota" } })[0]).toBe(9.5);
    expect(run("indexed_field", { args: body }).slice(0, 2)).toEqual([3, 9]);
  });

  test("a struct is copied in requests of 16 bytes", () => {
    expect(accesses(kernels.copied)).toEqual(["read from 16", "write to 16", "read from 16", "write to 16"]);
  });

  test("a chosen pointer has both its regions", () => {
    expect(accesses(kernels.either)[0]).toBe("read a|b 4");
  });

  test("an image is read in tiles of 4 by 4, clamped to its edges", () => {
    const spec = { args: { "image.width": 8, "image.height": 6 }, buffers: { image: "iota" } };
    expect(run("texel", spec).slice(0, 8)).toEqual([17, 17, 21, 25, 29, 49, 53, 53].map((texel) => texel * 4));
  });

  test("a private array keeps its name", () => {
    expect(kernels.named.regions[1]).toMatchObject({ name: "counts", space: "private", bytes: 64 });
  });
});
