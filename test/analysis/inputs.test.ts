import { expect, test } from "vitest";
import { features, InputError, loadSubject } from "../../src/index.js";

const describeInput = async (name, spec) =>
  features(await loadSubject({ file: `test/inputs/${name}`, global: 1024, local: 64, chip: "comet-lake", ...spec }));
const footprints = ({ buffers }) => buffers.map(({ footprintBytes }) => footprintBytes);

test("vload3 steps 12 bytes and an array of float3 16", async () => {
  expect(footprints(await describeInput("vec3.cl"))).toEqual([12_288, 16_384]);
});

test("a field of an 8-byte struct, at a step of 2, is 4 bytes in every 16", async () => {
  const { accesses } = await describeInput("struct-argument.cl", {
    args: { "view.step": 2, "view.first": 0, n: 1024 },
  });
  expect(accesses[0]).toMatchObject({ buffer: "cells", bytes: 4, interStride: 4, interEfficiency: 0.25 });
  await expect(describeInput("struct-argument.cl", { args: { "view.step": 2, n: 1024 } })).rejects.toThrow(
    "view.first",
  );
});

test("a global offset moves the bytes touched and adds none", async () => {
  const result = await describeInput("global-offset.cl", { offset: 4096 });
  expect(footprints(result)).toEqual([4096, 4096]);
  expect(result.buffers.map(({ firstByte }) => firstByte)).toEqual([16_384, 0]);
});

test("a ragged launch is not rounded", async () => {
  const result = await describeInput("ragged-global.cl", { global: 1000 });
  expect(result).toMatchObject({ groups: 16, buffers: [{ bytes: 4000, footprintBytes: 4032 }] });
  expect(result.accesses[0].executionsPerItem).toBe(1);
  expect(result.warnings.join()).toContain("OpenCL 1.2");
});

test("dynamic shared memory counts against occupancy, given or inferred, and is no global traffic", async () => {
  const given = await describeInput("dynamic-shared.cu", { local: 128, shared: 512 });
  const inferred = await describeInput("dynamic-shared.cu", { local: 128 });
  for (const result of [given, inferred])
    expect(result).toMatchObject({ occupancy: { localBytes: 512 }, footprintBytes: 8192 });
  expect(inferred.assumptions.join()).toMatch(/stage is inferred .* 512 bytes/);
  expect(given.assumptions.join()).not.toContain("stage");
});

test("a template's one instantiation gives the element and the stride", async () => {
  const { accesses } = await describeInput("template.cu", { local: 128, args: { n: 1024 } });
  expect(accesses[0]).toMatchObject({ buffer: "in", bytes: 8, interStride: 4, pattern: "strided" });
});

test("a loop that retries an atomic ends, and forbids a split", async () => {
  const { split } = await describeInput("atomic-retry.cl");
  expect(split).toEqual({ possible: false, obstacle: expect.stringMatching(/line 6 .*sum_bits/) });
});

test("an empty problem has no footprint and only finite figures", async () => {
  const result = await describeInput("empty-problem.cl", { global: 64, args: { n: 0 } });
  expect(result.footprintBytes).toBe(0);
  expect(result.warnings.join()).toContain("nothing to tune");
  JSON.stringify(result, (key, value) => {
    if (typeof value === "number") expect(Number.isFinite(value), key).toBe(true);
    return value;
  });
});

test("a stride comes from a header and a macro", async () => {
  const { accesses } = await describeInput("include-path.cl", {
    includes: ["test/inputs/my headers"],
    defines: ["PITCH=8"],
  });
  expect(accesses[0]).toMatchObject({ op: "read", interStride: 8 });
});

test("a remainder by a zero argument names the line and the argument", async () => {
  const failure = describeInput("remainder-by-zero.cl", { args: { period: 0 } });
  await expect(failure).rejects.toThrow(InputError);
  await expect(failure).rejects.toThrow(/remainder-by-zero\.cl:4: .*period/);
});

test("local memory given in elements instead of bytes is warned of", async () => {
  const warnings = async (shared) => (await describeInput("dynamic-shared.cu", { local: 128, shared })).warnings;
  expect(await warnings(128)).toEqual([expect.stringMatching(/cu:6 uses 512 bytes of stage, which was given 128/)]);
  expect(await warnings(512)).toEqual([]);
});

test("a project's own vendors/cuda.h may include <cuda.h>", async () => {
  expect(footprints(await describeInput("shadowed-header.cu", { local: 256 }))).toEqual([1024]);
});

test("fp8 takes a byte and bfloat16 two", async () => {
  expect(footprints(await describeInput("fp8.cu", { local: 128 }))).toEqual([1024, 2048]);
});

test("a scan and a reduction in tiles of 32 leave one total for each tile", async () => {
  expect(footprints(await describeInput("group-scan.cu", { local: 128 }))).toEqual([4096, 4096, 128]);
});

test("C++ for OpenCL is read", async () => {
  const { accesses } = await describeInput("templates.clcpp", { local: 128 });
  expect(accesses[0]).toMatchObject({ buffer: "speed", interStride: 3 });
});

test("an endless loop is refused at its line", async () => {
  await expect(describeInput("endless.cl", { global: 64, buffers: { flag: "zeros" } })).rejects.toThrow(
    /endless\.cl:2: this loop had not ended/,
  );
});
