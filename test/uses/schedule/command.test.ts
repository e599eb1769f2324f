import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSizes, readSizes } from "../../../src/uses/schedule/read-sizes.js";
import { cotune, scratch } from "../../helpers.js";

const { folder, write } = scratch();
const example = "--sizes 1,8,3,1,2,2,1,7,4,4,2,5 --capacity 10 --max-concurrent 4".split(" ");

test("the order is written for the host as it is printed", () => {
  const [csv, bin] = [join(folder, "order.csv"), join(folder, "order.bin")];
  const { steps, syncs, cost } = JSON.parse(cotune(["schedule", ...example, "--json", "--out", csv]).stdout);
  expect([steps.length, syncs, cost]).toEqual([4, 0, 4]);
  const rows = steps.flatMap((groups, step) => groups.map((group) => `${group},${step},3`));
  expect(readFileSync(csv, "utf8")).toBe(["group,step,concurrency", ...rows, ""].join("\n"));
  cotune(["schedule", ...example, "--out", bin]);
  expect([...new Uint32Array(new Uint8Array(readFileSync(bin)).buffer)]).toEqual(steps.flat());
});

test.each([
  ["--sizes 1,,3 --capacity 4", '"" is not a size'],
  ["--sizes 1,3", "--capacity"],
  ["--sizes 1,3 --capacity 4 --simulate", "--simulate needs a kernel"],
])("%s is refused", (flags, message) => {
  expect(cotune(["schedule", ...flags.split(" ")])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test("sizes are read as people type and save them", () => {
  expect(parseSizes(" 1, 2 KiB;3  4k,", "--sizes")).toEqual([1, 2048, 3, 4096]);
  expect(readSizes(write("sizes.csv", "\ufeffWorking sets\r\nbytes\r\n1\r\n\r\n2.5\r\n"))).toEqual([1, 2.5]);
  expect(readSizes(write("quoted.csv", '"size"\n"12"\n"4 KiB"\n'))).toEqual([12, 4096]);
  for (const first of ["NaN", "n/a", "#DIV/0!", "about 12", "１２", '""', '"1,200"']) {
    expect(() => readSizes(write("damaged.csv", `size\n${first}\n8\n`)), first).toThrow("damaged.csv:2:");
  }
  expect(() => readSizes(write("commas.csv", "1,5\n2,5\n"))).toThrow("decimal commas");
});
