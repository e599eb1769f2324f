import { createHash } from "node:crypto";
import { basename } from "node:path";
import type { Subject } from "../analysis/analysis.js";
import { chipHash } from "../chip/chip-hash.js";
import type { Configuration } from "../chip/configuration.js";
import { sourceInputs } from "../kernel/clang/source-inputs.js";
import type { Slowdowns } from "../plan/co-run.js";
import { SIMULATOR_VERSION } from "../sim/version.js";
import type { Workload } from "../workload/workload.js";
import { type Description, FEATURE_VERSION, ModelInputs } from "./model-inputs.js";

export type Origin = "simulated" | "measured";

/** What one run of a configuration gave. */
export interface Observation {
  readonly config: Configuration;
  readonly seconds: number;
  readonly cpuSeconds: number;
  /** Without transfers. */
  readonly gpuSeconds: number;
  readonly transferSeconds: number;
  readonly joules?: number;
  /** Read and written. */
  readonly dramBytes?: number;
  /** Of a co-run. When absent, training works them out from the rows of each device alone. */
  readonly slowdowns?: Slowdowns;
}

/** One workload at one configuration: what was known before it ran, and what came of it. */
export interface DatasetRow extends Observation, Description {
  readonly workload: string;
  readonly family: string;
  readonly chip: string;
  readonly chipHash: string;
  readonly origin: Origin;
  /** Empty in a measured row. */
  readonly simulatorVersion: string;
  readonly featureVersion: string;
}

export interface NamedSubject {
  readonly subject: Subject;
  readonly id: string;
  readonly family: string;
}

/** A name that needs no quoting in a CSV file, and that no spreadsheet takes for a formula. */
export function plain(name: string): string {
  return name.replace(/^\W|[^\w.=-]/g, "_");
}

const HASH_DIGITS = 10;

/** The workload's name and a hash of all that decides its time, so that rows of an edited kernel are not mistaken for its own. */
export function workloadId(workload: Workload): string {
  const others = sourceInputs(workload.source).files.slice(1);
  const more = [...others.map(({ path, text }) => [basename(path), text]), ...(workload.independent ? [true] : [])];
  return `${plain(workload.name)}.${workloadHash(workload, more)}`;
}

export function hashInId(id: string): string {
  return id.slice(-HASH_DIGITS);
}

/**
 * Datasets hold it, so it must never change. Without `more` it knows only the main source file, and is the hash by
 * which cotune 0.1 named every workload.
 */
export function workloadHash(workload: Workload, more: readonly unknown[] = []): string {
  const { source, kernel, argumentValues, buffers, localBytes, registers, warm, dataOn, seed } = workload;
  const { dimensions, global, local, offset } = workload.launch;
  const launch = { dimensions, global, local, offset };
  const hash = createHash("sha256");
  const facts = [source.text, source.defines, kernel.name, launch, [...localBytes], registers, warm, dataOn, seed];
  hash.update(JSON.stringify([facts, argumentValues.map(String), ...more]));
  for (const [name, { contents, assumed }] of buffers) {
    if (!assumed) hash.update(name).update(contents.kind === "data" ? contents.bytes : JSON.stringify(contents));
  }
  return hash.digest("hex").slice(0, HASH_DIGITS);
}

export function datasetRows(
  { subject, id, family }: NamedSubject,
  origin: Origin,
  observations: readonly Observation[],
): DatasetRow[] {
  const inputs = new ModelInputs(subject);
  const labels = {
    workload: id,
    family: plain(family),
    chip: plain(subject.chip.name),
    chipHash: chipHash(subject.chip),
    origin,
    simulatorVersion: origin === "simulated" ? String(SIMULATOR_VERSION) : "",
    featureVersion: FEATURE_VERSION,
  };
  return observations.map((observation) => ({ ...observation, ...labels, ...inputs.describe(observation.config) }));
}
