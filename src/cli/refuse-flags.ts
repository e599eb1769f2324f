import type { Command } from "commander";
import { InputError } from "../index.js";

/** Refuses a flag that this form of the command would ignore. `problem` goes on from the flag's name. */
export function refuseFlags(command: Command, isRefused: (name: string) => boolean, problem: string): void {
  const refused = command.options.find((option) => {
    const name = option.attributeName();
    return command.getOptionValueSource(name) === "cli" && isRefused(name);
  });
  if (refused) throw new InputError(`${refused.long} ${problem}`);
}
