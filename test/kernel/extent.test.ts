import { expect, test } from "vitest";
import { loadWorkload } from "../../src/workload/load-workload.js";
import { scratch } from "../helpers.js";

const { write } = scratch();
const file = write(
  "k.cl",
  `kernel void line(global int *a, int n) { a[get_global_id(0)] = n; }
   kernel void plane(global int *a) { a[get_global_id(0) + 4096 * get_global_id(1)] = 1; }`,
);
const line = (spec: object) => loadWorkload({ file, kernel: "line", global: 256, ...spec });
const plane = (spec: object) => loadWorkload({ file, kernel: "plane", global: "64,64", ...spec });
const fromYaml = (text: string) => loadWorkload({ file: write("w.yaml", `file: k.cl\nkernel: line\n${text}`) });

test.each([
  ["0x100", [256, 1, 1]],
  ["0x10x0X20", [16, 32, 1]],
  ["10x100", [10, 100, 1]],
  ["4k", [4096, 1, 1]],
  ["1M", [1048576, 1, 1]],
  ["2K x 1.5k", [2048, 1536, 1]],
  ["65,536", [65, 536, 1]],
  [
    ["1k", 2],
    [1024, 2, 1],
  ],
])("%j is a size of a kernel in two dimensions", async (global, sizes) => {
  expect((await plane({ global })).launch.global).toEqual(sizes);
});

test.each([
  [{ global: "65,536" }, /the kernel uses 1 dimension. Write 65536, or 65x536 for 2 dimensions/],
  [{ global: "65 536" }, /Write 65536/],
  [{ global: "1,048,576" }, /Write 1048576\./],
  [{ global: "1.000" }, /--global takes/],
  [{ local: "1,024" }, /--local .* Write 1024\./],
  [{ global: undefined, grid: "16,384", block: 64 }, /--grid .* Write 16384/],
  [{ offset: "1,000" }, /--offset .* Write 1000\./],
  [{ args: { n: "1,000" } }, /Write 1000\./],
  [{ args: { n: "1.000" } }, /whole number/],
])("%j is asked about", async (spec, message) => {
  await expect(line(spec)).rejects.toThrow(message);
});

test("so are more numbers than a plane has, and an offset that may be hexadecimal", async () => {
  await expect(plane({ global: "16,777,216" })).rejects.toThrow(/Write 16777216/);
  await expect(plane({ offset: "0x16" })).rejects.toThrow(/Write 22 or 0,16/);
  expect((await line({ offset: "0x16" })).launch.offset).toEqual([22, 0, 0]);
  expect((await line({ global: "65x536" })).launch.global).toEqual([65, 536, 1]);
});

test("k and M are reported wherever they are read", async () => {
  const { argumentValues, assumptions, seed } = await fromYaml("global: 1M\nargs: { n: 4k }\nseed: '0x10'");
  expect([argumentValues, seed]).toEqual([[4096], 16]);
  expect(assumptions.join()).toMatch(/1M is taken as 1048576.*4k is taken as 4096/);
});

test("YAML is read as the flags are", async () => {
  await expect(fromYaml("global: [65,536]")).rejects.toThrow(/Write 65536/);
  await expect(fromYaml("global: [1,048,576]")).rejects.toThrow(/Write 1048576/);
  await expect(fromYaml("global: 64\nargs: { n: 65,536 }")).rejects.toThrow(/without commas/);
  await expect(fromYaml("global: 64\nargs: { n: 010 }")).rejects.toThrow(/octal or decimal/);
  const { launch, source } = await fromYaml("global: 010\ndefines: { N: 010 }");
  expect([launch, source.defines]).toEqual([(await line({ global: "010" })).launch, ["N=010"]]);
});

test("a macro in YAML keeps its type and its digits", async () => {
  const { source } = await fromYaml("global: 64\ndefines: { A: 2.0, B: 1e3, C: 0xFFFFFFFFFFFFFFFF, D: 7 }");
  expect(source.defines).toEqual(["A=2.0", "B=1e3", "C=0xFFFFFFFFFFFFFFFF", "D=7"]);
});

test("a dense matrix fills a buffer row by row, and generated contents take counts", async () => {
  const a = write("dense.mtx", "%%MatrixMarket matrix array integer general\n2 2\n1\n3\n2\n4\n");
  const { buffers, assumptions } = await line({ buffers: { a } });
  expect([...new Int32Array(buffers.get("a").contents.bytes.buffer)]).toEqual([1, 2, 3, 4]);
  expect(assumptions.join()).toMatch(/dense.mtx row by row/);
  const { contents } = (await line({ buffers: { a: "random:0x10:4k" } })).buffers.get("a");
  expect(contents).toEqual({ kind: "random", low: 16, high: 4096 });
});
