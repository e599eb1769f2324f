import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { loadChip } from "../../src/chip/load-chip.js";
import { cacheLevels, footprints } from "../../src/device/calibration/cache-levels.js";
import { KiB, MiB } from "../../src/support/units.js";
import { cotune, scratch } from "../helpers.js";

const { folder } = scratch();
const machine = JSON.parse(readFileSync("data/measurements/h100/machine.json", "utf8"));
const curveOf = (points) => points.map((point) => ({ bytes: point.working_set_bytes, seconds: point.latency_ns }));

test("a staircase gives its steps, despite a spike and a creeping memory latency", () => {
  const stairs = (bytes) =>
    bytes <= 48 * KiB ? 2 : bytes <= MiB ? 6 : bytes <= 24 * MiB ? 30 : 100 + bytes / (12 * MiB);
  const curve = footprints(4 * KiB, 512 * MiB).map((bytes) => ({
    bytes,
    seconds: bytes === 12 * KiB ? 5 : stairs(bytes),
  }));
  expect(cacheLevels(curve)).toEqual([
    { bytes: 48 * KiB, seconds: 2 },
    { bytes: MiB, seconds: 6 },
    { bytes: 24 * MiB, seconds: 30 },
  ]);
});

test("measured curves give the caches that the Xeon and the H100 are known to have", () => {
  const [l1, l2] = cacheLevels(curveOf(machine.cpu.load_latency));
  expect([l1.bytes, l2.bytes]).toEqual([32 * KiB, 2 * MiB]); // The curve has no point at the first level's 48 KiB.
  const [first, second] = cacheLevels(curveOf(machine.gpu.load_latency));
  expect(first.bytes).toBeGreaterThanOrEqual(192 * KiB);
  expect(first.bytes).toBeLessThanOrEqual(256 * KiB);
  expect(second.seconds).toBeCloseTo(143, 0);
});

test("chip calibrate writes a file that loads, with every value's origin", async () => {
  const out = `${folder}/mine.yaml`;
  const { status, stdout } = cotune(["chip", "calibrate", "--like", "picasso", "--out", out, "--json"]);
  expect(status).toBe(0);
  const [chip, like] = [await loadChip(out), await loadChip("picasso")];
  expect(JSON.parse(stdout).chip).toMatchObject({ cpu: chip.cpu, dram: chip.dram });
  expect(chip.cpu.cores * chip.cpu.threadsPerCore).toBeGreaterThanOrEqual(availableParallelism());
  expect(chip.cpu.reorderWindow).toBe(like.cpu.reorderWindow);

  const values = readFileSync(out, "utf8").match(/^ +\w+: +[^ #].*/gm);
  expect(values.filter((line) => !/# (probed|reported|assumed)/.test(line))).toEqual([]);
  expect(values.find((line) => line.includes("reorderWindow"))).toContain("# assumed");
  expect(values.find((line) => line.includes("clock"))).toContain("# probed");
});
