import { mkdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { DatasetFile } from "../../src/learn/dataset-file.js";
import { readDataset } from "../../src/learn/dataset-format.js";
import { datasetRows, workloadId } from "../../src/learn/dataset.js";
import { loadSubject } from "../../src/uses/subject.js";
import { weaknesses } from "../../src/uses/train/train.js";
import { scratch } from "../helpers.js";

const { folder, write } = scratch();
const spec = { file: "data/examples/blend.yaml", chip: "picasso" };
const whole = join(folder, "whole.csv");
let subject, rows, text: string;

beforeAll(async () => {
  subject = await loadSubject({ ...spec, name: '=cmd("a",\nb)' });
  const runs = [1, 2, 4].map((cpuThreads) => ({
    config: { cpuThreads, gpuLevel: 0, gpuShare: 0 },
    ...{ seconds: 0.5 / cpuThreads, cpuSeconds: 0.5 / cpuThreads, gpuSeconds: 0, transferSeconds: 0 },
  }));
  rows = datasetRows({ subject, id: workloadId(subject.workload), family: "+blend" }, "measured", runs);
  await (await DatasetFile.open(whole)).append(rows);
  text = readFileSync(whole, "utf8");
});

test("rows come back as they were written, and no name becomes a formula", () => {
  const read = readDataset(whole);
  expect(read.map(({ config, seconds, origin }) => [config.cpuThreads, seconds, origin])).toEqual([
    [1, 0.5, "measured"],
    [2, 0.25, "measured"],
    [4, 0.125, "measured"],
  ]);
  read[0].features.forEach((value, at) =>
    expect(Math.abs(value - rows[0].features[at])).toBeLessThanOrEqual(1e-5 * Math.abs(value)),
  );
  expect(text).not.toMatch(/,[=+@"]/);
});

test("a file cut at any point is completed to the same bytes", async () => {
  for (let cut = text.indexOf("\n") + 1; cut <= text.length; cut += 97) {
    const path = write("cut.csv", text.slice(0, cut));
    const file = await DatasetFile.open(path);
    await file.append(rows.filter((row) => !file.has(row.workload, subject.chip, "measured", row.config)));
    expect(readFileSync(path, "utf8"), `cut at ${cut}`).toBe(text);
  }
});

test("a last row with no line end is kept if it is whole, and reported if it is not", async () => {
  const unended = write("unended.csv", text.trimEnd());
  expect(readDataset(unended)).toHaveLength(3);
  expect((await DatasetFile.open(unended)).rows).toBe(3);
  expect(readFileSync(unended, "utf8")).toBe(text);
  for (const lost of [2, 3, 4, 200]) {
    const [cut, warnings] = [write("cut.csv", text.slice(0, -lost)), []];
    expect([readDataset(cut, warnings).length, warnings]).toEqual([2, [expect.stringContaining("cut short")]]);
    const file = await DatasetFile.open(cut);
    expect([file.rows, ...file.warnings]).toEqual([2, expect.stringContaining("cut short")]);
  }
});

test("two writers add each row once, and the lock of one that was killed is taken over", async () => {
  const path = join(folder, "shared.csv");
  mkdirSync(`${path}.lock`);
  utimesSync(`${path}.lock`, 0, 0);
  const [one, other] = [await DatasetFile.open(path), await DatasetFile.open(path)];
  await Promise.all([one.append(rows.slice(0, 2)), other.append(rows.slice(1))]);
  expect([readFileSync(path, "utf8"), one.newRows + other.newRows]).toEqual([text, 3]);
});

test("a spreadsheet's copy reads the same", () => {
  const saved = `\uFEFFMy runs\r\n${text.replaceAll(",", ";").replaceAll("\n", "\r\n").replace("cpuThreads", "CPUTHREADS")};;\r\n`;
  expect(readDataset(write("saved.csv", saved))).toEqual(readDataset(whole));
});

test("another file is refused and left as it was", async () => {
  const path = write("notes.csv", "a,b\n1,2");
  await expect(DatasetFile.open(path)).rejects.toThrow(/Name a new file/);
  expect(readFileSync(path, "utf8")).toBe("a,b\n1,2");
});

test("a time that is not positive is refused with its line", () => {
  expect(() => readDataset(write("zero.csv", text.replace(",2,0,0,0.25,", ",2,0,0,0,")))).toThrow(
    /zero.csv:3: seconds must be above 0/,
  );
});

test("a workload's id changes with whatever changes its time", async () => {
  const ids = await Promise.all(
    [{}, { warm: true }, { local: 32 }, {}].map(async (change) =>
      workloadId((await loadSubject({ ...spec, ...change })).workload),
    ),
  );
  expect(new Set(ids).size).toBe(3);
});

test("and with a header, a linked source or a buffer file, even while an earlier load is in use", async () => {
  const files = { "k.h": "#define N 1", "more.cl": "int f(int i) { return i; }", "a.bin": "aaaa" };
  const edits = { "k.h": "#define N 2", "more.cl": "int f(int i) { return 2 * i; }", "a.bin": "aaab" };
  const [, more, a] = Object.entries(files).map(([name, contents]) => write(name, contents));
  const file = write("k.cl", '#include "k.h"\nkernel void k(global int *a) { a[0] += N; }');
  const load = async () => (await loadSubject({ file, global: 1, sources: [more], buffers: { a } })).workload;
  const loads = [await load()];
  for (const [name, contents] of Object.entries(edits)) {
    write(name, contents);
    loads.push(await load());
  }
  expect(new Set(loads.map(workloadId)).size).toBe(4);
});

test("any score below the formulas' earns a warning", () => {
  const card = (mean: number) => ({
    data: { families: 30 },
    validation: {
      learners: [
        { learner: "Corrected formulas", ofBest: { mean, low: 0.9, high: 0.99 } },
        { learner: "Formulas", ofBest: { mean: 0.95, low: 0.9, high: 0.99 } },
      ],
    },
  });
  expect(weaknesses(card(0.948))).toEqual([expect.stringMatching(/reaches 0.948 .* alone 0.950/)]);
  expect(weaknesses(card(0.95))).toEqual([]);
});
