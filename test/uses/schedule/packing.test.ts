import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../src/support/errors.js";
import { seededRandom } from "../../../src/support/random.js";
import { scheduleGroups } from "../../../src/uses/schedule/packing/steps.js";

const example = { sizes: [1, 8, 3, 1, 2, 2, 1, 7, 4, 4, 2, 5], capacity: 10, maxConcurrent: 4 };
const PUBLISHED = ["fixed", "variable-lmf", "variable-iwfd"] as const;

const problems = (maxLength) =>
  fc.record({
    sizes: fc.array(fc.integer({ min: 0, max: 24 }), { minLength: 1, maxLength, size: "max" }),
    capacity: fc.integer({ min: 1, max: 50 }),
    maxConcurrent: fc.integer({ min: 1, max: 7 }),
    syncCost: fc.constantFrom(0.25, 0.5, 1),
  });

function expectLegal({ sizes, capacity, maxConcurrent, syncCost = 0.5 }, { steps, syncs, cost, lowerBound }) {
  expect(steps.flat().sort((a, b) => a - b)).toEqual(sizes.map((_, group) => group));
  const load = (step) => step.reduce((sum, group) => sum + sizes[group], 0);
  const illegal = (step) => !step.length || step.length > maxConcurrent || (step.length > 1 && load(step) > capacity);
  expect(steps.filter(illegal)).toEqual([]);
  expect(syncs).toBe(new Set(steps.map((step) => step.length)).size - 1);
  expect(cost).toBe(steps.length + syncCost * syncs);
  expect(lowerBound).toBeLessThanOrEqual(cost);
}

/** The least cost over every partition of the groups. */
function bruteForce({ sizes, capacity, maxConcurrent, syncCost }, steps = [], group = 0) {
  if (group === sizes.length) return steps.length + syncCost * (new Set(steps.map((step) => step.length)).size - 1);
  const fits = (step) =>
    step.length < maxConcurrent && step.reduce((sum, size) => sum + size, sizes[group]) <= capacity;
  const joined = steps.flatMap((step, at) => (fits(step) ? [steps.with(at, [...step, sizes[group]])] : []));
  const problem = { sizes, capacity, maxConcurrent, syncCost };
  return Math.min(...[...joined, [...steps, [sizes[group]]]].map((next) => bruteForce(problem, next, group + 1)));
}

describe("the example of Kuo and others", () => {
  test("the search finds 4 steps with no change of concurrency", () => {
    const schedule = scheduleGroups(example);
    expectLegal(example, schedule);
    expect(schedule).toMatchObject({ cost: 4, syncs: 0, lowerBound: 4 });
  });

  test("the fixed algorithm needs 12, since 8 + 7 > 10", () => {
    expect(scheduleGroups({ ...example, algorithm: "fixed" }).steps).toHaveLength(12);
  });

  test("the blind order takes the groups as they come, and says that they do not fit", () => {
    const { steps, warnings } = scheduleGroups({ ...example, algorithm: "blind" });
    expect(steps[1]).toEqual([4, 5, 6, 7]);
    expect(warnings[0]).toContain("3 of its 3 steps");
  });
});

test("every schedule is legal, and the search never costs more than a published algorithm", () => {
  const check = (problem) => {
    const searched = scheduleGroups(problem);
    expectLegal(problem, searched);
    for (const algorithm of PUBLISHED) {
      const published = scheduleGroups({ ...problem, algorithm });
      expectLegal(problem, published);
      expect(searched.cost).toBeLessThanOrEqual(published.cost);
    }
  };
  fc.assert(fc.property(problems(70), check), { seed: 1, numRuns: 60 });
});

test("with few groups the search is optimal, and the quick bound is no higher than the optimum", () => {
  const check = (problem) => {
    const optimum = bruteForce(problem);
    expect(scheduleGroups(problem)).toMatchObject({ cost: optimum, lowerBound: optimum });
    expect(scheduleGroups({ ...problem, algorithm: "fixed" }).lowerBound).toBeLessThanOrEqual(optimum);
  };
  fc.assert(fc.property(problems(8), check), { seed: 2, numRuns: 300 });
});

test("the search comes within 2% of a perfect packing that was cut up and shuffled", () => {
  const random = seededRandom(5);
  const sizes = Array.from({ length: 100 }, () => {
    const cuts = [0, random(), random(), random(), 1].map((at) => Math.round(at * 200)).sort((a, b) => a - b);
    return cuts.slice(1).map((cut, at) => cut - cuts[at]);
  }).flat();
  const problem = { sizes, capacity: 200, maxConcurrent: 4 };
  const schedule = scheduleGroups(problem);
  expectLegal(problem, schedule);
  expect(schedule.cost).toBeLessThanOrEqual(102);
});

test("a group larger than the cache runs alone, with a warning", () => {
  const { steps, warnings } = scheduleGroups({ sizes: [0, 11, 4], capacity: 10, maxConcurrent: 4 });
  expect(steps).toContainEqual([1]);
  expect(warnings).toEqual(["Group 1 is larger than the capacity of 10, so it runs alone."]);
});

test("decimal sizes add up as decimals", () => {
  expect(scheduleGroups({ sizes: [0.1, 0.2], capacity: 0.3, maxConcurrent: 2 }).steps).toEqual([[0, 1]]);
  expect(scheduleGroups({ sizes: [0.1, 0.2001], capacity: 0.3, maxConcurrent: 2 }).steps).toHaveLength(2);
});

test.each([
  { sizes: [] },
  { sizes: [1, -1] },
  { sizes: [NaN] },
  { capacity: 0 },
  { maxConcurrent: 1.5 },
  { syncCost: 0 },
  { syncCost: 2 },
])("%o is refused", (change) => expect(() => scheduleGroups({ ...example, ...change })).toThrow(InputError));
