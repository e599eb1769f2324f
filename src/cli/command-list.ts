import type { Command } from "commander";

/** Each module gives its command a description, options and an action. */
export const COMMANDS: Record<string, () => Promise<{ define(command: Command): void }>> = {
  chip: () => import("./commands/chip.js"),
};
