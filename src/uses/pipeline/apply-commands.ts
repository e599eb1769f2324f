// What `measure` and `rewrite` do with a pipeline file.
import type { Command } from "commander";
import { DEVICE_FLAGS, type DeviceFlags, deviceOptions } from "../../cli/device-options.js";
import { print, withProgress } from "../../cli/output.js";
import { refuseFlags } from "../../cli/refuse-flags.js";
import { writeAtomically } from "../../support/files.js";
import { type PipelineFlags, pipelineOptions } from "./compare-command.js";
import { loadPipeline, type PipelineSpec } from "./load.js";
import { measurePipeline } from "./measure.js";
import type { Pipeline } from "./pipeline.js";
import { rewritePipeline } from "./rewrite.js";
import { measuredPipelineText } from "./text.js";

interface Flags extends PipelineFlags, DeviceFlags, Pick<PipelineSpec, "dataOn"> {
  readonly runAhead?: number;
  readonly sweep?: boolean;
  readonly out?: string;
}

function load(command: Command, file: string, flags: Flags, own: readonly string[]): Promise<Pipeline> {
  const allowed = ["chip", "set", "seed", "json", "model", "dataOn", "runAhead", ...own];
  refuseFlags(command, (name) => !allowed.includes(name), "does not go with a pipeline.");
  return loadPipeline({ ...flags, file });
}

export async function printMeasuredPipeline(command: Command, file: string, flags: Flags): Promise<void> {
  const pipeline = await load(command, file, flags, [...DEVICE_FLAGS, "repeats", "sweep"]);
  const { runAhead, sweep } = flags;
  const options = { ...pipelineOptions(flags, pipeline), ...deviceOptions(flags), runAhead, sweep };
  print(
    await withProgress((monitor) => measurePipeline(pipeline, { ...options, ...monitor })),
    flags,
    measuredPipelineText,
  );
}

export async function printRewrittenPipeline(command: Command, file: string, flags: Flags): Promise<void> {
  const { runAhead, out } = flags;
  const pipeline = await load(command, file, flags, ["out"]);
  const result = await rewritePipeline(pipeline, { ...pipelineOptions(flags, pipeline), runAhead });
  if (out !== undefined) await writeAtomically(out, result.host);
  if (flags.json || out !== undefined)
    return print(result, flags, () => `Wrote ${out}, for a distance of ${result.runAhead}.`);
  // What is printed must build, so the assumptions go where the warnings do.
  print({ warnings: [...result.warnings, ...result.assumptions] }, flags, () => result.host);
}
