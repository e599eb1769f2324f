import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { loadSubject } from "../../src/advise/subject.js";
import { DatasetFile, readDataset } from "../../src/learn/dataset-file.js";
import { datasetRows, workloadId } from "../../src/learn/dataset.js";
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
