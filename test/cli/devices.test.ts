import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readDataset } from "../../src/learn/dataset-format.js";
import { cotune, scratch } from "../helpers.js";

const { folder, write } = scratch();
const BLEND = ["data/examples/blend.yaml", "--global", "3000", "--local", "60"];

function json(args: string[]) {
  const { status, stdout, stderr } = cotune([...args, "--json"]);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

test("what rewrite prints is a file that simulate reads, moving the same data", () => {
  const { kernel, global, local, args } = json(["rewrite", ...BLEND, "--gpu", "1"]);
  const file = write("rewritten.cl", cotune(["rewrite", ...BLEND, "--gpu", "1"]).stdout);
  const launch = ["--kernel", kernel, "--global", global.join(), "--local", local.join()];
  const added = Object.entries(args).flatMap(([name, value]) => ["--arg", `${name}=${value}`]);
  const rewritten = json(["simulate", file, ...launch, ...added, "--cpu", "0", "--gpu", "8", "--exact"]);
  const original = json(["simulate", ...BLEND, "--cpu", "0", "--gpu", "1", "--exact"]);
  expect(rewritten.dram.readBytes).toBe(original.dram.readBytes);
});

test("rewrite does not write over the original", () => {
  const file = write("own.cl", readFileSync("data/examples/blend.cl"));
  expect(cotune(["rewrite", file, "--global", "64", "--gpu", "4", "--out", file]).status).toBe(2);
  expect(readFileSync(file)).toEqual(readFileSync("data/examples/blend.cl"));
});

test("measure runs a split, and says when the CPU stands in for a GPU", () => {
  const result = json(["measure", ...BLEND, "--cpu", "1", "--gpu", "3", "--gpu-share", "0.5", "--repeats", "2"]);
  expect(result).toMatchObject({ config: { cpuThreads: 1, gpuLevel: 3, gpuShare: 0.5 }, outputsMatch: true });
  expect(result.warnings.some((warning) => warning.includes("stands in"))).toBe(result.devices.gpuIsStandIn);
});

test("measure --out writes a dataset, and does not measure its rows again", () => {
  const args = ["measure", ...BLEND, "--repeats", "1", "--warm", "--out", `${folder}/data.csv`];
  const { newRows } = json(args);
  const rows = readDataset(`${folder}/data.csv`);
  expect(rows).toHaveLength(newRows);
  expect(new Set(rows.map(({ origin }) => origin))).toEqual(new Set(["measured"]));
  expect(new Set(rows.map(({ config }) => config.gpuLevel))).toEqual(new Set([0, 1, 2, 4, 6, 8]));
  expect(json(args)).toMatchObject({ newRows: 0, rows: newRows });
});

test("partition --device advises the fastest share that it timed", () => {
  const { gpuShare, timings } = json(["partition", ...BLEND, "--warm", "--device"]);
  expect(timings.length).toBeGreaterThan(2);
  expect(gpuShare).toBe(timings.toSorted((a, b) => a.seconds - b.seconds)[0].gpuShare);
});

test.each([
  [[...BLEND, "--cpu", "1"], { OCL_ICD_VENDORS: folder }, /lists no driver.*apt install/],
  [[...BLEND, "--cpu", "4096"], {}, /This machine cannot run 4096 CPU threads/],
  [[...BLEND, "--cpu", "1", "--gpu-device", "no such device"], {}, /No GPU has "no such device" in its name/],
  [["data/examples/gravity.yaml", "--gpu", "8"], { COTUNE_CUDA: "/no/such/libcuda.so" }, /COTUNE_CUDA names/],
])("measure %j is refused", (args, env, message) => {
  const { status, stderr } = cotune(["measure", ...args], { env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("compare --device scores the methods by measured times, on a chip that fits the machine", () => {
  const small = ["--chip", "kaveri", "--set", "cpu.cores=2"];
  const { origin, methods } = json(["compare", ...BLEND, ...small, "--warm", "--device"]);
  expect(origin).toBe("measured");
  expect(methods.cpuOnly.config).toEqual({ cpuThreads: 2, gpuLevel: 0, gpuShare: 0 });
  expect(methods.cpuOnly.ofBest).toBe(methods.best.seconds / methods.cpuOnly.seconds);
  expect(cotune(["compare", ...BLEND, "--set", "cpu.cores=256", "--device"]).stderr).toMatch(/chip calibrate/);
});
