import type { Seconds } from "../../chip/chip.js";
import type { Monitor } from "../../support/progress.js";
import type { ApplicationClass } from "./file.js";
import type { LoadedApplication } from "./load.js";
import { modelOf } from "./model.js";
import type { ApplicationModel } from "./sim/model.js";
import { OTHER_STRATEGIES, runStrategy, STATIC_STRATEGIES, type Strategy, type StrategyRun } from "./sim/strategies.js";

export interface RankedStrategy extends StrategyRun {
  readonly ofBest: number;
}

export interface ApplicationRanking {
  readonly application: string;
  readonly chip: string;
  readonly class: ApplicationClass;
  /** In the order of each strategy's `gpuShares`. */
  readonly kernels: readonly string[];
  readonly repeat: number;
  /** Where the kernels' times come from. */
  readonly method: "analytic" | "simulated";
  /** The fastest. */
  readonly strategy: Strategy;
  readonly seconds: Seconds;
  /** Fastest first. */
  readonly strategies: readonly RankedStrategy[];
  /** In a comparison, what the formulas advise, at their own shares. */
  readonly predicted?: RankedStrategy;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** Ranks the strategies, with each kernel's times from the formulas. */
export async function predictApplication(
  application: LoadedApplication,
  monitor: Monitor = {},
): Promise<ApplicationRanking> {
  return ranking(application, "analytic", runAll(application, await modelOf(application, "estimate", monitor)));
}

/** Ranks them with each kernel's times from the simulator, and scores the formulas' choice. */
export async function compareApplication(
  application: LoadedApplication,
  monitor: Monitor = {},
): Promise<ApplicationRanking> {
  const estimated = await modelOf(application, "estimate", monitor);
  const simulated = await modelOf(application, "profile", monitor);
  const advised = runStrategy(simulated, runAll(application, estimated)[0]!.strategy, estimated);
  return ranking(application, "simulated", runAll(application, simulated), advised);
}

function runAll(application: LoadedApplication, model: ApplicationModel): StrategyRun[] {
  // A static split needs one known order of kernels. Of equal times, the one that uses a single device comes first.
  const strategies = application.class === "MK-DAG" ? OTHER_STRATEGIES : [...OTHER_STRATEGIES, ...STATIC_STRATEGIES];
  return strategies
    .map((strategy) => runStrategy(model, strategy))
    .sort((a, b) => a.seconds - b.seconds || a.tasks - b.tasks);
}

function ranking(
  application: LoadedApplication,
  method: ApplicationRanking["method"],
  runs: readonly StrategyRun[],
  advised?: StrategyRun,
): ApplicationRanking {
  const { strategy, seconds } = runs[0]!;
  const best = Math.min(seconds, advised?.seconds ?? Infinity);
  const scored = (run: StrategyRun): RankedStrategy => ({ ...run, ofBest: run.seconds > 0 ? best / run.seconds : 1 });
  return {
    application: application.name,
    chip: application.chip.name,
    class: application.class,
    kernels: application.kernels.map(({ name }) => name),
    repeat: application.repeat,
    method,
    strategy,
    seconds,
    strategies: runs.map(scored),
    predicted: advised && scored(advised),
    assumptions: application.assumptions,
    warnings: application.warnings,
  };
}
