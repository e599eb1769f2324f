import { describe, expect, test } from "vitest";
import { compileKernel } from "../../src/kernel/compile.js";
import { scratch } from "../helpers.js";
import { accesses, expectWellFormed, outputOf, source } from "./support.js";

const { write } = scratch();

/** The line of a source that defines a kernel. */
const lineOf = ({ text }, name: string) => text.split("\n").findIndex((line) => line.includes(` ${name}(`)) + 1;

const CUDA = source(
  String.raw`__device__ float mix(float from, float to, float share);
namespace lib { __device__ void apply(float *to); }
extern "C" __device__ float __nv_j0f(float);
__device__ int scrambled(int x) { asm("vavrg4.u32.u32.u32 %0, %0, %0, %0;" : "+r"(x)); return x; }
__global__ void namesake(float *a) { *a = mix(a[1], a[2], a[3]); }
__global__ void nested(float *a) { lib::apply(a); }
__global__ void bessel(float *a) { *a = __nv_j0f(*a); }
__global__ void intrinsic(int *a) { *a = __nvvm_read_ptx_sreg_smid(); }
__global__ void unit(int *a) { int at; asm("mov.u32 %0, %%smid;" : "=r"(at)); a[at] = 1; }
__global__ void copy(int *a) { asm volatile("cp.async.bulk.prefetch.L2.global [%0], 64;" :: "l"(a)); }
__global__ void cluster(int *a) { asm volatile("barrier.cluster.arrive;"); *a = 1; }
__global__ void leaves(int *a) { asm volatile("bra ELSEWHERE;"); *a = 1; }
__global__ void address(int *a) { a[scrambled(threadIdx.x)] = 1; }
__global__ void staged(int *a) { __shared__ int s[2]; s[threadIdx.x] = scrambled(*a); __syncthreads(); if (s[1]) *a = 1; }
__global__ void waits(int *a) { while (clock64() < *a) printf("."); }
__global__ void heap(int *a) { int *b = (int *)malloc(64); b[a[0]] = 1; a[1] = b[a[2]]; }
__global__ void created(int *a) { int *b = new int[16]; b[a[0]] = 1; a[1] = b[a[2]]; delete[] b; }
__global__ void asserts(float *a) { assert(atomicAdd(a, __builtin_hypotf(a[1], 4)) < 5); }
__global__ void opaque(int *a) { assert(a); printf("%d", 1); asm volatile("" ::: "memory"); *a = scrambled(*a) + clock(); }
__global__ void ptx(double *out, const float4 *in, int *count) {
  unsigned block, below, old; float4 v; int narrow;
  asm volatile("mov.u32 %0, %%ctaid.x; mov.u32 %1, %%lanemask_lt;" : "=r"(block), "=r"(below));
  asm volatile("ld.global.nc.v4.f32 {%0,%1,%2,%3}, [%4+16];" : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "l"(in));
  asm volatile("red.global.add.u32 [%0], 0x50;" :: "l"(count) : "memory");
  asm volatile("bar.sync 0;");
  asm volatile("ld.global.s8 %0, [%1];" : "=r"(narrow) : "l"(count));
  asm volatile("atom.global.cas.b32 %0, [%1], %2, 1;" : "=r"(old) : "l"(count + 1), "r"(-1));
  asm("" : "+r"(block));
  asm volatile("st.global.f64 [%0], %1;" :: "l"(out + 3 * block + threadIdx.x), "d"(1e3 * narrow + 10.0 * v.w + below + old));
}`,
  "k.cu",
);

describe("a CUDA kernel", () => {
  test.each([
    ["namesake", "mix, which has no body here. Add the file that defines it with --source"],
    ["nested", "lib::apply, which has no body"],
    ["bessel", "the built-in __nv_j0f, which is not implemented"],
    ["intrinsic", "the built-in llvm.nvvm.read.ptx.sreg.smid"],
    ["unit", "the result of %smid, which is unknown, in an address or a branch"],
    ["copy", 'the inline assembly "cp.async.bulk'],
    ["cluster", 'the inline assembly "barrier.cluster.arrive"'],
    ["leaves", 'the inline assembly "bra ELSEWHERE"'],
    ["waits", "the result of clock64, which is unknown, in an address or a branch"],
    ["heap", "memory from malloc"],
    ["created", "memory from malloc or new"],
  ])("such as %s is refused by name and line", async (name, use) => {
    const message = `k.cu:${lineOf(CUDA, name)}: cotune cannot model ${name}: it uses ${use}`;
    await expect(compileKernel(CUDA, name)).rejects.toThrow(message);
  });

  test.each(["address", "staged"])("such as %s cannot steer by opaque assembly", async (name) => {
    await expect(compileKernel(CUDA, name)).rejects.toThrow(/^k\.cu:4: .*result of inline assembly, which is unknown/);
  });

  test("may print, read the clock and compute in assembly", async () => {
    expect(accesses(await compileKernel(CUDA, "opaque"))).toEqual(expect.arrayContaining(["read a 4", "write a 4"]));
  });

  test("does what an assertion does", async () => {
    expect(accesses(await compileKernel(CUDA, "asserts"))).toEqual(["read a 4", "atomic a 4"]);
  });

  test("has its simple PTX modelled", async () => {
    const kernel = await compileKernel(CUDA, "ptx");
    expectWellFormed(kernel);
    expect(accesses(kernel)).toEqual(["read in 16", "atomic count 4", "read count 1", "atomic count 4", "write out 8"]);
    // Three and six times 0x50 end in the bytes -16 and -32. The second float4 of iota ends in 7.
    const output = outputOf(kernel, 6, { global: 6, local: 3, buffers: { in: "iota", count: "zeros" } });
    expect(output).toEqual([-16_000, -32_000].flatMap((narrow) => [0, 1, 3].map((below) => narrow + 70 + below)));
  });
});

const OPENCL = source(`float mixf(float from, float to, float share);
__attribute__((overloadable)) float clamp(__global float *a);
__kernel void suffixed(__global float *a) { *a = mixf(a[1], a[2], a[3]); }
__kernel void overload(__global float *a) { *a = clamp(a); }
__kernel void adds(__global int *a) { __asm__ volatile("global_atomic_add %0, %1, off" :: "r"(a), "r"(1) : "memory"); }
__kernel void queues(__global int *a) { *a = is_valid_event(create_user_event()); }`);

test.each([
  ["suffixed", "mixf, which has no body"],
  ["overload", "clamp, which has no body"],
  ["adds", 'the inline assembly "global_atomic_add'],
  ["queues", "the built-in create_user_event, which is not implemented"],
])("the OpenCL kernel %s is refused by name and line", async (name, use) => {
  const message = `k.cl:${lineOf(OPENCL, name)}: cotune cannot model ${name}: it uses ${use}`;
  await expect(compileKernel(OPENCL, name)).rejects.toThrow(message);
});

describe("an error in one kernel", () => {
  const broken = (kernel: string, space: string, device: string) => `
    ${device} int twice(int x) { return 2 * x + BIAS; }
    ${kernel} void scale(${space} double *out) { *out = FACTOR; }
    ${kernel} void sound(${space} double *out, int scale, int twice) { *out = scale + twice; }
    ${kernel} void user(${space} double *out, int scale) { *out = twice(scale); }
    ${device} int absent(int);
    ${kernel} void caller(${space} double *out) { *out = absent(1); }`;

  test.each([
    ["k.cu", broken("__global__", "", "__device__")],
    ["k.cl", broken("__kernel", "__global", "")],
  ])("of %s is not another's", async (path, text) => {
    const file = source(text, path);
    const sound = await compileKernel(file, "sound");
    expect(outputOf(sound, 1, { args: { scale: 2, twice: 3 } })).toEqual([5]);
    expect(sound.warnings?.[0]).toEqual(path === "k.cl" ? expect.stringContaining("driver will refuse") : undefined);
    await expect(compileKernel(file, "scale")).rejects.toThrow(/^k\.c.:3:\d+: .*'FACTOR'\nIf/);
    await expect(compileKernel(file, "user")).rejects.toThrow(/^k\.c.:2:\d+: .*'BIAS'\nIf/);
    await expect(compileKernel(file, "caller")).rejects.toThrow(/^k\.c.:7: .*absent, which has no body/);
  });

  test("stops the file if it is a stray brace, which cuts that kernel short", async () => {
    const text = "__global__ void k(int *a) {\n if (*a) a[1] = 1; }\n a[2] = 2;\n}";
    await expect(compileKernel(source(text, "k.cu"))).rejects.toThrow("k.cu:4:1: error: this '}' has no partner");
  });
});

test("a template is not taken for one of its several instances", async () => {
  const file = source(
    `template <class T> __global__ void spelt(T *a) { *a = 1; }
    template <class T> __global__ void deduced(T *a) { *a = 1; }
    template <int N> __global__ void wrapped(int *a) { *a = N; }
    template <int N> void launch(int *a) { wrapped<N><<<1, 1>>>(a); }
    void run(int *a, double *b) {
      spelt<int><<<1, 1>>>(a), spelt<char[sizeof(int)]><<<1, 1>>>(0), cudaLaunchKernel(spelt<decltype(1.0)>);
      deduced<int><<<1, 1>>>(a), deduced<<<1, 1>>>(b);
      wrapped<1><<<1, 1>>>(a), launch<2>(a);
    }`,
    "k.cu",
  );
  await expect(compileKernel(file, "spelt")).rejects.toThrow(/spelt<int>.*spelt<double>|spelt<double>.*spelt<int>/);
  await expect(compileKernel(file, "deduced")).rejects.toThrow("deduced<int> and deduced<<<...>>>");
  await expect(compileKernel(file, "wrapped")).rejects.toThrow(/wrapped<1> and wrapped<N>.*--kernel 'wrapped<int N>'/);
});

describe.each([
  ["cu", "__global__", "", "__device__", "__device__"],
  ["cl", "__kernel", "__global", "", "__constant"],
])("a linked .%s file", (extension, kernel, space, device, table) => {
  write(`shared-${extension}.h`, `inline ${device} int next(int x) { return x + 1; }`);
  const own = (value: number) =>
    `#include "shared-${extension}.h"\nstatic ${table} int table[2] = {0, ${value}}; static ${device} int own(int i) { return table[i]; }`;
  const main = `${own(1)}\n${device} void put(${space} double *, int);\n${kernel} void k(${space} double *out, int i) {
    out[0] = next(own(i));
    put(out + 1, i);
  }`;
  const library = (body: string) =>
    write(
      `library.${extension}`,
      `${own(20)}\n${kernel} void other(${space} int *a) { *a = 1; }\n${device} void put(${space} double *to, int i) { ${body} }`,
    );
  const linked = (...paths: string[]) => source(main, write(`main.${extension}`, main), { linked: paths });

  test("keeps its static names, counts at the line of the call, and is read again when it changes", async () => {
    for (const factor of [1, 2]) {
      const compiled = await compileKernel(linked(library(`*to = ${factor} * next(own(i));`)));
      expect(outputOf(compiled, 2, { args: { i: 1 } })).toEqual([2, 21 * factor]);
      expect(compiled.values[compiled.sites.at(-1).value].line).toBe(6);
    }
  });

  test("has its errors shown at its own lines", async () => {
    await expect(compileKernel(linked(library("*to = oops;")))).rejects.toThrow(/library\.c.:4:\d+: error: .*'oops'/);
  });
});

test("a function that two files define is named", async () => {
  const text = "int f(int x) { return x; }";
  const file = source(`${text} __kernel void k() {}`, "k.cl", { linked: [write("twin.cl", text)] });
  await expect(compileKernel(file)).rejects.toThrow("f is defined in more than one file");
});
