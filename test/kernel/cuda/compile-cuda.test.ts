import { describe, expect, test } from "vitest";
import { compileKernel } from "../../../src/kernel/compile.js";
import { scratch } from "../../helpers.js";
import { accesses, expectWellFormed, outputOf, source } from "../support.js";

const { write } = scratch();

const PROGRAM = source(
  `#include <cuda_runtime.h>
#include <iostream>
#include <vector>
#include <sys/time.h>
using namespace std;
#define SCALE(x) (2 * (x))
static __constant__ float weights[4], bias;
__device__ const int primes[3] = {2, 3, 5};
texture<float, 1, cudaReadModeElementType> samples;
vector<float> results;
struct Span {
  int first;
  Span(int first) : first{first} { cout << first; }
  __device__ int at(int i) const { return first + i; }
};
__device__ double atomicAdd(double *sum, double x) { return *sum = -x; }
__device__ int broken(int x) { return   SCALE(x) + OFFSET; }
__device__ int broken(double) { return 0; }

extern "C" __global__ void warp_sum(double *out) {
  int sum = threadIdx.x;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  out[threadIdx.x] = sum + __shfl_up_sync(~0u, threadIdx.x, 1, 8) + __popc(__ballot_sync(~0u, threadIdx.x < 3));
}
static __global__ void __launch_bounds__(64) vectors(float4 *out, const float4 *in, const float3 *loose) {
  float4 v = in[threadIdx.x];
  out[threadIdx.x] = make_float4(v.y * 2, v.x + loose[threadIdx.x].x, v.w + loose[threadIdx.x].y, sqrtf(v.z));
}
__global__ void tables(double *out, Span span) {
  out[threadIdx.x] = weights[threadIdx.x] * primes[threadIdx.x] + tex1Dfetch(samples, span.at(threadIdx.x)) + bias;
}
__global__ void atomics(double *out) {
  __shared__ unsigned turn, largest;
  turn = largest = 0;
  __syncthreads();
  atomicInc(&turn, 4);
  atomicMax(&largest, -threadIdx.x);
  __syncthreads();
  out[0] = turn, out[1] = largest;
  atomicAdd(out + 2, 7.0);
}
__global__ void needs_macro(int *out) { *out = broken(1); }
struct Node { Node *next; double *values; };
__constant__ Node root;
__global__ void pointers(double *out, double **rows) { out[threadIdx.x] = root.values[3] + rows[threadIdx.x][1]; }
__global__ void chain(double *out, Node *node) { for (; node; node = node->next) ++*out; }
__global__ void extras(double *out) {
  curandState state;
  curand_init(1, threadIdx.x, 0, &state);
  int lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  out[lane] = curand_uniform(&state);
  out[32] = (float)__float2bfloat16(out[33] + 259) + (float)__float2half(out[33] + 2051);
}
__global__ void update(float4 *p, float d) { p->x += d; p->y += d; p->z += d; p->w += d; }
__global__ void apart(float2 *__restrict__ to, float2 *from) { to->x = from->y + 1; to->y = from->x + 1; }
__global__ void aliased(float2 *to, float2 *from) { to->x = from->y + 1; to->y = from->x + 1; }
namespace tiles {
template <class T, int Step> __global__ void strided(T *out) { out[threadIdx.x * Step] = Step; }
template <int Step> __global__ void unused(int *out) { *out = Step; }
}
int main() {
  Timer timer;
  tiles::strided<short, 2><<<1, 32>>>(nullptr);
  cout << "}" << endl;
}`,
  "program.cu",
);

async function kernel(name: string) {
  const compiled = await compileKernel(PROGRAM, name);
  expectWellFormed(compiled);
  return compiled;
}

describe("a CUDA file with host code and the system's headers", () => {
  test("exchanges values within a warp", async () => {
    const expected = [...Array(32).keys()].map((lane) => 496 + (lane % 8 === 0 ? lane : lane - 1) + 3);
    expect(outputOf(await kernel("warp_sum"), 32, { global: 32, local: 32 })).toEqual(expected);
  });

  test("moves a float4 in one request, and a float3 in several", async () => {
    const vectors = await kernel("vectors");
    expect(accesses(vectors)).toEqual(["read in 16", "read loose 4", "read loose 4", "write out 16"]);
    expect(vectors.maxGroupSize).toBe(64);
  });

  test("lets the user fill textures and constants that have no value", async () => {
    const spec = {
      global: 3,
      local: 3,
      args: { "span.first": 10 },
      buffers: { weights: "const:100", bias: "const:1000", samples: "iota" },
    };
    expect(outputOf(await kernel("tables"), 3, spec)).toEqual([1210, 1311, 1512]);
  });

  test("has atomics, and prefers the file's own", async () => {
    expect(outputOf(await kernel("atomics"), 3, { global: 7, local: 7 })).toEqual([2, 2 ** 32 - 1, -7]);
  });

  test("makes buffers of the pointers that the host leaves in memory", async () => {
    const spec = {
      global: 2,
      local: 2,
      args: { "rows[].pitch": 800 },
      buffers: { "root.values": "iota", "rows[]": "iota" },
    };
    const [first, second] = outputOf(await kernel("pointers"), 2, spec);
    expect(first).toBe(4);
    expect(second - first).toBe(100);
    await expect(kernel("chain")).rejects.toThrow("linked by pointers");
  });

  test("has random numbers, short floats and the lane's register", async () => {
    const output = outputOf(await kernel("extras"), 34, { global: 32, local: 32, buffers: { out: "zeros" } });
    expect(new Set(output.slice(0, 32).filter((x) => x > 0 && x <= 1)).size).toBe(32);
    expect(output[32]).toBe(260 + 2052);
  });

  test("joins the fields of a float4 that is updated in place, unless another pointer may come between", async () => {
    expect(accesses(await kernel("update"))).toEqual(["read p 16", "write p 16"]);
    expect(accesses(await kernel("apart"))).toEqual(["read from 8", "write to 8"]);
    expect(accesses(await kernel("aliased"))).toEqual(["read from 4", "write to 4", "read from 4", "write to 4"]);
  });

  test("fails only the kernel that needs a broken function, at the column as written", async () => {
    await expect(kernel("needs_macro")).rejects.toThrow(/^program\.cu:17:52: error: .*'OFFSET'[^]*-D OFFSET=VALUE/);
  });

  test("instantiates a template as the host launches it, or as the user asks", async () => {
    expect(await kernel("strided")).toMatchObject({ name: "tiles::strided<short, 2>", sites: [{ bytes: 2 }] });
    expect(outputOf(await kernel("strided<double,1+2>"), 1)).toEqual([3]);
    await expect(kernel("unused")).rejects.toThrow("tiles::unused is a template");
    await expect(kernel("strided<1, 2>")).rejects.toThrow(/strided<1, 2>/);
  });
});

test("a kernel in an included file is found from either file", async () => {
  const part = "\n__global__ void fill(real *out) { *out = 1; }";
  const main = 'typedef double real;\n#include "all.cu"';
  write("all.cu", '#include "kernels/fill.cu"');
  const [partPath, mainPath] = [write("kernels/fill.cu", part), write("main.cu", main)];
  expect(await compileKernel(source(main, mainPath))).toMatchObject({ definedIn: partPath, sites: [{ bytes: 8 }] });
  const alone = await compileKernel(source(part, partPath));
  expect([alone.definedIn, alone.values[alone.sites[0].value].line]).toEqual([undefined, 2]);
  expect(alone.warnings[0]).toContain(`read as ${mainPath} includes it`);
});

test("HIP's spellings are read", async () => {
  const text = `#include <hip/hip_runtime.h>
    template <class T> __global__ void fill(T *out) { HIP_DYNAMIC_SHARED(T, stage) out[hipThreadIdx_x] = stage[1]; }
    int main() { hipLaunchKernelGGL(HIP_KERNEL_NAME(fill<double>), dim3(1), dim3(1), 0, 0, nullptr); }`;
  expect(accesses(await compileKernel(source(text, "fill.hip")))).toEqual(["read stage 8", "write out 8"]);
});
