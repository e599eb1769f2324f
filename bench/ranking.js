// How well the simulator ranks variants of a kernel. `node bench/ranking.js times.csv`, where each row of the file has
// a `workload` file, relative to it, and the `ms` that the GPU was measured to take on it.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { median, sampleRankCorrelation } from "simple-statistics";
import { loadSubject, simulate } from "../dist/index.js";

const [table] = process.argv.slice(2);
const variants = [];
for (const { workload, ms } of parse(readFileSync(table), { columns: true, cast: true })) {
  const subject = await loadSubject({ file: resolve(dirname(table), workload) });
  variants.push({ workload, measured: ms, simulated: simulate(subject, { cpuThreads: 0 }).gpuSeconds * 1e3 });
  console.log(workload, ms, variants.at(-1).simulated.toFixed(1));
}
const [measured, simulated] = ["measured", "simulated"].map((kind) => variants.map((variant) => variant[kind]));
const fastest = Math.min(...measured);
console.log(`Rank correlation ${sampleRankCorrelation(measured, simulated).toFixed(2)}`);
console.log(
  `Our pick reaches ${(fastest / measured[simulated.indexOf(Math.min(...simulated))]).toFixed(3)} of the best`,
);
console.log(`The median variant reaches ${(fastest / median(measured)).toFixed(3)}`);
console.log(
  `Median simulated over measured time ${median(simulated.map((time, at) => time / measured[at])).toFixed(2)}`,
);
