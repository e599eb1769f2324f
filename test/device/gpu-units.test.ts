import { expect, test } from "vitest";
import { loadChip } from "../../src/chip/load-chip.js";
import { describesGpu, gpuUnits } from "../../src/device/gpu-units.js";

const [INTEL, AMD] = ["Intel(R) Corporation", "Advanced Micro Devices, Inc."];

// The subslices and compute units are those of the makers' product pages.
test.each([
  ["Intel(R) UHD Graphics 630", INTEL, 24, 0, 3],
  ["Intel(R) UHD Graphics 630", INTEL, 23, 0, 3],
  ["Intel(R) Iris(R) Xe Graphics", INTEL, 96, 0, 6],
  ["Intel(R) UHD Graphics 770", INTEL, 32, 0, 2],
  ["Intel(R) Graphics [0x9a78]", INTEL, 48, 16, 3],
  ["gfx902", AMD, 11, 0, 11],
  ["gfx90c:xnack-", AMD, 8, 0, 8],
  ["gfx1035", AMD, 6, 0, 12],
  ["gfx1103", AMD, 6, 0, 12],
  ["NVIDIA H100 80GB HBM3", "NVIDIA Corporation", 132, 0, 132],
])("%s of %s, reporting %d units and %d to a subslice, has %d", (name, vendor, units, unitsPerSubslice, expected) => {
  expect(gpuUnits({ name, vendor, units, unitsPerSubslice })).toBe(expected);
});

test("a Gen9 with one execution unit fused off is the chip of three subslices, and one with 12 is not", async () => {
  const chip = await loadChip("comet-lake");
  const device = { name: "Intel(R) UHD Graphics 630", vendor: INTEL, unitsPerSubslice: 0, sharesHostMemory: true };
  expect([23, 12].map((units) => describesGpu(chip, { ...device, units }))).toEqual([true, false]);
});
