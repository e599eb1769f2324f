import type { Command } from "commander";
import {
  addChipOptions,
  addExamples,
  addJsonOption,
  addSeedOption,
  assignment,
  collect,
  seconds,
  type WorkloadFlags,
  workloadSpec,
} from "../../cli/options.js";
import { print } from "../../cli/output.js";
import { nested, type NestedOptions } from "./nested.js";
import { nestedText } from "./text.js";

export function define(command: Command): void {
  command
    .description("find the inner loops of OpenMP loops that the threads could offload, and simulate the gain")
    .argument("<file>", "C source with OpenMP directives")
    .option("--arg <name=value>", "a function's argument or a global variable", assignment)
    .option("--buffer <name=spec>", "an array's contents: zeros, iota, const:V, random:LO:HI or a file", assignment)
    .option("-D, --define <name[=value]>", "define a macro", collect)
    .option("-I, --include <folder>", "search a folder for headers", collect)
    .option("--launch-latency <time>", "the cost of one launch, such as 4.5us (default: the chip's)", seconds)
    .option("--distinct-pointers", "vouch that pointers of different names never overlap");
  addJsonOption(addSeedOption(addChipOptions(command)));
  addExamples(
    command,
    "cotune nested data/examples/nested/forces.c --arg n=4096 --chip gem5-gpu",
    "cotune nested data/examples/nested/alignment.c --chip gem5-gpu --launch-latency 0.1us",
  );
  command.action(async (file: string, flags: WorkloadFlags & NestedOptions) => {
    const { launchLatency, distinctPointers } = flags;
    print(await nested(workloadSpec(file, flags), { launchLatency, distinctPointers }), flags, nestedText);
  });
}
