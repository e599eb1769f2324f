import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_SLOWDOWN } from "../../src/analytic/co-run.js";
import { decide } from "../../src/analytic/partition/decide.js";
import { listedCosts, smoothCosts } from "../../src/analytic/partition/group-costs.js";
import { bestPlan, partTimer } from "../../src/analytic/partition/plan.js";
import { refined, timed } from "../../src/analytic/partition/refine.js";

const GROUPS = 10_000;
const rules = { minGain: 0.05, minSavingSeconds: 0, obstacle: undefined, mustFill: true };

function device(name, seconds, { costs = smoothCosts(GROUPS), watts = 0, slots = 1, fill = 1 } = {}) {
  const side = { seconds, launchSeconds: 0, watts, slots, loneGroupShare: 1, spread: 0 };
  return { name, seconds: partTimer(side, costs), transferSeconds: () => 0, costs, watts, fill };
}
const problem = (cpu, gpus, more = {}) => ({
  cpu,
  gpus,
  slowdowns: NO_SLOWDOWN,
  idleWatts: 0,
  cpuFirst: false,
  ...more,
});

test("the ranges of any number of devices cover the launch once and end together", () => {
  const check = ([cpu, ...gpus]) => {
    const plan = bestPlan(
      problem(
        device("cpu", cpu),
        gpus.map((seconds) => device("gpu", seconds)),
      ),
      "time",
    );
    expect(plan.parts.map(({ first }) => first)).toEqual([0, ...plan.parts.slice(0, -1).map(({ end }) => end)]);
    expect(plan.parts.at(-1).end).toBe(GROUPS);
    const ideal = 1 / [cpu, ...gpus].reduce((speed, seconds) => speed + 1 / seconds, 0);
    for (const part of plan.parts) expect(Math.abs(part.seconds - ideal)).toBeLessThan((3 * 10) / GROUPS);
  };
  fc.assert(fc.property(fc.array(fc.integer({ min: 1, max: 10 }), { minLength: 2, maxLength: 6 }), check), {
    seed: 1,
    numRuns: 15,
  });
});

test("equal devices cut a triangle at 1/√2", () => {
  const costs = listedCosts(new Float64Array(GROUPS).map((_, group) => group + 0.5));
  const plan = bestPlan(problem(device("cpu", 1, { costs }), [device("gpu", 1, { costs })]), "time");
  expect(plan.gpuGroups / GROUPS).toBeCloseTo(Math.SQRT1_2, 3);
});

test("listed costs that are all equal take whole waves, as smooth ones do", () => {
  const side = { slots: 8, loneGroupShare: 0.5 };
  const listed = listedCosts(new Float64Array(100).fill(1));
  expect([1, 6, 8, 9, 100].map((end) => listed.duration({ first: 0, end }, side))).toEqual([0.5, 0.75, 1, 1.5, 12.5]);
});

test("a costly group that starts last holds up its device", () => {
  const time = (costs) =>
    listedCosts(Float64Array.from(costs)).duration({ first: 0, end: 5 }, { slots: 2, loneGroupShare: 1 });
  expect([time([1, 1, 1, 1, 4]), time([4, 1, 1, 1, 1])]).toEqual([6, 4]);
});

test("a split that saves time saves energy only if the idle chip draws enough", () => {
  const devices = [device("cpu", 1, { watts: 100 }), [device("gpu", 1, { watts: 10 })]];
  const share = (objective, idleWatts) =>
    decide(problem(...devices, { idleWatts }), [], objective, rules).plan.gpuGroups / GROUPS;
  // Alone the GPU takes 10 + idle joules in 1 s; an even split takes 55 + idle / 2 in 0.5 s.
  expect([share("time", 0), share("energy", 80), share("energy", 120)]).toEqual([0.5, 1, 0.5]);
  expect([share("energy-delay", 0), share("energy-delay", 80)]).toEqual([1, 0.5]);
});

test("sides that halve each other's speed are not used together", () => {
  const contended = problem(device("cpu", 2), [device("gpu", 1)], { slowdowns: { cpu: 2, gpu: 2 } });
  expect(decide(contended, [], "time", rules).plan.gpuGroups).toBe(GROUPS);
});

test("a CPU that its part cannot fill is dropped, and two GPUs still share the work", () => {
  const { plan, reason } = decide(
    problem(device("cpu", 1, { fill: 5000 }), [device("gpu", 1), device("gpu2", 1)]),
    [],
    "time",
    rules,
  );
  expect(plan.parts.map(({ device, end }) => [device.name, end])).toEqual([
    ["gpu", 5000],
    ["gpu2", GROUPS],
  ]);
  expect(reason).toContain("CPU's part");
});

test("timing a split corrects a GPU that is three times slower than was thought", () => {
  const believed = decide(problem(device("cpu", 1), [device("gpu", 1)]), [], "time", rules);
  const truly = ({ plan }) =>
    plan.parts.map(({ device, first, end }) => ((device.name === "gpu" ? 3 : 1) * (end - first)) / GROUPS);
  expect(timed(believed, truly).plan.seconds).toBeCloseTo(1.5, 9);
  expect(refined(believed, truly, "time").plan).toMatchObject({
    gpuGroups: GROUPS / 4,
    seconds: expect.closeTo(0.75, 9),
  });
});
