import { expect, test } from "vitest";
import { breakEvenTrips, nestedBound } from "../../../src/uses/nested/bound.js";

// Gerzhoy's rows with f under 0.9. In the others, the rounding of f decides the bound.
test.each([
  ["FFT6", 4.03, 2.85, 0.32, 5.09],
  ["art", 3.63, 52.1, 0.12, 4.09],
  ["botsalgn", 3.99, 2.72, 0.38, 5.24],
  ["smithwa", 3.9, 22.3, 0.55, 8.19],
])("the bound of %s is within a hundredth of the published one", (_, threads, loop, share, published) => {
  expect(Math.abs(nestedBound(threads, loop, share) / published - 1)).toBeLessThan(0.01);
});

test("offloading pays where the two lines cross, or never", () => {
  expect(breakEvenTrips(4, (trips) => 3000.5 + trips)).toBe(1001);
  expect(breakEvenTrips(4, (trips) => 10 + 5 * trips)).toBeUndefined();
  expect(breakEvenTrips(4, () => 1)).toBe(1);
});
