import { expect, test } from "vitest";
import { checkOutput, mergeCopies } from "../../src/device/outputs.js";

const region = (type) => ({ name: "out", space: "global", element: { bytes: 4, fields: [{ offset: 0, type }] } });
const floats = (...values) => new Uint8Array(Float32Array.from(values).buffer);
const integers = (...values) => new Uint8Array(Int32Array.from(values).buffer);

const slice = (copy, merge, first, end) => ({ copy, range: { merge, offset: 4 * first, bytes: 4 * (end - first) } });

test("interleaved writes are merged by the bytes that changed", () => {
  const slices = [slice(integers(9, 2, 8), "changed-bytes", 0, 3), slice(integers(1, 0, 3), "changed-bytes", 0, 3)];
  expect(mergeCopies(integers(1, 2, 3), slices)).toEqual(integers(9, 0, 8));
});

test("only a slice's own range is taken, so a write outside it shows as a mismatch", () => {
  const slices = [slice(integers(9, 7, 3), "copy", 0, 1), slice(integers(1, 2, 0), "copy", 2, 3)];
  expect(mergeCopies(integers(1, 2, 3), slices)).toEqual(integers(9, 2, 0));
});

test("a split is identical when each number is one device's", () => {
  expect(checkOutput(region("f32"), floats(1, 4, NaN), [floats(1, 2, NaN), floats(3, 4, NaN)])).toEqual({
    identical: true,
  });
});

test("floats may differ by rounding, and integers not at all", () => {
  expect(checkOutput(region("f32"), floats(1000.001), [floats(1000)])).toEqual({ identical: false });
  expect(checkOutput(region("i32"), integers(5, 1_000_001), [integers(5, 1_000_000)]).mismatch).toEqual({
    buffer: "out",
    element: 1,
    expected: "1000000",
    actual: "1000001",
  });
});

test.each([
  [1001, 1000],
  [NaN, 1],
  [1, NaN],
  [1e38, Infinity],
])("%d is not %d", (actual, expected) => {
  expect(checkOutput(region("f32"), floats(actual), [floats(expected)]).mismatch).toBeDefined();
});
