import { expect, test } from "vitest";
import { compileKernel } from "../../../src/kernel/compile.js";
import { Tracer } from "../../../src/trace/tracer.js";
import { bindWorkload } from "../../../src/workload/load-workload.js";
import { source } from "../support.js";
import { atomicTable, scalarTables, tableSource, warpTable } from "./intrinsic-tables.js";

const CUDA = source(tableSource, "tables.cu");
const HIP = source(tableSource, "tables.hip");

async function run(file, name: string, count: number, threads: number, warpWidth = 32) {
  const workload = bindWorkload(await compileKernel(file, name), file, { global: threads, local: threads });
  const tracer = new Tracer(workload, { mode: "full", warpWidth, bufferBytes: new Map([["out", count * 8]]) });
  tracer.runGroup(0);
  return [...new Float64Array(tracer.contents("out").slice(0, count * 8).buffer)];
}

test.each(Object.entries(scalarTables))("the functions of %s give what NVIDIA defines", async (name, table) => {
  const output = await run(CUDA, name, table.length, 1);
  const isRight = (actual: number, expected: number) =>
    name === "approximateTable" ? Math.abs(actual / expected - 1) < 1e-5 : Object.is(actual, expected);
  const wrong = table.flatMap(([expression, expected], row) =>
    isRight(output[row], expected) ? [] : `${expression} is ${output[row]}, not ${expected}`,
  );
  expect(wrong).toEqual([]);
});

test("the atomics give what NVIDIA defines", async () => {
  expect(await run(CUDA, "atomicTable", atomicTable.length, 64)).toEqual(atomicTable.map((row) => row[3]));
});

test.each([
  ["CUDA", 32, 32, CUDA],
  ["CUDA", 64, 32, CUDA],
  ["CUDA", 8, 32, CUDA],
  ["HIP", 32, 32, HIP],
  ["HIP", 64, 64, HIP],
])("a warp of %s on a chip of %i lanes has %i", async (_, chipWidth, size, file) => {
  const output = await run(file, "warpTable", 64 * warpTable.length, 64, chipWidth);
  warpTable.forEach(([expression, expected], row) => {
    const lanes = output.slice(64 * row, 64 * row + 64);
    expect.soft(lanes, expression).toEqual(lanes.map((_, t) => expected(t, size)));
  });
});

test("HIP's warpSize is a constant only when the user gives the width", async () => {
  const text = `#include <hip/hip_runtime.h>
    __global__ void k(double *out) { constexpr int lanes = warpSize; *out = lanes + __popcll(__ballot(1)); }`;
  await expect(compileKernel(source(text, "k.cu"))).rejects.toThrow("-D __AMDGCN_WAVEFRONT_SIZE__=64");
  expect(await run(source(text, "k.cu", { defines: ["__AMDGCN_WAVEFRONT_SIZE__=64"] }), "k", 1, 64)).toEqual([128]);
});

test("what has no model is refused", async () => {
  const text = `__global__ void wide(int *a) { *a = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block()).shfl(*a, 0); }
    __global__ void whole() { cooperative_groups::this_grid().sync(); }`;
  await expect(compileKernel(source(text, "k.cu"), "wide")).rejects.toThrow(/k\.cu:1:.*wider than a warp/);
  await expect(compileKernel(source(text, "k.cu"), "whole")).rejects.toThrow(/k\.cu:2:.*across the grid/);
});
