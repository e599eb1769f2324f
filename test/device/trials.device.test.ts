import { expect, onTestFinished, test } from "vitest";
import { timeKernels } from "../../dist/device/bare-trials.js";
import { Trials } from "../../dist/device/trials.js";
import { loadSubject } from "../../dist/index.js";
import { scratch } from "../helpers.js";

const { write } = scratch();
const file = write(
  "sums.cl",
  `__kernel void sums(__global const float *terms, __global float *totals, int n) {
     float total = totals[get_global_id(0)];
     for (int k = 0; k < n; k++) total += terms[get_global_id(0) * 512 + (ORDER)] - 0.5f;
     totals[get_global_id(0)] = total;
   }`,
);
const sums = (order: string, { global = 1024, n = 512 } = {}) =>
  loadSubject({ file, global, local: 16, args: { n }, defines: [`ORDER=${order}`], buffers: { terms: "random:0:1" } });

async function open(options = {}) {
  const trials = await Trials.open({ device: "cpu", budgetSeconds: 0.015, ...options }, "opencl");
  onTestFinished(() => trials.close());
  return trials;
}

test("another order of summation passes, and a wrong term or a short launch does not", async () => {
  const trials = await open();
  const subjects = [
    await sums("k"),
    await sums("n-1-k"),
    await sums("k/2"),
    await sums("k", { global: 512 }),
    await sums("k", { global: 2048 }),
  ];
  trials.prepare(subjects);
  const outputs = [];
  for (const subject of subjects) outputs.push((await trials.time(subject, { check: true })).outputs);
  expect(outputs).toEqual([
    { identical: true },
    { identical: false },
    { identical: false, mismatch: expect.objectContaining({ buffer: "totals", element: 0 }) },
    { identical: false, mismatch: expect.objectContaining({ element: 512 }) },
    { identical: true },
  ]);
});

test("more work takes longer", async () => {
  const trials = await open();
  const [few, many] = [
    await trials.time(await sums("k", { n: 4 })),
    await trials.time(await sums("k", { global: 8192 })),
  ];
  expect(many.seconds).toBeGreaterThan(5 * few.seconds);
});

test("a launch that does not end fails alone, and the reference outlives it", async () => {
  const trials = await open({ timeLimit: 6 });
  await trials.time(await sums("k"), { check: true });
  expect(await trials.time(await sums("k%512", { global: 4096, n: 2 ** 30 }))).toEqual({
    failure: expect.stringContaining("had not finished"),
  });
  expect(await trials.time(await sums("k/2"), { check: true })).toHaveProperty("outputs.mismatch");
});

test("a kernel that appends starts from its initial counter each time", async () => {
  const source = `__kernel void append(__global int *count, __global int *list) {
    int at = atomic_inc(count);
    list[at < 64 ? at : 1 << 30] = 1;
  }`;
  const subject = await loadSubject({
    file: write("append.cl", source),
    global: 64,
    local: 16,
    buffers: { count: "zeros" },
  });
  expect(await (await open()).time(subject)).toHaveProperty("seconds");
});

test("bare kernels find their buffers filled as asked", async () => {
  // A kernel can only tell of wrong contents by crashing.
  const source = `__kernel void look(__global const TYPE *a, __global int *volatile trap, int n, float low, float high, float mean) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += READ < low || READ >= high ? INFINITY : READ;
    if (!(fabs(sum / n - mean) <= 0.03f * mean)) trap[1L << 40] = 1;
  }`;
  const kernel = (type: string, fill: object, ...limits: number[]) => ({
    source,
    defines: [`TYPE=${type}`, `READ=${type === "half" ? "vload_half(i, a)" : "a[i]"}`],
    launches: [
      {
        kernel: "look",
        grid: [1],
        block: [1],
        arguments: [
          { key: "a", bytes: 8 * 4096, fill },
          { key: "trap", bytes: 4, fill: { kind: "zeros" } },
          { type: "i32", value: 4096 },
          ...limits.map((value) => ({ type: "f32", value })),
        ],
      },
    ],
  });
  const kernels = [
    kernel("float", { kind: "floats", type: "f32" }, 0, 1, 0.5),
    kernel("half", { kind: "floats", type: "f16" }, 0, 1, 0.5),
    kernel("double", { kind: "floats", type: "f64" }, 0, 1, 0.5),
    kernel("float", { kind: "floats", type: "f32" }, 0, 1, 0.9),
    kernel("int", { kind: "integers", below: 1000 }, 0, 1000, 500),
    kernel("long", { kind: "iota", step: 3, type: "i64" }, 0, 3 * 4096, 1.5 * 4096),
    kernel("int", { kind: "zeros" }, 0, 1, 0),
  ];
  const passed = [];
  for await (const result of timeKernels(kernels, { device: "cpu", budgetSeconds: 0.002 }, "opencl"))
    passed.push("seconds" in result);
  expect(passed).toEqual([true, true, true, false, true, true, true]);
});
