import { expect, test } from "vitest";
import { analyzeOnChip } from "../../src/uses/analyze-on-chip.js";
import { loadApplication } from "../../src/uses/application/load.js";
import { simulate } from "../../src/uses/simulate/simulate.js";
import { scratch } from "../helpers.js";
import { examiner } from "./support.js";

const bodies = {
  rowPairs: "a[y / 2 * n + x] += d[y * n + x];",
  floatAddress: "a[(int)(x * s)] += d[x];",
  pointerJump: "a[x] = a[a[x]];",
  scatter: "a[d[x]] += 1;",
  onData: "if (x > 0 && d[x] > 0) a[x] = a[x - 1];",
  counts: "atomic_inc(a);",
  countsPerGroup: "atomic_inc(a + get_group_id(0));",
  symmetric: "for (int j = x + 1; j < n; j++) a[j * n + x] = a[x * n + j] = d[j];",
  gridStride: "for (int j = x; j < n * n; j += get_global_size(0)) a[j] += d[d[j]];",
  perSubGroup: "if (get_sub_group_local_id() == 0) a[get_group_id(0) * get_num_sub_groups() + get_sub_group_id()] = x;",
  reversed: "a[n - 1 - x] = d[x];",
  columns: "a[x * n + y] = d[y * n + x];",
  whereSet: "if (d[x] > 0) a[x] = 1;",
};
const examine = await examiner(
  Object.entries(bodies)
    .map(
      ([name, body]) =>
        `kernel void ${name}(global int *a, global const int *d, int n, float s) { int x = get_global_id(0), y = get_global_id(1); ${body} }`,
    )
    .join("\n"),
);
const folder = scratch();
const N = 65536;
const subjectOf = (name, more = {}) => examine(name, { global: N, local: 64, args: { n: N, s: 0.3 }, ...more });
const obstacle = (name, more = {}) => subjectOf(name, more).analysis.splitObstacle;
const plane = { global: [1024, 1024], local: [64, 1], args: { n: 1024 } };
const permutation = Int32Array.from({ length: N }, (_, item) => (item * 1237) % N);

test.each([
  ["rowPairs", plane, "line 1 writes elements of a that other work-groups also write"],
  ["floatAddress", {}, "line 2 reads elements of a that other work-groups write"],
  ["pointerJump", {}, "line 3 may read elements of a that other work-groups write"],
  ["scatter", {}, "cannot be checked without --buffer d=FILE"],
  ["scatter", { buffers: { d: "random:0:1000000000" } }, "line 4 may write"],
  ["onData", {}, "line 5 may read"],
  ["counts", {}, "line 6 updates a atomically"],
  ["perSubGroup", {}, "line 10 may write"],
])("%s runs on one device, unless the user vouches for it", (name, more, reason) => {
  expect(obstacle(name, more)).toContain(reason);
  expect(obstacle(name, { ...more, independent: true })).toBeUndefined();
});

test.each([
  ["floatAddress", { args: { s: 2 } }],
  ["pointerJump", { buffers: { a: "iota" } }],
  ["scatter", { buffers: { d: permutation } }],
  ["onData", { buffers: { d: "zeros" } }],
  ["countsPerGroup", {}],
  ["symmetric", { global: 16384, args: { n: 16384 } }],
  ["gridStride", { args: { n: 30000 } }],
])("%s can be split", (name, more) => expect(obstacle(name, more)).toBeUndefined());

test("one repeated entry among all the data rules a split out", () => {
  expect(obstacle("scatter", { buffers: { d: permutation.with(40_001, permutation[23_456]) } })).toContain("line 4");
});

test("the default of an argument shows nothing", () => {
  const { workload, chip } = subjectOf("floatAddress", { args: { s: 2 } });
  expect(analyzeOnChip({ ...workload, assumedArguments: ["s"] }, chip).analysis.splitObstacle).toContain("--arg s");
});

test("a slice says which bytes it writes and how to merge them", () => {
  const quarter = (name, more = {}) => subjectOf(name, more).analysis.writes({ first: 0, end: 256 });
  expect(quarter("reversed")).toMatchObject([{ name: "a", offset: 3 * N, bytes: N, merge: "copy", filled: true }]);
  expect(quarter("whereSet")).toMatchObject([{ offset: 0, bytes: N, merge: "copy", filled: false }]);
  expect(quarter("columns", plane)).toMatchObject([{ bytes: 4 * (1023 * 1024 + 16), merge: "changed-bytes" }]);
});

test("an unsafe split is not simulated", () => {
  const subject = subjectOf("counts", { global: 1024 });
  expect(() => simulate(subject, { gpuShare: 0.5 })).toThrow("line 6 updates a atomically");
  expect(simulate(subject).config.gpuShare % 1).toBe(0);
});

test("in an application, two parameters may be one buffer, and a kernel may change what another was given", async () => {
  const { write } = folder;
  write(
    "steps.cl",
    "kernel void shift(global int *to, global const int *from) { int i = get_global_id(0); to[i] = from[i + 1]; }\n" +
      "kernel void scatter(global int *out, global const int *to) { out[to[get_global_id(0)]] += 1; }",
  );
  const scatter = { kernel: "scatter", buffers: { to: "iota" } };
  const kernels = [scatter, { kernel: "shift" }, { kernel: "shift", bind: { from: "to" } }, scatter];
  const file = write("steps.json", JSON.stringify({ file: "steps.cl", global: 1024, local: 64, kernels }));
  expect((await loadApplication({ file })).kernels.map(({ splitObstacle }) => splitObstacle?.slice(0, 16))).toEqual([
    undefined,
    undefined,
    "line 1 reads ele",
    "line 2 may write",
  ]);
});
