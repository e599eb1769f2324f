import { existsSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { compileKernel } from "../../../src/kernel/compile.js";
import { findToolkit } from "../../../src/kernel/nvcc/toolkit.js";
import { loadSubject } from "../../../src/uses/subject.js";
import { scratch } from "../../helpers.js";
import { outputOf, source } from "../support.js";

const { write } = scratch();
const TRITON = "data/measurements/triton";
const footprints = ({ analysis }) =>
  Object.fromEntries(analysis.buffers.map(({ name, footprintBytes }) => [name, footprintBytes]));
const matrixWork = ({ workload: { kernel, launch }, analysis }) =>
  kernel.values.reduce(
    (sum, value) => sum + (value.matrix?.multiplyAdds ?? 0) * analysis.blockExecutions[value.block],
    0,
  ) *
  (launch.global.reduce((a, b) => a * b) / 32);

describe("Triton's PTX", () => {
  test("takes its arguments by position, and moves each element once", async () => {
    const subject = await loadSubject({
      file: `${TRITON}/swiglu-1024-4.ptx`,
      grid: 64,
      block: 128,
      args: { 3: 65536 },
    });
    expect(Object.values(footprints(subject))).toEqual([131072, 131072, 131072]);
    expect(subject.analysis.splitObstacle).toBeUndefined();
  });

  test.each([
    ["product-32-4", 32, 8192],
    ["product-64-4", 64, 24576],
  ])("%s multiplies matrices of 512 with 512^3 multiply-adds", async (name, tile, shared) => {
    const launch = { grid: [512 / tile, 512 / tile], block: 128, shared, args: { 3: 512 }, chip: "h100-host" };
    expect(matrixWork(await loadSubject({ file: `${TRITON}/${name}.ptx`, ...launch }))).toBe(512 ** 3);
  });
});

describe("the embedded compiler", () => {
  test("follows an asynchronous copy", async () => {
    const text = `#include <cuda_pipeline.h>
      __global__ void k(const float4 *from, float4 *to) {
        __shared__ float4 stage[128];
        int i = blockIdx.x * 128 + threadIdx.x;
        __pipeline_memcpy_async(&stage[threadIdx.x], &from[i], sizeof(float4));
        __pipeline_commit(); __pipeline_wait_prior(0); __syncthreads();
        to[i] = stage[127 - threadIdx.x];
      }`;
    const subject = await loadSubject({ file: "k.cu", text, global: 1024, local: 128 });
    expect([footprints(subject), subject.analysis.localBytes]).toEqual([{ from: 16384, to: 16384 }, 2048]);
  });

  test("follows a shared address through inline assembly", async () => {
    const text = `__global__ void k(double *out) {
      __shared__ int words[8];
      unsigned at = __cvta_generic_to_shared(&words[threadIdx.x]), other = at ^ 4; int got;
      asm volatile("st.shared.u32 [%0], %1;" :: "r"(at), "r"(threadIdx.x * 3) : "memory"); __syncthreads();
      asm volatile("ld.shared.u32 %0, [%1];" : "=r"(got) : "r"(other) : "memory");
      out[threadIdx.x] = got;
    }`;
    expect(outputOf(await compileKernel(source(text, "k.cu")), 4, { global: 4, local: 4 })).toEqual([3, 0, 9, 6]);
  });

  test("keeps in registers an array that only loops of constant length index", async () => {
    const kernel = (count) => `__kernel void k(__global float *a, int n) {
      float sums[16] = {0};
      for (int k = 0; k < n; k++) for (int i = 0; i < ${count}; i++) sums[i] += a[k] * i;
      for (int i = 0; i < 16; i++) a[i] = sums[i];
    }`;
    const isInMemory = async (count) =>
      (await compileKernel(source(kernel(count)))).sites.some(({ space }) => space === "private");
    expect([await isInMemory("16"), await isInMemory("n")]).toEqual([false, true]);
  });

  test("joins reads of local memory only where their alignment is known", async () => {
    const widths = async (index) => {
      const text = `__kernel void k(__global float *a) {
        __local float t[256]; int i = get_local_id(0); t[i] = a[i]; barrier(CLK_LOCAL_MEM_FENCE);
        a[i] = t[${index}] + t[${index} + 1] * t[${index} + 2] + t[${index} + 3];
      }`;
      return (await compileKernel(source(text))).sites
        .filter(({ space, op }) => space === "local" && op === "read")
        .map(({ bytes }) => bytes);
    };
    expect([await widths("4 * i"), await widths("2 * i"), await widths("i")]).toEqual([[16], [8, 8], [4, 4, 4, 4]]);
  });

  test("with fast maths, uses the hardware's functions and defines the macro", async () => {
    const text =
      "__kernel void k(__global float *a) {\n#ifdef __FAST_RELAXED_MATH__\na[1] = 1;\n#endif\n*a = exp(*a) / a[2]; }";
    const seen = async (fastMath) => {
      const { values, sites } = await compileKernel(source(text, "k.cl", { fastMath }));
      return [
        values.filter(({ op }) => op === "math" || op === "fdiv").map((value) => value.name ?? value.op),
        sites.length,
      ];
    };
    expect(await seen(false)).toEqual([["exp", "fdiv"], 3]);
    expect(await seen(true)).toEqual([["native_exp", "native_divide"], 4]);
  });

  test("spills what its launch bounds leave no room for", async () => {
    const text = (bounds) => `__global__ void ${bounds} k(float *a, int n) {
      float s[96] = {};
      for (int k = 0; k < n; k++) for (int i = 0; i < 96; i++) s[i] += a[k * 32 + threadIdx.x] * i;
      for (int i = 0; i < 96; i++) a[i * 32 + threadIdx.x] = s[i];
    }`;
    const analysed = async (bounds) =>
      (await loadSubject({ file: "k.cu", text: text(bounds), grid: 4, block: 256, args: { n: 9 }, chip: "h100-host" }))
        .analysis;
    const [free, bound] = [await analysed(""), await analysed("__launch_bounds__(256, 4)")];
    expect(free.registers).toBeGreaterThan(96);
    expect([free.spills.some(Boolean), bound.registers, bound.spills.some(Boolean)]).toEqual([
      false,
      65536 / 1024,
      true,
    ]);
  });
});

describe.skipIf(!findToolkit())("with the toolkit", () => {
  const MIXED = `struct Scale { short shift; float by; const int *table; };
    namespace demo { template <int N, class T> __global__ void k(double *out, Scale scale, T count) {
      __shared__ float tile[N];
      float own[8];
      for (int i = 0; i < 8; i++) own[i] = sinf(threadIdx.x * 0.1f + i) * scale.by;
      float sum = 0;
      for (T i = threadIdx.x; i < count; i += 3) sum += own[scale.table[i] % 8] / (1 + (i >> scale.shift));
      tile[threadIdx.x] = sum + __shfl_xor_sync(~0u, sum, 1);
      __syncthreads();
      out[threadIdx.x] = exp((double)tile[N - 1 - threadIdx.x]) + __popc(__ballot_sync(~0u, sum > 0));
    } }`;

  test("nvcc's PTX computes what the embedded compiler's code does", async () => {
    const [embedded, nvcc] = await Promise.all(
      ["embedded", "nvcc"].map((compiler) => compileKernel(source(MIXED, "k.cu", { compiler }), "k<32, int>")),
    );
    expect(nvcc.parameters.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
      "out buffer",
      "scale value",
      "count value",
    ]);
    expect(nvcc.compiler).toMatchObject({ name: "nvcc", assembled: { architecture: "sm_80" } });
    const launch = { global: 32, local: 32 };
    const expected = outputOf(embedded, 32, {
      ...launch,
      args: { "scale.shift": 2, "scale.by": 0.5, count: 50 },
      buffers: { "scale.table": "iota" },
    });
    const actual = outputOf(nvcc, 32, {
      ...launch,
      args: { "scale.0": 2, "scale.4": 0.5, count: 50 },
      buffers: { "scale.8": "iota" },
    });
    expect(new Set(expected).size).toBeGreaterThan(10);
    actual.forEach((value, at) => expect(value).toBeCloseTo(expected[at], 4));
    expect(
      nvcc.sites
        .filter(({ op, space }) => op === "write" && space === "global")
        .map(({ value }) => nvcc.values[value].line),
    ).toEqual([10]);
  });

  test("CUB is left to nvcc, which gives the registers that were measured", async () => {
    vi.stubEnv("COTUNE_COMPILER", undefined);
    const spec = {
      file: "data/measurements/tuning/kernels/scan_cub.cu",
      defines: ["BX=256", "ITEMS=4", "TRANSPOSE=1"],
      grid: 16,
      block: 256,
    };
    const subject = await loadSubject({ ...spec, chip: "h100-host" }).finally(vi.unstubAllEnvs);
    expect(footprints(subject)).toEqual({ in: 16 * 8192 * 4, out: 16 * 8192 * 4 });
    expect([subject.workload.kernel.compiler.name, subject.analysis.registers]).toEqual(["nvcc", 38]);
  });

  test("both compilers see the same fragments", async () => {
    const spec = {
      file: "data/measurements/tuning/kernels/hgemm_wmma.cu",
      defines: ["BX=64", "BY=2", "FM=2", "FN=2"],
      grid: [4, 4],
      block: [64, 2],
      args: { n: 256 },
    };
    for (const compiler of ["embedded", "nvcc"] as const) {
      const subject = await loadSubject({ ...spec, compiler, chip: "h100-host" });
      expect([footprints(subject), matrixWork(subject)]).toEqual([
        { a: 2 * 256 ** 2, b: 2 * 256 ** 2, c: 4 * 256 ** 2 },
        256 ** 3,
      ]);
    }
  });

  test("a macro or a folder never reaches a shell", async () => {
    const trap = write("trap", "");
    const text = "__global__ void k(int *a) { *a = sizeof(TEXT); }";
    await compileKernel(
      source(text, "k.cu", { compiler: "nvcc", defines: [`TEXT="$(rm ${trap})"`], includeFolders: [`$(rm ${trap})`] }),
    );
    expect(existsSync(trap)).toBe(true);
  });
});
