import type { Command } from "commander";
import { mean } from "simple-statistics";
import { loadSubject, schedule } from "../src/index.js";
import { irregularWorkloads } from "./shared/irregular-workloads.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

const KERNELS = ["graph-search", "neighbour-force", "mesh-sweep"];
const ALGORITHMS = ["fixed", "variable-lmf", "variable-iwfd", "search"] as const;

type Saving = Readonly<Record<"missesSaved" | "timeSaved", number>>;

export async function savingsOf(file: string): Promise<Saving[]> {
  const subject = await loadSubject({ file });
  const savings = [];
  for (const algorithm of ALGORITHMS) savings.push((await schedule(subject, { algorithm, simulate: true })).simulated!);
  return savings;
}

const meanOf = (savings: readonly Saving[]): string =>
  `${percent(mean(savings.map((each) => each.missesSaved)))} / ${percent(mean(savings.map((each) => each.timeSaved)))}`;

async function run(): Promise<void> {
  const kernels = subset(KERNELS);
  const rows = await inParallel(import.meta.url, savingsOf, kernels.map(irregularWorkloads()));
  printHeader("Kernel", ...ALGORITHMS);
  rows.forEach((row, at) => printRow(kernels[at]!, ...row.map((saving) => meanOf([saving]))));
  printRow("Mean", ...ALGORITHMS.map((_, at) => meanOf(rows.map((row) => row[at]!))));
}

export default (command: Command): Command => command.action(run);
