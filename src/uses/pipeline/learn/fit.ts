import { boost, type BoostingSettings } from "../../../learn/ensembles.js";
import type { PipelineCard, PipelineModel } from "../../../learn/model.js";
import { scoreOf } from "../../../learn/scores.js";
import type { Ensemble } from "../../../support/trees.js";
import { leastBy } from "../../../support/least-by.js";
import type { PipelineObjective } from "../analytic/estimate.js";
import { type Candidate, PIPELINE_FEATURES } from "./features.js";
import { clipped, expectedCost, prior } from "./model.js";

/** A pipeline that was simulated at each of its candidate distances. */
export interface SweptPipeline {
  readonly formula: number;
  readonly points: readonly (Candidate & { readonly cost: Readonly<Record<PipelineObjective, number>> })[];
}

const FOLDS = 4;
const SETTINGS: BoostingSettings = {
  trees: 80,
  scale: 0.09,
  depth: 5,
  leafRows: 8,
  featureShare: 0.5,
  randomThresholds: true,
  rowShare: 0.7,
  residualLimit: 0.15,
};

function fitCorrection(swept: readonly SweptPipeline[], objective: PipelineObjective, seed: number): Ensemble {
  const examples = swept.flatMap(({ points }) => {
    const best = Math.min(...points.map(({ cost }) => cost[objective]));
    return points.map(({ features, cost, excess }) => ({
      inputs: features,
      target: clipped(Math.log(cost[objective] / best)) - prior(clipped(excess[objective])),
    }));
  });
  return boost(examples, SETTINGS, seed);
}

function validate(
  swept: readonly SweptPipeline[],
  objective: PipelineObjective,
  seed: number,
): PipelineCard["validation"]["time"] {
  const corrections = Array.from({ length: FOLDS }, (_, fold) =>
    fitCorrection(
      swept.filter((_, at) => at % FOLDS !== fold),
      objective,
      seed,
    ),
  );
  const ratios = swept.map(({ formula, points }, at) => {
    const best = Math.min(...points.map(({ cost }) => cost[objective]));
    const learned = leastBy(points, (point) => expectedCost(point, objective, corrections[at % FOLDS]));
    const analytic = points.find(({ distance }) => distance === formula)!;
    return { learned: best / learned.cost[objective], analytic: best / analytic.cost[objective] };
  });
  return {
    learned: scoreOf(
      ratios.map(({ learned }) => learned),
      seed,
    ),
    analytic: scoreOf(
      ratios.map(({ analytic }) => analytic),
      seed,
    ),
  };
}

/** Validates on held-out pipelines, and then fits to all of them. */
export function fitPipelineModel(swept: readonly SweptPipeline[], seed: number): PipelineModel {
  return {
    features: PIPELINE_FEATURES,
    corrections: { time: fitCorrection(swept, "time", seed), energy: fitCorrection(swept, "energy", seed) },
    card: {
      seed,
      pipelines: swept.length,
      rows: swept.flatMap(({ points }) => points).length,
      validation: { time: validate(swept, "time", seed), energy: validate(swept, "energy", seed) },
    },
  };
}
