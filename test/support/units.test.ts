import fc from "fast-check";
import { expect, test } from "vitest";
import {
  type Dimension,
  formatBytes,
  formatQuantity,
  formatSeconds,
  parseNumber,
  parseQuantity,
} from "../../src/support/units.js";

const dimension = fc.constantFrom<Dimension>("size", "time", "frequency", "bandwidth", "power", "energy");

test.each<[string, Dimension, number]>([
  ["4 MiB", "size", 4194304],
  ["64kb", "size", 65536],
  ["32K", "size", 32768],
  ["1_024", "size", 1024],
  ["2.9 GHz", "frequency", 2.9e9],
  ["2900mhz", "frequency", 2.9e9],
  ["42.7 GB/s", "bandwidth", 42.7e9],
  ["1 GiB/s", "bandwidth", 1073741824],
  ["30 us", "time", 30e-6],
  ["30\u00a0µs", "time", 30e-6],
  ["1e-3", "time", 0.001],
  ["413 mW", "power", 0.413],
  ["3.45 nJ", "energy", 3.45e-9],
])("%s is read as a %s", (text, kind, value) => {
  expect(parseQuantity(text, kind)).toBe(value);
});

test.each<[string, Dimension]>([
  ["", "size"],
  ["MiB", "size"],
  ["4 GHz", "size"],
  ["2,9 GHz", "frequency"],
  ["1,024", "size"],
  ["100 Gb/s", "bandwidth"],
  ["1e999", "time"],
  ["4 constructor", "size"],
])("%j is not a %s", (text, kind) => {
  expect(parseQuantity(text, kind)).toBeUndefined();
});

test.each(["", " ", "0x10", "Infinity", "NaN", "1 2", "1.2.3"])("%j is not a number", (text) => {
  expect(parseNumber(text)).toBeUndefined();
});

test("figures are written in the largest unit that they fill", () => {
  expect([0, 1000, 1536, 12 * 2 ** 20].map(formatBytes)).toEqual(["0 B", "1000 B", "1.5 KiB", "12 MiB"]);
  expect([0, 0.0009996, 0.01234, 4321].map(formatSeconds)).toEqual(["0 s", "1 ms", "12.3 ms", "4321 s"]);
});

test("what is written is read back to three digits", () => {
  const property = fc.property(fc.double({ min: 1e-10, max: 1e13, noNaN: true }), dimension, (value, kind) => {
    expect(Math.abs(parseQuantity(formatQuantity(value, kind), kind)! / value - 1)).toBeLessThan(0.00501);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("any text gives a finite number or nothing", () => {
  const piece = fc.constantFrom("1", "9e307", ".", "e", "-", " ", ",", "_", "GiB", "s", "/", "Hz", "\0");
  const property = fc.property(fc.string({ unit: piece }), dimension, (text, kind) =>
    Number.isFinite(parseQuantity(text, kind) ?? 0),
  );
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
