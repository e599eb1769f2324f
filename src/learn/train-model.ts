import { median } from "simple-statistics";
import { chipHash } from "../chip/chip-hash.js";
import type { Chip } from "../chip/chip.js";
import { InputError } from "../support/errors.js";
import { checkpoint, type Monitor } from "../support/progress.js";
import { mixedClusters } from "./clusters.js";
import { correctedSeconds, correctedSides, type Corrections } from "./corrections.js";
import type { DatasetRow } from "./dataset.js";
import { fitCorrections } from "./fit-corrections.js";
import { everything, formulasAlone } from "./learners/baselines.js";
import { type Learner, ourFeatures, publishedFeatures, type Ranker } from "./learners/learner.js";
import { FEATURE_NAMES, FEATURE_VERSION } from "./model-inputs.js";
import type { Model, Validation } from "./model.js";
import { INTERVAL_LEVEL } from "./spread.js";
import { aloneRows, type Device, DEVICES, groupRows, settingOf } from "./swept-workload.js";
import { fitUncertainty } from "./uncertainty.js";
import { familyFolds, type Fold, isHard, type LearnerScore, scoreLearner } from "./validation.js";

/** The seconds of one device alone, on a workload that was held out of training. */
export interface HeldOutTime {
  readonly device: Device;
  readonly family: string;
  readonly actual: number;
  readonly learned: number;
  readonly formulas: number;
}

export interface FitOptions extends Monitor {
  readonly onValidated?: (times: readonly HeldOutTime[]) => void;
  readonly seed: number;
  /** For the card. */
  readonly sources: readonly string[];
  /** Also validates the published models and the network, which takes longer than training itself. */
  readonly rivals: boolean;
}

async function rivalLearners(): Promise<Learner[]> {
  const [{ publishedRegression }, { publishedVote }, { network }] = await Promise.all([
    import("./learners/published-regression.js"),
    import("./learners/published-vote.js"),
    import("./learners/network.js"),
  ]);
  const sets = [publishedFeatures, ourFeatures];
  return [...sets.map(publishedRegression), ...sets.map(publishedVote), await network(ourFeatures)];
}

function heldOutTimes(folds: readonly Fold[], corrections: readonly Corrections[]): HeldOutTime[] {
  return folds.flatMap(({ heldOut }, fold) =>
    heldOut.flatMap(({ rows, family }) => {
      const sides = correctedSides(corrections[fold]!, rows);
      return DEVICES.flatMap((device) =>
        aloneRows(rows, device).map((row) => ({
          device,
          family,
          actual: row[`${device}Seconds`],
          learned: sides[device].get(settingOf(device, row.config))!.seconds,
          formulas: row.formulas[`${device}Seconds`],
        })),
      );
    }),
  );
}

function timeErrors(times: readonly HeldOutTime[]): Validation["timeError"] {
  const typical = (device: Device, method: "learned" | "formulas"): number => {
    const errors = times.flatMap((time) =>
      time.device === device ? Math.abs(Math.log(time[method] / time.actual)) : [],
    );
    return Math.exp(errors.length > 0 ? median(errors) : 0);
  };
  return {
    learned: { cpu: typical("cpu", "learned"), gpu: typical("gpu", "learned") },
    formulas: { cpu: typical("cpu", "formulas"), gpu: typical("gpu", "formulas") },
  };
}

function checkEnough(folds: readonly Fold[], { only }: Chip): void {
  if (folds.length < 2) {
    throw new InputError(
      "The data is all of one kernel, and validation must hold out one of several. Sweep more kernels, or a suite.",
    );
  }
  const missing = (only ? [only] : DEVICES).find((device) =>
    folds.every(({ heldOut }) => heldOut.every(({ rows }) => aloneRows(rows, device).length === 0)),
  );
  if (missing)
    throw new InputError(
      `The data has no row in which the ${missing.toUpperCase()} runs alone, and training starts from those.`,
    );
}

/** Validates each learner on held-out families, and then fits the default one to all the rows. */
export async function fitModel(chip: Chip, rows: readonly DatasetRow[], options: FitOptions): Promise<Model> {
  const { seed, sources, rivals } = options;
  const workloads = groupRows(rows);
  const folds = familyFolds(workloads);
  checkEnough(folds, chip);

  const heldOutCorrections: Corrections[] = [];
  const correctedFormulas: Learner = {
    name: "Corrected formulas",
    fit(training) {
      const corrections = fitCorrections(chip, training, seed);
      heldOutCorrections.push(corrections);
      return (candidates) => correctedSeconds(corrections, candidates);
    },
  };
  const learners = [correctedFormulas, ...(rivals ? await rivalLearners() : []), formulasAlone, everything];
  const scores: LearnerScore[] = [];
  for (const learner of learners) {
    const rankers: Ranker[] = [];
    for (const { training } of folds) {
      const done = scores.length * folds.length + rankers.length;
      await checkpoint(options, { task: "Training", done, total: learners.length * folds.length });
      rankers.push(await learner.fit(training, chip, seed));
    }
    scores.push(scoreLearner(learner.name, folds, rankers, seed));
  }

  const { uncertainty, coverage } = fitUncertainty(folds, heldOutCorrections, seed);
  const times = heldOutTimes(folds, heldOutCorrections);
  options.onValidated?.(times);
  const scored = folds.flatMap(({ heldOut }) => heldOut);
  const used = workloads.flatMap((workload) => workload.rows);
  const simulated = used.filter(({ origin }) => origin === "simulated");
  const extreme = (pick: (a: number, b: number) => number, at: number): number =>
    used.map(({ features }) => features[at]!).reduce((a, b) => pick(a, b));
  return {
    format: 1,
    card: {
      chip: chip.name,
      chipHash: chipHash(chip),
      featureVersion: FEATURE_VERSION,
      simulatorVersion: simulated[0]?.simulatorVersion ?? "",
      seed,
      data: {
        sources,
        workloads: workloads.length,
        families: new Set(workloads.map(({ family }) => family)).size,
        rows: { simulated: simulated.length, measured: used.length - simulated.length },
      },
      validation: {
        origin: scored[0]!.origin,
        workloads: scored.length,
        hardWorkloads: scored.filter(isHard).length,
        learners: scores,
        timeError: timeErrors(times),
        interval: { level: INTERVAL_LEVEL, coverage },
        mixedClusters: mixedClusters(scored, chip),
      },
    },
    features: FEATURE_NAMES,
    ranges: FEATURE_NAMES.map((_, at) => [extreme(Math.min, at), extreme(Math.max, at)]),
    corrections: fitCorrections(chip, workloads, seed),
    uncertainty,
  };
}
