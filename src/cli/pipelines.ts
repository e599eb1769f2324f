import type { Command } from "commander";
import { comparePipelines, fileKind, InputError, loadPipeline, type Pipeline, type PipelineOptions } from "../index.js";
import { pipelineComparisonText, pipelineText } from "../report/pipeline.js";
import { type HtmlFlag, writePipelinePage } from "./html.js";
import { type ModelFlags, modelOptions } from "./model-options.js";
import type { ChipFlags, JsonFlag } from "./options.js";
import { print, withProgress } from "./output.js";
import { refuseFlags } from "./refuse-flags.js";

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
  if (flags.html) await writePipelinePage(flags.html, comparison.pipelines);
}
