import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Region, ScalarType } from "../../../src/kernel/program.js";
import { InputError } from "../../../src/support/errors.js";
import { laidOut } from "../../../src/workload/buffers/layout.js";
import { parseMatrixMarket } from "../../../src/workload/buffers/matrix-market.js";
import { parseNpy } from "../../../src/workload/buffers/npy.js";

function region(bytes: number, ...types: ScalarType[]): Region {
  return {
    name: "a",
    space: "global",
    element: { bytes, fields: types.map((type, index) => ({ type, offset: 4 * index })) },
  };
}

/** The layout in NumPy's format specification, version 1.0. */
function npy(descr: string, shape: string, hex: string, order = "False") {
  const header = `{'descr': ${descr}, 'fortran_order': ${order}, 'shape': (${shape}), }`.padEnd(117) + "\n";
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), Buffer.from(hex, "hex")]);
}

function neverCrashes(parse: () => unknown) {
  try {
    parse();
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
  }
}

describe(".npy", () => {
  test.each([
    ["<i4", "01000000feffffff"],
    [">i4", "00000001fffffffe"],
    ["|i1", "01fe"],
    ["<i8", "0100000000000000feffffffffffffff"],
    ["<f2", "003c00c0"],
    [">f4", "3f800000c0000000"],
    ["<f8", "000000000000f03f00000000000000c0"],
  ])("1 and -2 as %s reach an int and a float buffer by value", (descr, hex) => {
    const numbers = parseNpy(npy(`'${descr}'`, "2,", hex), "a.npy");
    expect(Buffer.from(laidOut(numbers, region(4, "i32"), "a.npy")).toString("hex")).toBe("01000000feffffff");
    expect(Buffer.from(laidOut(numbers, region(4, "f32"), "a.npy")).toString("hex")).toBe("0000803f000000c0");
  });

  test("rows of three are padded for a float3, and a struct is filled field by field", () => {
    const rows = parseNpy(npy("'|u1'", "2, 3", "010203040506"), "a.npy");
    expect([...new Float32Array(laidOut(rows, region(16, "f32", "f32", "f32"), "a.npy").buffer)]).toEqual([
      1, 2, 3, 0, 4, 5, 6, 0,
    ]);
    const mixed = laidOut({ values: Float64Array.of(7, 1) }, region(8, "i32", "f32"), "a.npy");
    expect(Buffer.from(mixed).toString("hex")).toBe("070000000000803f");
  });

  test("an array in Fortran order is the same array", () => {
    // The bytes of numpy.asfortranarray(numpy.arange(12, dtype=">i2").reshape(2, 1, 3, 2)).
    const hex = [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11].map((value) => value.toString(16).padStart(4, "0")).join("");
    const { values, rowLength } = parseNpy(npy("'>i2'", "2, 1, 3, 2", hex, "True"), "a.npy");
    expect([[...values], rowLength]).toEqual([[...Array(12).keys()], 2]);
  });

  test.each([2, 3])("version %i, with its longer length field, holds truth values", (version) => {
    const first = npy("'|b1'", "2,", "0100");
    const bytes = Buffer.concat([first.subarray(0, 6), Buffer.of(version, 0, 0x76, 0, 0, 0), first.subarray(10)]);
    expect([...parseNpy(bytes, "a.npy").values]).toEqual([1, 0]);
  });

  test("a value that the buffer cannot hold is never rounded or wrapped", () => {
    expect(() => laidOut({ values: Float32Array.of(0.5) }, region(4, "i32"), "a.npy")).toThrow(
      /0.5, but a holds 32-bit integers/,
    );
    expect(() => laidOut({ values: Int32Array.of(256) }, region(1, "i8"), "a.npy")).toThrow(/256/);
  });

  test.each([
    [npy("'<i4'", "3,", "01000000"), /is truncated: its header promises 12 bytes/],
    [npy("'<i4'", "1,", "01000000").subarray(0, 40), /is truncated inside/],
    [npy("'|O'", "1,", ""), /not plain numbers/],
    [npy("[('x', '<f4')]", "1,", "00000000"), /holds records/],
    [Buffer.from("PK\x03\x04"), /is not a NumPy/],
  ])("a bad file is named as such (%#)", (bytes, message) => {
    expect(() => parseNpy(bytes, "a.npy")).toThrow(message);
  });

  test("damage never crashes the reader", () => {
    const good = npy("'>f8'", "1, 2", "3ff0000000000000c000000000000000");
    const property = fc.property(fc.array(fc.tuple(fc.nat(80), fc.nat(255))), fc.nat(300), (changes, length) => {
      const bytes = Buffer.from(good);
      for (const [at, value] of changes.slice(0, 2)) bytes[at] = value;
      neverCrashes(() => laidOut(parseNpy(bytes.subarray(0, length), "a.npy"), region(4, "i32"), "a.npy"));
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe("Matrix Market", () => {
  const banner = "%%MatrixMarket matrix coordinate";
  const read = (text: string) => {
    const { offsets, columns, values } = parseMatrixMarket(text, "m.mtx");
    return [offsets, columns, values].map((part) => [...part]);
  };

  test("entries in any order give the rows of the dense matrix", () => {
    const cells = fc.uniqueArray(fc.nat(34), { maxLength: 35 });
    const property = fc.property(cells, (filled) => {
      const entries = filled.map((cell) => `${Math.floor(cell / 7) + 1} ${(cell % 7) + 1} ${cell / 2}`);
      const sorted = filled.toSorted((a, b) => a - b);
      expect(read([`${banner} real general`, `5 7 ${filled.length}`, ...entries].join("\n"))).toEqual([
        [0, 1, 2, 3, 4, 5].map((row) => filled.filter((cell) => cell < 7 * row).length),
        sorted.map((cell) => cell % 7),
        sorted.map((cell) => cell / 2),
      ]);
    });
    fc.assert(property, { seed: 1 });
  });

  test("a symmetric file is mirrored, except on its diagonal", () => {
    expect(read(`${banner} Pattern SYMMETRIC\n% note\n\n2 2 2\n1 1\n 2\t1 \n\n`)).toEqual([
      [0, 2, 3],
      [0, 1, 0],
      [1, 1, 1],
    ]);
    expect(read(`${banner} integer skew-symmetric\n2 2 1\n2 1 5`)).toEqual([
      [0, 1, 2],
      [1, 0],
      [-5, 5],
    ]);
  });

  test.each([
    ["real general\n2 3\n1\n4\n2\n0\n3\n6", [1, 2, 3, 4, 0, 6]],
    ["unsigned-integer symmetric\n3 3\n1\n2\n3\n4\n5\n6", [1, 2, 3, 2, 4, 5, 3, 5, 6]],
    ["integer skew-symmetric\n3 3\n1\n2\n3", [0, -1, -2, 1, 0, -3, 2, 3, 0]],
    ["real general\n1 4\n1.0D+00\n-.25d1\n5.D-1\n0.1+101", [1, -2.5, 0.5, 1e100]],
  ])("the array %j, which goes down its columns, is read row by row", (text, values) => {
    expect(read(`%%MatrixMarket matrix array ${text}`)[2]).toEqual(values);
  });

  test.each([
    ["%%MatrixMarket matrix array real general\n2 1\n1", /it has 1 of its 2 entries/],
    ["%%MatrixMarket matrix array real general\n2 1\n1 2", /m.mtx:3: .* one value/],
    ["1 1 1", /not a Matrix Market file/],
    [`${banner} real general\n2 2 2\n1 1 1`, /truncated: it has 1 of its 2 entries/],
    [`${banner} real general\n2 2 2\n1 1 1\n2 2`, /m.mtx:4: this entry is truncated/],
    [`${banner} real general\n2 2 1\n0 1 1`, /m.mtx:3: \(0, 1\) is outside/],
    [`${banner} real general\n2 2 99999999999`, /too large/],
    [`${banner} complex general\n1 1 0`, /only real, integer and pattern/],
  ])("%j is refused", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test("damage never crashes the reader", () => {
    const word = fc.constantFrom("1 ", "2 ", "3 ", "0 ", "-1 ", "1.5 ", "x ", "1e400 ", "% ", "\n", "\n");
    const property = fc.property(
      fc.constantFrom("real general", "pattern symmetric"),
      fc.string({ unit: word }),
      (kind, body) => neverCrashes(() => read(`${banner} ${kind}\n3 3 ${body}`)),
    );
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});
