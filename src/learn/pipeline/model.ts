import type { PipelineObjective } from "../../analytic/pipeline/estimate.js";
import type { Score } from "../scores.js";
import { type Ensemble, ensembleValue } from "../tree.js";
import type { Candidate } from "./features.js";

/** The part of a model file that chooses run-ahead distances. */
export interface PipelineModel {
  readonly features: readonly string[];
  /** What the formulas' excess gets wrong. */
  readonly corrections: Readonly<Record<PipelineObjective, Ensemble>>;
  readonly card: PipelineCard;
}

export interface PipelineCard {
  readonly seed: number;
  readonly pipelines: number;
  readonly rows: number;
  /** Of the best simulated distance, on pipelines that were held out of training. */
  readonly validation: Readonly<Record<PipelineObjective, Readonly<Record<"learned" | "analytic", Score>>>>;
}

/** The logarithm of a candidate's cost, up to a constant of its pipeline. Without a correction, by the formulas alone. */
export function expectedCost(
  { excess, features }: Candidate,
  objective: PipelineObjective,
  correction?: Ensemble,
): number {
  return excess[objective] + (correction ? ensembleValue(correction, features) : 0);
}
