import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadPipeline, planPipeline } from "../../../src/index.js";
import { PipelineEstimate } from "../../../src/uses/pipeline/analytic/estimate.js";
import { linkCosts } from "../../../src/uses/pipeline/link.js";

const FOLDER = "data/measurements/h100/pipelines";
const rows = readFileSync(`${FOLDER}/times.csv`, "utf8")
  .split("\n")
  .map((line) => line.split(","));

test.each(["pair", "in_place", "reread", "merge"])(
  "%s on an H100 is left whole, and its curve is within 30% from 1,024 groups on",
  async (name) => {
    const pipeline = await loadPipeline({ file: `${FOLDER}/${name}-gpu.yaml` });
    expect(await planPipeline(pipeline)).toMatchObject({ objective: "time", pays: false, runAhead: pipeline.groups });
    const points = rows.filter(
      ([own, device, distance]) => own === name && device === "gpu" && Number(distance) >= 1024,
    );
    expect(points).toHaveLength(9);
    const estimate = new PipelineEstimate(pipeline);
    for (const [, , distance, ms] of points)
      expect(Math.abs((1000 * estimate.at(Number(distance)).time) / Number(ms) - 1), distance).toBeLessThan(0.3);
  },
);

test.each([
  ["gpu", "device", 0],
  ["gpu", "host", 8],
  ["cpu", "host", 0],
  ["cpu", "device", 8],
])("two %s stages with their data on the %s move %i bytes an item over the link", async (device, dataOn, bytes) => {
  const pipeline = await loadPipeline({ file: `${FOLDER}/pair-${device}.yaml`, dataOn });
  const seconds = linkCosts(pipeline).reduce((total, { perGroup }) => total + perGroup, 0);
  expect((seconds * pipeline.chip.gpu.discrete.link.bandwidth) / 256).toBeCloseTo(bytes, 6);
});
