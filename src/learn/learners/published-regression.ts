import { mean } from "simple-statistics";
import { boost, type BoostingSettings, extraTrees, randomForest } from "../ensembles.js";
import { bestSeconds } from "../swept-workload.js";
import { ensembleValue } from "../../support/trees.js";
import type { FeatureSet, Learner } from "./learner.js";

/** scikit-learn's defaults, but for the share of the features that a split tries. */
export const PLAIN_BOOSTING: BoostingSettings = {
  trees: 100,
  depth: 3,
  scale: 0.1,
  leafRows: 1,
  featureShare: 0.4,
  rowShare: 1,
  randomThresholds: false,
  residualLimit: Infinity,
};

/** Park's Model 1: boosting, a random forest and extra trees, averaged, on time over the workload's best. */
export function publishedRegression(features: FeatureSet): Learner {
  return {
    name: `Model 1, ${features.name}`,
    fit(workloads, _chip, seed) {
      const examples = workloads.flatMap((workload) =>
        workload.rows.map((row) => ({ inputs: features.of(row), target: row.seconds / bestSeconds(workload) })),
      );
      const ensembles = [
        boost(examples, PLAIN_BOOSTING, seed),
        randomForest(examples, seed),
        extraTrees(examples, seed),
      ];
      return (candidates) =>
        candidates.map(features.of).map((inputs) => mean(ensembles.map((each) => ensembleValue(each, inputs))));
    },
  };
}
