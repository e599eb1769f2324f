// The library.
export type { Subject } from "./analysis/analysis.js";
export type { ThrottleChoice } from "./apply/rewrite/throttle.js";
export { chipHash } from "./chip/chip-hash.js";
export { chipToJson, chipToYaml } from "./chip/chip-text.js";
export type { Chip } from "./chip/chip.js";
export type { Configuration, Resources } from "./chip/configuration.js";
export { type ChipOptions, loadChip, PRESETS } from "./chip/load-chip.js";
export { calibrate, type CalibrateOptions, type Calibration } from "./device/calibration/calibrate.js";
export type { TestbedOptions as DeviceOptions } from "./device/testbed.js";
export type { HeldOutTime } from "./learn/train-model.js";
export type { Objective } from "./plan/objective.js";
export { writeScheduleOrder } from "./uses/schedule/write-order.js";
export { writePartitionOrder } from "./uses/partition/write-order.js";
export { InputError, LimitError } from "./support/errors.js";
export type { Monitor, Progress } from "./support/progress.js";
export { loadApplication, type LoadedApplication } from "./uses/application/load.js";
export { type ApplicationRanking, compareApplication, predictApplication } from "./uses/application/rank.js";
export {
  compare,
  compareMany,
  type CompareOptions,
  type Comparison,
  type ComparisonTable,
} from "./uses/compare/compare.js";
export { compareOnDevices, type DeviceCompareOptions, type MeasuredComparison } from "./uses/compare/on-devices.js";
export { type AccessReport, features, type KernelFeatures } from "./uses/features/features.js";
export { measureDataset, type MeasureDatasetOptions, type MeasuredDataset } from "./uses/measure/dataset.js";
export { measure, type MeasureOptions, type MeasureResult } from "./uses/measure/measure.js";
export { nested, type NestedAdvice, type NestedOptions, type NestedSpec } from "./uses/nested/nested.js";
export { type KernelPartition, partition, type PartitionOptions } from "./uses/partition/from-kernel.js";
export { type OwnTimings, partitionFromTimings, type TimedPartition } from "./uses/partition/from-timings.js";
export type { Timing } from "./uses/partition/next-share.js";
export { type DevicePartition, type DevicePartitionOptions, partitionOnDevices } from "./uses/partition/on-devices.js";
export { readTimings } from "./uses/partition/read-timings.js";
export { comparePipelines, type PipelineComparison } from "./uses/pipeline/compare.js";
export { loadPipeline, type PipelineSpec } from "./uses/pipeline/load.js";
export type { Pipeline } from "./uses/pipeline/pipeline.js";
export { type PipelineOptions, type PipelinePlan, planPipeline } from "./uses/pipeline/plan.js";
export { trainPipelines } from "./uses/pipeline/train.js";
export { type ExhibitOptions, type Exhibits, exhibits } from "./uses/predict/exhibits.js";
export { predict, type Prediction, type PredictOptions } from "./uses/predict/predict.js";
export { Tuner, type TunerOptions } from "./uses/predict/tuner.js";
export { rewrite, type RewriteOptions, type Rewriting } from "./uses/rewrite/rewrite.js";
export {
  type Schedule,
  SCHEDULE_ALGORITHMS,
  scheduleGroups,
  type ScheduleProblem,
} from "./uses/schedule/packing/steps.js";
export { parseSizes, readSizes } from "./uses/schedule/read-sizes.js";
export { type KernelSchedule, schedule, type ScheduleOptions } from "./uses/schedule/schedule.js";
export { simulate, type Simulated, simulateLevels, type SimulateOptions } from "./uses/simulate/simulate.js";
export { loadSubject } from "./uses/subject.js";
export { sweep, type SweepOptions, type SweepSummary } from "./uses/sweep/sweep.js";
export { train, type TrainingReport, type TrainOptions } from "./uses/train/train.js";
export { type FileKind, fileKind } from "./workload/file-kind.js";
export { type LaunchSpec, resolveSpec, type WorkloadSpec } from "./workload/workload-spec.js";
export type { Slice } from "./apply/slices.js";
