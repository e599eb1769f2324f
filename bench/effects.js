// The published effects of group shape and of using less of the chip, simulated on the integrated presets.
import { hardwareThreads } from "../dist/chip/chip.js";
import { resourceGrid } from "../dist/chip/configuration.js";
import { loadChip, loadSubject } from "../dist/index.js";
import { Simulation } from "../dist/sim/simulation.js";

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
const widths = [64, 32, 16, 8, 4, 2, 1];

for (const name of ["comet-lake", "picasso"]) {
  const chip = await loadChip(name);
  const simulation = async (spec) => new Simulation(await loadSubject({ file: "effects.cl", text, ...spec }, chip));
  for (const depth of [256, 4]) {
    const times = [];
    for (const width of widths) {
      const shaped = await simulation({
        kernel: "by_rows",
        global: [2048, 2048],
        local: [width, 64 / width],
        args: { n: 2048, depth },
      });
      times.push(shaped.gpuAlone().seconds);
    }
    const relative = times.map((time) => (time / Math.min(...times)).toFixed(1));
    console.log(`${name}, depth ${depth}, GPU time by shape from 64x1 to 1x64, over the best: ${relative.join(" ")}`);
  }
  const rows = await simulation({ kernel: "row_sums", global: [32768], local: [256], args: { n: 2048 } });
  const best = resourceGrid(chip)
    .map((resources) => rows.best(resources))
    .reduce((a, b) => (b.seconds < a.seconds ? b : a));
  const all = rows.best({ cpuThreads: hardwareThreads(chip), gpuLevel: 8 });
  const byThreads = [1, 2, chip.cpu.cores, hardwareThreads(chip)].map(
    (threads) => `${threads}: ${(rows.cpuAlone(threads).seconds * 1e3).toFixed(1)}`,
  );
  console.log(`${name}, row sums, CPU ms by threads: ${byThreads.join(", ")}`);
  const byLevel = [1, 2, 4, 6, 8].map((level) => (rows.gpuAlone(level).seconds * 1e3).toFixed(1));
  console.log(`${name}, row sums, GPU ms at levels 1, 2, 4, 6, 8: ${byLevel.join(" ")}`);
  console.log(
    `${name}, row sums: ${best.config.cpuThreads} threads and level ${best.config.gpuLevel} beat everything by ${(all.seconds / best.seconds).toFixed(2)}x`,
  );
}
