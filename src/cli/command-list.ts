import type { Command } from "commander";

/** Each module gives its command a description, options and an action. */
export const COMMANDS: Record<string, () => Promise<{ define(command: Command): void }>> = {
  predict: () => import("./commands/predict.js"),
  compare: () => import("./commands/compare.js"),
  sweep: () => import("./commands/sweep.js"),
  train: () => import("./commands/train.js"),
  features: () => import("./commands/features.js"),
  simulate: () => import("./commands/simulate.js"),
  chip: () => import("./commands/chip.js"),
  rewrite: () => import("./commands/rewrite.js"),
  measure: () => import("./commands/measure.js"),
  partition: () => import("./commands/partition.js"),
  pipeline: () => import("./commands/pipeline.js"),
  schedule: () => import("./commands/schedule.js"),
  nested: () => import("./commands/nested.js"),
};
