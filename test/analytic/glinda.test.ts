import fc from "fast-check";
import { expect, test } from "vitest";
import { glindaShare, glindaSplit } from "../../src/analytic/glinda.js";
import { balancedShares } from "../../src/plan/balance.js";
import { fastestTiming, nextShare } from "../../src/uses/partition/next-share.js";

const anyTime = fc.double({ min: 0, noNaN: true, noDefaultInfinity: true });
const usualTime = fc.integer({ min: 1, max: 1e6 }).map((micros) => micros * 1e-6);
const timesOf = (time) =>
  fc.record({ cpuSeconds: time, gpuSeconds: time, transferSeconds: time, fixedTransferSeconds: time });
const seeded = { seed: 1, numRuns: 1000 };

test("the three published predictors, written with their ratios", () => {
  const [cpuSeconds, gpuSeconds, moving] = [12, 2, 3];
  const [gc, gd] = [cpuSeconds / gpuSeconds, moving / gpuSeconds];
  expect(glindaShare({ cpuSeconds, gpuSeconds })).toBeCloseTo(gc / (1 + gc), 12);
  expect(glindaShare({ cpuSeconds, gpuSeconds, transferSeconds: moving })).toBeCloseTo(gc / (1 + gd + gc), 12);
  expect(glindaShare({ cpuSeconds, gpuSeconds, fixedTransferSeconds: moving })).toBeCloseTo((gc - gd) / (1 + gc), 12);
});

test("the share is a fraction for all times, from zero to the largest double", () => {
  const isFraction = (share) => share >= 0 && share <= 1;
  const check = (times) => isFraction(glindaShare(times)) && isFraction(glindaSplit(times).gpuShare);
  fc.assert(fc.property(timesOf(anyTime), check), seeded);
  const devices = fc.array(fc.record({ seconds: anyTime, fixedSeconds: anyTime }), { minLength: 1 });
  fc.assert(
    fc.property(devices, (each) => balancedShares(each).every(isFraction)),
    seeded,
  );
});

test("both sides end together", () => {
  const check = (times) => {
    const share = glindaShare(times);
    const gpuEnd = times.fixedTransferSeconds + share * (times.gpuSeconds + times.transferSeconds);
    if (share > 0) expect(gpuEnd).toBeCloseTo((1 - share) * times.cpuSeconds, 12);
    else expect(gpuEnd).toBeGreaterThanOrEqual(times.cpuSeconds);
  };
  fc.assert(fc.property(timesOf(usualTime), check), seeded);
});

test("any number of devices end together, and one left out could not even have started by then", () => {
  const devices = fc.array(fc.record({ seconds: usualTime, fixedSeconds: usualTime }), { minLength: 1, maxLength: 12 });
  const check = (each) => {
    const shares = balancedShares(each);
    const ends = each.map(({ seconds, fixedSeconds }, at) => fixedSeconds + shares[at] * seconds);
    const end = Math.min(...ends);
    expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(1, 9);
    shares.forEach((share, at) => share > 0 && expect(ends[at]).toBeCloseTo(end, 9));
  };
  fc.assert(fc.property(devices, check), seeded);
});

test("the decision is never slower than either device alone", () => {
  const check = (times) => {
    const gpuAlone = times.fixedTransferSeconds + (times.gpuSeconds + times.transferSeconds);
    return glindaSplit(times).seconds <= Math.min(times.cpuSeconds, gpuAlone);
  };
  fc.assert(fc.property(timesOf(usualTime), check), seeded);
});

test.each([
  [{ cpuSeconds: 3, gpuSeconds: 1 }, "both"],
  [{ cpuSeconds: 100, gpuSeconds: 1 }, "gpu"],
  [{ cpuSeconds: 1, gpuSeconds: 100 }, "cpu"],
  [{ cpuSeconds: 1, gpuSeconds: 0.1, fixedTransferSeconds: 2 }, "cpu"],
  [{ cpuSeconds: 60e-6, gpuSeconds: 40e-6 }, "gpu"],
])("%o runs on %s", (times, decision) => expect(glindaSplit(times).decision).toBe(decision));

test("following the next share closes in on the best split of triangular work", () => {
  // The first part s of a triangle holds s² of its work, so equal devices end together at 1/√2.
  const timed = (gpuShare) => ({ gpuShare, seconds: Math.max(gpuShare ** 2, 1 - gpuShare ** 2) });
  const timings = [timed(0), timed(1)];
  for (let next = nextShare(timings); next; next = nextShare(timings)) {
    timings.push(timed(next));
    timings.sort((a, b) => a.gpuShare - b.gpuShare);
  }
  expect(timings.length).toBeLessThan(8);
  // The search ends when its lines meet within 0.01 of a timing, and over a curve they are themselves off by up to as much.
  expect(Math.abs(fastestTiming(timings).gpuShare - Math.SQRT1_2)).toBeLessThan(0.02);
});
