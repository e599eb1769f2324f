import { mean, quantile, sampleWithReplacement } from "simple-statistics";
import { seededRandom } from "../support/random.js";

/** A geometric mean, with its 95% bootstrap interval and its worst case. */
export interface Score {
  readonly mean: number;
  readonly low: number;
  readonly high: number;
  readonly worst: number;
}

const RESAMPLES = 1000;

export function scoreOf(ratios: readonly number[], seed: number): Score {
  const logs = ratios.map(Math.log);
  const random = seededRandom(seed);
  const means = Array.from({ length: RESAMPLES }, () => mean(sampleWithReplacement(logs, logs.length, random)));
  const [low, high] = quantile(means, [0.025, 0.975]).map(Math.exp);
  return { mean: Math.exp(mean(logs)), low: low!, high: high!, worst: Math.min(...ratios) };
}
