// The split by cost against the split by count and the exact simulation's best. Prints a table of docs/partition.md.
import { loadSubject, partition } from "../dist/index.js";
import { Simulation } from "../dist/sim/simulation.js";
import { firstWhere } from "../dist/support/bisect.js";
import { packageFile } from "../dist/support/package-files.js";
import { irregularWorkloads } from "./irregular-workloads.js";

const CHIPS = process.argv.length > 2 ? process.argv.slice(2) : ["comet-lake", "picasso", "kaveri"];
const NEIGHBOURS = [-8, -4, -2, -1, 0, 1, 2, 4, 8];
const triangular = packageFile("data", "measurements", "h100", "kernels", "triangular.cl");
const workloads = [
  { file: triangular, global: 16384, local: 64, args: { n: 16384 } },
  { file: irregularWorkloads()("sparse-rows") },
];

/** Bisects for where the two sides end together, then tries the counts around it and each device alone. */
function exactBest(runAt, groups) {
  const gpuEndsLast = (count) => runAt(count).cpuSeconds < runAt(count).seconds;
  const crossing = firstWhere(1, groups, gpuEndsLast);
  const counts = [0, groups, ...NEIGHBOURS.map((step) => Math.max(0, Math.min(groups, crossing + step)))];
  return counts.map(runAt).reduce((best, run) => (run.seconds < best.seconds ? run : best));
}

console.log("| Kernel | Chip | Best share | By cost, profiled | By count, profiled | By cost, estimated | Sorted |");
console.log(`|${" --- |".repeat(7)}`);
for (const workload of workloads) {
  for (const chip of CHIPS) {
    const subject = await loadSubject({ ...workload, chip });
    const profiled = await partition(subject, { times: "profile", sort: false });
    const estimated = await partition(subject, { sort: false });
    const { groups, cpuThreads, gpuLevel } = profiled;
    const simulation = new Simulation(subject, { exact: true });
    const runs = [];
    const runAt = (count) => (runs[count] ??= simulation.run({ cpuThreads, gpuLevel, gpuShare: count / groups }));
    const chosen = [profiled, profiled.byCount, estimated].map(({ gpuShare }) => runAt(Math.round(gpuShare * groups)));
    const best = [exactBest(runAt, groups), ...chosen].reduce((a, b) => (b.seconds < a.seconds ? b : a));
    const cells = chosen.map(
      ({ seconds, config }) => `${(best.seconds / seconds).toFixed(3)} at ${config.gpuShare.toFixed(2)}`,
    );
    const isSorted = (await partition(subject, { times: "profile" })).sorted;
    const sorted = isSorted && (await partition(subject, { times: "profile", verify: true })).simulatedSeconds;
    const row = [subject.workload.name, chip, best.config.gpuShare.toFixed(2), ...cells];
    console.log(`| ${row.join(" | ")} | ${sorted ? (best.seconds / sorted).toFixed(3) : "not chosen"} |`);
  }
}
