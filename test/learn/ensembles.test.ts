import { expect, test } from "vitest";
import { boost, extraTrees, randomForest } from "../../src/learn/ensembles.js";
import { PLAIN_BOOSTING } from "../../src/learn/learners/published-regression.js";
import { scoreOf } from "../../src/learn/scores.js";
import { contributions, ensembleValue, sumOf } from "../../src/support/trees.js";
import { seededRandom } from "../../src/support/random.js";

// Friedman's first test function (Annals of Statistics 19(1), 1991), with a sixth input that plays no part.
const friedman = ([a, b, c, d, e]: number[]) => 10 * Math.sin(Math.PI * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e;

function draw(count: number, seed: number) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => Array.from({ length: 6 }, random)).map((inputs) => ({
    inputs,
    target: friedman(inputs),
  }));
}

const [training, unseen] = [draw(1500, 1), draw(300, 2)];
const VARIANCE = 23.8;

test.each([
  ["boosting", () => boost(training, PLAIN_BOOSTING, 1)],
  ["a random forest", () => randomForest(training, 1)],
  ["extra trees", () => extraTrees(training, 1)],
])("%s explains most of the variance on unseen points, the same each time", (_, fit) => {
  const ensemble = fit();
  const squared = unseen.map(({ inputs, target }) => (ensembleValue(ensemble, inputs) - target) ** 2);
  expect(squared.reduce((a, b) => a + b) / unseen.length).toBeLessThan(0.2 * VARIANCE);
  expect(fit()).toEqual(ensemble);
});

test("joined ensembles predict the sum of their parts", () => {
  const parts = [1, 2].map((seed) => boost(training.slice(0, 200), PLAIN_BOOSTING, seed));
  const { inputs } = unseen[0];
  const apart = ensembleValue(parts[0], inputs) + ensembleValue(parts[1], inputs);
  expect(ensembleValue(sumOf(parts[0], parts[1]), inputs)).toBeCloseTo(apart, 9);
});

test("contributions add up to the difference between two predictions, and follow the linear terms", () => {
  const ensemble = boost(training, PLAIN_BOOSTING, 1);
  const [low, high] = [0.1, 0.9].map((d) => [0.5, 0.5, 0.5, d, 0.5, 0.5]);
  const moved = contributions(ensemble, high).map((amount, at) => amount - contributions(ensemble, low)[at]);
  expect(moved.reduce((a, b) => a + b)).toBeCloseTo(ensembleValue(ensemble, high) - ensembleValue(ensemble, low), 9);
  expect(Math.abs(moved[3] - 8)).toBeLessThan(1.2);
  expect(Math.abs(moved[5])).toBeLessThan(0.3);
});

test("a score's interval is as wide as the normal approximation says", () => {
  const { mean, low, high, worst } = scoreOf(
    Array.from({ length: 400 }, (_, at) => (at % 2 ? 1 : 0.25)),
    1,
  );
  expect([mean, worst]).toEqual([expect.closeTo(0.5), 0.25]);
  expect(Math.log(high / low)).toBeCloseTo((2 * 1.96 * Math.log(2)) / Math.sqrt(400), 1.5);
});
