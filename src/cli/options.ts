import { type Command, InvalidArgumentError, Option } from "commander";
import { countAssumptions, type Dimension, parseCount, parseNumber, parseQuantity } from "../support/units.js";
import type { WorkloadSpec } from "../workload/workload-spec.js";

export interface JsonFlag {
  readonly json?: boolean;
}

export interface ChipFlags {
  readonly chip?: string;
  readonly set?: string[];
}

const NAMED_AS_IN_SPEC = [
  "kernel",
  "global",
  "local",
  "offset",
  "grid",
  "block",
  "shared",
  "compiler",
  "fastMath",
  "registers",
  "warm",
  "dataOn",
  "only",
  "independent",
  "seed",
] as const;

export interface WorkloadFlags extends ChipFlags, JsonFlag, Pick<WorkloadSpec, (typeof NAMED_AS_IN_SPEC)[number]> {
  readonly arg?: Record<string, string>;
  readonly buffer?: Record<string, string>;
  readonly define?: string[];
  readonly include?: string[];
  readonly source?: string[];
}

export function addJsonOption(command: Command): Command {
  return command.option("--json", "print one JSON document");
}

export function addSeedOption(command: Command): Command {
  return command.option("--seed <n>", "fixes all randomness (default: 1)", wholeNumber(0, 2 ** 32 - 1));
}

function addSetOption(command: Command): Command {
  return command.option("--set <field=value>", "change a field of the chip, such as llc.size=8MiB", collect);
}

export function addChipOptions(command: Command): Command {
  return addSetOption(
    command.option(
      "--chip <name|file>",
      "a preset or a chip file (default: $COTUNE_CHIP, this machine after cotune setup, or comet-lake)",
    ),
  );
}

export const WORKLOAD_GROUP = "Workload:";

/** The flags that describe a workload and its chip, with --seed and --json. */
export function addWorkloadOptions(command: Command): Command {
  command
    .optionsGroup(WORKLOAD_GROUP)
    .option("--kernel <name>", "the kernel, if the file has several")
    .option("--global <x,y,z>", "work-items in each dimension")
    .option("--local <x,y,z>", "work-items of one group")
    .option("--grid <x,y,z>", "groups in each dimension, instead of --global")
    .option("--block <x,y,z>", "CUDA's name for --local")
    .option("--offset <x,y,z>", "the first global id")
    .option("--arg <name=value>", "a scalar argument, a struct's NAME.FIELD, or a __local pointer's bytes", assignment)
    .option("--buffer <name=spec>", "zeros, iota, const:V, random:LO:HI, or a .npy, .bin or .mtx file", assignment)
    .option("--shared <bytes>", "dynamic shared memory per block")
    .option("-D, --define <name[=value]>", "define a macro", collect)
    .option("-I, --include <folder>", "search a folder for headers", collect)
    .option("--source <file>", "a further file that defines functions which the kernel calls", collect)
    .addOption(new Option("--compiler <name>", "force a front end for CUDA").choices(["embedded", "nvcc"]))
    .option("--fast-math", "the kernel is built with --use_fast_math or -cl-fast-relaxed-math")
    .option("--independent", "no work-group depends on another, so the launch may be split")
    .addOption(new Option("--only <device>", "leave the other device out").choices(["cpu", "gpu"]))
    .option("--registers <n>", "registers per work-item, overriding the estimate", wholeNumber(1, 1024))
    .option("--warm", "the caches hold what an identical launch left")
    .addOption(
      new Option("--data-on <side>", "where buffers start and end with a discrete GPU (default: host)").choices([
        "host",
        "device",
      ]),
    );
  return addJsonOption(addSeedOption(addChipOptions(command).optionsGroup("Options:")));
}

export function workloadSpec(file: string, flags: WorkloadFlags): WorkloadSpec {
  const { chip, set, arg: args, buffer: buffers, define: defines, include: includes, source: sources } = flags;
  const same = Object.fromEntries(NAMED_AS_IN_SPEC.map((name) => [name, flags[name]]));
  return { file, ...same, chip, set, args, buffers, defines, includes, sources };
}

export function addExamples(command: Command, ...examples: string[]): Command {
  const heading = examples.length > 1 ? "Examples:" : "Example:";
  return command.addHelpText("after", ["", heading, ...examples.map((example) => `  ${example}`)].join("\n"));
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function number(text: string): number {
  const value = parseNumber(text);
  if (value === undefined) throw new InvalidArgumentError("It must be a number.");
  return value;
}

/** What reading the flags assumed. */
export const flagAssumptions: string[] = [];

export function wholeNumber(least = 0, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = parseCount(text);
    flagAssumptions.push(...countAssumptions([text]));
    if (value !== undefined && Number.isInteger(value) && value >= least && value <= most) return value;
    const range = most < Number.MAX_SAFE_INTEGER ? `to ${most}` : "up";
    throw new InvalidArgumentError(`It must be a whole number from ${least} ${range}.`);
  };
}

export const seconds = quantityOf("time", "0.003 or 3ms");
export const bytes = quantityOf("size", "4096 or 768KiB");

function quantityOf(dimension: Dimension, examples: string): (text: string) => number {
  return (text) => {
    const value = parseQuantity(text, dimension);
    if (value !== undefined && value >= 0) return value;
    throw new InvalidArgumentError(`It must be a ${dimension} that is not negative, such as ${examples}.`);
  };
}

export function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([^=\s]+)\s*=\s*(.+)$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError("It must be NAME=VALUE.");
  return { ...earlier, [name]: value };
}
