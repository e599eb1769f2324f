// A Gaussian process on the logarithm of a timing over its prediction (Rasmussen and Williams, 2006, chapter 2).
import { cumulativeStdNormalProbability } from "simple-statistics";
import { sum } from "../../support/sums.js";
import type { Candidate } from "./evaluations.js";
import type { Space } from "./space.js";

/** Of the logarithm of a time. */
export interface Belief {
  readonly mean: number;
  readonly deviation: number;
}

/**
 * The standard deviations of the model's errors: one factor for the whole kernel; a slope, for a model that makes too
 * much or too little of differences; what the values of single parameters add, what they add together, and what
 * configurations with like demands share; and what is a configuration's alone.
 */
const ERRORS = { common: 1, slope: 0.3, single: 0.12, joint: 0.1, demands: 0.12, own: 0.03 };
/** Timings this much slower than the best say little about the leaders, so they count as noisier. */
const FAR = 0.1;

function covarianceOn(space: Space, centre: number): (a: Candidate, b: Candidate) => number {
  const free = [...space.values.keys()].filter((at) => space.values[at]!.length > 1);
  const shares = new Map<Candidate, number[]>();
  const sharesOf = (candidate: Candidate): number[] => {
    if (!shares.has(candidate))
      shares.set(
        candidate,
        Object.values(candidate.demands ?? {}).map((demand) => Math.min(1, demand / candidate.seconds)),
      );
    return shares.get(candidate)!;
  };
  return (a, b) => {
    const distances = free.map((at) => {
      const values = space.values[at]!;
      const steps = Math.abs(a.point[at]! - b.point[at]!);
      return steps === 0 ? 0 : typeof values[0] === "number" ? 0.5 + steps / (values.length - 1) : 1.5;
    });
    const apart = sum(sharesOf(a).map((share, at) => (share - (sharesOf(b)[at] ?? 0)) ** 2));
    return (
      ERRORS.common ** 2 +
      ERRORS.slope ** 2 * (Math.log(a.seconds) - centre) * (Math.log(b.seconds) - centre) +
      (ERRORS.single ** 2 * sum(distances.map((distance) => Math.exp(-distance)))) / Math.max(1, free.length) +
      ERRORS.joint ** 2 * Math.exp(-sum(distances) / Math.sqrt(Math.max(1, free.length))) +
      ERRORS.demands ** 2 * Math.exp(-apart / 0.2) +
      (a === b ? ERRORS.own ** 2 : 0)
    );
  };
}

/** What each candidate would take, given the timings of some. It conditions on one timing after another. */
export function beliefs(space: Space, candidates: readonly Candidate[], timed: ReadonlyMap<number, number>): Belief[] {
  const covariance = covarianceOn(space, Math.log(candidates[0]!.seconds));
  const means = candidates.map(({ seconds }) => Math.log(seconds));
  const variances = candidates.map((each) => covariance(each, each));
  const columns: number[][] = [];
  const best = Math.min(...timed.values());
  for (const [index, seconds] of timed) {
    const scale = Math.sqrt(variances[index]! + 1e-5 + (FAR * Math.log(seconds / best)) ** 2);
    const column = candidates.map(
      (each, at) =>
        columns.reduce((left, earlier) => left - earlier[at]! * earlier[index]!, covariance(each, candidates[index]!)) /
        scale,
    );
    const surprise = (Math.log(seconds) - means[index]!) / scale;
    column.forEach(
      (weight, at) => ([means[at], variances[at]] = [means[at]! + weight * surprise, variances[at]! - weight ** 2]),
    );
    columns.push(column);
  }
  return means.map((mean, at) => ({ mean, deviation: Math.sqrt(Math.max(1e-9, variances[at]!)) }));
}

/** Jones, Schonlau and Welch, J. Global Optimization 13, 1998. */
export function expectedImprovement({ mean, deviation }: Belief, bestSeconds: number): number {
  const z = (Math.log(bestSeconds) - mean) / deviation;
  const density = Math.exp(-(z ** 2) / 2) / Math.sqrt(2 * Math.PI);
  // The table of the normal distribution ends at three deviations, past which this asymptote takes over.
  return deviation * (z < -2 ? density / (z ** 2 + 2.5) : z * cumulativeStdNormalProbability(z) + density);
}
