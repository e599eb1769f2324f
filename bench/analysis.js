// Prints the tables of docs/analysis.md: the cost of the analysis by launch size, and its agreement with a full trace.
import { readFileSync } from "node:fs";
import { examine } from "../dist/advise/examine.js";
import { analyze } from "../dist/analysis/analyze.js";
import { gpuLineBytes } from "../dist/chip/chip.js";
import { loadChip } from "../dist/chip/load-chip.js";
import { loadWorkload } from "../dist/kernel/load-workload.js";
import { groupCount } from "../dist/kernel/workload.js";
import { offsetOf, regionOf } from "../dist/trace/observer.js";
import { Tracer } from "../dist/trace/tracer.js";

const chip = await loadChip("comet-lake");
const folder = "data/measurements/h100/kernels";
const load = (name, spec) =>
  loadWorkload({ file: `${name}.cl`, text: readFileSync(`${folder}/${name}.cl`, "utf8"), ...spec });

const LAUNCHES = {
  gemm: (n) => ({ global: [n, n], local: [16, 16], args: { width: n, height: n, depth: n } }),
  stencil5: (n) => ({ global: [n, n], local: [16, 16], args: { width: n, height: n } }),
  triangular: (n) => ({ global: n * n, local: 256, args: { n: n * n } }),
  hash_gather: (n) => ({ global: n * n, local: 256, args: { n: n * n, mask: 2 ** 20 - 1, lookups: 4 } }),
  spmv_ell: (n) => ({ global: n * n, local: 256, args: { n: n * n, slots: 4 } }),
};

function leastMilliseconds(job) {
  const times = Array.from({ length: 20 }, () => {
    const start = performance.now();
    job();
    return performance.now() - start;
  });
  return Math.min(...times).toFixed(1);
}

function overTrace(workload) {
  const { analysis } = examine(workload, chip);
  const lineBytes = gpuLineBytes(chip);
  const lines = workload.kernel.regions.map(() => new Set());
  let accesses = 0;
  const access = (site, pointers, { count }) => {
    accesses += count;
    for (const pointer of pointers.subarray(0, count))
      lines[regionOf(pointer)].add(Math.floor(offsetOf(pointer) / lineBytes));
  };
  const tracer = new Tracer(workload, { mode: "address", warpWidth: chip.gpu.warpWidth });
  for (let group = 0; group < groupCount(workload.launch); group++) {
    tracer.runGroup(group, { warp() {}, block() {}, barrier() {}, weigh() {}, access });
  }
  const items = workload.launch.global.reduce((a, b) => a * b);
  const predicted = analysis.accesses.reduce((sum, { executionsPerItem }) => sum + executionsPerItem * items, 0);
  const footprint = lines.reduce((sum, { size }) => sum + size * lineBytes, 0);
  return [predicted / accesses, analysis.footprintBytes / footprint].map((ratio) => ratio.toFixed(3));
}

console.log("| Kernel | ms, 4,096 work-items | ms, 268 million | Accesses over traced | Footprint over traced |");
console.log("| --- | --- | --- | --- | --- |");
for (const [name, launch] of Object.entries(LAUNCHES)) {
  const [small, large] = [await load(name, launch(64)), await load(name, launch(16_384))];
  const times = [small, large].map((workload) => leastMilliseconds(() => analyze(workload, chip).accesses));
  console.log(`| ${[`\`${name}\``, ...times, ...overTrace(small)].join(" | ")} |`);
}
