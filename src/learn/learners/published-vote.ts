import { RandomForestClassifier } from "ml-random-forest";
import { mean, modeFast } from "simple-statistics";
import { bestClass, CLASSES, classOf } from "../config-class.js";
import { boost, extraTrees } from "../ensembles.js";
import { bestSeconds, type SweptWorkload } from "../swept-workload.js";
import { type Ensemble, ensembleValue } from "../../support/trees.js";
import type { FeatureSet, Learner } from "./learner.js";
import { PLAIN_BOOSTING } from "./published-regression.js";

/** The library grows trees slowly, so the forest is small and each tree sees few features. */
const FOREST = {
  nEstimators: 9,
  replacement: false,
  useSampleBagging: true,
  noOOB: true,
  treeOptions: { maxDepth: 6 },
};
const FEATURES_PER_TREE = 10;

/** How near the best each pair of threads and level comes on average, which picks one within a class. */
function usualScores(workloads: readonly SweptWorkload[]): Map<string, number> {
  const scores = new Map<string, number[]>();
  for (const workload of workloads) {
    for (const { config, seconds } of workload.rows) {
      const key = `${config.cpuThreads} ${config.gpuLevel}`;
      scores.set(key, [...(scores.get(key) ?? []), bestSeconds(workload) / seconds]);
    }
  }
  return new Map([...scores].map(([key, values]) => [key, mean(values)]));
}

/** Park's Model 2: a forest, boosting and extra trees vote on the class of the best configuration. */
export function publishedVote(features: FeatureSet): Learner {
  return {
    name: `Model 2, ${features.name}`,
    fit(workloads, chip, seed) {
      const inputs = workloads.map(({ rows }) => features.of(rows.at(-1)!));
      const labels = workloads.map((workload) => CLASSES.indexOf(bestClass(workload, chip)));
      const forest = new RandomForestClassifier({
        ...FOREST,
        seed,
        maxFeatures: Math.min(FEATURES_PER_TREE, inputs[0]!.length),
      });
      forest.train(inputs, labels);
      const perClass = CLASSES.map((_, label) =>
        inputs.map((row, at) => ({ inputs: row, target: Number(labels[at] === label) })),
      );
      const voters: Ensemble[][] = [
        perClass.map((examples) => boost(examples, PLAIN_BOOSTING, seed)),
        perClass.map((examples) => extraTrees(examples, seed)),
      ];
      const usual = usualScores(workloads);
      return (candidates) => {
        const asked = features.of(candidates.at(-1)!);
        const votes = voters.map((ensembles) => {
          const scores = ensembles.map((ensemble) => ensembleValue(ensemble, asked));
          return scores.indexOf(Math.max(...scores));
        });
        const chosen = CLASSES[modeFast([...votes, ...forest.predict([asked])])];
        return candidates.map(
          ({ config }) =>
            Number(classOf(config, chip) !== chosen) - (usual.get(`${config.cpuThreads} ${config.gpuLevel}`) ?? 0),
        );
      };
    },
  };
}
