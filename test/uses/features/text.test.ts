import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { features, loadSubject } from "../../../src/index.js";
import { featuresText } from "../../../src/uses/features/text.js";

const text = [
  "__kernel void columns(__global const float *in, __global float *out) {",
  "  __local float tile[64 * 16]; // \x1b[2J",
  "  int i = get_global_id(0), lane = get_local_id(0);",
  "  tile[16 * lane] = in[16 * i];",
  "  barrier(CLK_LOCAL_MEM_FENCE);",
  "  out[i] = tile[16 * (63 - lane)];",
  "}",
].join("\r\n");

test("each access stands beside its line, with its pattern, efficiency and share of the traffic", async () => {
  const report = featuresText(
    features(await loadSubject({ file: "columns.cl", text, global: 4096, local: 64, chip: "comet-lake" })),
  );
  const plain = stripVTControlCharacters(report);
  // A warp reads 32 lines and writes 2, and its 16 lanes at a time all use one of 16 banks.
  expect(plain).toMatch(/^4 +tile\[16 \* lane\] = in\[16 \* i\]; +read in +strided +16, 0 +6% +100% +94%$/m);
  expect(plain).toMatch(/write tile +strided +16, 0 +16-way bank conflict/);
  expect(plain).toMatch(/Occupancy .* limited by/);
  expect(plain).toMatch(/1\. Line 4: .*\n +2\. Line 4: /);
  expect(report).not.toContain("\x1b[2J");
});
