// The datasets and the model in format-1 were written by cotune 0.1 for picasso, from the workloads beside them. The
// measured times are PoCL's, and serve only as numbers to keep.
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { loadChip } from "../../src/chip/load-chip.js";
import { modelOfChip } from "../../src/learn/choose-model.js";
import { DatasetFile } from "../../src/learn/dataset-file.js";
import { readDataset } from "../../src/learn/dataset-format.js";
import { datasetRows, workloadId } from "../../src/learn/dataset.js";
import { FEATURE_VERSION, ModelInputs } from "../../src/learn/model-inputs.js";
import { storeWorkload } from "../../src/learn/stored-workloads.js";
import { SIMULATOR_VERSION } from "../../src/sim/version.js";
import { loadSubject } from "../../src/uses/subject.js";
import { trainingRows } from "../../src/uses/train/training-rows.js";
import { scratch } from "../helpers.js";

const { folder, write } = scratch();
const stored = (name: string) => join("test/learn/format-1", name);
const workloads = ["pick.yaml", "scale.yaml"].map(stored);
const measured = readFileSync(stored("measured.csv"), "utf8");
/** As the file will seem once the features have changed. */
const outdated = (text: string) => text.replaceAll(/,r\d+-\w{8},/g, ",r0-00000000,");
let chip, pick, scale;

async function rowsOf(datasets: string[], files: string[] = []) {
  const warnings: string[] = [];
  return { rows: await trainingRows(datasets, chip, { seed: 1, workloads: files }, warnings), warnings };
}

beforeAll(async () => {
  chip = await loadChip("picasso");
  pick = await loadSubject({ file: workloads[0] }, chip);
  scale = await loadSubject({ file: workloads[1] }, chip);
});

test("measured rows are used again, given their workload files", async () => {
  const { rows, warnings } = await rowsOf([write("old.csv", outdated(measured))], workloads);
  expect(rows.map(({ seconds }) => seconds)).toEqual(parse(measured, { columns: true }).map((row) => +row.seconds));
  for (const row of rows) {
    const inputs = new ModelInputs(row.family === "pick" ? pick : scale);
    expect(row).toMatchObject({ featureVersion: FEATURE_VERSION, ...inputs.describe(row.config) });
  }
  expect(warnings).toEqual([expect.stringMatching(/rows of scale do not record its headers/)]);
});

test("without them the rows are named, with the remedy", async () => {
  const old = write("old.csv", outdated(measured));
  await expect(rowsOf([old])).rejects.toThrow(/All 6 rows of scale.\w+ and pick.\w+ .* --workloads/);
  const { rows, warnings } = await rowsOf([old], [workloads[0]]);
  expect([rows.length, warnings]).toEqual([3, [expect.stringMatching(/3 rows of scale.* --workloads/)]]);
});

test("a measurement goes on in its file, which keeps every cell", async () => {
  const path = write("resumed.csv", outdated(measured).replaceAll("feature.", "feature.former"));
  const before = parse(readFileSync(path), { columns: true });
  const file = await DatasetFile.open(path);
  expect(file.has(workloadId(pick.workload), chip, "measured", { cpuThreads: 2, gpuLevel: 0 })).toBe(true);
  expect(parse(readFileSync(path), { columns: true })).toMatchObject(before);
});

test("rows of another simulator are reported, and never mixed with this one's", async () => {
  const [header, ...lines] = readFileSync(stored("simulated.csv"), "utf8").split("\n");
  const as = (version: number, rows: string[]) =>
    write(`${version}.csv`, [header, ...rows].join("\n").replaceAll(",simulated,2,", `,simulated,${version},`));
  const older = as(SIMULATOR_VERSION - 1, lines);
  const alone = await rowsOf([older], workloads);
  expect([alone.rows.length, alone.warnings.join()]).toEqual([26, expect.stringMatching(/another version of the sim/)]);
  const both = await rowsOf([older, as(SIMULATOR_VERSION, lines.slice(0, 5)), stored("measured.csv")], workloads);
  expect([both.rows.length, both.warnings.join()]).toEqual([5 + 6, expect.stringMatching(/26 rows from another v/)]);
});

test("a model opens whole, for the preset that it was trained for", async () => {
  const model = await modelOfChip(chip, { model: stored("model.json") });
  expect(model).toEqual(JSON.parse(readFileSync(stored("model.json"), "utf8")));
});

test("a new dataset needs none of the user's files", async () => {
  const own = join(folder, "own");
  cpSync(stored(""), own, { recursive: true });
  write("own/deep/include/step.h", '#include "../../scale.h"\n#define STEP (STRIDE + MORE)\n');
  const plane = write(
    "own/src/plane.cl",
    `#include <step.h>
     kernel void plane(global float *a) { a[STEP * get_global_id(0) + 4096 * get_global_id(1)] = 1; }`,
  );
  const specs = [
    { file: join(own, "pick.yaml"), warm: true, seed: 7, independent: true },
    { file: plane, global: [64, 32], offset: [0, 5], defines: ["MORE=1"], includes: [join(own, "deep/include")] },
  ];
  const path = join(folder, "new.csv");
  const file = await DatasetFile.open(path);
  const run = { config: { cpuThreads: 1, gpuLevel: 0, gpuShare: 0 }, seconds: 1, cpuSeconds: 1, gpuSeconds: 0 };
  const written = [];
  for (const spec of specs) {
    const subject = await loadSubject(spec, chip);
    const id = workloadId(subject.workload);
    written.push(...datasetRows({ subject, id, family: "own" }, "measured", [{ ...run, transferSeconds: 0 }]));
    await storeWorkload(path, id, subject.workload);
  }
  await file.append(written);
  rmSync(own, { recursive: true });
  write("new.csv", outdated(readFileSync(path, "utf8")));
  expect(readDataset(path)[0].features).toEqual([]);

  const { rows, warnings } = await rowsOf([path]);
  expect([rows.map(({ features }) => features), warnings]).toEqual([written.map(({ features }) => features), []]);
  for (const { workload: id } of written) {
    const copy = await loadSubject({ file: join(`${path}.workloads`, `${id}.json`) }, chip);
    expect(workloadId(copy.workload)).toBe(id);
  }
});
