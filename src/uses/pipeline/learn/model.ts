import { type Ensemble, ensembleValue } from "../../../support/trees.js";
import type { PipelineObjective } from "../analytic/estimate.js";
import type { Candidate } from "./features.js";

/** An excess beyond this only has to be known as large: the trees are spent on the distances that could be chosen. */
const LARGE_EXCESS = 0.2;

export function clipped(excess: number): number {
  return Math.min(excess, LARGE_EXCESS);
}

/** What the trees add to: half of the formulas' word, and a slope that still ranks the distances beyond the clip. */
export function prior(excess: number): number {
  return 0.5 * clipped(excess) + 0.05 * excess;
}

/** Orders the candidates of one pipeline, the cheapest first. Without a correction, by the formulas alone. */
export function expectedCost(
  { excess, features }: Candidate,
  objective: PipelineObjective,
  correction?: Ensemble,
): number {
  return prior(excess[objective]) + (correction ? ensembleValue(correction, features) : 0);
}
