// Sampled against exact simulation, on launches at least ten times the sample.
import type { Command } from "commander";
import { median, quantile } from "simple-statistics";
import { slowestDimension } from "../src/analysis/launch-box.js";
import { hardwareThreads } from "../src/chip/chip.js";
import { type Chip, loadSubject, type Resources, type Subject, type WorkloadSpec } from "../src/index.js";
import { launchCost } from "../src/sim/sampling/effort.js";
import { SAMPLE_BUDGET, Simulation } from "../src/sim/simulation.js";
import { type JsonFlag, jsonOption, printJson } from "./shared/json.js";
import { type Entry, nameOf, workloadSets } from "./shared/launches.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

/** In samples' worth. A longer launch is cut along its slowest dimension, to keep the exact runs quick. */
const LONGEST = 25;
const SHORTEST = 10;

const SETTINGS: Record<string, (chip: Chip) => Resources> = {
  CPU: (chip) => ({ cpuThreads: hardwareThreads(chip), gpuLevel: 0 }),
  "2 threads": () => ({ cpuThreads: 2, gpuLevel: 0 }),
  GPU: () => ({ cpuThreads: 0, gpuLevel: 8 }),
  "Level 2": () => ({ cpuThreads: 0, gpuLevel: 2 }),
  Both: (chip) => ({ cpuThreads: hardwareThreads(chip), gpuLevel: 8 }),
};

interface Result {
  readonly chip: string;
  readonly id: string;
  /** The sampled time over the exact one, for each setting. */
  readonly ratios: readonly number[];
}

async function shortened(spec: WorkloadSpec): Promise<Subject> {
  const whole = await loadSubject(spec);
  const excess = Math.max(1, launchCost(whole) / (LONGEST * SAMPLE_BUDGET));
  const { launch } = whole.workload;
  const slowest = slowestDimension(launch);
  const local = launch.local[slowest]!;
  const size = Math.ceil(launch.global[slowest]! / local / excess) * local;
  return loadSubject({ ...spec, global: launch.global.with(slowest, size), local: [...launch.local] });
}

export async function resultOf({ chip, ...entry }: Entry & { chip: string }): Promise<Result | undefined> {
  const subject = await shortened({ ...entry.spec, chip });
  if (launchCost(subject) < SHORTEST * SAMPLE_BUDGET) return undefined;
  const [sampled, exact] = [new Simulation(subject), new Simulation(subject, { exact: true })];
  const ratios = Object.values(SETTINGS).map((resourcesOn) => {
    const { config, seconds } = sampled.best(resourcesOn(subject.chip));
    return seconds / exact.run(config).seconds;
  });
  return { chip, id: nameOf(entry), ratios };
}

async function run(entries: readonly Entry[], { chip: chips, json }: JsonFlag & { chip: string[] }): Promise<void> {
  const jobs = chips.flatMap((chip) => subset(entries, nameOf).map((entry) => ({ ...entry, chip })));
  const results = (await inParallel(import.meta.url, resultOf, jobs)).flatMap((result) => result ?? []);
  if (results.length === 0) return console.error(`No launch is ${SHORTEST} times the sample.`);
  const errors = results.flatMap(({ ratios }) => ratios).map((ratio) => Math.abs(ratio - 1));
  const summary = { median: median(errors), percentile95: quantile(errors, 0.95), worst: Math.max(...errors) };
  if (json) return printJson({ summary, settings: Object.keys(SETTINGS), results });
  printHeader("Chip", "Sampled over exact", ...Object.keys(SETTINGS));
  for (const { chip, id, ratios } of results) printRow(chip, id, ...ratios.map((ratio) => ratio.toFixed(2)));
  printHeader("Configurations", "Median error", "95th percentile", "Worst");
  printRow(errors.length, ...Object.values(summary).map((error) => percent(error)));
}

export default (command: Command): Command =>
  command
    .addArgument(workloadSets())
    .option("--chip <chips...>", "presets or chip files", ["comet-lake", "picasso"])
    .addOption(jsonOption)
    .action(run);
