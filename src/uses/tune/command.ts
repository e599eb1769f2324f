import { type Command, InvalidArgumentError, Option } from "commander";
import { addDeviceOptions, type DeviceFlags, deviceOptions } from "../../cli/device-options.js";
import { addHtmlOption, type HtmlFlag, writePage } from "../../cli/html.js";
import {
  addExamples,
  addWorkloadOptions,
  assignment,
  collect,
  seconds,
  wholeNumber,
  type WorkloadFlags,
  workloadSpec,
} from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { refuseFlags } from "../../cli/refuse-flags.js";
import { InputError } from "../../support/errors.js";
import { writeAtomically } from "../../support/files.js";
import { parseCount } from "../../support/units.js";
import type { TuningSpec } from "./file.js";
import { choiceHeader, choiceJson, t4Json } from "./outputs.js";
import { tuneOver } from "./table.js";
import { tableText, tuningText } from "./text.js";
import { MOST_RUNS, tune, type TuneOptions } from "./tune.js";

type TuneFlags = WorkloadFlags &
  DeviceFlags &
  HtmlFlag &
  Pick<TuneOptions, "method" | "measure" | "timeLimit" | "runLimit" | "verify" | "jobs"> &
  Pick<TuningSpec, "restrict" | "default" | "scratch" | "replay"> & {
    readonly param?: Record<string, string>;
    readonly over?: Record<string, string>;
    readonly model?: string;
    readonly out?: string;
    readonly t4?: string;
  };

/** `BX=16,BY=8`, or the same with spaces. */
function assignments(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  return text
    .trim()
    .split(/[,\s]+(?=\w+\s*=)/)
    .reduce((all, each) => assignment(each, all), earlier);
}

function parameter(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [name] = Object.keys(assignment(text));
  if (Object.hasOwn(earlier, name!))
    throw new InvalidArgumentError(`${name} is given twice. Put all its values in one list.`);
  return assignment(text, earlier);
}

async function tuneKernel(file: string, flags: TuneFlags, command: Command): Promise<void> {
  const { param: params, restrict, scratch, replay, out, t4, method, measure, timeLimit, verify, jobs, model } = flags;
  if (out && !/\.(?:json|h|hpp|cuh|inc)$/i.test(out))
    throw new InputError(`--out writes a header or JSON. End ${out} in .h or .json.`);
  if (flags.over) refuseFlags(command, (name) => name === "html" || name === "t4", "does not go with --over.");
  const spec = { ...workloadSpec(file, flags), params, restrict, default: flags.default, scratch, replay };
  const options = {
    ...deviceOptions(flags),
    method,
    measure,
    timeLimit,
    runLimit: flags.runLimit,
    verify,
    jobs,
    model,
  };
  const over = Object.entries(flags.over ?? {}).map(([name, list]) => [
    name,
    list.split(",").map((value) => parseCount(value) ?? value.trim()),
  ]);
  const result = await withProgress(async (monitor) =>
    flags.over
      ? tuneOver(spec, Object.fromEntries(over), { ...options, ...monitor })
      : tune(spec, { ...options, ...monitor }),
  );
  print(result, flags, (each) => ("cases" in each ? tableText(each) : tuningText(each)));
  if (out) await writeAtomically(out, /\.json$/i.test(out) ? choiceJson(result) : choiceHeader(result));
  if ("cases" in result) return;
  if (t4) await writeAtomically(t4, t4Json(result));
  await writePage(flags, async () => (await import("./page.js")).tuningPage(result));
}

export function define(command: Command): void {
  command
    .description("choose a kernel's own parameters, such as its block, its tile and its work per thread")
    .argument("<file>", "a kernel, a tuning file or a T1 file")
    .option(
      "--param <name=values>",
      "a parameter and its values, such as BX=16,32 or 'BX=range(32,1025,32)'",
      parameter,
    )
    .option("--restrict <expression>", "what a configuration must satisfy, such as '32 <= BX*BY <= 1024'", collect)
    .option("--default <name=value,...>", "the configuration in use now", assignments)
    .option("--scratch <buffer>", "a buffer that configurations may write differently", collect)
    .option("--measure <n>", "spend n runs on this machine's device, or on --replay", wholeNumber(0, MOST_RUNS))
    .option("--replay <file>", "answer the runs from a Kernel Tuner cache, a T4 file or a CSV with time_ms")
    .option("--time-limit <time>", "stop predicting after this long (default: 300s)", seconds)
    .option("--verify", "simulate the leaders, and order them by that")
    .addOption(
      new Option("--method <method>", "the trained model, or formulas alone (default: learned)").choices([
        "learned",
        "analytic",
      ]),
    )
    .option("--model <file>", "a model that was trained for the chip")
    .option(
      "--over <name=values>",
      "tune for each of these sizes or chips, such as n=1024,4096 or chip=h200,rtx-3090",
      parameter,
    )
    .option("--out <file>", "write the choice as a header (.h) or as JSON (.json)")
    .option("--t4 <file>", "write every result in the T4 format")
    .option("--jobs <n>", "worker threads (default: one for each core)", wholeNumber(1, 1024));
  addDeviceOptions(command, "--run-limit");
  addExamples(
    addWorkloadOptions(addHtmlOption(command)),
    "cotune tune data/examples/tuning/distances.yaml --chip h100-host",
    "cotune tune scale.cu --arg n=16777216 --param BX=64,256 --param ITEMS=1,4 --block BX --grid 'n/(BX*ITEMS)'",
  );
  command.action(tuneKernel);
}
