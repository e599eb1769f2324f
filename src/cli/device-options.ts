import { type Command, Option } from "commander";
import type { TestbedOptions as DeviceOptions } from "../device/testbed.js";
import { CHOICES } from "./option-schemas.js";
import { seconds, wholeNumber } from "./options.js";

export type DeviceFlags = Pick<DeviceOptions, "cpuDevice" | "gpuDevice" | "platform" | "timeLimit" | "repeats">;

export const DEVICE_FLAGS = ["cpuDevice", "gpuDevice", "platform", "timeLimit"];

/** The flags of every command that uses this machine's devices. */
export function addDeviceOptions(command: Command, limitFlag = "--time-limit"): Command {
  return command
    .option("--cpu-device <name>", "part of the name of the OpenCL CPU device to use (default: the first)")
    .option("--gpu-device <name>", "the same for the GPU")
    .addOption(
      new Option(
        "--platform <name>",
        "the GPU's driver (default: opencl for OpenCL kernels, if it lists a GPU)",
      ).choices(CHOICES.platform),
    )
    .option(`${limitFlag} <time>`, "stop a device that takes longer over one configuration (default: 60s)", seconds);
}

export function deviceOptions({ cpuDevice, gpuDevice, platform, timeLimit, repeats }: DeviceFlags): DeviceFlags {
  return { cpuDevice, gpuDevice, platform, timeLimit, repeats };
}

export function addThrottleOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--throttle <way>", "how the GPU level is applied (default: persistent)").choices(CHOICES.throttle),
    )
    .option(
      "--mod <n>",
      "for the lane throttle, the run of work-items of which some work (default: 8)",
      wholeNumber(1),
    );
}
