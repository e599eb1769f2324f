import type { Command } from "commander";
import { type HtmlFlag, writePage } from "../../cli/html.js";
import { type ModelFlags, modelOptions } from "../../cli/model-options.js";
import type { ChipFlags, JsonFlag } from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { refuseFlags } from "../../cli/refuse-flags.js";
import { InputError } from "../../support/errors.js";
import { fileKind } from "../../workload/file-kind.js";
import { comparePipelines } from "./compare.js";
import { loadPipeline } from "./load.js";
import type { Pipeline } from "./pipeline.js";
import type { PipelineOptions } from "./plan.js";
import { pipelineComparisonText, pipelineText } from "./text.js";

export interface PipelineFlags extends ChipFlags, ModelFlags, JsonFlag, HtmlFlag {
  readonly seed?: number;
}

const PIPELINE_FLAGS = ["chip", "set", "seed", "json", "html", "model", "objective"];

export function pipelineOptions(flags: PipelineFlags, { chipSpec }: Pipeline): PipelineOptions {
  return modelOptions(flags, chipSpec ?? {});
}

/** What `compare` does with pipeline files. */
export async function printPipelineComparison(
  command: Command,
  files: readonly string[],
  flags: PipelineFlags,
): Promise<void> {
  const other = files.find((file) => fileKind(file) !== "pipeline");
  if (other) throw new InputError(`${other} is not a pipeline. Compare pipelines by themselves.`);
  refuseFlags(
    command,
    (name) => !PIPELINE_FLAGS.includes(name),
    "does not go with a pipeline. Say it in the file's stage.",
  );
  const pipelines: Pipeline[] = [];
  for (const file of files) pipelines.push(await loadPipeline({ ...flags, file }));
  const options = pipelineOptions(flags, pipelines[0]!);
  const comparison = await withProgress((monitor) => comparePipelines(pipelines, { ...options, ...monitor }));
  if (pipelines.length === 1) print(comparison.pipelines[0]!, flags, pipelineText);
  else print(comparison, flags, pipelineComparisonText);
  await writePage(flags, async () => (await import("./page.js")).pipelinePage(comparison.pipelines));
}
