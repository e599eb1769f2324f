import { geometricMean, mean, median } from "simple-statistics";
import { percent, printHeader, printRow } from "./table.js";

/** One timed configuration. Several roles may share a timing. */
export interface Timing {
  readonly launch: string;
  readonly role: "advice" | "plain" | "searched" | "trial";
  readonly cpuThreads: number;
  readonly gpuLevel: number;
  readonly gpuShare: number;
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly gpuSeconds: number;
  readonly transferSeconds: number;
  readonly predicted?: number;
  readonly low?: number;
  readonly high?: number;
}

export function printScores(timings: readonly Timing[]): void {
  const launches = [...new Set(timings.map(({ launch }) => launch))].map((name) => {
    const own = timings.filter(({ launch }) => launch === name);
    const [advice, plain, searched] = ["advice", "plain", "searched"].map((role) =>
      own.find((row) => row.role === role),
    );
    return { advice: advice!, plain: plain!, searched, best: Math.min(...own.map(({ seconds }) => seconds)) };
  });
  type Launch = (typeof launches)[number];
  const sets = { All: launches, "Under 1 ms": launches.filter(({ plain }) => plain.seconds < 0.001) };
  const ofBest = (some: Launch[], role: "advice" | "plain" | "searched"): string =>
    some.every((each) => each[role])
      ? geometricMean(some.map((each) => each.best / each[role]!.seconds)).toFixed(3)
      : "";
  printHeader(
    "Launches",
    "Count",
    "Plain",
    "Advice",
    "--measure 4",
    "Over 10% slower",
    "Time error",
    "In the interval",
  );
  for (const [name, some] of Object.entries(sets).filter(([, some]) => some.length > 0)) {
    printRow(
      name,
      some.length,
      ...(["plain", "advice", "searched"] as const).map((role) => ofBest(some, role)),
      some.filter(({ advice, plain }) => advice.seconds > 1.1 * plain.seconds).length,
      percent(median(some.map(({ advice }) => Math.abs(advice.predicted! / advice.seconds - 1))), 0),
      percent(mean(some.map(({ advice: { low, seconds, high } }) => Number(low! <= seconds && seconds <= high!))), 0),
    );
  }
}
