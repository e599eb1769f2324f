import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { analyze } from "../../src/analysis/analyze.js";
import { features } from "../../src/index.js";
import { groupCount } from "../../src/workload/workload.js";
import { examiner } from "./support.js";
import { countByTracing } from "./traced.js";

const bodies = {
  reversed: "out[x] = in[n - 1 - x];",
  halved: "out[x] = in[x / 2];",
  wrapped: "out[x] = in[x % n];",
  transposed: "out[x] = in[(x % n) * n + x / n];",
  squared: "out[x] = in[x * x];",
  gridStride: "for (int i = x; i < n; i += get_global_size(0)) out[i] = in[i];",
  pointerWalk:
    "__global const float *p = in + x * n; float s = 0; for (; p != in + (x + 1) * n; p += 2) s += *p; out[x] = s;",
  lowerTriangle: "float s = 0; for (int j = 0; j <= x; j++) s += in[x * n + j]; out[x] = s;",
  interior: "if (x > 0 && x < n - 1 && y > 0 && y < n - 1) out[y * n + x] = in[(y - 1) * n + x] + in[(y + 1) * n + x];",
  rowSums: "float s = 0; for (int k = 0; k < n; k++) s += in[k * n + x] * in[y * n + k]; out[y * n + x] = s;",
  swapped: "out[x * n + y] = in[x * n + y];",
  everyFourth: "out[4 * x] = in[x];",
  lastWins: "out[x] = in[y * n + x];",
  eitherBuffer: "out[x] = (n > 0 ? in : (__global const float *)index)[x];",
  guardedDivision: "out[x] = n > 0 ? in[x / n] : 0.0f;",
  recurrence: "for (int k = 1; k < n; k++) out[x * n + k] += out[x * n + k - 1] * in[x * n + k];",
  accumulates: "for (int k = 0; k < n; k++) out[x] += in[k * 1024 + x];",
  hashed: "out[x] = in[((uint)x * 2654435761u) >> 16];",
  gather: "out[x] = in[index[x]];",
  scatter: "out[index[x]] = in[x];",
  rows: "float s = 0; for (int j = index[x]; j < index[x + 1]; j++) s += in[j]; out[x] = s;",
  waits: "float s = 0; while (s >= 0.0f) s = s * in[x] + in[x]; out[x] = s;",
};
const examine = await examiner(
  Object.entries(bodies)
    .map(
      ([
        name,
        body,
      ]) => `__kernel void ${name}(__global const float *in, __global float *out, __global const int *index, int n) {
        int x = get_global_id(0), y = get_global_id(1); ${body} }`,
    )
    .join("\n"),
);
const subjectOf = (name, global, n = 1, more = {}) =>
  examine(name, { global, local: Array.isArray(global) ? [16, 16] : 64, args: { n }, ...more });
const analysisOf = (...launch) => subjectOf(...launch).analysis;
const input = ({ accesses }) => accesses.find(({ buffer }) => buffer === "in");
const MILLION = 2 ** 20;

describe("strides", () => {
  test.each([
    ["reversed", 1024, { pattern: "continuous", interStride: -1, linesPerRequest: 2, interEfficiency: 1 }],
    ["halved", 1, { pattern: "continuous", interStride: 0.5, linesPerRequest: 1, interEfficiency: 1 }],
    ["wrapped", 1000, { pattern: "continuous", interStride: 1 }],
    ["transposed", 1024, { pattern: "strided", interStride: 1024, linesPerRequest: 32, interEfficiency: 1 / 16 }],
    ["squared", 1, { pattern: "irregular", interStride: null }],
    ["hashed", 1, { pattern: "irregular", linesPerRequest: 32 }],
    ["pointerWalk", 64, { pattern: "strided", intraStride: 2, interStride: 64, intraEfficiency: 0.5 }],
    ["gridStride", MILLION, { intraStride: 4096, interStride: 1, executionsPerItem: 256 }],
  ])("%s", (name, n, facts) => expect(input(analysisOf(name, 4096, n))).toMatchObject(facts));
});

describe("footprints of launches too large to trace", () => {
  test.each([
    ["transposed", 2 ** 30, 2 ** 15, 2 ** 32],
    ["wrapped", 2 ** 30, 1000, 4032],
    ["halved", 2 ** 30, 1, 2 ** 31],
    ["gridStride", 4096, 1_000_000_007, Math.ceil(4_000_000_028 / 64) * 64],
    // Each band of 16 rows has one more line a row than the last: 16 * (1 + ... + 256) lines.
    ["lowerTriangle", 4096, 4096, 64 * 16 * ((256 * 257) / 2)],
    ["interior", [32_768, 32_768], 32_768, 2 ** 32],
  ])("%s", (name, global, n, bytes) => expect(analysisOf(name, global, n).buffers[0].footprintBytes).toBe(bytes));

  test("random touches leave 1/e of as many lines untouched", () => {
    expect(analysisOf("hashed", 4096).buffers[0].footprintBytes / (4096 * 64)).toBeCloseTo(1 - 1 / Math.E, 2);
  });

  test("a run's footprint grows from a work-item through a group and a row of groups to the launch", () => {
    const { footprintOf } = analysisOf("rowSums", [256, 256], 256);
    const lines = (items) => footprintOf(items, 64)[0] / 64;
    // Columns of 256 lines for each 16 values of x and rows of 16 lines for each y, less the lines where they cross.
    expect([0, 1, 256, 512, 4096, 65_536, 1e9].map(lines)).toEqual([0, 271, 496, 736, 4096, 4096, 4096]);
    for (let items = 1; items < 65_536; items *= 1.3) expect(lines(1.3 * items)).toBeGreaterThanOrEqual(lines(items));
  });
});

test("a triangular launch has a quarter of its work in its first half", () => {
  const { workShare, loopTrips } = analysisOf("lowerTriangle", 16_384, 16_384);
  expect(workShare({ first: 0, end: 128 })).toBeCloseTo(0.25, 2);
  expect(loopTrips[0] / 8192.5).toBeCloseTo(1, 3);
});

test("of two versions of a loop, the one for distinct buffers runs", () => {
  const { workload, analysis } = subjectOf("recurrence", 64, 50);
  expect(analysis.blockExecutions).toEqual(countByTracing(workload, 32, 64).blockExecutions);
});

test("arguments decide which buffer a pointer names, and whether a division happens", () => {
  expect(analysisOf("eitherBuffer", 1024, 1).buffers.map(({ name }) => name)).toEqual(["in", "out"]);
  expect(analysisOf("guardedDivision", 1024, 0).footprintBytes).toBe(4096);
});

describe("splitting", () => {
  test("a stencil needs a halo, and a buffer that every row reads is needed whole", () => {
    const [stencil] = analysisOf("interior", [1024, 1024], 1024).buffers;
    expect(stencil.need).toBe("slice");
    expect(stencil.haloBytes / (2 * 4096)).toBeCloseTo(1, 2);
    expect(analysisOf("rowSums", [256, 256], 256).buffers.map(({ need }) => need)).toEqual(["whole", "slice"]);
  });

  test("an output is sent in only if the kernel leaves gaps in it", () => {
    const half = { first: 0, end: 8 };
    expect(analysisOf("reversed", 1024, 1024).transfers(half)).toMatchObject({
      toDeviceBytes: 2048,
      fromDeviceBytes: 2048,
      copies: 2,
    });
    expect(analysisOf("everyFourth", 1024).transfers(half).copies).toBe(3);
  });

  test("writes that can overlap between groups forbid it", () => {
    expect(analysisOf("swapped", [256, 256], 256).splitObstacle).toBeUndefined();
    expect(analysisOf("lastWins", [256, 256], 256).splitObstacle).toContain(
      "elements of out that other work-groups also write",
    );
    expect(analysisOf("scatter", 4096, 1, { buffers: { index: "random:0:4096" } }).splitObstacle).toContain(
      "cannot be checked without --buffer index=FILE",
    );
    expect(analysisOf("scatter", 4096, 1, { buffers: { index: "iota" } }).splitObstacle).toBeUndefined();
    const permutation = Int32Array.from({ length: 4096 }, (_, item) => (item * 1237) % 4096);
    expect(analysisOf("scatter", 4096, 1, { buffers: { index: permutation } }).splitObstacle).toBeUndefined();
  });
});

describe("kernels that depend on data", () => {
  test("an indirect access is irregular, and its efficiency follows the data", () => {
    const [ordered, random] = ["iota", `random:0:${MILLION}`].map((index) =>
      input(analysisOf("gather", 65_536, 1, { buffers: { index } })),
    );
    expect(ordered).toMatchObject({ pattern: "irregular", interStride: null, interEfficiency: 1 });
    expect(random.interEfficiency).toBeCloseTo(1 / 16, 2);
  });

  test("row lengths give the trips, the footprint and the imbalance", () => {
    const rows = 16_384;
    const index = Int32Array.from({ length: rows + 1 }, (_, row) =>
      row <= rows / 2 ? 2 * row : rows + 30 * (row - rows / 2),
    );
    const { loopTrips, buffers, workShare } = analysisOf("rows", rows, 1, { buffers: { index } });
    expect(loopTrips[0] / 16).toBeCloseTo(1, 1);
    expect(buffers[0].footprintBytes / (4 * index[rows])).toBeCloseTo(1, 1);
    expect(workShare({ first: 0, end: 128 })).toBeLessThan(0.2);
  });

  test("without a sample, the analysis says what it assumed", () => {
    const { workload, chip } = subjectOf("rows", 1024);
    expect(analyze(workload, chip).assumptions.join()).toMatch(/loop at line \d+.* 16 times/);
  });

  test("an index outside a supplied buffer is reported", () => {
    const buffers = { in: new Float32Array(100), index: "iota" };
    expect(() => subjectOf("gather", 1024, 1, { buffers })).toThrow(/test\.cl:\d+: index \d+ is outside in/);
    expect(() => subjectOf("reversed", 1024, 1024, { buffers: { in: buffers.in } })).toThrow(
      /test\.cl:2: index 1023 is outside in/,
    );
  });

  test("a loop that never ends on assumed data names the buffer to supply", () => {
    expect(() => subjectOf("waits", 64)).toThrow("--buffer in=");
  });
});

describe("suggestions", () => {
  test.each([
    ["swapped", [1024, 1024], 1024, "Swap the roles of dimensions 0 and 1"],
    ["pointerWalk", 65_536, 64, "elements apart"],
    ["accumulates", 1024, 100, "written in every iteration"],
    ["rowSums", [256, 256], 256, "into local memory"],
  ])("%s", (name, global, n, text) => expect(features(subjectOf(name, global, n)).suggestions[0].text).toContain(text));

  test("a streaming kernel gets none", () => {
    expect(features(subjectOf("reversed", MILLION, MILLION)).suggestions).toEqual([]);
  });
});

test("transfers and registers are near those measured on an H100", async () => {
  const read = (name) => readFileSync(`data/measurements/h100/${name}`, "utf8");
  const [coruns, shapes] = ["corun.csv", "gpu_shapes.csv"].map((name) =>
    parse(read(name), { columns: true, cast: true }),
  );
  const workloads = JSON.parse(read("workloads.json")).filter(({ id }) =>
    coruns.some(({ workload }) => workload === id),
  );
  const source = [...new Set(workloads.map(({ kernel }) => kernel))]
    .map((kernel) => read(`kernels/${kernel}`))
    .join("\n");
  const examineOnH100 = await examiner(source, "h100-host");
  for (const { id, name, global, local, args } of workloads) {
    const { workload, analysis } = examineOnH100(name, { global, local, args });
    const { registers_per_thread } = shapes.find((shape) => shape.workload === id);
    expect.soft(Math.abs(analysis.registers - registers_per_thread), id).toBeLessThanOrEqual(8);
    const row = coruns.find((run) => run.workload === id && run.transfers === 1 && run.gpu_share > 0.3);
    const moved = analysis.transfers({ first: 0, end: Math.round(row.gpu_share * groupCount(workload.launch)) });
    // The host sent these inputs whole, but work-item i reads only their first i + 1 elements.
    const needed = name === "triangular" ? row.gpu_share * row.h2d_bytes : row.h2d_bytes;
    expect.soft(moved.toDeviceBytes / needed, id).toBeCloseTo(1, 1);
    expect.soft(moved.fromDeviceBytes / row.d2h_bytes, id).toBeCloseTo(1, 1);
  }
});
