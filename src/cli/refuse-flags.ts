import type { Command } from "commander";
import { InputError } from "../support/errors.js";
import { WORKLOAD_GROUP } from "./options.js";

/** Refuses a flag that this form of the command would ignore. `problem` goes on from the flag's name. */
export function refuseFlags(command: Command, isRefused: (name: string) => boolean, problem: string): void {
  const refused = command.options.find((option) => {
    const name = option.attributeName();
    return command.getOptionValueSource(name) === "cli" && isRefused(name);
  });
  if (refused) throw new InputError(`${refused.long} ${problem}`);
}

/** A suite's kernels bring their own launches, so with no file beside them only the chip can be chosen. */
export function refuseLaunchFlags(command: Command): void {
  const ofLaunch = command.options
    .filter(({ helpGroupHeading }) => helpGroupHeading === WORKLOAD_GROUP)
    .map((option) => option.attributeName())
    .filter((name) => name !== "chip" && name !== "set");
  refuseFlags(
    command,
    (name) => ofLaunch.includes(name),
    "does not go with a suite. Name a kernel's file, or drop the flag.",
  );
}
