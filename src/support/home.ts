import { join } from "node:path";
import envPaths from "env-paths";

/** A path in the folder that holds what cotune has learnt of this machine. */
export function homeFile(...parts: string[]): string {
  return join(process.env.COTUNE_HOME || envPaths("cotune", { suffix: "" }).config, ...parts);
}

/** The name of the chip that `cotune setup` describes, and the files of it and its model. */
export const THIS_MACHINE = "this-machine";
export const homeChip = (): string => homeFile(`${THIS_MACHINE}.yaml`);
export const homeModel = (): string => homeFile(`${THIS_MACHINE}.json`);
