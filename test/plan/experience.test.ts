import { expect, test } from "vitest";
import { evenProblem, totalSeconds } from "../../src/plan/device-time.js";
import { withLessons } from "../../src/plan/experience.js";
import { overIncumbent, Planner } from "../../src/plan/planner.js";

const GROUPS = 1000;
const WHOLE = { first: 0, end: GROUPS };
const BOTH = { cpuThreads: 4, gpuLevel: 8 };

function problem(cpu, gpu, spread = 0) {
  const even = evenProblem(GROUPS, { seconds: cpu, fixedSeconds: 0 }, { seconds: gpu, fixedSeconds: 0 });
  return { ...even, cpu: { seconds: (...args) => ({ ...even.cpu.seconds(...args), spread }) } };
}
const slowCpu = [{ what: "cpu", setting: 4, isSplit: false, predicted: 1, measured: 3 }];

test("one timing moves a time by the posterior of one point, and leaves the other device alone", () => {
  const taught = withLessons(problem(1, 1, 0.3), slowCpu);
  expect(totalSeconds(taught.cpu.seconds(WHOLE, 4))).toBeCloseTo(3 ** (1 / 1.02), 9);
  expect(taught.cpu.seconds(WHOLE, 4).spread).toBeLessThan(0.05);
  expect(totalSeconds(taught.gpus[0].seconds(WHOLE, 8))).toBe(1);
});

test("a launch of another size learns less from it, but in the same direction", () => {
  const ratios = [1, 4, 1000].map(
    (size) => totalSeconds(withLessons(problem(size, size), slowCpu).cpu.seconds(WHOLE, 4)) / size,
  );
  expect(ratios).toEqual(ratios.toSorted((a, b) => b - a));
  expect(ratios[2]).toBeGreaterThan(2);
});

function advised(split) {
  const planner = new Planner(split, "time");
  const plain = planner.at({ cpuThreads: 0, gpuLevel: 8 }, GROUPS);
  return overIncumbent([planner.best(BOTH), plain], plain, GROUPS).config.gpuShare;
}

test("a split is advised when it wins, and not when joining eats the gain", () => {
  expect(advised(problem(1e-3, 1e-3))).toBeCloseTo(0.5, 2);
  expect(advised({ ...problem(1e-3, 1e-3), joinSeconds: 1e-3 })).toBe(1);
});

test("doubt about the CPU gives it less, and turns a small gain down", () => {
  expect(advised(problem(1, 1, 0.5))).toBeGreaterThan(advised(problem(1, 1)) + 0.01);
  expect(advised(problem(15, 1))).toBeLessThan(1);
  expect(advised(problem(15, 1, 1))).toBe(1);
});
