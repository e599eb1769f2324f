// Time and memory of simulating one configuration, each in a new Simulation, with the kernel already analysed.
import { mean, median } from "simple-statistics";
import { hardwareThreads } from "../dist/chip/chip.js";
import { loadChip, PRESETS } from "../dist/chip/load-chip.js";
import { Simulation } from "../dist/sim/simulation.js";
import { launches, subjectOf } from "./h100-workloads.js";

const cold = { warm: false, dataOn: "host" };
const chips = process.argv.length > 2 ? process.argv.slice(2) : PRESETS;

function timed(subject, options) {
  const began = performance.now();
  const result = new Simulation(subject, options).run({
    cpuThreads: hardwareThreads(subject.chip),
    gpuLevel: 8,
    gpuShare: 0.5,
  });
  return { result, seconds: (performance.now() - began) / 1e3 };
}

for (const name of chips) {
  const chip = await loadChip(name);
  const runs = [];
  for (const launch of launches) runs.push({ id: launch.id, ...timed(await subjectOf(launch, chip, cold)) });
  const slowest = runs.reduce((a, b) => (b.seconds > a.seconds ? b : a));
  console.log(
    `${name}: mean ${mean(runs.map(({ seconds }) => seconds)).toFixed(2)} s, slowest ${slowest.seconds.toFixed(2)} s (${slowest.id})`,
  );
}

const chip = await loadChip("comet-lake");
const growth = [];
for (const launch of launches.filter(({ args, buffers }) => args.n !== undefined && !buffers.columns)) {
  const n = 10 * launch.args.n;
  const larger = await subjectOf(launch, chip, { ...cold, global: [n], args: { ...launch.args, n } });
  growth.push(timed(larger).seconds / timed(await subjectOf(launch, chip, cold)).seconds);
}
console.log(
  `Ten times the launch costs ${median(growth).toFixed(2)} times as much at the median, ${Math.max(...growth).toFixed(2)} at most`,
);

for (const id of ["gemm.s", "stencil5.s", "hash_gather.s"]) {
  const launch = launches.find((candidate) => candidate.id === id);
  const subject = await subjectOf(launch, chip, cold);
  const accesses =
    launch.global.reduce((a, b) => a * b) *
    subject.analysis.accesses.reduce((all, access) => all + access.executionsPerItem, 0);
  console.log(
    `${id} in full: ${(accesses / timed(subject, { exact: true }).seconds / 1e6).toFixed(0)} million work-item accesses a second`,
  );
}
console.log(`Peak memory ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MiB`);
