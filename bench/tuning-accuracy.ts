import type { Command } from "commander";
import { mean, median, quantile } from "simple-statistics";
import { estimateRegisters, registerLimit } from "../src/analysis/registers.js";
import { predict } from "../src/uses/predict/predict.js";
import { loadSubject } from "../src/uses/subject.js";
import { formatParams } from "../src/uses/tune/problem.js";
import { tune } from "../src/uses/tune/tune.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";
import {
  type MeasuredSpace,
  measuredSpaces,
  specOfSpace,
  type Timed,
  timedConfigurations,
  timedPtx,
} from "./shared/tuning-data.js";

/** The kernels whose errors were looked at while the profile was written. The others were only scored. */
const DEVELOPED_ON = [
  "sgemm",
  "histogram",
  "heat3d",
  "spmv_csr",
  "hgemm_wmma",
  "rotate",
  "scan_cub",
  "reduce",
  "conv2d",
];

interface Outcome extends Timed {
  readonly predicted: number;
  /** Absent where the embedded compiler did not read the kernel. */
  readonly estimated?: number;
}

export async function outcomeOf({ timed, method }: { timed: Timed; method: "learned" | "analytic" }): Promise<Outcome> {
  const subject = await loadSubject(timed.spec);
  const { workload, chip } = subject;
  const estimated = Math.min(estimateRegisters(workload.kernel), registerLimit(workload, chip.gpu));
  return {
    ...timed,
    predicted: (await predict(subject, { method })).plain.seconds,
    ...(workload.kernel.compiler.name === "embedded" && { estimated }),
  };
}

function printScores(name: string, outcomes: readonly Outcome[]): void {
  if (outcomes.length === 0) return;
  const ratios = outcomes.map(({ predicted, seconds }) => predicted / seconds);
  const registers = outcomes.flatMap(({ estimated, registers: real }) =>
    estimated ? Math.abs(estimated / real - 1) : [],
  );
  const ofBest = (count: number): string =>
    mean(
      [...new Set(outcomes.map(({ kernel }) => kernel))].map((kernel) => {
        const times = outcomes
          .filter((each) => each.kernel === kernel)
          .sort((a, b) => a.predicted - b.predicted)
          .map(({ seconds }) => seconds);
        return Math.min(...times) / Math.min(...times.slice(0, count));
      }),
    ).toFixed(3);
  const ofRegisters = registers.length > 0 ? [percent(median(registers)), percent(quantile(registers, 0.9))] : ["", ""];
  const within = mean(ratios.map((ratio) => Number(ratio < 2 && ratio > 0.5)));
  printRow(
    name,
    outcomes.length,
    percent(median(ratios.map((ratio) => Math.max(ratio, 1 / ratio) - 1))),
    percent(within),
    ...ofRegisters,
    ofBest(1),
    ofBest(5),
  );
}

/** `tune` itself, narrowed to the configurations that were timed, and with no run. */
export async function choiceOf(space: MeasuredSpace): Promise<[string, number, number, number]> {
  const { name, parameters, block, grid } = space;
  const rows = timedConfigurations().filter(({ kernel }) => kernel === name);
  const seconds = new Map(rows.map((row) => [row.spec.defines!.join(" "), row.seconds]));
  const restrict = [
    [...seconds.keys()].map((defines) => defines.replaceAll("=", "==").replaceAll(" ", " and ")).join(" or "),
  ];
  const { ranking, rejected } = await tune(
    { ...specOfSpace(space), params: parameters, restrict, block, grid, default: space.default },
    { jobs: 1 },
  );
  const ofBest = (count: number): number =>
    Math.min(...seconds.values()) /
    Math.min(...ranking.slice(0, count).map(({ params }) => seconds.get(formatParams(params))!));
  return [name, ofBest(1), ofBest(5), rejected.length];
}

async function printChoices(): Promise<void> {
  const choices = await inParallel(
    import.meta.url,
    choiceOf,
    subset(measuredSpaces(), ({ name }) => name),
  );
  printHeader("Kernel", "First choice", "Best of five", "Wrongly rejected");
  for (const [name, first, five, rejected] of choices) printRow(name, first.toFixed(3), five.toFixed(3), rejected);
  printRow("Mean", ...([1, 2] as const).map((at) => mean(choices.map((choice) => choice[at])).toFixed(3)));
}

async function run({
  analytic,
  h200,
  choices,
}: {
  analytic?: boolean;
  h200?: boolean;
  choices?: boolean;
}): Promise<void> {
  if (choices) return printChoices();
  const cases = subset(
    h200 ? timedConfigurations("h200") : [...timedConfigurations(), ...timedPtx()],
    ({ kernel }) => kernel,
  );
  const outcomes = await inParallel(
    import.meta.url,
    outcomeOf,
    cases.map((timed) => ({ timed, method: analytic ? ("analytic" as const) : ("learned" as const) })),
  );
  const [ptx, sources] = [true, false].map((isPtx) =>
    outcomes.filter(({ kernel }) => kernel.endsWith(".ptx") === isPtx),
  ) as [Outcome[], Outcome[]];
  printHeader(
    "Kernel",
    "Launches",
    "Median error",
    "Within 2 times",
    "Registers, median",
    "90th percentile",
    "First choice",
    "Best of five",
  );
  for (const kernel of new Set(sources.map((each) => each.kernel)))
    printScores(
      kernel,
      sources.filter((each) => each.kernel === kernel),
    );
  printScores(
    "Developed on",
    sources.filter(({ kernel }) => DEVELOPED_ON.includes(kernel)),
  );
  printScores(
    "Only scored",
    sources.filter(({ kernel }) => !DEVELOPED_ON.includes(kernel)),
  );
  printScores("All sources", sources);
  printScores("Triton's PTX", ptx);
}

export default (command: Command): Command =>
  command
    .option("--analytic", "score the formula without its trees")
    .option("--choices", "score what tune chooses, with the toolkit if it is installed")
    .option("--h200", "score the preset h200 on that GPU's times")
    .action(run);
