// Scores `partition` on splits measured on real machines. Prints the tables of docs/partition.md.
// Usage: node bench/partition-measured.js [FOLDER]. The folder of public measurements adds the FinePar sweeps.
import { join } from "node:path";
import { geometricMean } from "simple-statistics";
import { partitionFromTimings } from "../dist/index.js";
import { fastestTiming } from "../dist/analytic/partition/measured-shares.js";
import { readCsv } from "../dist/support/csv.js";
import { packageFile } from "../dist/support/package-files.js";

/** Straight lines between timings that are sorted by share and reach from 0 to 1. */
function interpolatedSeconds(timings, gpuShare) {
  const after = timings.findIndex((timing, index) => index > 0 && timing.gpuShare >= gpuShare);
  const [left, right] = [timings[after - 1], timings[after]];
  const along = (gpuShare - left.gpuShare) / (right.gpuShare - left.gpuShare);
  return left.seconds + along * (right.seconds - left.seconds);
}

function sweepsIn(file, keyOf) {
  const sweeps = new Map();
  for (const row of readCsv(file, "table", ["time_ms"]).rows) {
    sweeps.set(keyOf(row), [...(sweeps.get(keyOf(row)) ?? []), row]);
  }
  return [...sweeps.values()];
}

/** Only the last row's times are used. The first split's bytes tell which part of them shrinks with the share. */
function h100Sweep(rows) {
  const [least, all] = [rows[1], rows.at(-1)];
  const bytes = (row) => row.number("h2d_bytes") + row.number("d2h_bytes");
  const splitPart = Math.min(1, (1 - bytes(least) / bytes(all)) / (1 - least.number("gpu_share")));
  const moving = (all.number("h2d_ms") + all.number("d2h_ms")) / 1e3;
  return {
    curve: rows.map((row) => ({ gpuShare: row.number("gpu_share"), seconds: row.number("time_ms") / 1e3 })),
    own: {
      cpuSeconds: rows[0].number("time_ms") / 1e3,
      gpuSeconds: all.number("time_ms") / 1e3 - moving,
      transferSeconds: moving * splitPart,
      fixedTransferSeconds: moving * (1 - splitPart),
    },
  };
}

const h100 = sweepsIn(
  packageFile("data", "measurements", "h100", "corun.csv"),
  (row) => row.text("workload") + row.text("transfers"),
)
  .filter((rows) => rows[0].number("transfers") === 1)
  .map(h100Sweep);

const finePar = (folder) =>
  sweepsIn(join(folder, "finepar-split-sweeps.csv"), (row) => row.text("program") + row.text("input"))
    .map((rows) =>
      rows.map((row) => ({ gpuShare: row.number("gpu_percent") / 100, seconds: row.number("time_ms") / 1e3 })),
    )
    .filter((curve) => curve[0].gpuShare === 0)
    .map((curve) => ({ curve, own: { cpuSeconds: curve[0].seconds, gpuSeconds: curve.at(-1).seconds } }));

const undivided = ({ transferSeconds = 0, fixedTransferSeconds = 0, ...own }) => ({
  ...own,
  transferSeconds: transferSeconds + fixedTransferSeconds,
});

/** `partition` after `count` timings at the shares that it names, or at what `choose` makes of them. */
const afterTimings =
  (count, choose = (share) => share) =>
  ({ curve, own }) => {
    const timings = [];
    for (let step = 0; step < count; step++) {
      const { nextShare } = partitionFromTimings({ ...own, timings });
      if (nextShare === undefined) break;
      const gpuShare = choose(nextShare, curve);
      timings.push({ gpuShare, seconds: interpolatedSeconds(curve, gpuShare) });
    }
    return partitionFromTimings({ ...own, timings }).gpuShare;
  };

const nearestMeasured = (share, curve) =>
  curve
    .slice(1, -1)
    .map(({ gpuShare }) => gpuShare)
    .reduce((a, b) => (Math.abs(b - share) < Math.abs(a - share) ? b : a));

const rules = {
  "The bare formula, all transfers taken as split": ({ own }) => partitionFromTimings(undivided(own)).formulaShare,
  "The better single device": ({ curve }) => fastestTiming([curve[0], curve.at(-1)]).gpuShare,
  "`partition`, all transfers taken as split": ({ own }) => partitionFromTimings(undivided(own)).gpuShare,
  "`partition`": ({ own }) => partitionFromTimings(own).gpuShare,
  "`partition` with one further timing": afterTimings(1),
  "`partition` with two further timings": afterTimings(2),
  "The same, each moved to the nearest measured share": afterTimings(2, nearestMeasured),
};

function ofBest(sweeps, rule) {
  const score = (sweep) => fastestTiming(sweep.curve).seconds / interpolatedSeconds(sweep.curve, rule(sweep));
  return geometricMean(sweeps.map(score)).toFixed(3);
}

const [publicFolder] = process.argv.slice(2);
const sets = Object.entries({ H100: h100, ...(publicFolder && { FinePar: finePar(publicFolder) }) });
console.log(`| Rule | ${sets.map(([name, sweeps]) => `${name} (${sweeps.length} sweeps)`).join(" | ")} |`);
console.log(`| --- |${" --- |".repeat(sets.length)}`);
for (const [name, rule] of Object.entries(rules)) {
  console.log(`| ${name} | ${sets.map(([, sweeps]) => ofBest(sweeps, rule)).join(" | ")} |`);
}

const savings = [0, 25e-6, 50e-6, 100e-6];
console.log(`\n| Least gain | ${savings.map((seconds) => `${Math.round(seconds * 1e6)} µs`).join(" | ")} |`);
console.log(`| --- |${" --- |".repeat(savings.length)}`);
for (const minGain of [0, 0.02, 0.05, 0.1, 0.2]) {
  const rule = (minSavingSeconds) => (sweep) =>
    partitionFromTimings({ ...sweep.own, minGain, minSavingSeconds }).gpuShare;
  console.log(`| ${100 * minGain}% | ${savings.map((saving) => ofBest(h100, rule(saving))).join(" | ")} |`);
}
