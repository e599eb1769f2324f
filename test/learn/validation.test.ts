import { expect, test } from "vitest";
import { everything } from "../../src/learn/learners/baselines.js";
import { familyFolds, scoreLearner } from "../../src/learn/validation.js";

const workload = (family: string, origin = "simulated", seconds = [1, 1]) => ({
  id: family,
  family,
  origin,
  rows: seconds.map((time, at) => ({ config: { cpuThreads: at + 1, gpuLevel: 8 }, seconds: time })),
});

test("every workload is held out once, and never while its family is trained on", () => {
  const workloads = [..."aaaabbbccdefg"].map((family) => workload(family));
  const folds = familyFolds(workloads);
  expect(folds.flatMap(({ heldOut }) => heldOut)).toHaveLength(workloads.length);
  for (const { heldOut, training } of folds) {
    expect(heldOut.length + training.length).toBe(workloads.length);
    expect(training.filter(({ family }) => heldOut.some((other) => other.family === family))).toEqual([]);
  }
});

test("with measured rows, only they are scored, and their simulated twins are held out too", () => {
  const folds = familyFolds([
    workload("a"),
    workload("b"),
    workload("c"),
    workload("a", "measured"),
    workload("b", "measured"),
  ]);
  expect(folds.map(({ heldOut }) => heldOut.map(({ family, origin }) => family + origin))).toEqual([
    ["ameasured"],
    ["bmeasured"],
  ]);
  expect(folds[0].training.map(({ family }) => family)).toEqual(["b", "c", "b"]);
});

test("a score is the geometric mean of the best over the chosen, and a ranker cannot see the times", () => {
  const folds = familyFolds([workload("a", "simulated", [1, 4]), workload("b", "simulated", [2, 1])]);
  const ranker = (candidates) => {
    expect(candidates[0].seconds).toBeUndefined();
    return everything.fit()(candidates);
  };
  const { ofBest, ofBestWhereHard } = scoreLearner("all", folds, [ranker, ranker], 1);
  expect([ofBest.mean, ofBestWhereHard.mean]).toEqual([expect.closeTo(0.5), expect.closeTo(0.25)]);
});
