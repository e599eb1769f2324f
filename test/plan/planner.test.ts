import fc from "fast-check";
import { expect, test } from "vitest";
import { glindaShare } from "../../src/analytic/glinda.js";
import { loadSubject, partition, predict } from "../../src/index.js";
import { decide } from "../../src/plan/decide.js";
import { evenProblem } from "../../src/plan/device-time.js";
import { partTimer } from "../../src/plan/forecast.js";
import { listedCosts, smoothCosts, waves } from "../../src/plan/group-costs.js";
import { choosePlan, Planner } from "../../src/plan/planner.js";
import { afterRun, refined } from "../../src/plan/refine.js";

const GROUPS = 10_000;
const BOTH = { cpuThreads: 1, gpuLevel: 8 };
const rules = { minGain: 0.05, minSavingSeconds: 0 };
const even = (groups) => smoothCosts(groups, ({ first, end }) => (end - first) / groups);

function device(seconds, { costs = even(GROUPS), watts = 0, spread = 0, slowdown = 1, slots = 1 } = {}) {
  const running = partTimer({ seconds, launchSeconds: 0, watts, slots, loneGroupShare: 1, spread }, costs);
  const time = (range, _, beside) => ({
    launchSeconds: 0,
    transferSeconds: 0,
    runningSeconds: running(range) * (beside ? slowdown : 1),
    spread,
    watts,
    slots,
  });
  return { costs, seconds: time };
}
const planner = (cpu, gpus, more = {}, objective = "time") =>
  new Planner({ groups: cpu.costs.groups, workShare: cpu.costs.share, cpu, gpus, idleWatts: 0, ...more }, objective);

test("the ranges of any number of devices cover the launch once and end together", () => {
  const check = ([cpu, ...gpus]) => {
    const plan = planner(
      device(cpu),
      gpus.map((seconds) => device(seconds)),
    ).best(BOTH);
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

test("on even work the share is that of Glinda's closed formula", () => {
  const time = fc.integer({ min: 1, max: 100 });
  const check = (cpuSeconds, gpuSeconds, fixedTransferSeconds) => {
    const problem = evenProblem(
      GROUPS,
      { seconds: cpuSeconds, fixedSeconds: 0 },
      { seconds: gpuSeconds, fixedSeconds: fixedTransferSeconds },
    );
    const beta = glindaShare({ cpuSeconds, gpuSeconds, fixedTransferSeconds });
    expect(new Planner(problem).best(BOTH).config.gpuShare).toBeCloseTo(beta, 3);
  };
  fc.assert(fc.property(time, time, time, check), { seed: 1 });
});

test("with whole waves, contention and doubt, no cut costs 2% less than the one that is found", () => {
  const side = fc.record({
    seconds: fc.integer({ min: 1, max: 30 }),
    slots: fc.integer({ min: 1, max: 24 }),
    slowdown: fc.constantFrom(1, 1.3, 2.5),
    spread: fc.constantFrom(0, 0.2),
  });
  const check = (groups, cpu, gpu) => {
    const [onCpu, onGpu] = [cpu, gpu].map((each) => device(each.seconds, { ...each, costs: even(groups) }));
    const plans = planner(onCpu, [onGpu]);
    const least = Math.min(...Array.from({ length: groups + 1 }, (_, cut) => plans.at(BOTH, cut).expectedCost));
    expect(plans.best(BOTH).expectedCost / least).toBeLessThan(1.02);
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: 400 }), side, side, check), { seed: 1, numRuns: 300 });
});

test("equal devices cut a triangle at 1/√2", () => {
  const costs = listedCosts(new Float64Array(GROUPS).map((_, group) => group + 0.5));
  expect(planner(device(1, { costs }), [device(1, { costs })]).best(BOTH).config.gpuShare).toBeCloseTo(Math.SQRT1_2, 3);
});

test("with sure times both sides end together, and in doubt the slower one is spared", () => {
  const [sure, unsure] = [0, 0.4].map((spread) => planner(device(9, { spread }), [device(1, { spread })]).using(BOTH));
  expect(Math.abs(sure.config.gpuShare - 0.9)).toBeLessThan(0.011);
  expect(Math.abs(sure.seconds - 0.9)).toBeLessThan(0.011);
  expect(unsure.config.gpuShare).toBeGreaterThan(0.93);
});

test("a tie goes to the plain launch", () => {
  const plan = (cpuThreads, gpuLevel, expectedCost) => ({ config: { cpuThreads, gpuLevel }, expectedCost });
  const plain = plan(0, 8, 1.001);
  expect(choosePlan([plan(0, 1, 1), plan(4, 8, 1), plain], 1000)).toBe(plain);
  expect(choosePlan([plan(0, 1, 0.99), plain], 1000).config.gpuLevel).toBe(1);
});

test("whole waves count one each, and a last one lies between a lone group and a whole wave", () => {
  const side = { slots: 8, loneGroupShare: 0.25 };
  const times = Array.from({ length: 17 }, (_, groups) => waves(groups, side));
  expect([times[0], times[8], times[16]]).toEqual([0, 1, 2]);
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(times[9]).toBeCloseTo(1.25, 1);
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
  const share = (objective, idleWatts) =>
    decide(planner(device(1, { watts: 100 }), [device(1, { watts: 10 })], { idleWatts }, objective), BOTH, rules).plan
      .config.gpuShare;
  // Alone the GPU takes 10 + idle joules in 1 s; an even split takes 55 + idle / 2 in 0.5 s.
  expect([share("time", 0), share("energy", 80), share("energy", 120)]).toEqual([0.5, 1, 0.5]);
  expect([share("energy-delay", 0), share("energy-delay", 80)]).toEqual([1, 0.5]);
});

test("sides that halve each other's speed are not used together", () => {
  const contended = planner(device(2, { slowdown: 2 }), [device(1, { slowdown: 2 })]);
  expect(decide(contended, BOTH, rules).plan.config.gpuShare).toBe(1);
});

test("the GPU's part is whole groups, and a side too small to fill is dropped", () => {
  const few = planner(device(2, { costs: even(10) }), [device(1, { costs: even(10) })]);
  const at = (cpuThreads) => decide(few, { cpuThreads, gpuLevel: 8 }, { ...rules, gpuFills: [2] }).plan;
  expect(at(2).config.gpuShare).toBe(0.7);
  expect(at(4)).toMatchObject({ config: { gpuShare: 1 }, seconds: expect.closeTo(1, 12) });
});

test("a CPU that its part cannot fill is dropped, and two GPUs still share the work", () => {
  const three = planner(device(1), [device(1), device(1)]);
  const { plan, reason } = decide(three, { cpuThreads: 5000, gpuLevel: 8 }, { ...rules, gpuFills: [1, 1] });
  expect(plan.parts.map(({ gpu, end }) => [gpu, end])).toEqual([
    [0, 5000],
    [1, GROUPS],
  ]);
  expect(reason).toContain("CPU's part");
});

test("timing a split corrects a GPU that is three times slower than was thought", async () => {
  const believed = planner(device(1), [device(1)]);
  const plan = believed.best(BOTH);
  const truly = ({ parts }) => parts.map(({ gpu, first, end }) => ((gpu === 0 ? 3 : 1) * (end - first)) / GROUPS);
  expect((await afterRun(believed, plan, truly)).of(BOTH, plan.parts).seconds).toBeCloseTo(1.5, 9);
  expect(await refined(believed, BOTH, plan, truly)).toMatchObject({
    config: { gpuShare: 1 / 4 },
    seconds: expect.closeTo(0.75, 9),
  });
});

test.each([
  ["analytic", "estimate"],
  ["learned", "learned"],
])("predict by the %s method and partition give one split", async (method, times) => {
  const subject = await loadSubject({ file: "data/examples/heat.yaml", chip: "comet-lake" });
  const { config, seconds } = await predict(subject, { method });
  expect(config.gpuShare > 0 && config.gpuShare < 1).toBe(true);
  expect(await partition(subject, { times, ...config })).toMatchObject({ gpuShare: config.gpuShare, seconds });
});
