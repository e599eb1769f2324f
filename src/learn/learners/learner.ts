import type { Chip } from "../../chip/chip.js";
import { MODEL_FEATURES } from "../model-inputs.js";
import type { Candidate, SweptWorkload } from "../swept-workload.js";

/** Gives each of one workload's candidates a cost; the least is its choice. */
export type Ranker = (candidates: readonly Candidate[]) => number[];

/** A way to learn, from some workloads, which configuration suits another. */
export interface Learner {
  readonly name: string;
  fit(workloads: readonly SweptWorkload[], chip: Chip, seed: number): Ranker | Promise<Ranker>;
}

/** What a learner may see of a candidate. */
export interface FeatureSet {
  readonly name: string;
  of(candidate: Candidate): number[];
}

export const publishedFeatures: FeatureSet = {
  name: "published features",
  of: ({ features, config }) => [
    ...features.filter((_, at) => MODEL_FEATURES[at]!.published),
    config.cpuThreads,
    config.gpuLevel,
  ],
};

export const ourFeatures: FeatureSet = { name: "our features", of: ({ features }) => [...features] };
