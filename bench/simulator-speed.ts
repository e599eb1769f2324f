// Each time is for one co-run in a new simulation, with the kernel already analysed.
import type { Command } from "commander";
import { mean, median, sum } from "simple-statistics";
import { type Chip, features, loadChip, PRESETS, simulate, type Subject } from "../src/index.js";
import { leastBy } from "../src/support/least-by.js";
import { COLD, type Launch, launches as everyLaunch, subjectOf } from "./shared/h100-workloads.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";
import { wallSeconds } from "./shared/timing.js";

const IN_FULL = ["gemm.s", "stencil5.s", "hash_gather.s"];

const timed = (subject: Subject, exact = false): number =>
  wallSeconds(() => simulate(subject, { gpuShare: 0.5, exact }));

async function printTimes(launches: readonly Launch[], chip: Chip): Promise<void> {
  const runs = [];
  for (const launch of launches) runs.push({ id: launch.id, seconds: timed(await subjectOf(launch, chip, COLD)) });
  const slowest = leastBy(runs, ({ seconds }) => -seconds);
  const usual = mean(runs.map(({ seconds }) => seconds));
  printRow(`\`${chip.name}\``, `${usual.toFixed(2)} s`, `${slowest.seconds.toFixed(2)} s (${slowest.id})`);
}

async function printGrowth(launches: readonly Launch[], chip: Chip): Promise<void> {
  const growth = [];
  for (const launch of launches.filter(({ args, buffers }) => args.n !== undefined && !buffers.columns)) {
    const n = 10 * launch.args.n!;
    const larger = await subjectOf(launch, chip, { ...COLD, global: [n], args: { ...launch.args, n } });
    growth.push(timed(larger) / timed(await subjectOf(launch, chip, COLD)));
  }
  if (growth.length === 0) return;
  const [usual, most] = [median(growth).toFixed(2), Math.max(...growth).toFixed(2)];
  console.log(`\nTen times the launch costs ${usual} times as much at the median, ${most} at most`);
}

async function run(chips: readonly string[]): Promise<void> {
  const launches = subset(everyLaunch, ({ id }) => id);
  printHeader("Chip", "Mean", "Slowest");
  for (const name of chips) await printTimes(launches, await loadChip(name));
  const chip = await loadChip("comet-lake");
  await printGrowth(launches, chip);
  for (const launch of launches.filter(({ id }) => IN_FULL.includes(id))) {
    const subject = await subjectOf(launch, chip, COLD);
    const perItem = sum(features(subject).accesses.map((access) => access.executionsPerItem));
    const rate = (launch.global.reduce((a, b) => a * b) * perItem) / timed(subject, true);
    console.log(`${launch.id} in full: ${(rate / 1e6).toFixed(0)} million work-item accesses a second`);
  }
  console.log(`Peak memory ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MiB`);
}

export default (command: Command): Command =>
  command.argument("[chips...]", "presets or chip files", PRESETS).action(run);
