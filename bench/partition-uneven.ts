import { basename } from "node:path";
import type { Command } from "commander";
import {
  type KernelPartition,
  loadSubject,
  partition,
  type PartitionOptions,
  simulate,
  type Simulated,
  type WorkloadSpec,
} from "../src/index.js";
import { firstWhere } from "../src/support/bisect.js";
import { leastBy } from "../src/support/least-by.js";
import { kernelFile } from "./shared/h100-workloads.js";
import { irregularWorkloads } from "./shared/irregular-workloads.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const NEIGHBOURS = [-3, -2, -1, 0, 1, 2];
/** The split itself is scored, however little it saves. */
const UNDECIDED = { minGain: 0, minSavingSeconds: 0 };

/** Bisects for where the two sides end together, then tries the counts around it and each device alone. */
function searchExactly(runAt: (count: number) => Simulated, groups: number): void {
  const crossing = firstWhere(1, groups, (count) => runAt(count).cpuSeconds < runAt(count).seconds);
  [0, groups, ...NEIGHBOURS.map((step) => Math.max(0, Math.min(groups, crossing + step)))].forEach(runAt);
}

export async function rowOf(spec: WorkloadSpec): Promise<string[]> {
  const subject = await loadSubject({ ...spec, dataOn: "device" });
  const split = (options?: PartitionOptions): Promise<KernelPartition> =>
    partition(subject, { ...UNDECIDED, times: "profile", sort: false, refine: false, ...options });
  const byCost = await split();
  const splits = [byCost.byCount!, byCost, await split({ refine: true }), await split({ times: "estimate" })];

  const { groups, cpuThreads, gpuLevel } = byCost;
  const runs: Record<number, Simulated> = {};
  const runAt = (count: number): Simulated =>
    (runs[count] ??= simulate(subject, { cpuThreads, gpuLevel, gpuShare: count / groups, exact: true }));
  const chosen = splits.map(({ gpuShare }) => runAt(Math.round(gpuShare * groups)));
  searchExactly(runAt, groups);
  const best = leastBy(Object.values(runs), ({ seconds }) => seconds);

  const ofBest = (seconds: number): string => (best.seconds / seconds).toFixed(3);
  const { sorted, simulatedSeconds } = await split({ sort: true, verify: true });
  return [
    subject.workload.name,
    subject.chip.name,
    best.config.gpuShare.toFixed(2),
    ...chosen.map(({ seconds, config }) => `${ofBest(seconds)} at ${config.gpuShare.toFixed(2)}`),
    sorted ? ofBest(simulatedSeconds!) : "not advised",
  ];
}

async function run(chips: readonly string[]): Promise<void> {
  const workloads = [
    { file: kernelFile("triangular.cl"), global: 4096, local: 32, args: { n: 4096 } },
    { file: irregularWorkloads()("sparse-rows") },
  ];
  const specs = subset(workloads, ({ file }) => basename(file)).flatMap((workload) =>
    chips.map((chip) => ({ ...workload, chip })),
  );
  const splits = ["By count", "By cost", "By cost, refined", "By cost, `--times estimate`", "Sorted"];
  printHeader("Kernel", "Chip", "Best share", ...splits);
  for (const cells of await inParallel(import.meta.url, rowOf, specs)) printRow(...cells);
}

export default (command: Command): Command =>
  command.argument("[chips...]", "presets or chip files", ["comet-lake", "orin", "fermi"]).action(run);
