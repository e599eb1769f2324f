import { type Ensemble, ensembleValue, type Inputs } from "./tree.js";

/** The chance that a prediction's interval holds the truth. */
export const INTERVAL_LEVEL = 0.9;
/** No prediction is trusted beyond this. */
const LEAST_SPREAD = 0.03;

/** The expected absolute error in the logarithm of one side's time. */
export function spreadOf(spreads: Ensemble, features: Inputs): number {
  return Math.max(LEAST_SPREAD, ensembleValue(spreads, features));
}

/** The spread of a configuration's time: each side counts as far as it does the work. */
export function blendedSpread(cpu: number, gpu: number, gpuShare: number): number {
  return (1 - gpuShare) * cpu + gpuShare * gpu;
}
