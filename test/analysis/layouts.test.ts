import { expect, test } from "vitest";
import { predict } from "../../src/uses/predict/predict.js";
import { assumptionsOf } from "../../src/uses/subject.js";
import { examiner } from "./support.js";

const MiB = 2 ** 20;
const cuda = await examiner(
  `#define I (blockIdx.x * blockDim.x + threadIdx.x)
  #define J (blockIdx.y * blockDim.y + threadIdx.y)
  __global__ void bias(const float *b, float *y, uint3 by) {
    unsigned row = (__umulhi(I, by.x) + I) >> by.y;
    y[I] = b[I - row * by.z];
  }
  __global__ void parts(const float *const *p, int n, float *o) { float s = 0; for (int k = 0; k < n; k++) s += p[k][I]; o[I] = s; }
  __global__ void rows(float **p, int n) { for (int k = 0; k < n; k++) p[I][k] = 1; }
  __global__ void planes(float ***p) { p[blockIdx.y / 2][blockIdx.y % 2][I] = 1; }
  __global__ void scaled(cudaTextureObject_t t, float *o, int n) { o[J * n + I] = tex2D<float>(t, (I + .5f) / n, (J + .5f) / n); }
  __global__ void texels(cudaTextureObject_t t, float *o, int n) { o[J * n + I] = tex2D<float>(t, I + .5f, J + .5f); }
  __global__ void halved(cudaTextureObject_t t, float *o, int n) { o[J * n + I] = tex2D<float>(t, I * .5f, J * .5f); }
  __global__ void lookup(cudaTextureObject_t t, float *o, int n) { o[I] = tex1D<float>(t, (float)I / n); }
  __global__ void tail(float *a, int n, float share) { for (int t = n * share; t < n; t++) a[t * 64 + I] = 1; }
  __global__ void steps(float *a, float end) { for (float t = 0; t < end; t += .25f) a[I] += t; }
  __global__ void stretch(float *a, const float *b, double zoom) { a[I] = b[(int)(I * zoom)]; }
  __global__ void front(float *a, int n, float share) { if ((int)I < (int)(n * share)) a[I] = 1; }
  __global__ void clip(float *a, float most, float scale) { if (a[I] > most) a[I] *= scale; }`,
  "comet-lake",
  "test.cu",
);
const opencl = await examiner(`kernel void sampled(read_only image2d_t t, sampler_t s, global float4 *o, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  o[y * n + x] = read_imagef(t, s, (float2)(x + .5f, y + .5f) / n);
}`);
const buffer = ({ analysis }, name) => analysis.buffers.find((each) => each.name === name);
const square = (n, args = {}) => ({ global: [n, n], args: { n, ...args } });

test("a division by a reciprocal made on the host is exact", () => {
  const subject = cuda("bias", { global: 3 * MiB, args: { by: "1431655766,10,768" } });
  expect(buffer(subject, "b")).toMatchObject({ bytes: 768 * 4, need: "whole" });
});

test.each([
  ["parts", { global: MiB, args: { n: 8 } }, "p[]", 32 * MiB],
  ["rows", { global: 4096, args: { n: 64 } }, "p[]", MiB],
  ["planes", { global: [MiB, 6], local: [256, 1] }, "p[][]", 24 * MiB],
])("the arrays behind the pointers of %s neither overlap nor lie far apart", (name, launch, region, bytes) => {
  const subject = cuda(name, launch);
  expect(buffer(subject, region).footprintBytes).toBe(bytes);
  expect(buffer(subject, region).bytes).toBeLessThanOrEqual(2 * bytes);
  expect(assumptionsOf(subject).join()).toContain(`${region}.pitch`);
});

test.each([
  [cuda, "scaled", square(2048), 16 * MiB],
  [cuda, "scaled", square(2048, { "t.width": 512, "t.height": 512 }), MiB],
  [cuda, "scaled", square(2048, { "t.normalized": 0 }), 64],
  [cuda, "texels", square(8192), 256 * MiB],
  [cuda, "halved", square(2048), 4 * MiB],
  [cuda, "lookup", { global: MiB, args: { n: MiB } }, 4 * MiB],
  [opencl, "sampled", square(1024), 16 * MiB],
])("texture %#: the texels that are read are counted", (examine, name, launch, bytes) => {
  expect(buffer(examine(name, launch), "t").footprintBytes / bytes).toBeCloseTo(1, 1);
});

test.each([
  ["tail", { n: 64 }, "share"],
  ["steps", {}, "end"],
  ["stretch", {}, "zoom"],
  ["front", { n: 64 }, "share"],
])("the float that decides how much %s does is asked for", (name, args, missing) => {
  expect(() => cuda(name, { global: 64, args })).toThrow(`Add: --arg ${missing}=N`);
});

test("a float that is given sets the footprint, and one that only chooses a branch is assumed", () => {
  expect(buffer(cuda("tail", { global: 64, args: { n: 64, share: 0.25 } }), "a").footprintBytes).toBe(48 * 256);
  expect(assumptionsOf(cuda("clip", { global: 64 })).join()).toContain("most=1 and scale=1");
});

test("a group that is too large for the GPU is refused, unless only the CPU runs it", async () => {
  const launch = { global: MiB, local: 1024 };
  expect(() => cuda("clip", launch)).toThrow(/takes 256.*--only cpu/);
  const { grid, shares, all } = await predict(cuda("clip", { ...launch, only: "cpu" }));
  expect(new Set([...grid, ...shares, all].map(({ config }) => config.gpuLevel))).toEqual(new Set([0]));
});

test("a buffer that data walks in order ends where the last group does", async () => {
  const scan = await examiner(`kernel void k(global const int *a, global int *o) {
    int i = get_global_id(0);
    o[i - get_sub_group_local_id() + sub_group_ballot_exclusive_scan(sub_group_ballot(a[i] >= 0))] = a[i];
  }`);
  expect(buffer(scan("k", { global: 65536, buffers: { a: "iota" } }), "o").bytes).toBe(4 * 65536);
});
