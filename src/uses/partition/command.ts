import { type Command, InvalidArgumentError, Option } from "commander";
import { addDeviceOptions, DEVICE_FLAGS, type DeviceFlags } from "../../cli/device-options.js";
import { CHOICES } from "../../cli/option-schemas.js";
import {
  addExamples,
  addWorkloadOptions,
  number,
  seconds,
  wholeNumber,
  type WorkloadFlags,
  workloadSpec,
} from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { refuseFlags } from "../../cli/refuse-flags.js";
import { loadSubject } from "../subject.js";
import { partition, type PartitionOptions } from "./from-kernel.js";
import { partitionFromTimings } from "./from-timings.js";
import type { Timing } from "./next-share.js";
import { partitionOnDevices } from "./on-devices.js";
import { readTimings } from "./read-timings.js";
import { kernelPartitionText, timedPartitionText } from "./text.js";
import { writePartitionOrder } from "./write-order.js";

interface Flags
  extends
    WorkloadFlags,
    DeviceFlags,
    Pick<PartitionOptions, "cpuSeconds" | "gpuSeconds" | "minGain" | "times" | "objective" | "refine" | "verify"> {
  readonly transferSeconds?: number;
  readonly fixedTransferSeconds?: number;
  readonly timing?: Timing[];
  readonly timings?: string;
  readonly minSaving?: number;
  readonly cpu?: number;
  readonly gpu?: number;
  readonly device?: boolean;
  readonly sort: boolean;
  readonly out?: string;
}

const ONLY_WITHOUT_KERNEL = ["transferSeconds", "fixedTransferSeconds", "timing", "timings"];
const ONLY_WITHOUT_DEVICE = [
  "cpuSeconds",
  "gpuSeconds",
  "minGain",
  "minSaving",
  "times",
  "objective",
  "sort",
  "refine",
  "verify",
  "out",
];
const WITHOUT_KERNEL = [...ONLY_WITHOUT_KERNEL, "cpuSeconds", "gpuSeconds", "minGain", "minSaving", "json", "seed"];

export function define(command: Command): void {
  command
    .description("split the work between CPU and GPU, from your own timings or from a kernel")
    .argument("[file]", "a kernel or workload file");
  addWorkloadOptions(command)
    .option("--min-gain <fraction>", "the least part of the time that a split must save (default: 5%)", fraction)
    .option(
      "--min-saving <time>",
      "the least time that it must save (default: 50us, or the chip's launch latency)",
      seconds,
    )
    .optionsGroup("Your own timings:")
    .option("--cpu-seconds <time>", "the whole workload on the CPU", seconds)
    .option("--gpu-seconds <time>", "the whole workload on the GPU, without transfers", seconds)
    .option("--transfer-seconds <time>", "to move all the data that is split with the work", seconds)
    .option("--fixed-transfer-seconds <time>", "to move what the GPU needs whatever its share", seconds)
    .option("--timing <share=time>", "a whole run at a GPU share; repeat it for several", timing)
    .option("--timings <file>", "the same as CSV, with the columns gpuShare and seconds")
    .optionsGroup("For a kernel:")
    .addOption(
      new Option(
        "--times <source>",
        "the formulas, the model, or the simulator on all, an eighth or three sizes (default: estimate)",
      ).choices(CHOICES.times),
    )
    .addOption(new Option("--objective <name>", "(default: time)").choices(CHOICES.splitObjective))
    .option("--cpu <threads>", "CPU threads (default: all)", wholeNumber(1))
    .option("--gpu <level>", "GPU level (default: 8)", wholeNumber(1, 8))
    .option("--no-sort", "keep the groups in their own order")
    .option("--refine", "simulate every group of the split and balance it anew, up to four times")
    .option("--verify", "simulate every group of the split, and of the split by count")
    .option("--out <file>", "write each device's groups in order, as CSV or, to a .bin file, as 32-bit integers")
    .option("--device", "time the shares on this machine's devices");
  addDeviceOptions(command);
  addExamples(
    command,
    "cotune partition --cpu-seconds 12ms --gpu-seconds 2ms --transfer-seconds 3ms",
    "cotune partition --cpu-seconds 12ms --gpu-seconds 5ms --timing 0.7=4.4ms",
    "cotune partition spmv.yaml --chip kaveri --times profile",
  );

  command.action(async (file: string | undefined, flags: Flags) => {
    const options = { ...flags, minSavingSeconds: flags.minSaving };
    if (file === undefined) {
      refuseFlags(
        command,
        (name) => !WITHOUT_KERNEL.includes(name),
        "needs a kernel. Name its file, or drop the flag.",
      );
      const timings = [
        ...(flags.timings === undefined ? [] : await readTimings(flags.timings)),
        ...(flags.timing ?? []),
      ];
      return print(partitionFromTimings({ ...options, timings }), flags, timedPartitionText);
    }
    refuseFlags(
      command,
      (name) => ONLY_WITHOUT_KERNEL.includes(name),
      `does not go with a kernel. Drop it or ${file}.`,
    );
    if (flags.device) refuseFlags(command, (name) => ONLY_WITHOUT_DEVICE.includes(name), "does not go with --device.");
    else refuseFlags(command, (name) => DEVICE_FLAGS.includes(name), "needs --device.");
    const subject = await loadSubject(workloadSpec(file, flags));
    const resources = { cpuThreads: flags.cpu, gpuLevel: flags.gpu };
    if (flags.device) {
      const timed = await withProgress((monitor) =>
        partitionOnDevices(subject, { ...flags, ...resources, ...monitor }),
      );
      return print(timed, flags, timedPartitionText);
    }
    const result = await withProgress((monitor) => partition(subject, { ...options, ...resources, ...monitor }));
    if (flags.out !== undefined) await writePartitionOrder(flags.out, result);
    print(result, flags, kernelPartitionText);
  });
}

function fraction(text: string): number {
  const value = text.trim().endsWith("%") ? number(text.trim().slice(0, -1)) / 100 : number(text);
  if (value >= 0 && value <= 1) return value;
  throw new InvalidArgumentError("It must be from 0 to 1, or a percentage such as 40%.");
}

function timing(text: string, earlier: readonly Timing[] = []): Timing[] {
  const [share, time, ...rest] = text.split("=");
  if (!share || !time || rest.length > 0) throw new InvalidArgumentError("It must be SHARE=TIME, such as 0.4=3ms.");
  return [...earlier, { gpuShare: fraction(share), seconds: seconds(time) }];
}
