import type { Ranker } from "./learners/learner.js";
import { type Score, scoreOf } from "./scores.js";
import { bestSeconds, type SweptWorkload } from "./swept-workload.js";

/** Some whole families, and the workloads of all the others. */
export interface Fold {
  readonly heldOut: readonly SweptWorkload[];
  readonly training: readonly SweptWorkload[];
}

/** How a learner did on families that it had not seen, choosing among each workload's rows at their best shares. */
export interface LearnerScore {
  readonly learner: string;
  readonly ofBest: Score;
  /** On the workloads where using everything reaches under `HARD` of the best; absent if there are none. */
  readonly ofBestWhereHard?: Score;
}

const FOLDS = 4;
export const HARD = 0.9;

/** Deals the families, largest first, to the emptiest fold. With measured rows, only those are scored. */
export function familyFolds(workloads: readonly SweptWorkload[]): Fold[] {
  const measured = workloads.filter(({ origin }) => origin === "measured");
  const scored = measured.length > 0 ? measured : workloads;
  const families = [...new Set(scored.map(({ family }) => family))].map((name) =>
    scored.filter(({ family }) => family === name),
  );
  const folds = Array.from({ length: Math.min(FOLDS, families.length) }, (): SweptWorkload[] => []);
  for (const members of families.sort((a, b) => b.length - a.length)) {
    folds.reduce((emptiest, fold) => (fold.length < emptiest.length ? fold : emptiest)).push(...members);
  }
  return folds.map((heldOut) => ({
    heldOut,
    training: workloads.filter(({ family }) => !heldOut.some((other) => other.family === family)),
  }));
}

export function isHard(workload: SweptWorkload): boolean {
  return bestSeconds(workload) / workload.rows.at(-1)!.seconds < HARD;
}

/** `rankers` has one for each fold, fitted to its training part. */
export function scoreLearner(
  learner: string,
  folds: readonly Fold[],
  rankers: readonly Ranker[],
  seed: number,
): LearnerScore {
  const outcomes = folds.flatMap(({ heldOut }, fold) =>
    heldOut.map((workload) => {
      const costs = rankers[fold]!(
        workload.rows.map(({ config, features, formulas }) => ({ config, features, formulas })),
      );
      const chosen = workload.rows[costs.lastIndexOf(Math.min(...costs))]!;
      return { ofBest: bestSeconds(workload) / chosen.seconds, hard: isHard(workload) };
    }),
  );
  const score = (some: typeof outcomes): Score =>
    scoreOf(
      some.map(({ ofBest }) => ofBest),
      seed,
    );
  const hard = outcomes.filter((outcome) => outcome.hard);
  return { learner, ofBest: score(outcomes), ...(hard.length > 0 && { ofBestWhereHard: score(hard) }) };
}
