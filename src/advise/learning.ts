// The library's prediction and training. Each part is loaded on first use.
import type * as comparing from "./compare.js";
import type * as exhibiting from "./exhibits.js";
import type * as predicting from "./predict/predict.js";
import type * as sweeping from "./sweep/sweep.js";
import type * as training from "./train.js";

export type { Objective } from "../plan/objective.js";
export type { HeldOutTime } from "../learn/train-model.js";
export type { ExhibitOptions, Exhibits } from "./exhibits.js";
export type { CompareOptions, Comparison, ComparisonTable } from "./compare.js";
export type { Prediction, PredictOptions } from "./predict/predict.js";
export type { SweepOptions, SweepSummary } from "./sweep/sweep.js";
export type { TrainingReport, TrainOptions } from "./train.js";

export const predict: typeof predicting.predict = async (...args) =>
  (await import("./predict/predict.js")).predict(...args);

export const compare: typeof comparing.compare = async (...args) => (await import("./compare.js")).compare(...args);

export const compareMany: typeof comparing.compareMany = async (...args) =>
  (await import("./compare.js")).compareMany(...args);

export const exhibits: typeof exhibiting.exhibits = async (...args) =>
  (await import("./exhibits.js")).exhibits(...args);

export const sweep: typeof sweeping.sweep = async (...args) => (await import("./sweep/sweep.js")).sweep(...args);

export const train: typeof training.train = async (...args) => (await import("./train.js")).train(...args);
