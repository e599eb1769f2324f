import { expect, test } from "vitest";
import { loadChip } from "../../src/chip/load-chip.js";
import { mostRegisters, occupancy } from "../../src/chip/occupancy.js";
import { InputError } from "../../src/support/errors.js";

const { gpu: h100 } = await loadChip("h100-host");
const { gpu: fermi } = await loadChip("fermi");
const { gpu: small } = await loadChip("fermi", { set: ["gpu.localMemory.size=16KiB", "gpu.residentWarps=32"] });

// J. Lemeire, GPU computing course, lesson 3: 16 KB of local memory and 1024 work-items a unit.
test.each([
  [256, [4000, 5000, 8000, 16000], [4, 3, 2, 1]],
  [128, [2000, 2280, 2600, 3200, 4000, 5000, 8000, 16000], [8, 7, 6, 5, 4, 3, 2, 1]],
])("dummy local memory steps down the resident groups of %i", (groupSize, reserved, groups) => {
  expect(
    reserved.map((localBytes) => occupancy(small, { groupSize, registers: 16, localBytes }).groupsPerUnit),
  ).toEqual(groups);
});

test.each([
  [256, 32, 0, 8, "warps"],
  [32, 32, 0, 32, "groups"],
  // 33 registers take 1280 a warp; 51 such warps fit, which the warp granule makes 48.
  [64, 33, 0, 24, "registers"],
  // The reserved KiB makes each group 58 KiB, and four of those exceed 228.
  [128, 32, 57 * 1024, 3, "local memory"],
  [33, 16, 0, 32, "warps"],
])(
  "an H100 with groups of %i, %i registers and %i bytes holds %i",
  (groupSize, registers, localBytes, groupsPerUnit, limitedBy) => {
    expect(occupancy(h100, { groupSize, registers, localBytes })).toMatchObject({ groupsPerUnit, limitedBy });
  },
);

test("a full group leaves each work-item the register file over its size", () => {
  expect([mostRegisters(h100, 1024), mostRegisters(fermi, 1024), mostRegisters(h100, 64)]).toEqual([64, 32, 255]);
});

test.each([
  [{ groupSize: 2048, registers: 16, localBytes: 0 }, /takes 1024/],
  [{ groupSize: 1024, registers: 65, localBytes: 0 }, /64 registers/],
  [{ groupSize: 64, registers: 16, localBytes: 228 * 1024 }, /gives it 232448/],
])("%j does not fit", (needs, message) => {
  expect(() => occupancy(h100, needs)).toThrow(InputError);
  expect(() => occupancy(h100, needs)).toThrow(message);
});

test("groups that run only on the CPU need not fit the GPU", () => {
  const needs = { groupSize: 4096, registers: 16, localBytes: 2 ** 20 };
  expect(occupancy(h100, { ...needs, only: "cpu" }).groupsPerUnit).toBe(1);
  expect(() => occupancy(h100, { ...needs, only: "gpu" })).toThrow(/--only cpu/);
});

// Worked from getMaxWorkGroupCount and alignSlmSize in intel/compute-runtime, and from LLVM's AMDGPUBaseInfo.cpp.
test.each([
  ["comet-lake", { groupSize: 32 }, 56],
  ["comet-lake", { groupSize: 32, barriers: true }, 32],
  ["skylake", { groupSize: 64, localBytes: 5 * 1024 }, 8],
  ["picasso", { groupSize: 64 }, 40],
  ["kaveri", { groupSize: 128 }, 16],
  // 65 registers take 80, of which each of two SIMDs with 1024 holds 12 waves.
  ["phoenix", { groupSize: 32, registers: 65 }, 24],
  ["fermi", { groupSize: 32 }, 8],
  ["fermi", { groupSize: 64, localBytes: 9 * 1024 }, 5],
])("a unit of %s holds groups of %j %i times", async (name, needs, groups) => {
  const { gpu } = await loadChip(name);
  expect(occupancy(gpu, { registers: 16, localBytes: 0, ...needs }).groupsPerUnit).toBe(groups);
});

test.each(["comet-lake", "skylake", "kaveri"])("%s takes groups of at most 256", async (name) => {
  const { gpu } = await loadChip(name);
  expect(() => occupancy(gpu, { groupSize: 512, registers: 16, localBytes: 0 })).toThrow(/takes 256/);
});
