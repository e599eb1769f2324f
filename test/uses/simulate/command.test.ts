import { expect, test } from "vitest";
import { cotune } from "../../helpers.js";

const simulate = (...flags: string[]) => cotune(["simulate", "data/examples/heat.yaml", ...flags]);
const json = (...flags: string[]) => JSON.parse(simulate("--json", ...flags).stdout);

test("the slower side and its transfers make the time", () => {
  const { config, seconds, cpuSeconds, gpuSeconds, transferSeconds } = json(
    "--chip",
    "fermi",
    "--cpu",
    "2",
    "--gpu",
    "4",
    "--gpu-share",
    "0.75",
  );
  expect(config).toEqual({ cpuThreads: 2, gpuLevel: 4, gpuShare: 0.75 });
  expect(transferSeconds).toBeGreaterThan(0);
  expect(seconds).toBe(Math.max(cpuSeconds, gpuSeconds + transferSeconds));
});

test("lists of levels and of designs give a run for each pair", () => {
  const { runs } = json("--cpu", "0", "--gpu", "1-2,8", "--warm", "--set", "llc.size=3MiB,384MiB");
  expect(runs.map((run: { config: { gpuLevel: number } }) => run.config.gpuLevel)).toEqual([1, 2, 8, 1, 2, 8]);
  expect(runs[2].dram.readBytes).toBeGreaterThan(0);
  expect(runs[5]).toMatchObject({ set: ["llc.size=384MiB"], dram: { readBytes: 0 } });
});

test.each([
  [["--cpu", "0", "--gpu", "0"], /Both devices are off/],
  [["--cpu", "99"], /from 0 to 12/],
  [["--gpu", "9"], /level from 0 to 8/],
  [["--gpu", "0", "--gpu-share", "0.5"], /GPU is off/],
  [["--gpu-share", "1.5"], /from 0 to 1/],
])("%j is refused", (flags, message) => {
  expect(simulate(...flags)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});
