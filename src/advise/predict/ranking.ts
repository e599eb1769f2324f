import type { Subject } from "../../analysis/analysis.js";
import { Estimate } from "../../analytic/estimate.js";
import { formulaPlan } from "../../analytic/formula-plan.js";
import type { Objective } from "../../analytic/objective.js";
import { choosePlan, type Plan, SplitPlanner } from "../../analytic/split-planner.js";
import { LearnedForecast } from "../../learn/learned-forecast.js";
import type { Model } from "../../learn/model.js";
import { legalGrid } from "../../learn/training-grid.js";

/** Every point of the grid at its best share, as one method sees it, and that method's choice. */
export interface Ranking {
  readonly subject: Subject;
  readonly estimate: Estimate;
  /** Absent when the formulas answer alone. */
  readonly learned?: LearnedForecast;
  readonly planner: SplitPlanner;
  /** Best first. */
  readonly plans: readonly Plan[];
  readonly chosen: Plan;
}

/** Ranks all configurations with a model, or with the formulas if there is none. It runs nothing. */
export function rank(subject: Subject, model: Model | undefined, objective: Objective): Ranking {
  const learned = model && new LearnedForecast(subject, model);
  const estimate = learned?.estimate ?? new Estimate(subject);
  const planner = new SplitPlanner(subject, learned ?? estimate, objective);
  const plans = legalGrid(subject).flatMap((resources) => planner.best(resources) ?? []);
  plans.sort((a, b) => a.expectedCost - b.expectedCost);
  const byGlinda = !learned && objective === "time";
  const chosen = byGlinda ? formulaPlan(subject, estimate, planner) : choosePlan(plans, subject.chip);
  return { subject, estimate, learned, planner, plans, chosen: planner.aligned(chosen) };
}
