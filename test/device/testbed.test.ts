import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Testbed } from "../../dist/device/testbed.js";
import { loadSubject } from "../../dist/uses/subject.js";
import { example, exampleNames, EXAMPLES } from "./support.js";

const WITH_BARRIERS = ["dot", "matmul"];
const inline = (text: string, spec = {}) => loadSubject({ file: "inline.cl", text, global: 256, local: 8, ...spec });

test("every OpenCL example is among those that run here", () => {
  expect(Object.keys(EXAMPLES)).toEqual(exampleNames);
});

describe.each(["persistent", "lanes", "local-memory"])("under the %s throttle", (throttle) => {
  let testbed: Testbed;
  beforeAll(async () => void (testbed = await Testbed.open({ throttle, repeats: 1 })));
  afterAll(() => testbed.close());

  test.each(exampleNames)("%s gives identical outputs, whole and split", async (name) => {
    const subject = await example(name);
    for (const gpuShare of [1, 0.37]) {
      const measuring = testbed.measure(subject, { cpuThreads: 1, gpuLevel: 3, gpuShare });
      if (throttle === "lanes" && WITH_BARRIERS.includes(name))
        await expect(measuring).rejects.toThrow(/meet at a barrier/);
      else expect(await measuring).toMatchObject({ outputsMatch: true, outputsIdentical: true });
    }
  });
});

describe("a testbed", () => {
  let testbed: Testbed;
  beforeAll(async () => void (testbed = await Testbed.open({ repeats: 3 })));
  afterAll(() => testbed.close());

  test("times each side within the whole, and finds a share when given none", async () => {
    const subject = await example("nearest");
    const { seconds, cpuSeconds, gpuSeconds, spread } = await testbed.measure(subject, {
      cpuThreads: 1,
      gpuLevel: 8,
      gpuShare: 0.5,
    });
    expect(Math.min(cpuSeconds, gpuSeconds)).toBeGreaterThan(0);
    expect(Math.max(cpuSeconds, gpuSeconds)).toBeLessThanOrEqual(seconds);
    expect([spread.fastestSeconds <= seconds, seconds <= spread.slowestSeconds, spread.repeats]).toEqual([
      true,
      true,
      3,
    ]);

    const balanced = await testbed.measure(subject, { cpuThreads: 1, gpuLevel: 8 });
    expect(balanced.seconds).toBeLessThanOrEqual(
      (await testbed.measure(subject, { cpuThreads: 1, gpuLevel: 0 })).seconds,
    );
  });

  test("finds the element that a split gets wrong", async () => {
    // The last group reads what the first wrote, which a second device does not see.
    const subject = await inline(
      `__kernel void relay(__global int *a, __global const int *from) { a[get_global_id(0) + 8] = a[from[get_global_id(0)]] + 1; }`,
      { global: 16, buffers: { a: "zeros", from: "iota" }, independent: true },
    );
    const { outputsMatch, mismatch } = await testbed.measure(subject, { cpuThreads: 1, gpuLevel: 8, gpuShare: 0.5 });
    expect({ outputsMatch, mismatch }).toEqual({
      outputsMatch: false,
      mismatch: { buffer: "a", element: 16, expected: "2", actual: "1" },
    });
  });

  test("does not split a kernel whose groups share an atomic", async () => {
    const subject = await inline(`__kernel void count(__global int *total) { atomic_inc(total); }`);
    await expect(testbed.measure(subject, { cpuThreads: 1, gpuLevel: 8, gpuShare: 0.5 })).rejects.toThrow(
      /cannot be split/,
    );
    expect([0, 1]).toContain((await testbed.measure(subject, { cpuThreads: 1, gpuLevel: 8 })).config.gpuShare);
  });

  test("outlives a driver that crashes", async () => {
    const wild = await inline(
      `__kernel void wild(__global int *a) { a[get_global_id(0)] = *(volatile __global int *)8; }`,
    );
    await expect(testbed.measure(wild, { cpuThreads: 1, gpuLevel: 0 })).rejects.toThrow(/driver crashed \(SIGSEGV\)/);
    expect((await testbed.measure(await example("blend"), { cpuThreads: 1, gpuLevel: 0 })).outputsMatch).toBe(true);
  });
});

test("a launch that outlasts the time limit is stopped", async () => {
  const subject = await inline(
    `__kernel void slow(__global float *a, int n) { float x = 0; for (int i = 0; i < n; i++) x = sin(x + i); a[get_global_id(0)] = x; }`,
    { args: { n: 2_000_000_000 } },
  );
  const measuring = Testbed.using({ timeLimit: 2 }, (testbed) =>
    testbed.measure(subject, { cpuThreads: 1, gpuLevel: 0 }),
  );
  await expect(measuring).rejects.toThrow(/not finished after 2 s/);
});
