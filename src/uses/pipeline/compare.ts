import { geometricMean } from "simple-statistics";
import type { Pipeline } from "./pipeline.js";
import { type PipelineOptions, type PipelinePlan, planPipeline, usualObjective } from "./plan.js";

export interface PipelineComparison {
  readonly pipelines: readonly PipelinePlan[];
  /** Of the best, geometric. */
  readonly means: Readonly<Record<"learned" | "analytic" | "unpipelined", number>>;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** Sweeps each pipeline, and sets the two methods and the unpipelined run against its best distance. */
export async function comparePipelines(
  loaded: readonly Pipeline[],
  options: PipelineOptions = {},
): Promise<PipelineComparison> {
  const pipelines: PipelinePlan[] = [];
  const { objective = loaded.map(usualObjective).includes("time") ? "time" : "energy" } = options;
  for (const pipeline of loaded) pipelines.push(await planPipeline(pipeline, { ...options, objective, sweep: true }));
  const mean = (method: keyof PipelineComparison["means"]): number =>
    geometricMean(pipelines.map(({ methods }) => methods[method].ofBest!));
  return {
    pipelines,
    means: { learned: mean("learned"), analytic: mean("analytic"), unpipelined: mean("unpipelined") },
    assumptions: [...new Set(pipelines.flatMap(({ assumptions }) => assumptions))],
    warnings: [...new Set(pipelines.flatMap(({ warnings }) => warnings))],
  };
}
