import { type KernelLaunch, launchOf, rewriteKernels } from "../../apply/rewrite/rewrite.js";
import { NO_THROTTLE } from "../../apply/rewrite/throttle.js";
import { InputError } from "../../support/errors.js";
import { checkChunks } from "./chunks.js";
import type { StageDevice } from "./file.js";
import { launchLoop } from "./launch-loop.js";
import type { Pipeline } from "./pipeline.js";
import { type PipelineOptions, planPipeline } from "./plan.js";

export interface RewritePipelineOptions extends Pick<PipelineOptions, "model" | "chipFlags" | "objective"> {
  /** Instead of the advised distance. */
  readonly runAhead?: number;
}

/** A stage's kernel for any slice, with the launch that does the whole. */
export interface RewrittenStage extends KernelLaunch {
  readonly name: string;
  readonly device: StageDevice;
  /** The groups of the first stage by which it stays behind. */
  readonly lag: number;
}

export interface RewrittenPipeline {
  readonly runAhead: number;
  readonly stages: readonly RewrittenStage[];
  /** A C header with the stages' sources and the loop that launches them in chunks. */
  readonly host: string;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

export async function rewritePipeline(
  pipeline: Pipeline,
  options: RewritePipelineOptions = {},
): Promise<RewrittenPipeline> {
  if (pipeline.isGenerated)
    throw new InputError(`${pipeline.name} gives a stage only in bytes. To rewrite it, give every stage a kernel.`);
  if (new Set(pipeline.stages.map(({ subject }) => subject.workload.kernel.language)).size > 1)
    throw new InputError(`${pipeline.name} mixes OpenCL and CUDA, and one loop launches only one of them.`);
  const stranded = pipeline.stages.find(
    ({ device, subject }) => device === "cpu" && subject.workload.kernel.language === "cuda",
  );
  if (stranded)
    throw new InputError(`${pipeline.name}: no CPU runs the CUDA kernel ${stranded.name}. Give it device: gpu.`);
  const plan = await planPipeline(pipeline, options);
  const { runAhead = plan.runAhead } = options;
  checkChunks(pipeline, runAhead);
  const stages: RewrittenStage[] = [];
  for (const { name, device, lag, subject } of pipeline.stages) {
    const [sliced] = await rewriteKernels(subject, [NO_THROTTLE]);
    stages.push({ name, device, lag, ...launchOf(sliced!, subject.workload, NO_THROTTLE) });
  }
  const unpaid = options.runAhead === undefined && !plan.pays ? [`${plan.verdict} The loop has one chunk.`] : [];
  return {
    runAhead,
    stages,
    host: launchLoop(pipeline, runAhead, stages),
    assumptions: plan.assumptions,
    warnings: [...plan.warnings, ...unpaid],
  };
}
