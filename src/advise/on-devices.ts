// The library's doors to rewriting and to real devices, which load only when they are used.
import type { Subject } from "../analysis/analysis.js";
import type { CalibrateOptions, Calibration } from "../device/calibration/calibrate.js";
import type { DeviceCompareOptions, MeasuredComparison } from "./compare-on-devices.js";
import type { MeasureDatasetOptions, MeasuredDataset } from "./measure-dataset.js";
import type { MeasureOptions, MeasureResult } from "./measure.js";
import type { DevicePartition, DevicePartitionOptions } from "./partition/on-devices.js";
import type { RewriteOptions, Rewriting } from "./rewrite.js";

export type { TestbedOptions as DeviceOptions } from "../device/testbed.js";
export type { ThrottleChoice } from "../rewrite/throttle.js";
export type { Slice } from "./slices.js";
export type {
  CalibrateOptions,
  Calibration,
  DeviceCompareOptions,
  DevicePartition,
  DevicePartitionOptions,
  MeasureDatasetOptions,
  MeasuredComparison,
  MeasuredDataset,
  MeasureOptions,
  MeasureResult,
  RewriteOptions,
  Rewriting,
};

/** The subject's kernel, written so that it runs at a given or predicted configuration. */
export async function rewrite(subject: Subject, options?: RewriteOptions): Promise<Rewriting> {
  return (await import("./rewrite.js")).rewrite(subject, options);
}

/** Runs the subject on this machine's OpenCL devices, times it and checks its outputs. */
export async function measure(subject: Subject, options?: MeasureOptions): Promise<MeasureResult> {
  return (await import("./measure.js")).measure(subject, options);
}

/** Writes the dataset that `sweep` writes, with times from this machine's devices. */
export async function measureDataset(options: MeasureDatasetOptions): Promise<MeasuredDataset> {
  return (await import("./measure-dataset.js")).measureDataset(options);
}

/** Describes this machine as a chip, from what its drivers say and what short probes find. */
export async function calibrate(options?: CalibrateOptions): Promise<Calibration> {
  return (await import("../device/calibration/calibrate.js")).calibrate(options);
}

/** The split between CPU and GPU that timings on this machine's devices point to. */
export async function partitionOnDevices(subject: Subject, options?: DevicePartitionOptions): Promise<DevicePartition> {
  return (await import("./partition/on-devices.js")).partitionOnDevices(subject, options);
}

/** Compares the methods by their times on this machine's devices, in place of the simulator's. */
export async function compareOnDevices(
  subjects: readonly Subject[],
  options?: DeviceCompareOptions,
): Promise<MeasuredComparison> {
  return (await import("./compare-on-devices.js")).compareOnDevices(subjects, options);
}
