import type { Command } from "commander";
import { chipToJson } from "../../chip/chip-text.js";
import { addDeviceOptions, type DeviceFlags, deviceOptions } from "../../cli/device-options.js";
import { addExamples, addJsonOption, type JsonFlag } from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { calibrate } from "../../device/calibration/calibrate.js";
import { writeAtomically } from "../../support/files.js";
import { calibrationText } from "./calibration-text.js";

interface Flags extends DeviceFlags, JsonFlag {
  readonly out?: string;
  readonly name?: string;
  readonly like?: string;
}

export function defineCalibrate(command: Command): void {
  command
    .description("write a chip file for this machine, from its devices' facts and short probes")
    .option("--out <file>", "write the chip file here instead of printing it")
    .option("--name <name>", "the chip's name (default: this-machine)")
    .option("--like <name|file>", "the chip that gives what cannot be probed (default: one from the same vendor)");
  addExamples(addJsonOption(addDeviceOptions(command)), "cotune chip calibrate --out mine.yaml");
  command.action(async (flags: Flags) => {
    const { out, name, like } = flags;
    const result = await withProgress((monitor) => calibrate({ ...deviceOptions(flags), name, like, ...monitor }));
    if (out !== undefined) await writeAtomically(out, result.text);
    const { chip, findings, warnings } = result;
    print({ chip: chipToJson(chip), findings, warnings }, flags, () =>
      out === undefined ? result.text : calibrationText(result, out),
    );
  });
}
