import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { sum } from "../../../src/support/sums.js";
import { runAheadFormula } from "../../../src/uses/pipeline/analytic/distances.js";
import { bufferUses } from "../../../src/uses/pipeline/join.js";
import { loadPipeline } from "../../../src/uses/pipeline/load.js";
import { planPipeline } from "../../../src/uses/pipeline/plan.js";
import { scratch } from "../../helpers.js";

const { write } = scratch();
const load = (fields: object) =>
  loadPipeline({ file: write("p.yaml", stringify({ chip: "gem5-apu", groups: 4096, groupSize: 256, ...fields })) });
const plan = async (fields: object) => planPipeline(await load(fields));
const bytes = (device: string, bytesPerItem: number, more = {}) => ({ device, bytesPerItem, ...more });
const pair = [bytes("gpu", 16), bytes("cpu", 16)];

// D. Gerzhoy's thesis. Evolutionary programming is printed there as 2.7, which its own figures do not give.
test.each([
  [[2, 3, 3, 2], 256, 1638.4],
  [[6, 6], 64, 5461.3],
  [[3, 15], 256, 910.2],
  [[140, 144], 256, 57.7],
  [[4024, 8024, 16], 256, 1.4],
  [[78.54, 78.54], 100, 267.0],
  [[37, 36], 512, 112.2],
])("the formula gives the published value for %j bytes", (bytesPerItem, groupSize, published) => {
  expect(runAheadFormula(2 ** 22, bytesPerItem, groupSize, "parallel")).toBeCloseTo(published, 1);
});

describe("stages given in bytes", () => {
  test.each([
    [{}, 512, 512],
    [{ mode: "serial" }, 1024, 1024],
    [{ multipleOf: 100 }, 512, 500],
    [{ multipleOf: 956 }, 512, 956],
    [{ groups: 300 }, 512, 300],
  ])("with %j the formula's %d is rounded to %d", async (fields, unrounded, runAhead) => {
    const { methods, legal } = await plan({ stages: pair, ...fields });
    expect(methods.analytic).toEqual({ unrounded, runAhead });
    expect(methods.learned.runAhead % legal.multipleOf).toBe(0);
  });

  test("the generated kernels touch and share what the file says", async () => {
    const { stages } = await load({
      stages: [bytes("gpu", 12), bytes("cpu", 20, { sharedBytesPerItem: 8, sharing: "RW" })],
    });
    const [first, second] = stages.map(bufferUses);
    const perItem = (uses) => sum([...uses.values()].map((use) => use.bytes)) / (4096 * 256);
    expect([perItem(first), perItem(second)]).toEqual([12, 20]);
    const common = [...first.keys()].filter((buffer) => second.has(buffer));
    expect(common.map((buffer) => [first.get(buffer), second.get(buffer)])).toEqual([
      [
        { read: true, written: false, bytes: 8 * 4096 * 256 },
        { read: false, written: true, bytes: 8 * 4096 * 256 },
      ],
    ]);
  });

  test("says when there is no on-chip path, and when pipelining does not pay", async () => {
    expect((await plan({ stages: pair, chip: "picasso" })).verdict).toContain("only the overlap helps");
    expect(await plan({ stages: pair, chip: "picasso", mode: "serial" })).toMatchObject({
      pays: false,
      onChipPath: false,
    });
    expect(await plan({ stages: pair })).toMatchObject({ pays: true, onChipPath: true });
  });

  test.each([
    [{ stages: [pair[0]] }, /stages/],
    [{ stages: [bytes("npu", 4), pair[1]] }, /device/],
    [{ stages: [bytes("gpu", 0), pair[1]] }, /bytesPerItem/],
    [{ stages: [{ device: "gpu" }, pair[1]] }, /p\.yaml:\d+: give this stage `bytesPerItem`/],
    [{ stages: [bytes("gpu", 4, { sharing: "RR" }), pair[1]] }, /first stage has none/],
    [{ stages: [bytes("gpu", 4), bytes("cpu", 8, { sharedBytesPerItem: 6 })] }, /touches only 4/],
    [{ stages: [bytes("gpu", 4, { kernel: "k" }), pair[1]] }, /not both/],
    [{ stages: pair, groups: undefined }, /add groups/],
    [{ stages: pair, multipleOf: 5000 }, /only 4096 groups/],
  ])("refuses %j", async (fields, message) => {
    await expect(load(fields)).rejects.toThrow(message);
  });
});

describe("stages that are kernels", () => {
  write(
    "k.cl",
    `#define I get_global_id(0)
__kernel void fill(__global const float *in, __global float *a) { a[I] = in[I]; }
__kernel void ahead(__global const float *a, __global float *b, int by) { b[I] = a[I] + a[I + by]; }
__kernel void reverse(__global const float *a, __global float *b) { b[I] = a[get_global_size(0) - 1 - I]; }
__kernel void gather(__global const float *a, __global const int *at, __global float *b) { b[I] = a[at[I]]; }
__kernel void planes(__global float *a) { for (int c = 0; c < 3; c++) a[c * get_global_size(0) + I] += c; }
__kernel void clear(__global float *a) { a[I] = 0; }
__kernel void total(__global const float *a, __global float *b, int n) { float s = 0; for (int k = 0; k < n; k++) s += a[k]; b[I] = s; }`,
  );
  const stage = (device: string, kernel: string, more = {}) => ({ device, kernel, ...more });
  const chain = (...stages: object[]) => plan({ file: "k.cl", stages });
  const fill = stage("gpu", "fill");

  test.each([
    [0, 0],
    [1, 1],
    [256, 1],
    [257, 2],
    [5000, 20],
  ])("reading %d items ahead needs a halo of %d groups", async (by, halo) => {
    const { stages, legal } = await chain(fill, stage("cpu", "ahead", { args: { by } }));
    expect([stages[1].halo, legal.least]).toEqual([halo, Math.max(1, halo)]);
  });

  test("tells all sixteen classes apart", async () => {
    const kernels = { R: ["ahead", { args: { by: 0 } }], W: ["clear", {}] } as const;
    for (const devices of ["GG", "GC", "CG", "CC"]) {
      for (const order of ["RR", "RW", "WR", "WW"]) {
        const [first, second] = [0, 1].map((at) => stage(devices[at] === "G" ? "gpu" : "cpu", ...kernels[order[at]]));
        const { stages } = await chain(first, second);
        expect(stages[1].sharing[0]).toMatchObject({ buffer: "a", class: `${devices} ${order}`, bytesPerItem: 4 });
      }
    }
  });

  test("overwriting what the stage before still has to read needs a halo too", async () => {
    const { stages } = await chain(stage("gpu", "ahead", { args: { by: -512 } }), stage("cpu", "clear"));
    expect(stages[1].halo).toBe(2);
  });

  test("planes that are interleaved in time need no halo", async () => {
    const { stages } = await chain(stage("gpu", "planes"), stage("cpu", "planes"));
    expect(stages[1]).toMatchObject({ halo: 0, sharedBytesPerItem: 12, exclusiveBytesPerItem: 0 });
  });

  test.each([
    ["reverse", 4, {}],
    ["gather", 5, {}],
    ["total", 8, { args: { n: 2 ** 20 } }],
  ])("refuses %s, naming the access", async (kernel, line, more) => {
    const message = new RegExp(`k\\.cl:${line}: ${kernel} cannot be pipelined.*reads a here, which .*k\\.cl:2 writes`);
    await expect(chain(fill, stage("cpu", kernel, more))).rejects.toThrow(message);
  });

  test("a buffer that both only read is no obstacle, in whatever order", async () => {
    const { stages } = await chain(fill, stage("cpu", "reverse", { bind: { a: "in" } }));
    expect(stages[1]).toMatchObject({ halo: 0, sharing: [{ buffer: "in", class: "GC RR" }] });
  });

  test("a kernel joins a stage that is given in bytes", async () => {
    const { methods, stages } = await chain(fill, bytes("cpu", 24));
    expect([methods.analytic.unrounded, stages[1].sharedBytesPerItem]).toEqual([512, 8]);
  });

  test("an image is cut into whole rows of groups", async () => {
    const { legal, stages } = await planPipeline(await loadPipeline({ file: "data/examples/pipelines/edges.yaml" }));
    expect(legal).toEqual({ multipleOf: 32, least: 32, most: 16384 });
    expect(stages.map(({ halo }) => halo)).toEqual([0, 32, 0]);
  });
});
