import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { median, sampleRankCorrelation } from "simple-statistics";
import { loadSubject, simulate } from "../src/index.js";
import { readRows } from "./shared/files.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

export async function simulatedMilliseconds(file: string): Promise<number> {
  return simulate(await loadSubject({ file }), { cpuThreads: 0 }).gpuSeconds * 1e3;
}

async function run(table: string): Promise<void> {
  const variants = subset(readRows<{ workload: string; ms: number }>(table), ({ workload }) => workload);
  const files = variants.map(({ workload }) => resolve(dirname(table), workload));
  const simulated = await inParallel(import.meta.url, simulatedMilliseconds, files);
  const measured = variants.map(({ ms }) => ms);
  printHeader("Workload", "Measured ms", "Simulated ms");
  variants.forEach(({ workload, ms }, at) => printRow(workload, ms, simulated[at]!.toPrecision(4)));

  const fastest = Math.min(...measured);
  printHeader(
    "Rank correlation",
    "Our pick, of the best",
    "The median variant",
    "Simulated over measured time, median",
  );
  printRow(
    sampleRankCorrelation(measured, simulated).toFixed(2),
    (fastest / measured[simulated.indexOf(Math.min(...simulated))]!).toFixed(3),
    (fastest / median(measured)).toFixed(3),
    median(simulated.map((time, at) => time / measured[at]!)).toFixed(2),
  );
}

export default (command: Command): Command =>
  command
    .argument("<table>", "a CSV file whose rows have a `workload` file, relative to it, and the GPU's measured `ms`")
    .action(run);
