import fc from "fast-check";
import { expect, test } from "vitest";
import { countLines } from "../../src/analysis/counting/lattice.js";

const step = fc.record({ stride: fc.integer({ min: 1, max: 700 }), count: fc.integer({ min: 2, max: 25 }) });
const lattice = fc.record({
  start: fc.nat(3000),
  bytes: fc.integer({ min: 1, max: 40 }),
  steps: fc.array(step, { maxLength: 2 }),
});

test("the lines of a union are those found by listing every byte", () => {
  const agrees = (lattices, lineBytes) => {
    const lines = new Set();
    for (const { start, bytes, steps } of lattices) {
      const starts = steps.reduce(
        (all, { stride, count }) =>
          all.flatMap((from) => Array.from({ length: count }, (_, copy) => from + copy * stride)),
        [start],
      );
      for (const from of starts)
        for (let byte = 0; byte < bytes; byte++) lines.add(Math.floor((from + byte) / lineBytes));
    }
    expect(countLines(lattices, lineBytes)).toBe(lines.size);
  };
  fc.assert(fc.property(fc.array(lattice, { maxLength: 4 }), fc.constantFrom(1, 32, 64), agrees), {
    seed: 1,
    numRuns: 300,
  });
});

test("a billion runs are counted from their period", () => {
  const every = (stride, count) => ({ start: 0, bytes: 4, steps: [{ stride, count }] });
  // Of every six lines, multiples of two or of three are four.
  expect(countLines([every(128, 3e9), every(192, 2e9)], 64)).toBe(4e9);
});
