import { type Command, Option } from "commander";
import {
  addExamples,
  addWorkloadOptions,
  bytes,
  number,
  wholeNumber,
  type WorkloadFlags,
  workloadSpec,
} from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { refuseFlags } from "../../cli/refuse-flags.js";
import { InputError } from "../../support/errors.js";
import { loadSubject } from "../subject.js";
import { type Schedule, SCHEDULE_ALGORITHMS, scheduleGroups } from "./packing/steps.js";
import { parseSizes, readSizes } from "./read-sizes.js";
import { schedule, type ScheduleOptions } from "./schedule.js";
import { kernelScheduleText, scheduleText } from "./text.js";
import { writeScheduleOrder } from "./write-order.js";

interface Flags extends WorkloadFlags, ScheduleOptions {
  readonly sizes?: string;
  readonly sizesFile?: string;
  readonly out?: string;
}

const WITHOUT_KERNEL = [
  "sizes",
  "sizesFile",
  "capacity",
  "maxConcurrent",
  "syncCost",
  "algorithm",
  "out",
  "seed",
  "json",
];

export function define(command: Command): void {
  command
    .description("order work-groups so that those running together fit the shared cache")
    .argument("[file]", "a kernel or workload file, whose groups' working sets are traced");
  addWorkloadOptions(command)
    .option("--sizes <list>", "the groups' working sets, instead of a kernel")
    .addOption(new Option("--sizes-file <file>", "the same from a file, one to a line").conflicts("sizes"))
    .option("--capacity <size>", "what a step may hold (default for a kernel: the GPU's L2)", bytes)
    .option(
      "--max-concurrent <n>",
      "the most groups in a step (default: all that fit the GPU, or no limit)",
      wholeNumber(1),
    )
    .option("--sync-cost <steps>", "the cost of a change of concurrency, up to 1 (default: 0.5)", number)
    .addOption(new Option("--algorithm <name>", "(default: search)").choices(SCHEDULE_ALGORITHMS))
    .option("--simulate", "run the schedule and the blind order on the simulator")
    .option("--out <file>", "write the order of the groups, as CSV or, to a .bin file, as 32-bit integers");
  addExamples(
    command,
    "cotune schedule --sizes 1,8,3,1,2,2,1,7,4,4,2,5 --capacity 10 --max-concurrent 4",
    "cotune schedule spmv.yaml --chip fermi --simulate --out order.csv",
  );

  command.action(async (file: string | undefined, flags: Flags) => {
    if (file === undefined) {
      refuseFlags(
        command,
        (name) => !WITHOUT_KERNEL.includes(name),
        "needs a kernel. Name its file, or drop the flag.",
      );
      return finish(fromSizes(flags), flags, scheduleText);
    }
    refuseFlags(command, (name) => name.startsWith("sizes"), `stands for a kernel. Give either it or ${file}.`);
    const subject = await loadSubject(workloadSpec(file, flags));
    return finish(
      await withProgress((monitor) => schedule(subject, { ...flags, ...monitor })),
      flags,
      kernelScheduleText,
    );
  });
}

function fromSizes({ sizes: list, sizesFile, capacity, maxConcurrent, syncCost, algorithm, seed }: Flags): Schedule {
  if (list === undefined && sizesFile === undefined) {
    throw new InputError("There is nothing to schedule. Name a kernel's file, or give --sizes 1,8,3 --capacity 10.");
  }
  if (capacity === undefined) throw new InputError("Sizes need a cache to fit. Add --capacity, in the same unit.");
  const sizes = list === undefined ? readSizes(sizesFile!) : parseSizes(list, "--sizes");
  return scheduleGroups({ sizes, capacity, maxConcurrent: maxConcurrent ?? sizes.length, syncCost, algorithm, seed });
}

async function finish<Result extends Schedule>(
  result: Result,
  flags: Flags,
  text: (result: Result) => string,
): Promise<void> {
  if (flags.out !== undefined) await writeScheduleOrder(flags.out, result);
  print(result, flags, text);
}
