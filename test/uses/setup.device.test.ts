import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { cotune, scratch } from "../helpers.js";

const { folder } = scratch();
const BLEND = ["data/examples/blend.yaml", "--warm", "--only", "cpu"];
const timings = () => readFileSync(join(folder, "timings.csv"), "utf8");

function json(...args) {
  const { status, stdout, stderr } = cotune([...args, "--json"], { env: { COTUNE_HOME: folder } });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

let stopped, before, report;
beforeAll(() => {
  stopped = cotune(["setup", "--microbenchmarks", "6"], { env: { COTUNE_HOME: folder } });
  before = timings();
  report = json("setup", "--microbenchmarks", "24");
}, 300_000);

test("a setup that ended early is taken up, with its timings kept", () => {
  expect(stopped.stderr).toMatch(/Only \d microbenchmarks were timed/);
  expect(before.split("\n").length).toBeGreaterThan(2);
  expect(timings().slice(0, before.length)).toBe(before);
  expect(report.runs).toBe(timings().trim().split("\n").length - 1);
});

test("afterwards this machine is the default, and another chip can still be named", () => {
  expect(json("predict", ...BLEND)).toMatchObject({ chip: "this-machine", method: "learned" });
  expect(json("predict", ...BLEND, "--chip", "picasso").chip).toBe("picasso");
});

test("--measure answers with a timing, which then corrects the prediction", () => {
  const error = ({ seconds }) => Math.abs(Math.log(seconds / timed.seconds));
  const first = json("predict", ...BLEND);
  const timed = json("predict", ...BLEND, "--measure", "1");
  expect(timed).toMatchObject({ runs: 1, measured: true, seconds: timed.timings[0].seconds });
  const taught = json("predict", ...BLEND);
  expect(error(taught)).toBeLessThan(0.1 * error(first) + 0.001);
  expect(json("predict", ...BLEND, "--global", "65536").assumptions.join()).toContain("Earlier timings");
  rmSync(join(folder, "kernels"), { recursive: true });
  expect(json("predict", ...BLEND).seconds).toBe(first.seconds);
});
