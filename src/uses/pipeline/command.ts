import { type Command, Option } from "commander";
import { addHtmlOption, writePage } from "../../cli/html.js";
import { addModelOptions } from "../../cli/model-options.js";
import { CHOICES } from "../../cli/option-schemas.js";
import { addChipOptions, addExamples, addJsonOption, addSeedOption } from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { refuseFlags } from "../../cli/refuse-flags.js";
import { type PipelineFlags, pipelineOptions } from "./compare-command.js";
import { loadPipeline, type PipelineSpec } from "./load.js";
import { planPipeline } from "./plan.js";
import { pipelineText } from "./text.js";

interface Flags extends PipelineFlags, Pick<PipelineSpec, "mode"> {
  readonly sweep?: boolean;
  readonly exact?: boolean;
}

export function define(command: Command): void {
  command
    .description("say how far a producer may run ahead of its consumer, so that their data passes on chip")
    .argument("<file>", "a pipeline file")
    .option("--sweep", "simulate the whole curve of distances")
    .option("--exact", "in a sweep, simulate every work-group")
    .addOption(new Option("--mode <mode>", "overlap the stages, or let them take turns").choices(CHOICES.mode));
  addHtmlOption(command, "; it implies --sweep");
  addJsonOption(addSeedOption(addChipOptions(addModelOptions(command, "energy, or time on a discrete GPU"))));
  addExamples(
    command,
    "cotune pipeline data/examples/pipelines/kmeans.yaml",
    "cotune pipeline data/examples/pipelines/edges.yaml --sweep --chip comet-lake --objective time",
  );
  command.action(async (file: string, flags: Flags) => {
    const { html, exact } = flags;
    const sweep = flags.sweep || html !== undefined;
    if (!sweep) refuseFlags(command, (name) => name === "exact", "needs --sweep.");
    const pipeline = await loadPipeline({ ...flags, file });
    const options = { ...pipelineOptions(flags, pipeline), sweep, exact };
    const plan = await withProgress((monitor) => planPipeline(pipeline, { ...options, ...monitor }));
    print(plan, flags, pipelineText);
    await writePage(flags, async () => (await import("./page.js")).pipelinePage([plan]));
  });
}
