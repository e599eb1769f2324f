// The library's pipelines. Each part is loaded on first use.
import type * as comparing from "./pipeline/compare.js";
import type * as loading from "./pipeline/load.js";
import type * as planning from "./pipeline/plan.js";
import type * as training from "./pipeline/train.js";

export type { Pipeline } from "../analysis/pipeline/pipeline.js";
export type { PipelineComparison } from "./pipeline/compare.js";
export type { PipelineSpec } from "./pipeline/load.js";
export type { PipelineOptions, PipelinePlan } from "./pipeline/plan.js";

export const loadPipeline: typeof loading.loadPipeline = async (...args) =>
  (await import("./pipeline/load.js")).loadPipeline(...args);

export const planPipeline: typeof planning.planPipeline = async (...args) =>
  (await import("./pipeline/plan.js")).planPipeline(...args);

export const comparePipelines: typeof comparing.comparePipelines = async (...args) =>
  (await import("./pipeline/compare.js")).comparePipelines(...args);

export const trainPipelines: typeof training.trainPipelines = async (...args) =>
  (await import("./pipeline/train.js")).trainPipelines(...args);
