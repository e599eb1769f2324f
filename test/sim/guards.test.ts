import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { median } from "simple-statistics";
import { expect, test } from "vitest";
import { FITTED_KERNELS, launches, measurements, subjectOf } from "../../bench/shared/h100-workloads.js";
import { loadChip, loadPipeline, loadSubject, simulate } from "../../src/index.js";
import { SIMULATOR_VERSION } from "../../src/sim/version.js";
import { PipelineSimulation } from "../../src/uses/pipeline/sim/simulation.js";
import { scratch } from "../helpers.js";

const { write } = scratch();

test("simulated times move only with SIMULATOR_VERSION, which starts a new file of them", async () => {
  const times = {};
  for (const chip of ["comet-lake", "picasso", "h100-host"]) {
    for (const name of ["blend", "heat", "matmul", "spmv"]) {
      const subject = await loadSubject({ file: `data/examples/${name}.yaml`, chip, warm: name === "heat" });
      const { cpuSeconds, gpuSeconds, joules } = simulate(subject, { gpuShare: 0.5 });
      times[`${name} on ${chip}`] = [cpuSeconds, gpuSeconds, joules].map((figure) => figure.toPrecision(4)).join(" ");
    }
  }
  const golden = `test/sim/golden-${SIMULATOR_VERSION}.json`;
  if (!existsSync(golden) && process.env.COTUNE_NEW_GOLDEN)
    writeFileSync(golden, `${JSON.stringify(times, null, 2)}\n`);
  expect(times).toEqual(JSON.parse(readFileSync(golden, "utf8")));
});

test("on kernels that it was not fitted to, h100-host is near the times measured on that machine", async () => {
  const chip = await loadChip("h100-host");
  const largest = new Map(
    launches.filter(({ name }) => !FITTED_KERNELS.includes(name)).map((each) => [each.name, each]),
  );
  const [onGpu, onCpu] = [[], []];
  for (const launch of largest.values()) {
    const subject = await subjectOf(launch, chip);
    const error = (seconds, { time_ms }) => Math.abs((1e3 * seconds) / time_ms - 1);
    const usual = measurements("gpu_shapes", launch).find((row) => row.is_default === 1);
    onGpu.push(error(simulate(subject, { cpuThreads: 0 }).seconds, usual));
    for (const row of measurements("cpu_threads", launch).slice(0, 1))
      onCpu.push(error(simulate(subject, { cpuThreads: row.threads, gpuLevel: 0 }).cpuSeconds, row));
  }
  expect(onGpu.length).toBeGreaterThan(15);
  expect(median(onGpu)).toBeLessThan(0.15);
  expect(median(onCpu)).toBeLessThan(0.3);
});

test("a sampled pipeline has no dip that the exact one lacks", async () => {
  const stages = [0, 1].map(() => ({ device: "gpu", bytesPerItem: 64 }));
  const file = write("two.yaml", JSON.stringify({ chip: "gem5-apu", groups: 4096, groupSize: 256, stages }));
  const pipeline = await loadPipeline({ file });
  const [sampled, exact] = [false, true].map((exact) => {
    const simulation = new PipelineSimulation(pipeline, { exact });
    return simulation.run(181).dram.joules / simulation.run(128).dram.joules;
  });
  expect(Math.abs(sampled / exact - 1)).toBeLessThan(0.04);
});
