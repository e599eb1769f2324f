import { type Chip, sharesLastLevel } from "../../chip/chip.js";
import { modelOfChip, type ModelOptions, retrainingRemedy } from "../../learn/choose-model.js";
import { hasCurrentFeatures } from "../../learn/model-file.js";
import type { PipelineModel } from "../../learn/model.js";
import { PIPELINE_FEATURES } from "./learn/features.js";

/** Only a chip whose CPU and GPU share a cache has a model of pipelines; for any other, none is missed. */
export async function choosePipelineModel(
  chip: Chip,
  options: ModelOptions,
): Promise<{ model?: PipelineModel; warnings: string[] }> {
  if (!sharesLastLevel(chip) && options.model === undefined) return { warnings: [] };
  const whole = await modelOfChip(chip, options);
  const model = whole?.pipeline;
  if (model?.features.join() === PIPELINE_FEATURES.join() && hasCurrentFeatures(whole!)) return { model, warnings: [] };
  if (!sharesLastLevel(chip)) return { warnings: [] };
  const problem = model
    ? "The model of pipelines was made for other features than this release computes"
    : "There is no model of pipelines for this chip's parameters";
  return { warnings: [`${problem}, so the formulas answer. ${retrainingRemedy(options)}`] };
}
