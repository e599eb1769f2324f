import { expect, test } from "vitest";
import { examiner } from "./support.js";
import { countByTracing } from "./traced.js";

/** Each loop with its iterations for h = 100, averaged over x from 0 to 127. */
const loops = [
  ["for (int y = h - 1; y >= 0; y--)", 100],
  ["for (int y = h; y > 0; y--)", 100],
  ["for (int y = h; y-- > 0;)", 100],
  ["for (int y = h - 1; y >= 0; y -= 2)", 50],
  ["for (int y = h; y >= 3; y -= 3)", 33],
  ["for (int y = x; y > 0; y--)", 127 / 2],
  ["for (int y = h - 1 - x; y >= 0; y -= 64)", (100 + 36) / 128],
  ["for (int y = h - 1; y >= 0 && y > x - 60; y--)", (60 * 100 + (68 * (99 + 32)) / 2) / 128],
  ["for (long y = h; y > 0; y--)", 100],
  ["for (uint y = h - 1; y < h; y--)", 100],
  ["for (uint y = h; y > 1; y -= 2)", 50],
  ["for (uint y = h - 1; y > x; y--)", (99 * 100) / 2 / 128],
  ["for (size_t y = h; y-- > 0;)", 100],
  ["for (size_t y = h - 1; y >= x % 8 + 1; y--)", 99 - 3.5],
  ["for (short y = h - 1; y >= 0; y--)", 100],
  ["for (uchar y = h; y > 1; y -= 2)", 50],
  ["for (int z = h - 1; z >= 0; z--) for (int y = z; y >= 0; y--)", (100 * 101) / 2],
  ["for (uint z = h; z > 0; z--) for (uint y = h; y > z; y--)", (99 * 100) / 2],
];
const others = {
  searches: "for (int y = h - 1; y >= 0; y--) { if (a[y * 128 + x] < 0) break; a[y * 128 + x] += 1; }",
  missesWindow: "for (int y = h - 1; y >= 0; y--) { if (y >= x && y < x + 4) break; a[y * 128 + x] += 1; }",
  wraps: "for (uchar y = 2 * h; y != 5; y++) a[y * 128 + x] += 1;",
  crossesSign: "for (uchar y = 2 * h; y > 0; y--) a[y * 128 + x] += 1;",
};
const examine = await examiner(
  [...loops.map(([loop], index) => [`loop${index}`, `${loop} a[y * 128 + x] += 1;`]), ...Object.entries(others)]
    .map(([name, body]) => `kernel void ${name}(global float *a, int h) { int x = get_global_id(0); ${body} }`)
    .join("\n"),
);
const subjectOf = (name) => examine(name, { global: 128, local: 32, args: { h: 100 } });

test.each(loops.map((loop, index) => [...loop, index]))("%s is counted without data", (_, iterations, index) => {
  const { workload, analysis } = subjectOf(`loop${index}`);
  expect(analysis).toMatchObject({ dependsOnData: false, surelyEnds: true, warnings: [] });
  expect(analysis.accesses.at(-1).executionsPerItem).toBeCloseTo(iterations, 9);
  expect(analysis.footprintBytes).toBe(countByTracing(workload, 32, 64).footprints[0]);
});

test("a count down that data can cut short still has its bound", () => {
  expect(subjectOf("searches").analysis).toMatchObject({ dependsOnData: true, surelyEnds: true });
});

test.each([
  // A work-item past the top row never meets its window; the others stop 4 rows above their own.
  ["missesWindow", ((96 * 97) / 2 + 28 * 100) / 128],
  ["wraps", 56 + 5],
  ["crossesSign", 200],
])("%s is not taken for a plain count", (name, iterations) => {
  expect(subjectOf(name).analysis.accesses.at(-1).executionsPerItem).toBeCloseTo(iterations, 9);
});
