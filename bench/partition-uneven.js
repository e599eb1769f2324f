// The split by cost against the split by count and the exact simulation's best. Prints a table of docs/partition.md.
import { loadSubject, partition } from "../dist/index.js";
import { Simulation } from "../dist/sim/simulation.js";
import { firstWhere } from "../dist/support/bisect.js";
import { packageFile } from "../dist/support/package-files.js";
import { irregularWorkloads } from "./irregular-workloads.js";

const CHIPS = process.argv.length > 2 ? process.argv.slice(2) : ["comet-lake", "orin", "fermi"];
const NEIGHBOURS = [-3, -2, -1, 0, 1, 2];
/** The split itself is scored, however little it saves. */
const UNDECIDED = { minGain: 0, minSavingSeconds: 0 };
const triangular = packageFile("data", "measurements", "h100", "kernels", "triangular.cl");
const workloads = [
  { file: triangular, global: 4096, local: 32, args: { n: 4096 } },
  { file: irregularWorkloads()("sparse-rows") },
];

/** Bisects for where the two sides end together, then tries the counts around it and each device alone. */
function searchExactly(runAt, groups) {
  const crossing = firstWhere(1, groups, (count) => runAt(count).cpuSeconds < runAt(count).seconds);
  [0, groups, ...NEIGHBOURS.map((step) => Math.max(0, Math.min(groups, crossing + step)))].forEach(runAt);
}

console.log(
  "| Kernel | Chip | Best share | By count | By cost | By cost, refined | By cost, `--times estimate` | Sorted |",
);
console.log(`|${" --- |".repeat(8)}`);
for (const workload of workloads) {
  for (const chip of CHIPS) {
    const subject = await loadSubject({ ...workload, chip, dataOn: "device" });
    const split = (options) =>
      partition(subject, { ...UNDECIDED, times: "profile", sort: false, refine: false, ...options });
    const byCost = await split();
    const splits = [byCost.byCount, byCost, await split({ refine: true }), await split({ times: "estimate" })];

    const { groups, cpuThreads, gpuLevel } = byCost;
    const simulation = new Simulation(subject, { exact: true });
    const runs = [];
    const runAt = (count) => (runs[count] ??= simulation.run({ cpuThreads, gpuLevel, gpuShare: count / groups }));
    const chosen = splits.map(({ gpuShare }) => runAt(Math.round(gpuShare * groups)));
    searchExactly(runAt, groups);
    const best = runs.reduce((a, b) => (b.seconds < a.seconds ? b : a));

    const ofBest = (seconds) => (best.seconds / seconds).toFixed(3);
    const { sorted, simulatedSeconds } = await split({ sort: true, verify: true });
    const row = [
      subject.workload.name,
      chip,
      best.config.gpuShare.toFixed(2),
      ...chosen.map(({ seconds, config }) => `${ofBest(seconds)} at ${config.gpuShare.toFixed(2)}`),
      sorted ? ofBest(simulatedSeconds) : "not advised",
    ];
    console.log(`| ${row.join(" | ")} |`);
  }
}
