import { type Ensemble, ensembleValue, type Inputs } from "../support/trees.js";

/** The chance that a prediction's interval holds the truth. */
export const INTERVAL_LEVEL = 0.9;
/** No prediction is trusted beyond this. */
const LEAST_SPREAD = 0.03;

/**
 * What validation on microbenchmarks does not see, as further spread. A model of measured rows errs more on applications.
 * One of simulated rows is as far from a machine as the simulator was from the H100 and its host, under g++ and PoCL.
 */
export const UNSEEN = { measured: { cpu: 0.2, gpu: 0.15 }, simulated: { cpu: 0.55, gpu: 0.2 } };
/** The same for launching and copying, which are all of some launches' time. */
export const UNSEEN_OVERHEAD = { measured: 0.08, simulated: 0.15 };

/** The expected absolute error in the logarithm of one side's time. */
export function spreadOf(spreads: Ensemble, features: Inputs): number {
  return Math.max(LEAST_SPREAD, ensembleValue(spreads, features));
}
