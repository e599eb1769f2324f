import { expect, test } from "vitest";
import { afterTimings, h100Sweeps, meanOfBest } from "../../../bench/partition-measured.js";
import { cotune, scratch } from "../../helpers.js";

const { write } = scratch();
const partition = (flags, ...more) => cotune(["partition", ...flags.split(" "), ...more, "--json"]);
const answer = (flags, ...more) => JSON.parse(partition(flags, ...more).stdout);

test("the mixed case: (10 - 1) / (10 + 2 + 3)", () => {
  const result = answer("--cpu-seconds 10 --gpu-seconds 2000ms --transfer-seconds 3 --fixed-transfer-seconds 1");
  expect(result).toMatchObject({ gpuShare: expect.closeTo(0.6, 12), seconds: expect.closeTo(4, 12), decision: "both" });
  expect(result.assumptions[0]).toContain("assumed to be even");
});

test("timings at several shares overrule the formula, from flags or from a spreadsheet", () => {
  const flagged = answer("--cpu-seconds 4 --gpu-seconds 4 --timing 50%=3 --timing 0.7=2.5");
  expect(flagged).toMatchObject({ gpuShare: 0.7, seconds: 2.5, method: "interpolation", formulaShare: 0.5 });
  const sheet = write("runs.csv", "\ufeffMy runs\r\nGPU share;Seconds\r\n1;4\r\n0,5;3\r\n\r\n0;4\r\n0,7;2,5\r\n");
  expect(answer("--timings", sheet)).toEqual(flagged);
});

test.each([
  ["--cpu-seconds 1", "--gpu-seconds"],
  ["--cpu-seconds -1 --gpu-seconds 1", "not negative"],
  ["--cpu-seconds 1 --gpu-seconds 1 --timing 40=1", "from 0 to 1"],
  ["--cpu-seconds 1 --gpu-seconds 1 --timing 0=2", "twice"],
  ["--cpu-seconds 1 --gpu-seconds 1 --objective energy", "--objective needs a kernel"],
])("%s is refused", (flags, message) => {
  expect(partition(flags)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("on the sweeps measured on an H100, the end points reach 0.90 of the best, and two more timings 0.95", () => {
  const sweeps = h100Sweeps();
  expect(meanOfBest(sweeps, afterTimings(0))).toBeGreaterThanOrEqual(0.9);
  expect(meanOfBest(sweeps, afterTimings(2))).toBeGreaterThanOrEqual(0.95);
});
