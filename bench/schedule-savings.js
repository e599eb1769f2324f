// Simulates each algorithm's schedule of the irregular examples on `fermi`. Prints the table of docs/schedule.md.
import { loadSubject, schedule } from "../dist/index.js";
import { irregularWorkloads } from "./irregular-workloads.js";

const KERNELS = ["graph-search", "neighbour-force", "mesh-sweep"];
const ALGORITHMS = ["fixed", "variable-lmf", "variable-iwfd", "search"];
const fileOf = irregularWorkloads();
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
const pair = ({ missesSaved, timeSaved }) => `${percent(missesSaved)} / ${percent(timeSaved)}`;

console.log(`| Kernel | ${ALGORITHMS.join(" | ")} |\n|${" --- |".repeat(ALGORITHMS.length + 1)}`);
const savings = [];
for (const kernel of KERNELS) {
  const subject = await loadSubject({ file: fileOf(kernel) });
  const row = [];
  for (const algorithm of ALGORITHMS) row.push((await schedule(subject, { algorithm, simulate: true })).simulated);
  savings.push(row);
  console.log(`| ${kernel} | ${row.map(pair).join(" | ")} |`);
}
const mean = (column, key) => savings.reduce((sum, row) => sum + row[column][key], 0) / savings.length;
const means = ALGORITHMS.map((_, at) =>
  pair({ missesSaved: mean(at, "missesSaved"), timeSaved: mean(at, "timeSaved") }),
);
console.log(`| Mean | ${means.join(" | ")} |`);
