import type { Command } from "commander";
import { hardwareThreads } from "../src/chip/chip.js";
import { compare, loadSubject, simulate, simulateLevels, type Subject, type WorkloadSpec } from "../src/index.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const CHIPS = ["comet-lake", "picasso"];
const WIDTHS = [64, 32, 16, 8, 4, 2, 1];
const LEVELS = [1, 2, 4, 6, 8];
const text = `
__kernel void by_rows(__global const float *A, __global float *C, int n, int depth) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < depth; k++) sum += A[x * depth + k];
  C[y * n + x] = sum;
}
__kernel void row_sums(__global const float *A, __global float *y, int n) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += A[get_global_id(0) * n + k];
  y[get_global_id(0)] = sum;
}`;

const load = (spec: Partial<WorkloadSpec>): Promise<Subject> => loadSubject({ file: "effects.cl", text, ...spec });
const milliseconds = ({ seconds }: { seconds: number }): string => (seconds * 1e3).toFixed(1);

async function printShapes(chip: string, depth: number): Promise<void> {
  const spec = { chip, kernel: "by_rows", global: [2048, 2048], args: { n: 2048, depth } };
  const times: number[] = [];
  for (const width of WIDTHS)
    times.push(simulate(await load({ ...spec, local: [width, 64 / width] }), { cpuThreads: 0 }).seconds);
  printRow(`\`${chip}\``, depth, ...times.map((time) => (time / Math.min(...times)).toFixed(1)));
}

async function printRowSums(chip: string): Promise<void> {
  const subject = await load({ chip, kernel: "row_sums", global: 32768, local: 256, args: { n: 2048 } });
  const byThreads = [1, 2, subject.chip.cpu.cores, hardwareThreads(subject.chip)].map(
    (cpuThreads) => `${cpuThreads}: ${milliseconds(simulate(subject, { cpuThreads, gpuLevel: 0 }))}`,
  );
  const byLevel = simulateLevels(subject, LEVELS, { cpuThreads: 0 }).map(milliseconds);
  const { best, all } = (await compare(subject)).methods;
  const setting = `${best.config.cpuThreads} threads, level ${best.config.gpuLevel}`;
  printRow(`\`${chip}\``, byThreads.join(", "), byLevel.join(", "), setting, (all.seconds / best.seconds).toFixed(2));
}

async function run(): Promise<void> {
  printHeader("Chip", "Terms in the sum", ...WIDTHS.map((width) => `${width}×${64 / width}`));
  for (const chip of subset(CHIPS)) for (const depth of [256, 4]) await printShapes(chip, depth);
  printHeader("Row sums", "CPU ms by threads", `GPU ms at levels ${LEVELS.join(", ")}`, "Best", "Gain over everything");
  for (const chip of subset(CHIPS)) await printRowSums(chip);
}

export default (command: Command): Command => command.action(run);
