import { expect, test } from "vitest";
import { Tracer } from "../../../src/trace/tracer.js";
import { partition } from "../../../src/uses/partition/from-kernel.js";
import { predict } from "../../../src/uses/predict/predict.js";
import { rewrite } from "../../../src/uses/rewrite/rewrite.js";
import { loadSubject } from "../../../src/uses/subject.js";
import { groupCount } from "../../../src/workload/workload.js";
import { scratch } from "../../helpers.js";

const { write } = scratch();
const load = (file: string, text: string, spec = {}) =>
  loadSubject({ file, text, chip: "comet-lake", global: 4096, local: 64, ...spec });

const guarded = (guard: string, meeting = "__syncthreads()") => `
  __global__ void k(const float *x, float *o, float least, int n) {
    __shared__ float s[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float own = s[threadIdx.x] = x[i];
    if (${guard}) return;
    ${meeting};
    o[i] = own + s[63 - threadIdx.x];
  }`;
const SHUFFLE = "own += __shfl_down_sync(0xffffffff, own, 1)";

test.each([
  ["x[i] < 0.0f", undefined, /k.cu:7: .*part of a group may skip this barrier/],
  ["threadIdx.x * least > 100.0f", undefined, /part of a group/],
  ["i >= n - 1", undefined, /part of a group/],
  ["i > n", undefined, /part of a group/],
  ["i >= n / 2 + 32", undefined, /part of a group/],
  ["x[i] < 0.0f", SHUFFLE, /part of a warp may skip this exchange/],
  ["x[i] < 0.0f", "__syncwarp()", /part of a warp/],
])("a return when %s, before %s, is refused persistent groups", async (guard, meeting, reason) => {
  const subject = await load("k.cu", guarded(guard, meeting), { args: { n: 2048 } });
  await expect(rewrite(subject, { gpuLevel: 4 })).rejects.toThrow(reason);
});

test.each([
  ["x[blockIdx.x] < least", undefined],
  ["i >= n", undefined],
  ["n <= i", undefined],
  ["threadIdx.x >= 32", SHUFFLE],
  ["x[i / 32] < 0.0f", SHUFFLE],
])("a return when %s, before %s, parts no team", async (guard, meeting) => {
  const subject = await load("k.cu", guarded(guard, meeting), { args: { n: 2048 } });
  expect((await rewrite(subject, { gpuLevel: 4 })).kernel).toBe("k_persistent");
});

test("a bound that cuts through a group is refused", async () => {
  const subject = await load("k.cu", guarded("i >= n"), { args: { n: 2000 } });
  await expect(rewrite(subject, { gpuLevel: 4 })).rejects.toThrow(/part of a group/);
  expect((await rewrite(subject, { gpuLevel: 4, throttle: "local-memory" })).kernel).toBe("k_padded");
});

test.each(["persistent", "lanes"])("HIP's macros give the original ids under the %s throttle", async (throttle) => {
  const text = `#include <hip/hip_runtime.h>
    __global__ void k(int *o) { int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x; o[i] = i + hipGridDim_x; }`;
  const subject = await load("k.hip", text);
  const { source, kernel, global, args } = await rewrite(subject, { gpuLevel: 1, throttle });
  const { workload } = await load("k.hip", source, { kernel, global, args });
  const tracer = new Tracer(workload, { mode: "full", warpWidth: 32, bufferBytes: subject.analysis.regionBytes });
  for (let group = 0; group < groupCount(workload.launch); group++) tracer.runGroup(group);
  const written = new Int32Array(new Uint8Array(tracer.contents("o")).buffer);
  expect([...written]).toEqual(Array.from({ length: 4096 }, (_, i) => i + 64));
});

test.each([
  ["assembly", "", 'asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(b))'],
  ["a pasted name", "#define OF(x) block##x\n", "b = OF(Idx).x"],
  ["a compiler's built-in", "", "b = __nvvm_read_ptx_sreg_ctaid_x()"],
  [
    "cooperative groups",
    "#include <cooperative_groups.h>\n",
    "b = cooperative_groups::this_thread_block().group_index().x",
  ],
])("a group's index that is read through %s is refused", async (_, prelude, read) => {
  const text = `${prelude}__global__ void k(int *o) { unsigned b; ${read}; o[blockIdx.x * 64 + threadIdx.x] = b; }`;
  await expect(rewrite(await load("k.cu", text), { gpuLevel: 4 })).rejects.toThrow(/reads its group's index/);
});

test("a branch that only another driver takes is checked too", async () => {
  const text = `kernel void k(global int *o) {
      o[get_global_id(0)] = 1;
    #ifdef __NV_CL_C_VERSION
      atomic_inc(o);
    #endif
    }`;
  await expect(rewrite(await load("k.cl", text), { gpuShare: 0.5 })).rejects.toThrow(
    /cannot be split.*__NV_CL_C_VERSION is defined/,
  );
});

test("a driver that has no such kernel stands in no rewrite's way", async () => {
  const text = "#ifdef cl_khr_fp64\nkernel void k(global double *o) { o[get_global_id(0)] = 1; }\n#endif";
  expect((await rewrite(await load("k.cl", text), { gpuLevel: 4 })).kernel).toBe("k_persistent");
});

test("a file that needs its includer's types is rewritten with them", async () => {
  write("main.cu", 'struct Node { int id; };\n#include "part.cu"\n');
  const file = write("part.cu", "__global__ void k(Node *o) { o[blockIdx.x * 64 + threadIdx.x].id = 1; }");
  expect((await rewrite(await load(file, undefined), { gpuLevel: 4 })).source).toContain("struct Node");
});

test("rewrite, predict and partition give each slice the floats of its own groups", async () => {
  const text = `kernel void k(global float *o) {
      float x = get_global_id(0);
      for (int i = 0; i < 2000; i++) x = x * x + 0.5f;
      o[get_global_id(0)] = x;
    }`;
  const subject = await load("k.cl", text, { global: 1 << 20 });
  const advised = [rewrite(subject, { gpuShare: 0.25 }), predict(subject, { method: "analytic" }), partition(subject)];
  for (const { slices } of await Promise.all(advised)) {
    const [gpu, cpu] = slices;
    expect([gpu.device, gpu.first, cpu.first, cpu.end]).toEqual(["gpu", 0, gpu.end, 16_384]);
    for (const { first, end, writes } of slices) {
      expect(writes).toMatchObject([{ name: "o", offset: 256 * first, bytes: 256 * (end - first), merge: "copy" }]);
    }
  }
});

test.each([
  ["k.cu", "__global__ void k(int *o) {\n#if __CUDA_ARCH__ >= 900\natomicAdd(o, 1);\n#endif\no[1 + blockIdx.x] = 1; }"],
  [
    "k.cl",
    "kernel void k(global int *o) { int i = get_global_id(0);\n#ifdef __NV_CL_C_VERSION\ni = 4095 - i;\n#endif\no[i] = 1; }",
  ],
])("%s is not split while a driver decides what it touches", async (file, text) => {
  expect((await load(file, text)).analysis.splitObstacle).toMatch(/with a driver for which/);
});

test("a driver that decides only how a value is computed stands in no split's way", async () => {
  const text =
    "kernel void k(global float *o) { int i = get_global_id(0);\n#ifdef FP_FAST_FMAF\no[i] = fma(o[i], 2, 1);\n#else\no[i] = o[i] * 3;\n#endif\n}";
  expect((await load("k.cl", text)).analysis.splitObstacle).toBeUndefined();
});

test.each(["__LINE__", "sizeof(__func__)"])("a kernel that stores %s is not rewritten", async (value) => {
  const subject = await load("k.cl", `kernel void k(global int *o) { o[get_global_id(0)] = ${value}; }`);
  await expect(rewrite(subject, { gpuLevel: 4 })).rejects.toThrow(/which a rewrite changes/);
});

test.each([
  ["global int *o) { o[get_global_id(0)] += 1; }", { merge: "copy", filled: false }],
  [
    "write_only image2d_t o) { write_imagef(o, (int2)(get_global_id(0), 0), 1); }",
    { merge: "changed-bytes", toEnd: true },
  ],
])("the host is told to send what a slice reads, and to merge all of an image: %s", async (rest, range) => {
  const args = rest.includes("image") ? { "o.width": 4096, "o.height": 1 } : {};
  const { slices } = await rewrite(await load("k.cl", `kernel void k(${rest}`, { args }), { gpuShare: 0.5 });
  expect(slices[1].writes).toMatchObject([range]);
});

test("64-bit data and conversions keep their low bits", async () => {
  const racing = "kernel void k(global int *o, global const ulong *s) { o[get_global_id(0) * (1 - (s[0] & 1))] = 1; }";
  expect(
    (await load("k.cl", racing, { buffers: { s: "const:9007199254740993" } })).analysis.splitObstacle,
  ).toBeDefined();
  const hashed = "kernel void k(global int *o, double seed) { o[get_global_id(0) * ((ulong)seed % 251)] = 1; }";
  const { analysis } = await load("k.cl", hashed, { args: { seed: 1e17 } });
  expect(analysis.buffers[0].bytes).toBe(4 * (4095 * Number(10n ** 17n % 251n) + 1));
});
