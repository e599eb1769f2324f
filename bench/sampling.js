// Sampled against exact simulation, on launches at least ten times the sample. Arguments: chips (default: two integrated).
import { median, quantile } from "simple-statistics";
import { hardwareThreads } from "../dist/chip/chip.js";
import { loadChip } from "../dist/chip/load-chip.js";
import { launchCost } from "../dist/sim/effort.js";
import { SAMPLE_BUDGET, Simulation } from "../dist/sim/simulation.js";
import { launches, subjectOf } from "./h100-workloads.js";

/** Above this many samples' worth, a launch is cut short along its slowest dimension, to keep the exact runs quick. */
const LONGEST = 25;
const chips = process.argv.length > 2 ? process.argv.slice(2) : ["comet-lake", "picasso"];

async function shortened(launch, chip) {
  const cold = { warm: false, dataOn: "host" };
  const excess = Math.max(1, launchCost(await subjectOf(launch, chip, cold)) / (LONGEST * SAMPLE_BUDGET));
  const [size, local] = [launch.global.at(-1), launch.local.at(-1)];
  return subjectOf(launch, chip, { ...cold, global: launch.global.with(-1, Math.ceil(size / local / excess) * local) });
}

const errors = [];
const largest = new Map(
  launches.filter(({ id }) => id.match(process.env.ONLY ?? "")).map((launch) => [launch.name, launch]),
);
for (const name of chips) {
  const chip = await loadChip(name);
  for (const launch of largest.values()) {
    const subject = await shortened(launch, chip);
    if (launchCost(subject) < 10 * SAMPLE_BUDGET) continue;
    const [sampled, exact] = [new Simulation(subject), new Simulation(subject, { exact: true })];
    const all = hardwareThreads(chip);
    const ratios = [
      [all, 0],
      [2, 0],
      [0, 8],
      [0, 2],
      [all, 8],
    ].map(([cpuThreads, gpuLevel]) => {
      const { config, seconds } = sampled.best({ cpuThreads, gpuLevel });
      return seconds / exact.run(config).seconds;
    });
    errors.push(...ratios.map((ratio) => Math.abs(ratio - 1)));
    console.log(name.padEnd(11), launch.id.padEnd(19), ratios.map((ratio) => ratio.toFixed(2)).join(" "));
  }
}
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
console.log(
  `${errors.length} configurations: median error ${percent(median(errors))}, 95th percentile ${percent(quantile(errors, 0.95))}`,
);
