import { type Chip, sharesLastLevel } from "../../chip/chip.js";
import { modelOfChip } from "../../learn/choose-model.js";
import { writeModel } from "../../learn/model-file.js";
import type { PipelineCard, PipelineModel } from "../../learn/model.js";
import { InputError } from "../../support/errors.js";
import { checkWritable } from "../../support/files.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { DEFAULT_SEED } from "../../workload/workload-spec.js";
import { candidateDistances, formulaDistance, legalBelow, legalDistances } from "./analytic/distances.js";
import { candidatesOf, miniatureScale } from "./learn/features.js";
import { fitPipelineModel, type SweptPipeline } from "./learn/fit.js";
import { randomPipelines } from "./microbench/random-pipelines.js";
import type { Pipeline } from "./pipeline.js";
import { miniature } from "./sim/miniature.js";
import { PipelineSimulation } from "./sim/simulation.js";

export interface PipelineTrainingOptions extends Monitor {
  readonly seed: number;
  readonly quick: boolean;
}

const PIPELINES = { quick: 50, full: 160 };

function sweepPipeline(pipeline: Pipeline): SweptPipeline {
  const simulation = new PipelineSimulation(pipeline);
  const points = candidatesOf(pipeline, candidateDistances(pipeline), true).map((candidate) => {
    const { seconds, dram } = simulation.run(candidate.distance);
    return { ...candidate, cost: { time: seconds, energy: dram.joules } };
  });
  return { formula: legalBelow(legalDistances(pipeline), formulaDistance(pipeline)), points };
}

/** Generates pipelines, simulates each at all its candidate distances, and learns what the formulas get wrong. */
export async function trainPipelineModel(chip: Chip, options: PipelineTrainingOptions): Promise<PipelineModel> {
  const total = PIPELINES[options.quick ? "quick" : "full"];
  const small = miniature(chip, miniatureScale(chip));
  const swept: SweptPipeline[] = [];
  for await (const pipeline of randomPipelines(small, total, options.seed)) {
    await checkpoint(options, { task: "Sweeping pipelines", done: swept.length, total });
    swept.push(sweepPipeline(pipeline));
  }
  return fitPipelineModel(swept, options.seed);
}

/** Replaces that part of the model file `out`, and leaves the rest. */
export async function trainPipelines(
  chip: Chip,
  options: Partial<PipelineTrainingOptions> & { readonly out: string },
): Promise<PipelineCard> {
  const { out, seed = DEFAULT_SEED, quick = false } = options;
  if (!sharesLastLevel(chip)) {
    throw new InputError(`The CPU and GPU of ${chip.name} share no cache, so its pipelines need no model.`);
  }
  const model = await modelOfChip(chip, { model: out });
  checkWritable(out, "model file");
  const pipeline = await trainPipelineModel(chip, { ...options, seed, quick });
  await writeModel(out, { ...model!, pipeline });
  return pipeline.card;
}
