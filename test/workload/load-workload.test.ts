import { describe, expect, test } from "vitest";
import { LimitError } from "../../src/support/errors.js";
import { fillBuffer } from "../../src/trace/memory.js";
import { loadWorkload, withLocalSize } from "../../src/workload/load-workload.js";
import type { WorkloadSpec } from "../../src/workload/workload-spec.js";
import type { Workload } from "../../src/workload/workload.js";
import { scratch } from "../helpers.js";

const { write } = scratch();
const file = write(
  "kernels/all.cl",
  `typedef struct { int first; int step; } View;
   kernel void scale(global float *a, int count, int pitch, float factor) {
     int i = get_global_id(0);
     if (i < count) a[i * pitch] *= factor;
   }
   kernel void typed(global long *out, uchar tag, uint mask, long big, View view, int2 shift, local float *scratch) {
     out[view.first + view.step * get_global_id(0)] = tag + mask + big + shift.x + shift.y;
   }
   kernel __attribute__((reqd_work_group_size(8, 4, 1))) void fixed(global int *a) { a[get_global_id(0)] = 1; }
   kernel void tiled(global float *a) {
     local float tile[64];
     tile[get_local_id(0)] = a[get_global_id(0)];
     barrier(CLK_LOCAL_MEM_FENCE);
     a[get_global_id(0)] = tile[63 - get_local_id(0)];
   }
   kernel void picture(read_only image2d_t image, global float4 *out) {
     out[get_global_id(0)] = read_imagef(image, (int2)(get_global_id(0), get_global_id(1)));
   }
   kernel void ranges(global int *first, global int *last, global int *left, global int *base, global int *length,
                      global float *x) {
     int i = get_global_id(0);
     float sum = 0;
     for (int j = first[i]; j < last[i]; j++) sum += x[j];
     for (int j = left[i]; j > 0; j--) sum += x[j];
     for (int j = base[i]; j < base[i] + length[i]; j++) sum += x[j];
     x[i] = sum;
   }
   kernel void uses(global int *starts, global int *columns, global int *counts, global char *mask, global int *next,
                    global int *parent, global uchar *text, global int *tally, global float *x, global int *out) {
     int i = get_global_id(0);
     if (!mask[i]) return;
     float sum = 0;
     for (int j = starts[i]; j < starts[i + 1]; j++) sum += x[columns[j]];
     for (int j = 0; j < counts[i]; j++) sum += x[j];
     for (int j = i; j != -1; j = next[j]) sum += x[j];
     for (int j = i; parent[j] != j; j = parent[j]) sum += x[j];
     for (int j = i; text[j] != 0; j++) sum += x[j];
     out[atomic_inc(tally)] = sum;
   }`,
);

const load = (kernel: string, spec: Partial<WorkloadSpec> = {}) =>
  loadWorkload({ file, kernel, global: 1024, ...spec });
const scale = (spec: Partial<WorkloadSpec> = {}) =>
  load("scale", { ...spec, args: { count: 9, pitch: 1, ...spec.args } });
const typed = (args: WorkloadSpec["args"]) => load("typed", { args: { view: "0,1", ...args } });
const values = ({ kernel, argumentValues }: Workload) =>
  Object.fromEntries(kernel.arguments.map(({ name }, index) => [name, argumentValues[index]]));

describe("arguments", () => {
  test("one error lists all that must not be guessed", async () => {
    await expect(load("scale", { global: undefined })).rejects.toThrow(/Add: --global N --arg count=N --arg pitch=N$/);
    await expect(load("typed", { args: { "view.first": 0 } })).rejects.toThrow(/Add: --arg view.step=N$/);
  });

  test("the others are assumed and reported", async () => {
    const workload = await scale({ local: 64 });
    expect(values(workload)).toEqual({ count: 9, pitch: 1, factor: 1 });
    expect(workload.assumptions).toEqual([expect.stringContaining("factor=1")]);
  });

  test("values are read as C writes them, and stored as the kernel sees them", async () => {
    expect(values(await scale({ args: { count: "1e3", pitch: "0x10", factor: "0.1f" } }))).toEqual({
      count: 1000,
      pitch: 16,
      factor: Math.fround(0.1),
    });
    const workload = await typed({ mask: "4294967295u", big: "9007199254740993", shift: [3, -4], scratch: "2KiB" });
    expect(values(workload)).toMatchObject({ mask: -1, big: 9007199254740993n, "shift.y": -4, "view.step": 1 });
    expect(workload.localBytes).toEqual(new Map([["scratch", 2048]]));
  });

  test.each([
    [{ tag: 256 }, /tag=256 does not fit its type, which holds 0 to 255/],
    [{ mask: -1 }, /holds 0 to 4294967295/],
    [{ tag: 1.5 }, /must be a whole number/],
    [{ tag: "1,mask=2" }, /its own --arg/],
    [{ tag: "010" }, /octal/],
    [{ big: 2 ** 60 }, /quotes/],
    [{ maks: 1 }, /no argument "maks". Did you mean mask\? Its arguments are tag, mask/],
    [{ view: 1 }, /view has the fields view.first and view.step/],
    [{ out: 1 }, /use --buffer/],
    [{ scratch: -4 }, /--arg scratch/],
  ])("%j is refused", async (args, message) => {
    await expect(typed(args)).rejects.toThrow(message);
  });

  test("an image is as large as the launch unless it is given", async () => {
    expect(values(await load("picture", { global: "640x480", args: { "image.width": 320 } }))).toMatchObject({
      "image.width": 320,
      "image.height": 480,
    });
  });
});

describe("launches", () => {
  test.each([
    ["4096", [256, 1, 1]],
    ["1000", [250, 1, 1]],
    ["100", [100, 1, 1]],
    ["2048,2048", [16, 16, 1]],
    ["4096,1", [256, 1, 1]],
    ["2,4096", [2, 128, 1]],
    ["64,64,64", [16, 4, 4]],
  ])("a global size of %s is given groups of %j", async (global, local) => {
    const workload = await scale({ global });
    expect(workload.launch.local).toEqual(local);
    expect(workload.warnings).toEqual([]);
  });

  test("the kernel's own limits decide the assumed group", async () => {
    expect((await load("fixed", { global: [64, 64] })).launch.local).toEqual([8, 4, 1]);
    expect((await load("tiled")).launch.local).toEqual([64, 1, 1]);
    await expect(load("fixed", { global: [64, 64], local: [8, 8] })).rejects.toThrow(/reqd_work_group_size\(8,4,1\)/);
  });

  test("a grid counts blocks", async () => {
    const { launch } = await scale({ global: undefined, grid: 10, block: "32,2" });
    expect(launch).toMatchObject({ dimensions: 2, global: [320, 2, 1], local: [32, 2, 1] });
  });

  test("a ragged launch is kept and warned about until its group changes", async () => {
    const workload = await scale({ global: 1000, local: 64 });
    expect(workload.launch.global).toEqual([1000, 1, 1]);
    expect(workload.warnings).toEqual([expect.stringMatching(/last group is 40. OpenCL 1.2 rejects/)]);
    expect(withLocalSize(workload, [100]).warnings).toEqual([]);
  });

  test.each([
    [{ global: 0 }, /--global takes one to three whole numbers/],
    [{ global: "1,048,576" }, /--global takes/],
    [{ global: "1,2,3,4" }, /--global takes/],
    [{ global: "64,64", local: 16 }, /2 dimensions/],
    [{ local: "16,16" }, /1 dimension/],
    [{ grid: 4 }, /--global or --grid, not both/],
    [{ global: undefined, grid: 4 }, /Add --block/],
    [{ global: "1e6,1e6" }, LimitError],
  ])("%j is refused", async (spec, message) => {
    await expect(scale(spec)).rejects.toThrow(message);
  });
});

describe("buffers", () => {
  test("assumed contents follow from how the loaded values are used", async () => {
    const { buffers, assumptions } = await load("uses", { local: 64, buffers: { x: new Float32Array(500) } });
    expect(Object.fromEntries([...buffers].map(([name, { contents }]) => [name, contents]))).toMatchObject({
      starts: { kind: "iota", step: 16 },
      columns: { kind: "random", low: 0, high: 500 },
      counts: { kind: "constant", value: 16 },
      mask: { kind: "random", low: 0, high: 2 },
      next: { kind: "constant", value: -1 },
      parent: { kind: "iota" },
      text: { kind: "random", low: 0, high: 16 },
      tally: { kind: "constant", value: 0 },
    });
    expect(assumptions.map((line) => line.split(" ")[0])).toEqual([
      "starts",
      "columns",
      "counts",
      "mask",
      "next",
      "parent",
      "text",
      "tally",
    ]);
  });

  test("a loop runs 16 times however its range is stored", async () => {
    const { buffers, kernel } = await load("ranges");
    const at = (name: string) =>
      new Int32Array(fillBuffer(region(name), buffers.get(name)!.contents, 400, 1).buffer)[7]!;
    const region = (name: string) => kernel.regions.find((candidate) => candidate.name === name)!;
    expect([at("last") - at("first"), at("left"), at("length"), at("base")]).toEqual([16, 16, 16, 7 * 16]);
  });

  test("the parts of a matrix are told from their use when they are not named", async () => {
    const matrix = write("m.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 2\n2 3 0.5\n1 2 4");
    const { buffers } = await load("uses", { buffers: { starts: matrix, columns: matrix, x: `${matrix}:values` } });
    const bytes = (name: string) => buffers.get(name)!.contents.bytes.slice().buffer;
    expect([...new Int32Array(bytes("starts")), ...new Int32Array(bytes("columns"))]).toEqual([0, 1, 2, 1, 2]);
    expect([...new Float32Array(bytes("x"))]).toEqual([4, 0.5]);
  });

  test.each([
    [{ colums: "zeros" }, /no buffer "colums". Did you mean columns\?/],
    [{ x: "ones" }, /takes zeros, iota/],
    [{ x: "random:1:1" }, /empty range/],
    [{ mask: "const:300" }, /8-bit integers/],
    [{ x: write("odd.bin", "12345") }, /truncated or of another type/],
  ])("a bad buffer is refused (%#)", async (buffers, message) => {
    await expect(load("uses", { buffers })).rejects.toThrow(message);
  });
});

test("a workload file finds its files beside itself, and flags override it", async () => {
  write("data/a.bin", new Uint8Array(8));
  const stored = write(
    "workloads/scale.yaml",
    "file: ../kernels/all.cl\nkernel: scale\ngrid: 4\nblock: 32\nwarm: true\ndata-on: Device\nargs: { count: 5, pitch: 2 }\nbuffers: { a: ../data/a.bin }",
  );
  const workload = await loadWorkload({ file: stored, global: 64, args: { pitch: 3 }, warm: undefined });
  expect(workload).toMatchObject({ launch: { global: [64, 1, 1], local: [32, 1, 1] }, warm: true, dataOn: "device" });
  expect(values(workload)).toMatchObject({ count: 5, pitch: 3 });
  expect(workload.buffers.get("a")).toMatchObject({ assumed: false, contents: { kind: "data" } });
});
