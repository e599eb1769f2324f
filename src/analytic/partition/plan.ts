import type { Joules, Seconds, Watts } from "../../chip/chip.js";
import type { GroupRange } from "../../kernel/workload.js";
import { firstWhere } from "../../support/bisect.js";
import { leastBy } from "../../support/least-by.js";
import { cheapestCount, coRunSeconds, type Slowdowns } from "../co-run.js";
import type { Side } from "../forecast.js";
import { balancedShares } from "../glinda.js";
import { costUnder, type SplitObjective } from "../objective.js";
import { atWholeRows } from "../whole-rows.js";
import type { GroupCosts } from "./group-costs.js";

export interface SplitDevice {
  /** `cpu`, `gpu`, or `gpu2` and so on for a chip's further GPUs. */
  readonly name: string;
  /** Its time for any of the groups, without transfers. */
  seconds(range: GroupRange): Seconds;
  transferSeconds(range: GroupRange): Seconds;
  readonly costs: GroupCosts;
  readonly watts: Watts;
  /** The groups that it takes to keep every thread or unit busy. */
  readonly fill: number;
}

export interface SplitProblem {
  readonly cpu: SplitDevice;
  readonly gpus: readonly SplitDevice[];
  /** Between the CPU and the first GPU; further ones have memories of their own. */
  readonly slowdowns: Slowdowns;
  readonly idleWatts: Watts;
  /** The CPU takes the first groups instead of the last. */
  readonly cpuFirst: boolean;
  /** The numbers of groups between which a cut is preferred. */
  readonly rowSizes?: readonly number[];
}

export interface Part extends GroupRange {
  readonly device: SplitDevice;
  readonly seconds: Seconds;
  readonly transferSeconds: Seconds;
}

export interface SplitPlan {
  /** Those of the GPUs, then the CPU's; none is empty. */
  readonly parts: readonly Part[];
  readonly gpuGroups: number;
  readonly seconds: Seconds;
  readonly joules: Joules;
}

/** Scales a side's time for the whole launch, in its `natural` order, to any part of `costs`. */
export function partTimer(side: Side, natural: GroupCosts, costs = natural): (range: GroupRange) => Seconds {
  const scale = (side.seconds - side.launchSeconds) / natural.duration({ first: 0, end: natural.groups }, side);
  return (range) => (range.end > range.first ? side.launchSeconds + scale * costs.duration(range, side) : 0);
}

/** The best split among the CPU and all the GPUs, or the CPU and any one of them. */
export function bestPlan(problem: SplitProblem, objective: SplitObjective): SplitPlan {
  const { gpus, cpu } = problem;
  const teams = gpus.length > 1 ? [gpus, ...gpus.map((gpu) => [gpu])] : [gpus];
  const plans = teams.map((team) => {
    const planFor = planner(problem, team);
    const cost = (count: number): number => costUnder(objective, planFor(count));
    const { groups } = cpu.costs;
    return planFor(atWholeRows(cheapestCount(0, groups, cost), groups, problem.rowSizes ?? [], cost));
  });
  return cheapestPlan(plans, objective);
}

export function cheapestPlan(plans: readonly SplitPlan[], objective: SplitObjective): SplitPlan {
  return leastBy(plans, (plan) => costUnder(objective, plan));
}

/** The plan that gives the team of GPUs so many groups, shared so that they end together. */
export function planner(problem: SplitProblem, team = problem.gpus): (gpuGroups: number) => SplitPlan {
  const { cpu, cpuFirst } = problem;
  const { groups } = cpu.costs;
  return (gpuGroups) => {
    const cut = cpuFirst ? groups - gpuGroups : gpuGroups;
    const [head, tail] = [
      { first: 0, end: cut },
      { first: cut, end: groups },
    ];
    const ranges = [...dividedAmong(team, cpuFirst ? tail : head), cpuFirst ? head : tail];
    return planOf(
      problem,
      [...team, cpu].map((device, at) => ({ ...ranges[at]!, device })),
    );
  };
}

export function planOf(problem: SplitProblem, ranges: readonly (GroupRange & { device: SplitDevice })[]): SplitPlan {
  const { cpu, gpus, slowdowns, idleWatts } = problem;
  const alone = ranges
    .filter(({ first, end }) => end > first)
    .map((part) => ({
      ...part,
      seconds: part.device.seconds(part),
      transferSeconds: part.device.transferSeconds(part),
    }));
  const [onCpu, beside] = [cpu, gpus[0]].map((device) => alone.find((part) => part.device === device));
  const together = coRunSeconds(onCpu?.seconds ?? 0, beside?.seconds ?? 0, slowdowns);
  const parts = alone.map((part) => ({
    ...part,
    seconds: part === onCpu ? together.cpu : part === beside ? together.gpu : part.seconds,
  }));
  const seconds = Math.max(...parts.map((part) => part.seconds + part.transferSeconds));
  const joules = parts.reduce((sum, part) => sum + part.device.watts * part.seconds, idleWatts * seconds);
  return { parts, gpuGroups: cpu.costs.groups - (onCpu ? onCpu.end - onCpu.first : 0), seconds, joules };
}

function dividedAmong(team: readonly SplitDevice[], range: GroupRange): GroupRange[] {
  if (team.length === 1 || range.end === range.first) return team.map(() => range);
  const shares = balancedShares(
    team.map((gpu) => {
      // What even one group has to be sent does not shrink with the share.
      const fixedSeconds = gpu.transferSeconds({ first: range.first, end: range.first + 1 });
      return { fixedSeconds, seconds: Math.max(0, gpu.seconds(range) + gpu.transferSeconds(range) - fixedSeconds) };
    }),
  );
  const { costs } = team[0]!;
  let [first, reached] = [range.first, 0];
  return shares.map((share, at) => {
    reached += share * costs.share(range);
    const isLast = shares.slice(at + 1).every((later) => later === 0);
    const end = isLast
      ? range.end
      : firstWhere(first, range.end, (cut) => costs.share({ ...range, end: cut }) >= reached);
    const part = { first, end };
    first = end;
    return part;
  });
}
