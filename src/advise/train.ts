import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { chipHash } from "../chip/chip-hash.js";
import { type Chip, sharesLastLevel } from "../chip/chip.js";
import { cacheFolder } from "../kernel/compile-cache.js";
import { DEFAULT_SEED } from "../kernel/workload-spec.js";
import { readDataset } from "../learn/dataset-file.js";
import { type DatasetRow, workloadId } from "../learn/dataset.js";
import { formulasAlone } from "../learn/learners/baselines.js";
import { writeModel } from "../learn/model-file.js";
import { FEATURE_VERSION, ModelInputs } from "../learn/model-inputs.js";
import type { ModelCard } from "../learn/model.js";
import type { PipelineCard } from "../learn/pipeline/model.js";
import { fitModel, type HeldOutTime } from "../learn/train-model.js";
import { loadSuite, suiteWorkloads } from "../microbench/suite.js";
import { SIMULATOR_VERSION } from "../sim/version.js";
import { InputError } from "../support/errors.js";
import { checkWritable } from "../support/files.js";
import { noteInput } from "../support/inputs.js";
import { checkpoint, type Monitor } from "../support/progress.js";
import { counted, listed } from "../support/wording.js";
import { examine } from "./examine.js";
import { trainPipelineModel } from "./pipeline/train.js";
import { sweep } from "./sweep/sweep.js";

export interface TrainOptions extends Monitor {
  /** The model file to write. */
  readonly out: string;
  /** Datasets to merge. Without any, a suite is swept first. */
  readonly data?: readonly string[];
  /** Sweeps the quick suite rather than the full one. */
  readonly quick?: boolean;
  /** Whether to validate the published models and the network too; true by default. */
  readonly rivals?: boolean;
  /** Whether to learn run-ahead distances too, on a chip whose CPU and GPU share a cache; true by default. */
  readonly pipelines?: boolean;
  readonly seed?: number;
  /** Worker threads for the sweep. */
  readonly jobs?: number;
  /** Receives the predictions that the validation figures sum up. */
  readonly onValidated?: (times: readonly HeldOutTime[]) => void;
}

export interface TrainingReport extends ModelCard {
  readonly out: string;
  readonly datasets: readonly string[];
  readonly pipeline?: PipelineCard;
  readonly warnings: readonly string[];
}

/** Sweeps into the cache, under a name that lets an interrupted training resume. */
async function sweepSuite(
  chip: Chip,
  name: string,
  seed: number,
  options: TrainOptions,
): Promise<{ out: string; warnings: readonly string[] }> {
  mkdirSync(cacheFolder(), { recursive: true });
  const out = join(cacheFolder(), `${[name, chipHash(chip), SIMULATOR_VERSION, FEATURE_VERSION, seed].join("-")}.csv`);
  return sweep({ ...options, out, suite: { name, chip, seed } });
}

function rowsOfChip(datasets: readonly string[], chip: Chip, warnings: string[]): DatasetRow[] {
  const all = datasets.flatMap(readDataset);
  const hash = chipHash(chip);
  const rows = all.filter((row) => row.chipHash === hash);
  const others = listed([
    ...new Set(all.filter((row) => row.chipHash !== hash).map((row) => `${row.chip} (${row.chipHash})`)),
  ]);
  if (rows.length === 0) {
    const held = all.length === 0 ? "no rows" : `rows for ${others}, but none for ${chip.name} (${hash})`;
    throw new InputError(`The data has ${held}. Give --chip the chip that was swept, or sweep this one.`);
  }
  if (others) warnings.push(`${counted(all.length - rows.length, "row")} for ${others} are left out.`);
  if (rows.some((row) => row.origin === "simulated" && row.simulatorVersion !== String(SIMULATOR_VERSION))) {
    warnings.push(
      "Some rows come from another version of the simulator. Sweep again for a model that matches this one.",
    );
  }
  return rows;
}

/** A run outlives the features that were written beside it: a microbenchmark's are worked out again. */
async function withCurrentFeatures(
  rows: readonly DatasetRow[],
  chip: Chip,
  seed: number,
  monitor: Monitor,
): Promise<DatasetRow[]> {
  const current = rows.filter(({ featureVersion }) => featureVersion === FEATURE_VERSION);
  const stale = rows.filter(({ featureVersion }) => featureVersion !== FEATURE_VERSION);
  if (stale.length === 0) return current;
  const suite = loadSuite("full", seed);
  let done = 0;
  for await (const { workload } of suiteWorkloads(suite)) {
    await checkpoint(monitor, { task: "Analysing", done: done++, total: suite.length });
    const id = workloadId(workload);
    const own = stale.filter((row) => row.workload === id);
    const inputs = own.length > 0 ? new ModelInputs(examine(workload, chip)) : undefined;
    current.push(...own.map((row) => ({ ...row, featureVersion: FEATURE_VERSION, ...inputs!.describe(row.config) })));
  }
  return current;
}

/** Fewer families than this say little about kernels that the model has not seen. */
const ENOUGH_FAMILIES = 8;

function weaknesses({ data, validation }: ModelCard): string[] {
  const [own, formulas] = [
    validation.learners[0]!,
    validation.learners.find(({ learner }) => learner === formulasAlone.name)!,
  ];
  const remedy = "Add a sweep of a suite to --data.";
  if (own.ofBest.high < formulas.ofBest.mean) {
    const [ours, theirs] = [own, formulas].map(({ ofBest }) => ofBest.mean.toFixed(3));
    return [`On held-out kernels the model reaches ${ours} of the best, and the formulas alone ${theirs}. ${remedy}`];
  }
  if (data.families >= ENOUGH_FAMILIES) return [];
  return [
    `The data has only ${counted(data.families, "kernel")}, so on others the model may do worse than the formulas. ${remedy}`,
  ];
}

/** Trains a model for a chip, validates it on held-out kernel families, and writes it. */
export async function train(chip: Chip, options: TrainOptions): Promise<TrainingReport> {
  const { out, data = [], quick = false, rivals = true, pipelines = true, seed = DEFAULT_SEED } = options;
  for (const path of data) noteInput(path, "dataset");
  checkWritable(out, "model file");
  const suite = quick ? "quick" : "full";
  const swept = data.length === 0 ? await sweepSuite(chip, suite, seed, options) : undefined;
  const datasets = swept ? [swept.out] : data;
  const warnings = [...(swept?.warnings ?? [])];

  const own = rowsOfChip(datasets, chip, warnings);
  const rows = await withCurrentFeatures(own, chip, seed, options);
  const outdated = `${counted(own.length - rows.length, "row")} were written for other features than this release computes`;
  if (rows.length === 0) throw new InputError(`All ${outdated}. Sweep those workloads again.`);
  if (rows.length < own.length) warnings.push(`${outdated}, and are left out.`);

  const sources = swept ? [`the ${suite} suite`] : data.map((path) => basename(path)).sort();
  const model = await fitModel(chip, rows, { ...options, seed, sources, rivals });
  warnings.push(...weaknesses(model.card));
  const pipeline =
    pipelines && sharesLastLevel(chip)
      ? await trainPipelineModel(chip, { ...options, seed, quick: quick || !swept })
      : undefined;
  await writeModel(out, { ...model, pipeline });
  return { ...model.card, out, datasets, pipeline: pipeline?.card, warnings };
}
