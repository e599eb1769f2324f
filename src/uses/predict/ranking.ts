import type { Subject } from "../../analysis/analysis.js";
import { AnalyticForecast } from "../../analytic/forecast.js";
import { formulaPlan } from "../../analytic/formula-plan.js";
import type { Configuration } from "../../chip/configuration.js";
import { LearnedForecast } from "../../learn/learned-forecast.js";
import type { Model } from "../../learn/model.js";
import { forecastProblem } from "../../plan/forecast.js";
import { legalGrid } from "../../plan/grid.js";
import type { Objective } from "../../plan/objective.js";
import { choosePlan, type Plan, Planner } from "../../plan/planner.js";

/** Every point of the grid at its best share, as one method sees it, and that method's choice. */
export interface Ranking {
  readonly subject: Subject;
  readonly estimate: AnalyticForecast;
  /** Absent when the formulas answer alone. */
  readonly learned?: LearnedForecast;
  readonly planner: Planner;
  /** Best first. */
  readonly plans: readonly Plan[];
  readonly chosen: Plan;
}

/** Ranks all configurations with a model, or with the formulas if there is none. It runs nothing. */
export function rank(subject: Subject, model: Model | undefined, objective: Objective): Ranking {
  const learned = model && new LearnedForecast(subject, model);
  const estimate = learned?.estimate ?? new AnalyticForecast(subject);
  const planner = new Planner(forecastProblem([{ subject, forecast: learned ?? estimate }]), objective);
  const plans = legalGrid(subject).flatMap((resources) => planner.using(resources) ?? []);
  plans.sort((a, b) => a.expectedCost - b.expectedCost);
  const byGlinda = !learned && objective === "time";
  const chosen = byGlinda
    ? formulaPlan(subject, estimate, planner)
    : planner.aligned(choosePlan(plans, planner.problem.groups));
  return { subject, estimate, learned, planner, plans, chosen };
}

export interface Timed {
  readonly config: Configuration;
  readonly seconds: number;
  readonly joules?: number;
}
