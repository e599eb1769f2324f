import type { Seconds } from "../../chip/chip.js";
import { leastBy } from "../../support/least-by.js";
import { NO_SLOWDOWN } from "../co-run.js";
import { costUnder, type SplitObjective } from "../objective.js";
import type { Choice } from "./decide.js";
import { bestPlan, planOf, type SplitDevice, type SplitProblem } from "./plan.js";

/** Runs a plan, and gives the time of each of its parts, contention included and transfers not. */
export type PartTimer = (choice: Choice) => readonly Seconds[];

const MOST_RUNS = 4;

/** The same split, with each device's speed corrected so that its part takes what it took in a run. */
export function timed(choice: Choice, timer: PartTimer): Choice {
  const { problem, plan } = choice;
  const seconds = timer(choice);
  const corrected = (device: SplitDevice): SplitDevice => {
    const at = plan.parts.findIndex((part) => part.device === device);
    const factor = at < 0 ? 1 : seconds[at]! / (device.seconds(plan.parts[at]!) || 1);
    return { ...device, seconds: (range) => factor * device.seconds(range) };
  };
  const devices = new Map([problem.cpu, ...problem.gpus].map((device) => [device, corrected(device)]));
  const known: SplitProblem = {
    ...problem,
    cpu: devices.get(problem.cpu)!,
    gpus: problem.gpus.map((gpu) => devices.get(gpu)!),
    slowdowns: plan.parts.length > 1 ? NO_SLOWDOWN : problem.slowdowns,
  };
  const ranges = plan.parts.map(({ device, first, end }) => ({ device: devices.get(device)!, first, end }));
  return { ...choice, problem: known, plan: planOf(known, ranges) };
}

/** Glinda's online profiling: runs a split, balances it anew by what its parts took, and keeps the best that was run. */
export function refined(choice: Choice, timer: PartTimer, objective: SplitObjective): Choice {
  const runs = [timed(choice, timer)];
  while (runs.length < MOST_RUNS) {
    const { problem, sorted } = runs.at(-1)!;
    const plan = bestPlan(problem, objective);
    if (runs.some((run) => run.plan.gpuGroups === plan.gpuGroups)) break;
    runs.push(timed({ problem, plan, sorted }, timer));
  }
  return leastBy(runs, ({ plan }) => costUnder(objective, plan));
}
