import fc from "fast-check";
import { expect, test } from "vitest";
import { mathFunctions } from "../../src/kernel/math-functions.js";
import { halfToNumber, numberToHalf } from "../../src/kernel/scalars.js";

test("halves have the values of IEEE 754 binary16", () => {
  expect([0x0001, 0x0400, 0x3c00, 0x7bff, 0xfc00].map(halfToNumber)).toEqual([2 ** -24, 2 ** -14, 1, 65504, -Infinity]);
});

test("every half survives a round trip, and a tie goes to the even neighbour", () => {
  const wrong = [...Array(0x7bff).keys()].filter((bits) => {
    const [value, next] = [halfToNumber(bits), halfToNumber(bits + 1)];
    return numberToHalf(-value) !== bits + 0x8000 || numberToHalf((value + next) / 2) !== bits + (bits % 2);
  });
  expect(wrong).toEqual([]);
});

// Abramowitz and Stegun, tables 6.1 and 7.1, and the gamma function's closed forms.
test.each([
  ["erf", 0.5, 0.5204998778],
  ["erf", -2, -0.995322265],
  ["erfc", 3, 2.2090497e-5],
  ["tgamma", 5, 24],
  ["tgamma", -0.5, -2 * Math.sqrt(Math.PI)],
  ["round", -2.5, -3],
  ["rint", -2.5, -2],
  ["logb", 7.999999999999999, 2],
])("%s(%d)", (name, x, expected) => {
  expect(mathFunctions[name].evaluate(x) / expected).toBeCloseTo(1, 7);
});

test("the upper half of a product equals that in exact arithmetic", () => {
  const property = fc.property(fc.integer(), fc.integer(), (a, b) => {
    expect(mathFunctions.mulhi.evaluate(a, b)).toBe(Number((BigInt(a) * BigInt(b)) >> 32n));
    expect(mathFunctions.umulhi.evaluate(a, b) >>> 0).toBe(Number((BigInt(a >>> 0) * BigInt(b >>> 0)) >> 32n));
  });
  fc.assert(property, { seed: 1 });
});
