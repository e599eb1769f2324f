import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { InputError } from "../support/errors.js";
import { checkWritable } from "../support/files.js";

const INPUT_FLAGS = ["chip", "model", "data", "suite", "timings", "sizesFile"];
const OUTPUT_FLAGS = ["out", "html"];

const identity = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

/** Refuses, before any work starts, an output that cannot be written or that would replace a file in use. */
export function checkOutputs(command: Command, otherInputs: readonly string[] = []): void {
  const flags = command.opts<Record<string, string | string[] | undefined>>();
  const inputs = [...command.args, ...INPUT_FLAGS.flatMap((name) => flags[name] ?? []), ...otherInputs];
  const used = inputs.filter(existsSync).map(identity);
  for (const name of OUTPUT_FLAGS) {
    const path = flags[name] as string | undefined;
    if (path === undefined) continue;
    checkWritable(path);
    if (used.includes(identity(path))) {
      throw new InputError(`--${name} would overwrite ${path}, which this command uses. Give it another name.`);
    }
    used.push(identity(path));
  }
}
