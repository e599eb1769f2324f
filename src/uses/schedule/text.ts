import { formatPercent, formatSeconds, paragraphs } from "../../report/format.js";
import { bold } from "../../report/style.js";
import { labelled, table } from "../../report/table.js";
import { formatBytes } from "../../support/units.js";
import { counted } from "../../support/wording.js";
import type { Schedule } from "./packing/steps.js";
import type { KernelSchedule } from "./schedule.js";

/** Up to so many groups are named; a longer schedule is summed up by concurrency. */
const MOST_NAMED_GROUPS = 64;

export function scheduleText(schedule: Schedule): string {
  const { algorithm, steps, syncs, cost, lowerBound } = schedule;
  const verdict = algorithm !== "blind" && cost <= lowerBound ? "optimal" : `lower bound ${rounded(lowerBound)}`;
  return paragraphs(
    `${bold(`${counted(steps.length, "step")}, ${counted(syncs, "sync")}`)}: cost ${rounded(cost)} by ${algorithm}, ${verdict}`,
    steps.flat().length <= MOST_NAMED_GROUPS
      ? table(
          ["Step", "Groups"],
          steps.map((groups, step) => [step, `{${groups.join(", ")}}`]),
        )
      : byConcurrency(schedule),
  );
}

export function kernelScheduleText(schedule: KernelSchedule): string {
  const { kernel, chip, workingSets, capacity, maxConcurrent, simulated } = schedule;
  const sorted = Float64Array.from(workingSets).sort();
  const [least, median, most] = [0, 0.5, 1].map((at) => formatBytes(sorted[Math.round(at * (sorted.length - 1))]!));
  return paragraphs(
    labelled([
      ["Kernel", `${kernel} on ${chip}, ${counted(sorted.length, "work-group")}`],
      ["Working sets", `${least} to ${most}, median ${median}`],
      ["A step holds", `${formatBytes(capacity)} and ${counted(maxConcurrent, "group")}`],
    ]),
    scheduleText(schedule),
    simulated &&
      table(
        ["Simulated", "Time", "L2 misses", "DRAM traffic"],
        [
          ...Object.entries({ "Blind order": simulated.blind, Scheduled: simulated.scheduled }).map(([name, run]) => [
            name,
            formatSeconds(run.seconds),
            Math.round(run.misses),
            formatBytes(run.dramBytes),
          ]),
          ["Saved", formatPercent(simulated.timeSaved), formatPercent(simulated.missesSaved), ""],
        ],
      ),
    simulated && simulated.timeSaved <= 0 && "Keep the blind order: the schedule saves no time.",
  );
}

function byConcurrency({ steps }: Schedule): string {
  const counts = new Map<number, number>();
  for (const { length } of steps) counts.set(length, (counts.get(length) ?? 0) + 1);
  return paragraphs(
    table(["Concurrency", "Steps"], [...counts]),
    "--json or --out FILE gives the groups of each step.",
  );
}

function rounded(cost: number): number {
  return Number(cost.toFixed(6));
}
